/* Parquet files. What reads well must read the same after its chunks are copied, and after it is encoded afresh. */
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

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const rewrites[] = {"--to parquet", "--to parquet --where row()>=0"};
    Arena arena = {.exhausted = abort};
    NameList convert = {0};
    command_add(&arena, &convert, "convert --from parquet");
    const char *as_text = arena_printf(&arena, "--to jsonl --limit %d", MOST_ROWS);
    command_feed(data, size);
    Answer original = command_run(&arena, convert, as_text);
    for (size_t i = 0; !original.code && line_count(original) < MOST_ROWS && i < COUNT_OF(rewrites); i++) {
        command_feed(data, size);
        Answer rewritten = command_run(&arena, convert, rewrites[i]);
        if (rewritten.code)
            break;
        command_feed(rewritten.output, rewritten.output_size);
        answers_agree(original, command_run(&arena, convert, as_text));
    }
    arena_free(&arena);
    return 0;
}
