/* cuda/shape.h: how a program's rows are dealt out to GPU threads. kernels/device/tile.cuh explains the terms. */
#pragma once

#include "program/program.h"

typedef struct {
    unsigned threads, rows, steps, margin, result_bytes;
    unsigned blocks; /* that must fit one multiprocessor, which bounds their registers; 0 for no bound */
    bool staged, unguarded;
    size_t state_bytes; /* at least those of State */
} Shape;

enum { MAX_STATE_BYTES = 3000 }; /* one for each warp must fit shared memory, beside the tile */

Shape shape_choose(const Program *program);

/* Whether `load` takes its values from a thread's registers and its neighbours', not from global memory. */
bool shape_holds(const Shape *shape, const Instruction *load);

static inline size_t shape_tile_rows(const Shape *shape)
{
    return (size_t)shape->threads * shape->rows * shape->steps;
}
