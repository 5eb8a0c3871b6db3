// kernels/device/window_rows.cuh: a row's window, value and result, as window_launch.h lays them out.
#pragma once

#include "kernels/device/fields.cuh"
#include "kernels/device/window_launch.h"

INLINE I64 thread_row()
{
    return (I64)blockIdx.x * blockDim.x + threadIdx.x;
}

// The rows in the window that ends with `row`; 0 if the row needs no result.
INLINE U32 wanted_length(const Launch &launch, I64 row)
{
    if (row < launch.first || row >= launch.total)
        return 0;
    const I64 rows = (I64)launch.words[WORD_ROWS];
    if (rows)
        return (U32)(rows <= row ? rows : row + 1);
    const U32 length = memory_of(launch, REGION_RUNS).at<U32>(4 * row);
    return length & UNWANTED ? 0 : length;
}

template <class T> INLINE T value_at(const Launch &launch, I64 row)
{
    return memory_of(launch, REGION_RECORDS).read<T, sizeof(T)>(row * (I64)sizeof(T));
}

// For loading a tile that reaches past either end: the value of the nearest row that there is.
template <class T> INLINE T value_near(const Launch &launch, I64 row)
{
    return value_at<T>(launch, row < 0 ? 0 : row < launch.total ? row : launch.total - 1);
}

template <class R> INLINE void store_result(const Launch &launch, I64 row, R result)
{
    memory_of(launch, REGION_RESULTS).write<sizeof(R)>(row * (I64)sizeof(R), result);
}
