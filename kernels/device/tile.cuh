// kernels/device/tile.cuh: one block's load, work and store. The generator supplies a `Shape`: the constants below, and
// `compute`.
//
//     STRIDE    bytes of a record
//     THREADS   in a block
//     ROWS      consecutive records that a thread holds at a time
//     STEPS     how many times it does so
//     STAGED    the tile goes through shared memory; else records are too wide, and fields are fetched one by one
//     MARGIN    bytes staged on either side of the tile, for the neighbours of its first and last record
//     UNGUARDED tiles away from the edges get code of their own, which takes as long again to compile
//     FOLDS     it uses fold_tile.cuh; STEPS is then 1
//     RESUMES   the rows are of many groups, each with a carry of its own
//     RESULT_BYTES  of a row's widest result, if results go out through the tile; else 0
//
// With THREADS 2, ROWS 3 and STEPS 2, the thread that holds each of a tile's records is
//
//     margin | 0 0 0 1 1 1 | 0 0 0 1 1 1 | margin
//
// Only tiles near the ends of the slice, where EDGE is true, pay for guards. There, records that do not exist read as
// zeros, and every thread still runs to the end, because shuffles need whole warps.
#pragma once

#include "kernels/device/memory.cuh"

enum { WARP = 32 };
constexpr U32 WHOLE_WARP = 0xFFFFFFFF;

INLINE int lane()
{
    return (int)(threadIdx.x % WARP);
}

INLINE int warp()
{
    return (int)(threadIdx.x / WARP);
}

// One value for each of a thread's rows.
template <class T, int ROWS> struct Values {
    T items[ROWS];

    INLINE T &operator[](int row)
    {
        return items[row];
    }
    INLINE const T &operator[](int row) const
    {
        return items[row];
    }
};

// Unrolled, so that arrays indexed by it stay in registers.
#define EACH(index, COUNT) _Pragma("unroll") for (int index = 0; index < (COUNT); index++)

// The records that one thread holds in one step; or a SINGLE one of the tile's, which it reads without its warp.
template <class Shape, bool EDGE, bool SINGLE = false> struct Rows {
    typedef Shape Form;
    enum { COUNT = SINGLE ? 1 : Shape::ROWS, STRIDE = Shape::STRIDE, BYTES = Shape::STAGED ? COUNT * STRIDE : 1 };
    enum { AT_EDGE = EDGE, IS_SINGLE = SINGLE };

    const Launch &launch;
    Memory tile;
    int place;                  // of the first record's bytes in `tile`
    I64 first;                  // its row in the slice
    U32 words[(BYTES + 3) / 4]; // the records; the compiler drops the loads of those that no field uses

    INLINE void hold()
    {
        if constexpr (BYTES % 4 == 0) {
            struct Chunk {
                U32 words[BYTES / 4];
            };
            Chunk chunk = tile.read<Chunk, alignment_of(BYTES)>(place);
            EACH (i, BYTES / 4)
                words[i] = chunk.words[i];
        } else {
            int aligned = place & ~3;
            EACH (i, (BYTES + 3) / 4)
                words[i] =
                    __funnelshift_r(tile.at<U32>(aligned + 4 * i), tile.at<U32>(aligned + 4 * i + 4), 8 * (place & 3));
        }
    }

    INLINE Rows<Shape, EDGE, true> single(int row) const
    {
        Rows<Shape, EDGE, true> one{launch, tile, place + row * STRIDE, first + row, {}};
        if constexpr (Shape::STAGED)
            one.hold();
        return one;
    }

    // Whether the slice has record `row`, which is within the program's reach of this tile.
    INLINE bool has(I64 row) const
    {
        return !EDGE || (row >= 0 && row < launch.total);
    }
};

// Copies the tile and its margins to shared memory in coalesced 16-byte loads, all issued before the first is used.
template <class Shape, bool EDGE> INLINE void stage(const Launch &launch, const Memory &tile, I64 first)
{
    constexpr int VECTORS = (Shape::THREADS * Shape::ROWS * Shape::STEPS * Shape::STRIDE + 2 * Shape::MARGIN) / 16;
    constexpr int TURNS = (VECTORS + Shape::THREADS - 1) / Shape::THREADS;
    const Memory records = memory_of(launch, REGION_RECORDS);
    const I64 start = first * Shape::STRIDE - Shape::MARGIN;
    if constexpr (EDGE) {
        const I64 end = launch.total * Shape::STRIDE;
        for (int at = 16 * (int)threadIdx.x; at < 16 * VECTORS; at += 16 * Shape::THREADS) {
            bool whole = start + at >= 0 && start + at + 16 <= end;
            tile.at<Vector>(at) = whole ? records.at<Vector>(start + at) : Vector{};
            for (int byte = at; !whole && start + byte >= 0 && start + byte < end; byte++)
                tile.at<U8>(byte) = records.at<U8>(start + byte);
        }
    } else {
        Vector loaded[TURNS];
        EACH (turn, TURNS)
            if (int index = turn * Shape::THREADS + (int)threadIdx.x;
                turn < VECTORS / Shape::THREADS || index < VECTORS)
                loaded[turn] = records.at<Vector>(start + 16 * index);
        EACH (turn, TURNS)
            if (int index = turn * Shape::THREADS + (int)threadIdx.x;
                turn < VECTORS / Shape::THREADS || index < VECTORS)
                tile.at<Vector>(16 * index) = loaded[turn];
    }
}

// Tiles that fold wait for one another, and load nothing meanwhile. So each asks the L2 cache for one that is yet to
// start: memory stays busy, and that tile's loads are quick and even.
template <class Shape> INLINE void prefetch_later_tile(const Launch &launch, I64 first)
{
    constexpr int BYTES = Shape::THREADS * Shape::ROWS * Shape::STRIDE, LINE = 128, AHEAD = 4 << 20;
    const I64 start = first * Shape::STRIDE + AHEAD;
    if (start + BYTES <= launch.total * Shape::STRIDE)
        for (int at = LINE * (int)threadIdx.x; at < BYTES; at += LINE * Shape::THREADS)
            asm volatile("prefetch.global.L2 [%0];" ::"l"(&memory_of(launch, REGION_RECORDS).at<U8>(start + at)));
}

template <class Shape, bool EDGE> INLINE void work(const Launch &launch, const Memory &tile, I64 first)
{
    if constexpr (Shape::STAGED) {
        stage<Shape, EDGE>(launch, tile, first);
        if constexpr (Shape::FOLDS)
            prefetch_later_tile<Shape>(launch, first);
        __syncthreads();
    }
#pragma unroll 1
    for (int step = 0; step < Shape::STEPS; step++) {
        int row = (step * Shape::THREADS + (int)threadIdx.x) * Shape::ROWS;
        Rows<Shape, EDGE> rows{launch, tile, Shape::STAGED ? Shape::MARGIN + row * Shape::STRIDE : 0, first + row, {}};
        if constexpr (Shape::STAGED)
            rows.hold();
        Shape::compute(rows);
    }
}

template <class Shape> INLINE Memory tile_memory(const Launch &launch)
{
    constexpr int ROW_BYTES = Shape::STRIDE > Shape::RESULT_BYTES ? Shape::STRIDE : Shape::RESULT_BYTES;
    constexpr int BYTES = Shape::THREADS * Shape::ROWS * Shape::STEPS * ROW_BYTES + 2 * Shape::MARGIN;
    // One vector to spare: `hold` may read a word past the last record.
    __shared__ Vector staged[Shape::STAGED ? BYTES / 16 + 1 : 1];
    return shared_memory(launch, staged, sizeof staged);
}

template <class Shape> INLINE void run_tile(const Launch &launch)
{
    constexpr int ROWS = Shape::THREADS * Shape::ROWS * Shape::STEPS;
    const I64 first = (I64)blockIdx.x * ROWS;
    // A margin is at most 16 records, so it lies within the slice if those do.
    constexpr int SPARE = Shape::MARGIN ? 16 : 0;
    bool is_inside = first >= launch.reach_before + SPARE && first + ROWS + launch.reach_after + SPARE <= launch.total;
    if constexpr (Shape::FOLDS)
        is_inside &= first > launch.first && first + ROWS <= launch.first + launch.count;
    if (!Shape::UNGUARDED || is_inside)
        work<Shape, !Shape::UNGUARDED>(launch, tile_memory<Shape>(launch), first);
    else if constexpr (Shape::UNGUARDED)
        work<Shape, true>(launch, tile_memory<Shape>(launch), first);
}
