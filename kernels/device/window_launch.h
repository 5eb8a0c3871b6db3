/* kernels/device/window_launch.h: how the kernels of window.cuh and quantile.cuh use a Launch.
 *
 * The `total` rows are each group's earlier rows and then its new ones, group after group. REGION_RECORDS has their
 * values, and REGION_RESULTS gets their results from row `first` on. REGION_RUNS has a U32 length for each row, unless
 * every window has WORD_ROWS rows. Such a window that starts before its group's first row gets a result that means
 * nothing. REGION_CHUNKS is scratch memory.
 */
#pragma once

#include "kernels/device/launch.h"

/* Indexes in the launch's `words`. */
enum {
    WORD_ROWS,     /* of every window; 0 if there are lengths */
    WORD_LONGEST,  /* the most rows that any window has */
    WORD_LEVEL,    /* of the tree or the matrix that is being built */
    WORD_FRACTION, /* the bits of a quantile's F64 */
};

#define UNWANTED 0x80000000u /* set in the length of a row that needs no result */

enum { WINDOW_THREADS = 256, WINDOW_FAN = 16, QUANTILE_TILE = 512, KEY_LEVELS = 65 };

/* The consecutive rows that a thread of `fold_tiles` takes. They are few enough for its registers and for shared
 * memory, and odd, so that neighbouring threads read different banks. They are a multiple of 3. */
#define WINDOW_THREAD_ROWS(state_size, value_size) ((value_size) > 8 || (state_size) > 24 ? 9 : 15)

/* How a stage's windows are folded. Its kernels are compiled for one method only, which takes far less time. */
typedef enum {
    WINDOWS_FROM_TREE, /* windows by time, and those too wide for a tile */
    WINDOWS_APART,     /* each by itself */
    WINDOWS_IN_THIRDS, /* a third of a thread's rows share their middle */
    WINDOWS_SHARED,    /* all a thread's rows do */
} WindowMethod;

/* `width` is as in WORD_ROWS. */
PORTABLE WindowMethod window_method(U64 width, U64 thread_rows)
{
    if (!width || width > WINDOW_THREADS * thread_rows * 3 / 4)
        return WINDOWS_FROM_TREE;
    return width > thread_rows ? WINDOWS_SHARED : width > thread_rows / 3 ? WINDOWS_IN_THIRDS : WINDOWS_APART;
}

/* The items on level `level` of the tree over `rows` rows. */
PORTABLE U64 window_tree_items(U64 rows, U64 level)
{
    return ((rows - 1) >> 4 * level) + 1;
}

/* The items on all the levels below `level`. */
PORTABLE U64 window_tree_start(U64 rows, U64 level)
{
    U64 start = 0;
    while (level--)
        start += window_tree_items(rows, level);
    return start;
}

/* The blocks of RUN_BLOCK on each level of the matrix over `rows` rows. They cover the row after the last too. */
PORTABLE U64 key_matrix_blocks(U64 rows)
{
    return rows / RUN_BLOCK + 1;
}
