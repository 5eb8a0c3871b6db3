/* cuda/source/tiling.h: how a program's rows are dealt out to GPU threads. kernels/device/tile.cuh explains the terms.
 */
#pragma once

#include "program/program.h"

typedef struct {
    unsigned threads, rows, steps, margin, result_bytes;
    unsigned blocks; /* that must fit a multiprocessor together, which limits their registers; 0 for any */
    bool staged, unguarded;
    bool is_long;       /* the source must favour quick compiling; a thread then has one row */
    bool encodes;       /* the runs are found by kernels/device/encode_tile.cuh */
    bool reloads;       /* a scan drops its records while it waits for earlier tiles, and then reads them again */
    size_t weight;      /* how much code the program expands to, in plain operations */
    size_t fold_weight; /* the part of `weight` that is due to folds */
    size_t state_bytes; /* an upper bound on the size of the generated State */
} Tiling;

enum { MAX_STATE_BYTES = 3000 }; /* a State for each warp must fit shared memory, beside the tile */

Tiling tiling_choose(const Program *program);

/* Whether `load` takes its values from a thread's registers and its neighbours', not from global memory. */
bool tiling_loads_from_registers(const Tiling *tiling, const Instruction *load);

static inline size_t tiling_rows_per_tile(const Tiling *tiling)
{
    return (size_t)tiling->threads * tiling->rows * tiling->steps;
}
