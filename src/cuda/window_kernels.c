/* Chooses among the kernels of window.cuh and quantile.cuh, and sizes their launches. */
#include "cuda/sequencer.h"
#include "kernels/device/window_launch.h"

#include <sys/param.h>

/* Launches a block of `threads` for each `rows_per_block` of `rows`. */
static bool start(CudaSequencer *sequencer, WindowKernel kernel, size_t rows, size_t rows_per_block, unsigned threads,
                  Error *err)
{
    CudaRunner *runner = sequencer->runner;
    return CUDA(err, cuLaunchKernel, sequencer->kernels[kernel], (unsigned)howmany(rows, rows_per_block), 1, 1, threads,
                1, 1, 0, runner->stream, (void *[]){&runner->launch}, NULL);
}

static bool start_folds(CudaSequencer *sequencer, Error *err)
{
    const Fold *fold = sequencer->base.stage->fold;
    Launch *launch = &sequencer->runner->launch;
    size_t total = (size_t)launch->total, wanted = total - (size_t)launch->first, width = launch->words[WORD_ROWS];
    size_t thread_rows = window_thread_rows(fold), tile_rows = WINDOW_THREADS * thread_rows;
    if (window_method(width, thread_rows) != WINDOWS_FROM_TREE)
        return start(sequencer, FOLD_TILES, wanted, tile_rows - roundup(width - 1, thread_rows), WINDOW_THREADS, err);
    U64 levels = 0; /* a window has no more than `longest` / WINDOW_FAN ^ level whole items of a level */
    for (U64 items = launch->words[WORD_LONGEST]; items > 1; items /= WINDOW_FAN)
        levels++;
    if (!provide_region(sequencer->runner, REGION_CHUNKS, NULL, 2 * window_tree_start(total, levels) * fold->state_size,
                        err))
        return false;
    for (U64 *level = &launch->words[WORD_LEVEL]; *level < levels; ++*level)
        if (!start(sequencer, BUILD_TREE, window_tree_items(total, *level), (size_t)WINDOW_THREADS * WINDOW_FAN,
                   WINDOW_THREADS, err))
            return false;
    return start(sequencer, FOLD_FROM_TREE, wanted, WINDOW_THREADS, WINDOW_THREADS, err);
}

/* `sum_blocks` takes one level's counts for all of its region, and the row after the last for one of its rows. */
static bool start_sums(CudaSequencer *sequencer, Error *err)
{
    Launch *launch = &sequencer->runner->launch;
    Region *bases = &launch->regions[REGION_RUN_BASES], all = *bases;
    bases->size /= KEY_LEVELS;
    bases->base += launch->words[WORD_LEVEL] * bases->size;
    launch->total++;
    bool ok = start(sequencer, SUM_BLOCKS, 1, 1, RUN_BLOCK, err);
    launch->total--;
    *bases = all;
    return ok;
}

static bool start_quantiles(CudaSequencer *sequencer, Error *err)
{
    enum { WORD_BITS = 32 };
    CudaRunner *runner = sequencer->runner;
    Launch *launch = &runner->launch;
    size_t total = (size_t)launch->total, wanted = total - (size_t)launch->first, longest = launch->words[WORD_LONGEST];
    if (longest <= QUANTILE_TILE * 3 / 4)
        return start(sequencer, SELECT_IN_TILES, wanted, QUANTILE_TILE - (longest - 1), QUANTILE_TILE, err);
    size_t blocks = KEY_LEVELS * key_matrix_blocks(total);
    if (!provide_region(runner, REGION_CHUNKS, NULL, (2 * total + blocks * (RUN_BLOCK / WORD_BITS)) * sizeof(U64),
                        err) ||
        !provide_region(runner, REGION_RUN_BASES, NULL, blocks * sizeof(U32), err))
        return false;
    for (U64 *level = &launch->words[WORD_LEVEL]; *level < KEY_LEVELS; ++*level)
        if (!start(sequencer, MARK_BITS, total + 1, RUN_BLOCK, RUN_BLOCK, err) || !start_sums(sequencer, err) ||
            (*level + 1 < KEY_LEVELS && !start(sequencer, SPLIT_KEYS, total, WINDOW_THREADS, WINDOW_THREADS, err)))
            return false;
    return start(sequencer, SELECT_FROM_MATRIX, wanted, WINDOW_THREADS, WINDOW_THREADS, err);
}

bool start_window_kernels(CudaSequencer *sequencer, Error *err)
{
    sequencer->runner->launch.words[WORD_LEVEL] = 0;
    return (sequencer->base.stage->kind == STAGE_WINDOW ? start_folds : start_quantiles)(sequencer, err);
}
