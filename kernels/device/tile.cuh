// kernels/device/tile.cuh: one block's load, work and store. The generator supplies a `Policy`: the constants below,
// and `compute`.
//
//     STRIDE    bytes of a record
//     THREADS   in a block
//     ROWS      consecutive records that a thread holds at a time
//     STEPS     how many times it does so
//     STAGED    the tile goes through shared memory; else records are too wide, and fields are fetched one by one
//     MARGIN    bytes staged on either side of the tile, for the neighbours of its first and last record
//     UNGUARDED tiles away from the edges get code of their own, which takes as long again to compile
//     FOLDS     the program uses fold_tile.cuh; STEPS is then 1, unless encode_tile.cuh takes the steps itself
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

// An unrolled loop, so that arrays indexed by `index` stay in registers.
#define EACH(index, COUNT) _Pragma("unroll") for (int index = 0; index < (COUNT); index++)

// The records that one thread holds in one step. With SINGLE it is any one record of the tile, which a thread reads
// without its warp's help.
template <class Policy_, bool EDGE, bool SINGLE = false> struct Rows {
    typedef Policy_ Policy;
    enum { COUNT = SINGLE ? 1 : Policy::ROWS, STRIDE = Policy::STRIDE, BYTES = Policy::STAGED ? COUNT * STRIDE : 1 };
    enum { AT_EDGE = EDGE, IS_SINGLE = SINGLE };

    const Launch &launch;
    Memory tile;
    int offset;                 // of the first record, in bytes within `tile`
    I64 first;                  // the first record's row in the slice
    U32 words[(BYTES + 3) / 4]; // the records; the compiler drops the loads of those that no field uses

    // Loads `words` from the tile.
    INLINE void hold()
    {
        if constexpr (BYTES % 4 == 0) {
            struct Chunk {
                U32 words[BYTES / 4];
            };
            Chunk chunk = tile.read<Chunk, alignment_of(BYTES)>(offset);
            EACH (i, BYTES / 4)
                words[i] = chunk.words[i];
        } else {
            int aligned = offset & ~3;
            EACH (i, (BYTES + 3) / 4)
                words[i] =
                    __funnelshift_r(tile.at<U32>(aligned + 4 * i), tile.at<U32>(aligned + 4 * i + 4), 8 * (offset & 3));
        }
    }

    // The records that start `row` rows from this thread's first; with ONE, just the first of them.
    template <bool ONE> INLINE Rows<Policy, EDGE, ONE> moved(int row) const
    {
        Rows<Policy, EDGE, ONE> others{launch, tile, offset + row * STRIDE, first + row, {}};
        if constexpr (Policy::STAGED)
            others.hold();
        return others;
    }

    // Whether the slice has record `row`, which is within the program's reach of this tile.
    INLINE bool has(I64 row) const
    {
        return !EDGE || (row >= 0 && row < launch.total);
    }
};

// Copies the tile and its margins to shared memory in coalesced 16-byte loads, all issued before the first is used.
template <class Policy, bool EDGE> INLINE void stage(const Launch &launch, const Memory &tile, I64 first)
{
    constexpr int VECTORS = (Policy::THREADS * Policy::ROWS * Policy::STEPS * Policy::STRIDE + 2 * Policy::MARGIN) / 16;
    constexpr int TURNS = (VECTORS + Policy::THREADS - 1) / Policy::THREADS;
    const Memory records = memory_of(launch, REGION_RECORDS);
    const I64 start = first * Policy::STRIDE - Policy::MARGIN;
    if constexpr (EDGE) {
        const I64 end = launch.total * Policy::STRIDE;
        for (int at = 16 * (int)threadIdx.x; at < 16 * VECTORS; at += 16 * Policy::THREADS) {
            bool whole = start + at >= 0 && start + at + 16 <= end;
            tile.at<Vector>(at) = whole ? records.at<Vector>(start + at) : Vector{};
            for (int byte = at; !whole && start + byte >= 0 && start + byte < end; byte++)
                tile.at<U8>(byte) = records.at<U8>(start + byte);
        }
    } else {
        Vector loaded[TURNS];
        EACH (turn, TURNS)
            if (int index = turn * Policy::THREADS + (int)threadIdx.x;
                turn < VECTORS / Policy::THREADS || index < VECTORS)
                loaded[turn] = records.at<Vector>(start + 16 * index);
        EACH (turn, TURNS)
            if (int index = turn * Policy::THREADS + (int)threadIdx.x;
                turn < VECTORS / Policy::THREADS || index < VECTORS)
                tile.at<Vector>(16 * index) = loaded[turn];
    }
}

// The block's THREADS prefetch BYTES of the records into the L2 cache, from byte `start` on.
template <int STRIDE, int THREADS, int BYTES> INLINE void prefetch_records(const Launch &launch, I64 start)
{
    constexpr int LINE = 128;
    if (start + BYTES > launch.total * STRIDE)
        return;
    EACH (turn, (BYTES + LINE * THREADS - 1) / (LINE * THREADS))
        if (const int at = LINE * (turn * THREADS + (int)threadIdx.x); at < BYTES)
            asm volatile("prefetch.global.L2 [%0];" ::"l"(&memory_of(launch, REGION_RECORDS).at<U8>(start + at)));
}

// Tiles that fold wait for one another, and load nothing meanwhile. So each prefetches a tile that has yet to start:
// memory stays busy, and that tile's loads are quick and even.
template <class Policy> INLINE void prefetch_later_tile(const Launch &launch, I64 first)
{
    constexpr int BYTES = Policy::THREADS * Policy::ROWS * Policy::STEPS * Policy::STRIDE, AHEAD = 4 << 20;
    prefetch_records<Policy::STRIDE, Policy::THREADS, BYTES>(launch, first * Policy::STRIDE + AHEAD);
}

template <class Policy, bool EDGE> INLINE void work(const Launch &launch, const Memory &tile, I64 first)
{
    if constexpr (Policy::STAGED) {
        stage<Policy, EDGE>(launch, tile, first);
        if constexpr (Policy::FOLDS)
            prefetch_later_tile<Policy>(launch, first);
        __syncthreads();
    }
#pragma unroll 1
    for (int step = 0; step < (Policy::FOLDS ? 1 : Policy::STEPS); step++) {
        int row = (step * Policy::THREADS + (int)threadIdx.x) * Policy::ROWS;
        if constexpr (Policy::FOLDS && Policy::STEPS > 1) // in encode_tile.cuh, a warp's steps are consecutive
            row += warp() * (Policy::STEPS - 1) * WARP * Policy::ROWS;
        Rows<Policy, EDGE> rows{
            launch, tile, Policy::STAGED ? Policy::MARGIN + row * Policy::STRIDE : 0, first + row, {}};
        if constexpr (Policy::STAGED)
            rows.hold();
        Policy::compute(rows);
    }
}

template <class Policy> INLINE Memory tile_memory(const Launch &launch)
{
    constexpr int ROW_BYTES = Policy::STRIDE > Policy::RESULT_BYTES ? Policy::STRIDE : Policy::RESULT_BYTES;
    constexpr int BYTES = Policy::THREADS * Policy::ROWS * Policy::STEPS * ROW_BYTES + 2 * Policy::MARGIN;
    // One vector to spare: `hold` may read a word past the last record.
    __shared__ Vector staged[Policy::STAGED ? BYTES / 16 + 1 : 1];
    return shared_memory(launch, staged, sizeof staged);
}

template <class Policy> INLINE void run_tile(const Launch &launch)
{
    constexpr int ROWS = Policy::THREADS * Policy::ROWS * Policy::STEPS;
    const I64 first = (I64)blockIdx.x * ROWS;
    // A margin is at most 16 records, so it lies within the slice if 16 more records do.
    constexpr int SPARE = Policy::MARGIN ? 16 : 0;
    bool is_inside = first >= launch.reach_before + SPARE && first + ROWS + launch.reach_after + SPARE <= launch.total;
    if constexpr (Policy::FOLDS)
        is_inside &= first > launch.first && first + ROWS <= launch.first + launch.count;
    if (!Policy::UNGUARDED || is_inside)
        work<Policy, !Policy::UNGUARDED>(launch, tile_memory<Policy>(launch), first);
    else if constexpr (Policy::UNGUARDED)
        work<Policy, true>(launch, tile_memory<Policy>(launch), first);
}
