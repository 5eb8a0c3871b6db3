// kernels/device/quantile.cuh: the quantile of each row's window. Short windows take `select_in_tiles`; longer ones
// take a wavelet matrix, which costs the same at any width.
#pragma once

#include "kernels/device/runs.cuh"
#include "kernels/device/window_rows.cuh"
#include "kernels/value/quantile.h"

INLINE F64 fraction_of(const Launch &launch)
{
    return f64_from_bits(launch.words[WORD_FRACTION]);
}

// A thread for each row of a tile, whose leading rows are only what later windows reach back to. The tile is sorted
// once, by counting the keys below each. A thread then goes up the sorted rows, and counts those in its window.
//
//     values   5 1 4 2      sorted rows   1 3 2 0      the median of rows 1 to 3 is the second of them met: row 3
extern "C" __global__ __launch_bounds__(QUANTILE_TILE) void select_in_tiles(const __grid_constant__ Launch launch)
{
    __shared__ U64 shared_keys[QUANTILE_TILE];
    __shared__ U32 shared_order[QUANTILE_TILE];
    const Memory keys = shared_memory(launch, shared_keys, sizeof shared_keys),
                 order = shared_memory(launch, shared_order, sizeof shared_order);
    const U32 own = threadIdx.x, margin = (U32)launch.words[WORD_LONGEST] - 1;
    const I64 row = launch.first + (I64)blockIdx.x * (QUANTILE_TILE - margin) - margin + own;
    const U64 key = keys.at<U64>(8 * own) = key_of_value(value_near<F64>(launch, row));
    const bool has_nan = __syncthreads_or(key == NAN_KEY);

    U32 rank = 0; // equal keys go in the order of their rows
    const U32 warp_first = own / WARP * WARP;
#pragma unroll 8
    for (U32 other = 0; other < warp_first; other++)
        rank += keys.at<U64>(8 * other) <= key;
#pragma unroll 8
    for (U32 other = warp_first; other < warp_first + WARP; other++)
        rank += other < own ? keys.at<U64>(8 * other) <= key : keys.at<U64>(8 * other) < key;
#pragma unroll 8
    for (U32 other = warp_first + WARP; other < QUANTILE_TILE; other++)
        rank += keys.at<U64>(8 * other) < key;
    order.at<U32>(4 * rank) = own;
    __syncthreads();

    const U32 length = own < margin ? 0 : wanted_length(launch, row);
    U32 count = length;
    for (U32 back = 0; has_nan && back < length; back++)
        count -= keys.at<U64>(8 * (own - back)) == NAN_KEY;
    if (!count) {
        if (length)
            store_result(launch, row, NO_QUANTILE);
        return;
    }
    const QuantilePosition position = quantile_position(count, fraction_of(launch));
    U32 next = 0, seen = 0;
    const auto is_in_window = [&](U32 index) { return own - order.at<U32>(4 * index) < length; };
    for (;; next += 8) { // the window has more than `rank` rows, so this ends within the tile
        U32 more = 0;
        EACH (step, 8)
            more += is_in_window(next + step);
        if (seen + more > position.rank)
            break;
        seen += more;
    }
    const auto next_value = [&](U32 wanted) {
        for (; seen < wanted; next++)
            seen += is_in_window(next);
        return value_of_key(keys.at<U64>(8 * order.at<U32>(4 * (next - 1))));
    };
    const F64 low = next_value(position.rank + 1), high = next_value(position.rank + 1 + (position.share > 0));
    store_result(launch, row, quantile_between(low, high, position.share));
}

// Level 0 has a bit for each row: it is NaN. Each later level has one bit of each key, from the highest down. Between
// levels the keys are split stably, those with a 0 first. So a range of rows on one level is two ranges on the next.
//
//     level 1   keys 10 01 11 00    bits 1 0 1 0
//     level 2   keys 01 00 10 11    bits 1 0 0 1
//
// REGION_CHUNKS has two arrays of keys and then the levels' words; REGION_RUN_BASES has the ones before each block.
struct Matrix {
    struct alignas(8) Word {
        U32 bits;
        U32 before; // ones in the block's earlier words
    };

    const Launch &launch;

    INLINE I64 blocks() const
    {
        return (I64)key_matrix_blocks(launch.total);
    }
    INLINE U64 &stored_key(int level, I64 row) const
    {
        return memory_of(launch, REGION_CHUNKS).at<U64>(8 * (level % 2 * launch.total + row));
    }
    INLINE U64 key(int level, I64 row) const
    {
        return level ? stored_key(level, row) : key_of_value(value_at<F64>(launch, row));
    }
    static INLINE bool bit(int level, U64 key)
    {
        return level ? key >> (64 - level) & 1 : key == NAN_KEY;
    }
    INLINE Word &word(int level, I64 row) const
    {
        return memory_of(launch, REGION_CHUNKS)
            .at<Word>(8 * (2 * launch.total + level * blocks() * (RUN_BLOCK / WARP) + row / WARP));
    }
    INLINE U32 &base(int level, I64 row) const
    {
        return memory_of(launch, REGION_RUN_BASES).at<U32>(4 * (level * blocks() + row / RUN_BLOCK));
    }
    INLINE U32 ones_before(int level, U32 row) const
    {
        const Word own = word(level, row);
        return base(level, row) + own.before + __popc(own.bits & ((1u << row % WARP) - 1));
    }
    INLINE U32 zeros(int level) const
    {
        return (U32)launch.total - ones_before(level, (U32)launch.total);
    }

    // The key at index `rank`, if the keys of rows [low, high) of level 1 were sorted.
    INLINE U64 select(U32 low, U32 high, U32 rank) const
    {
        U64 key = 0;
        for (int level = 1; level < KEY_LEVELS; level++) {
            const U32 low_ones = ones_before(level, low), high_ones = ones_before(level, high),
                      lesser = high - low - (high_ones - low_ones);
            const bool is_set = rank >= lesser;
            key = 2 * key + is_set;
            rank -= is_set ? lesser : 0;
            low = is_set ? zeros(level) + low_ones : low - low_ones;
            high = is_set ? zeros(level) + high_ones : high - high_ones;
        }
        return key;
    }
};

// Sets the words of level WORD_LEVEL, and each block's count of ones. `sum_blocks` then turns the counts into bases.
extern "C" __global__ __launch_bounds__(RUN_BLOCK) void mark_bits(const __grid_constant__ Launch launch)
{
    const Matrix matrix{launch};
    const int level = (int)launch.words[WORD_LEVEL];
    const I64 row = thread_row();
    const bool is_set = row < launch.total && Matrix::bit(level, matrix.key(level, row));
    const U32 bits = __ballot_sync(WHOLE_WARP, is_set), ones = block_prefix(is_set);
    if (lane() == 0)
        matrix.word(level, row) = {bits, ones - is_set};
    if (threadIdx.x == RUN_BLOCK - 1)
        matrix.base(level, row) = ones;
}

// Puts the keys of level WORD_LEVEL in the order of the next level.
extern "C" __global__ __launch_bounds__(WINDOW_THREADS) void split_keys(const __grid_constant__ Launch launch)
{
    const Matrix matrix{launch};
    const int level = (int)launch.words[WORD_LEVEL];
    const I64 row = thread_row();
    if (row >= launch.total)
        return;
    const U64 key = matrix.key(level, row);
    const U32 ones = matrix.ones_before(level, (U32)row);
    matrix.stored_key(level + 1, Matrix::bit(level, key) ? matrix.zeros(level) + ones : row - ones) = key;
}

extern "C" __global__ __launch_bounds__(WINDOW_THREADS) void select_from_matrix(const __grid_constant__ Launch launch)
{
    const Matrix matrix{launch};
    const I64 row = launch.first + thread_row();
    const U32 length = wanted_length(launch, row), end = (U32)row + 1;
    if (!length)
        return;
    const U32 low = end - length - matrix.ones_before(0, end - length), high = end - matrix.ones_before(0, end);
    F64 result = NO_QUANTILE;
    if (low < high) {
        const QuantilePosition position = quantile_position(high - low, fraction_of(launch));
        result = value_of_key(matrix.select(low, high, position.rank)) + 0.0;
        if (position.share > 0)
            result =
                quantile_between(result, value_of_key(matrix.select(low, high, position.rank + 1)), position.share);
    }
    store_result(launch, row, result);
}
