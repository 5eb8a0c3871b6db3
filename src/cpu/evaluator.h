/* cpu/evaluator.h: runs a program one instruction at a time, over tiles of rows that stay in the cache. */
#pragma once

#include "cpu/loops.h"
#include "program/backend.h"

typedef struct Register Register;

typedef struct {
    const Program *program;
    Loop *const *loops;
    size_t tile_rows;
    uint64_t tiles;      /* done so far */
    Register *registers; /* one for each instruction */
    Buffer scratch;
} Evaluator;

/* Close it even if this fails. */
MUST_CHECK bool evaluator_open(Evaluator *evaluator, const Program *program, Loop *const *loops, Error *err);

/* `runs` has a number for each of the window's records, if the program asks for them. Never allocates. */
Fault evaluator_run(Evaluator *evaluator, const Window *window, const uint32_t *runs, void *const *outputs);

void evaluator_close(Evaluator *evaluator);
