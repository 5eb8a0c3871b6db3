/* Whole seam commands, run within the fuzzer's process. */
#pragma once

#include "fuzz.h"
#include "schema/name_list.h"

typedef struct {
    int code;
    const char *output, *message;
    size_t output_size;
} Answer;

/* Adds words, which are set apart by blanks. */
void command_add(Arena *arena, NameList *command, const char *words);

/* What later commands find on standard input. */
void command_feed(const void *bytes, size_t size);

/* Runs `command` and then the words of `more`, on one thread of the CPU. It must succeed, or blame its input or its
 * command line in a message, unless memory has run out. */
Answer command_run(Arena *arena, NameList command, const char *more);

/* Requires the same exit code, output and message. */
void answers_agree(Answer a, Answer b);

/* Requires that vectors and small batches do just what the scalar code does in one batch, errors included. `data` is
 * text to read with the words of `format`. If it has a byte 0xFF, the text ends at the last of those, the next byte
 * picks one of `verbs`, and the rest pick `options`. */
void command_check_reader(const char *format, NameList verbs, NameList options, const uint8_t *data, size_t size);
