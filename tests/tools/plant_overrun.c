/* plant_overrun records|text|none: runs a checked kernel that reads outside the named region, and prints what the back
 * end reports. No command line can ask for such a program, so it is built here. */
#include "cuda/backend.h"

#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 100, FAR = 4000, BYTES = 8 };

static Program *comparison_of(Arena *arena, ScalarType type, const uint32_t *offset)
{
    Program *program = program_new(arena);
    Value field = program_load(program, (Operand){.type = type, .size = BYTES, .offsets = offset}, 1);
    program_output(program, program_binary(program, OP_LESS, field, program_constant(program, TYPE_STRING, NULL)));
    program_finish(program, sizeof(Span));
    return program;
}

int main(int argc, char **argv)
{
    static const U8 text[] = "some text";
    const char *region = argc == 2 ? argv[1] : "none";
    Span records[ROWS] = {{0}};
    if (strcmp(region, "text") == 0)
        records[ROWS / 2] = (Span){FAR, BYTES};
    uint32_t offset = strcmp(region, "records") == 0 ? FAR : 0;

    Arena arena = {.exhausted = abort};
    Program *program = comparison_of(&arena, offset ? TYPE_CHAR : TYPE_STRING, &offset);
    Slice slice = {
        .records = (const U8 *)records, .total = ROWS, .count = ROWS, .text = text, .text_size = sizeof text};
    BOOL results[ROWS + 1];
    Backend *backend = NULL;
    Runner *runner = NULL;
    Outcome outcome;
    Error err = {0};
    bool ran = cuda_backend_open(&arena, program, NULL, 0, true, &backend, &err) &&
               backend->open_runner(backend, &runner, &err) &&
               runner->run(runner, &slice, NULL, (void *[]){results}, &outcome, &err);
    puts(ran ? "in range" : err.message);
    if (runner)
        runner->close(runner);
    if (backend)
        backend->close(backend);
    arena_free(&arena);
    return (int)err.kind;
}
