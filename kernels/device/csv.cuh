// kernels/device/csv.cuh: the kernels that parse and print CSV. Each job takes two passes over the same tiles. The
// first pass stores counts for each tile. In the second, a tile combines the counts of the earlier tiles to learn where
// its own rows go.
//
//     text       a,1 \n "b \n | c",2 \n d,3 \n
//     counts     odd quotes, 2 rows if it starts outside them | odd quotes, 1 row if inside
//     starts     0, 4, 13                                      then a thread parses each of the three rows
#pragma once

#include "kernels/device/csv_parse.h"
#include "kernels/device/csv_print.h"
#include "kernels/device/fields.cuh"

#define TEXT_KERNEL(name)                                                                                              \
    extern "C" __global__ __launch_bounds__(TEXT_THREADS) void name(const __grid_constant__ TextLaunch launch)

INLINE RowCounts combine(RowCounts a, RowCounts b)
{
    return combine_row_counts(a, b);
}

INLINE PrintCounts combine(PrintCounts a, PrintCounts b)
{
    return {a.rows + b.rows, a.bytes + b.bytes};
}

template <class Counts> struct Combined {
    Counts before, all; // the counts of the earlier threads, and of the whole block
};

// A scan of `own` across the block. All the block's threads must call this.
template <class Counts> INLINE Combined<Counts> combine_threads(const TextLaunch &launch, Counts own)
{
    __shared__ Counts of_warps[TEXT_THREADS / WARP];
    const Memory shared = {{(U8 *)of_warps, sizeof of_warps}, REGION_TILE, memory_of(launch, REGION_STATUS).status};
    for (int distance = 1; distance < WARP; distance *= 2) {
        const Counts earlier = from_lane(own, lane() - distance);
        own = lane() >= distance ? combine(earlier, own) : own;
    }
    const Counts in_warp = from_lane(own, lane() - 1);
    __syncthreads(); // an earlier call may still be reading
    if (lane() == WARP - 1)
        shared.at<Counts>(warp() * sizeof(Counts)) = own;
    __syncthreads();
    Combined<Counts> combined = {};
    for (int other = 0; other < TEXT_THREADS / WARP; other++) {
        if (other == warp())
            combined.before = lane() ? combine(combined.all, in_warp) : combined.all;
        combined.all = combine(combined.all, shared.at<Counts>(other * sizeof(Counts)));
    }
    return combined;
}

template <class Counts> INLINE void store_tile_counts(const TextLaunch &launch, Counts own)
{
    const Counts all = combine_threads(launch, own).all;
    if (threadIdx.x == 0)
        ELEMENT_OF(&launch, REGION_TILE_COUNTS, Counts, blockIdx.x) = all;
}

// The counts of all that comes before this thread. Each thread combines a range of the earlier tiles.
template <class Counts> INLINE Counts counts_before(const TextLaunch &launch, Counts own)
{
    const U32 each = (blockIdx.x + TEXT_THREADS - 1) / TEXT_THREADS;
    Counts share = {};
    for (U32 tile = each * threadIdx.x; tile < each * (threadIdx.x + 1) && tile < blockIdx.x; tile++)
        share = combine(share, ELEMENT_OF(&launch, REGION_TILE_COUNTS, Counts, tile));
    const Counts tiles = combine_threads(launch, share).all;
    return combine(tiles, combine_threads(launch, own).before);
}

INLINE U32 thread_in_grid()
{
    return blockIdx.x * TEXT_THREADS + threadIdx.x;
}

INLINE bool is_last_thread()
{
    return thread_in_grid() + 1 == gridDim.x * TEXT_THREADS;
}

// The first pass of parsing. A thread takes a piece of the text.
TEXT_KERNEL(count_rows)
{
    store_tile_counts(launch, count_piece(&launch, thread_in_grid(), {}, false));
}

// The second pass of parsing: stores where each row starts. A thread takes a piece of the text.
TEXT_KERNEL(list_rows)
{
    const RowCounts before = counts_before(launch, count_piece(&launch, thread_in_grid(), {}, false));
    const RowCounts through = count_piece(&launch, thread_in_grid(), before, true);
    if (is_last_thread())
        SUMMARY_OF(&launch) = {through.rows_if_outside, 0, 0, 0, through.lines};
}

// Fills the records. A thread takes a row. A warp builds small records in shared memory and stores them together,
// since stores that lie a record apart would take longer than the parsing.
TEXT_KERNEL(parse_rows)
{
    enum { MAX_SHARED_RECORD = 96 }; // 24 KiB a block, which leaves most of the L1 cache for the text
    __shared__ U64 of_warps[TEXT_THREADS / WARP][WARP * MAX_SHARED_RECORD / sizeof(U64)];
    const U64 row = thread_in_grid(), rows = min(SUMMARY_OF(&launch).rows, COUNT_IN(&launch, REGION_STARTS, U32));
    const U64 first = row - lane(), stride = launch.row_format.stride;
    const bool is_staged = stride <= MAX_SHARED_RECORD;
    U64 *staged = of_warps[warp()];
    if (row < rows) {
        const Region record = is_staged ? Region{(U8 *)staged + lane() * stride, stride} : parsed_record(&launch, row);
        if (!parse_row(&launch, row, record))
            atomicAdd(&SUMMARY_OF(&launch).declined, 1);
    }
    __syncwarp();
    const U64 words = is_staged && first < rows ? min(rows - first, (U64)WARP) * stride / sizeof(U64) : 0;
    for (U64 word = lane(); word < words; word += WARP)
        ELEMENT_OF(&launch, REGION_PARSED, U64, first * stride / sizeof(U64) + word) = staged[word];
}

INLINE PrintCounts counts_of(PrintedRow printed)
{
    return {printed.length != 0, printed.is_declined ? MAX_PRINTED_BYTES + 1u : printed.length};
}

// The first pass of printing. A thread takes a row.
TEXT_KERNEL(measure_rows)
{
    const U64 row = thread_in_grid();
    PrintedRow printed = {};
    if (row < launch.count)
        printed = ELEMENT_OF(&launch, REGION_LENGTHS, PrintedRow, row) = measure_row(&launch, row);
    store_tile_counts(launch, counts_of(printed));
}

// The second pass of printing. A thread takes a row.
TEXT_KERNEL(print_rows)
{
    const U64 row = thread_in_grid();
    const PrintedRow printed = row < launch.count ? ELEMENT_OF(&launch, REGION_LENGTHS, PrintedRow, row) : PrintedRow{};
    const PrintCounts before = counts_before(launch, counts_of(printed)), through = combine(before, counts_of(printed));
    print_row(&launch, row, printed, before.bytes);
    if (is_last_thread())
        SUMMARY_OF(&launch) = {through.rows, through.bytes, through.bytes > MAX_PRINTED_BYTES, 0, 0};
}
