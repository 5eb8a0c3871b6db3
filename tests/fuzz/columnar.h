/* The fuzzing of a columnar format. What reads well must read the same once it is written again, both whole and under a
 * filter, which copies no chunk. */
#pragma once

#include "command.h"

/* A small file may be sound and still hold a vast page of nulls. seam is then to run out of memory in good order. */
const char *__asan_default_options(void); /* NOLINT(bugprone-reserved-identifier) */
const char *__asan_default_options(void)  /* NOLINT(bugprone-reserved-identifier) */
{
    return "allocator_may_return_null=1:max_allocation_size_mb=64";
}

enum { MOST_ROWS = 2000 };

static size_t line_count(Answer answer)
{
    size_t count = 0;
    for (size_t i = 0; i < answer.output_size; i++)
        count += answer.output[i] == '\n';
    return count;
}

static void fuzz_columnar(const char *format, const uint8_t *data, size_t size)
{
    static const char *const rewrites[] = {"", "--where row()>=0"};
    Arena arena = {.exhausted = abort};
    NameList convert = {0};
    command_add(&arena, &convert, arena_printf(&arena, "convert --from %s", format));
    const char *as_text = arena_printf(&arena, "--to jsonl --limit %d", MOST_ROWS);
    command_feed(data, size);
    Answer original = command_run(&arena, convert, as_text);
    original.message = ""; /* a note is about the file, not its rows */
    for (size_t i = 0; !original.code && line_count(original) < MOST_ROWS && i < COUNT_OF(rewrites); i++) {
        command_feed(data, size);
        Answer rewritten = command_run(&arena, convert, arena_printf(&arena, "--to %s %s", format, rewrites[i]));
        if (rewritten.code)
            break;
        command_feed(rewritten.output, rewritten.output_size);
        answers_agree(original, command_run(&arena, convert, as_text));
    }
    arena_free(&arena);
}
