// kernels/device/reduce_tile.cuh: one row of results for each run that ends in a tile. For this the generator adds to
// the Policy:
//
//     operands(rows)         computes, and checks, all that comes before the folds
//     finish(ended, state)   computes and stores the results of one run
#pragma once

#include "kernels/device/fold_tile.cuh"

INLINE int within(I64 row, int least, int most)
{
    return (int)max(min(row, (I64)most), (I64)least);
}

// A run that has ended, as `finish` takes it. All of a warp's lanes call `finish` together, even those with no run.
struct EndedRun {
    enum { COUNT = 1 };

    const Launch &launch;
    I64 first;      // the row after the run's last
    I64 output_row; // where the run's results go
    bool is_real;   // false in a lane that has no run
};

template <class T> INLINE void store(const EndedRun &ended, I64 before, const Values<T, 1> &values)
{
    if (ended.is_real)
        store_element(ended.launch, before, ended.output_row, values[0]);
}

INLINE int owners(const EndedRun &ended)
{
    return __popc(__ballot_sync(WHOLE_WARP, ended.is_real));
}

INLINE I64 row_of(const EndedRun &ended, int owner)
{
    return from_lane(ended.first, owner);
}

INLINE I64 output_row_of(const EndedRun &ended, int owner)
{
    return ended.output_row - lane() + owner;
}

// Reports a run's failed check, at the moment between its last row and the next row.
INLINE void report(const EndedRun &ended, I64 row, U64 check, U32 element)
{
    report_at(ended.launch, 2 * (row - ended.launch.first), check, element);
}

INLINE void check(const EndedRun &ended, U64 number, const Values<BOOL, 1> &failed)
{
    if (ended.is_real && failed[0])
        report(ended, ended.first, number, 0);
}

// The states of the run that ends before the warp's row `end`. A thread keeps only the states before its first row, so
// the few rows from there on are read again.
template <class Rows, class State>
INLINE State ended_state(const Rows &rows, int end, U32 restarts, const State &before_thread)
{
    typedef typename Rows::Policy Policy;
    const int owner = end / Rows::COUNT, start = owner * Rows::COUNT;
    const U32 earlier = from_lane(restarts, owner) & ((1u << (end - start)) - 1);
    State state = {};
    if (__any_sync(WHOLE_WARP, !earlier))
        state = from_lane(before_thread, owner);
    if constexpr (Rows::COUNT > 1) {
        const auto state_of = [&](int row) {
            const auto single = rows.template moved<true>(row - lane() * Rows::COUNT);
            return lifted(rows, single.first, Policy::operands(single).values[0]);
        };
        int row = start + highest_bit(earlier) + 1;
        if (earlier)
            state = state_of(row - 1);
#pragma unroll 1
        for (; row < end; row++)
            state = Policy::combine(state, state_of(row));
    }
    return state;
}

// Shared memory for the list of rows at which this warp's runs end.
template <class Policy> INLINE Memory list_of_warp(const Launch &launch)
{
    __shared__ U16 lists[Policy::THREADS / WARP][WARP * Policy::ROWS];
    return shared_memory(launch, lists[warp()], sizeof lists[0]);
}

// Lists the rows that are set in each lane's `bits`, whose bit 0 is row `first`. The lane's rows end at item `end`.
INLINE void list_marks(const Memory &list, U32 end, U32 bits, int first)
{
    for (U32 at = end - __popc(bits); bits; bits &= bits - 1, at++)
        list.at<U16>(2 * at) = (U16)(first + __ffs(bits) - 1);
}

// The run that the slice's end cuts off becomes the carry, and has results only if the input ends there.
template <class Rows, class State> INLINE void finish_run(EndedRun ended, const State &state)
{
    const Launch &launch = ended.launch;
    if (Rows::AT_EDGE && ended.is_real && ended.first == launch.first + launch.count) {
        Rows::Policy::store_carry(launch, 0, state);
        ended.is_real = launch.ends_input;
        memory_of(launch, REGION_STATUS).at<Status>(0).runs = ended.output_row + ended.is_real;
    }
    Rows::Policy::finish(ended, state);
}

// Finishes each run that ends in the tile. A warp lists where its runs end, and then deals them out a lane each, so
// that no lane works on a row that ends none and the stores lie side by side.
template <class Rows, class Policy>
INLINE void reduce_rows(const Rows &rows, const Operands<Policy, Rows::COUNT> &operands)
{
    const Memory list = list_of_warp<Policy>(rows.launch);
    const Launch &launch = rows.launch;
    const ThreadFold<Policy> thread_fold(rows, operands);
    const U32 through = warp_sum(__popc(thread_fold.ends)), count = from_lane(through, WARP - 1);
    const BlockScan<Policy> block(launch, {thread_fold.total, thread_fold.restarts != 0}, count);
    const U32 tile_count = block.count_before(block.WARPS);
    auto &tiles_before = block.total_of(block.WARPS);
    if (warp() == 0) {
        const auto state = block.exchange(tile_count);
        if (lane() == 0)
            tiles_before.partial.state = state;
    } else if (warp() == 1) {
        const U32 runs = exchange_counts(launch, tile_count, tile_count);
        if (lane() == 0)
            tiles_before.count = runs;
    }
    if (!tile_count)
        return;
    list_marks(list, through, thread_fold.ends, lane() * Rows::COUNT);
    __syncthreads();
    const auto before_thread = block.before_thread(tiles_before.partial.state);
    const I64 first_output_row = tiles_before.count + block.count_before(warp()),
              first_row = rows.first - lane() * Rows::COUNT;
#pragma unroll 1
    for (U32 at = lane(); at - lane() < count; at += WARP) {
        const int end = list.at<U16>(2 * min(at, count - 1));
        const auto state = ended_state(rows, end, thread_fold.restarts, before_thread);
        finish_run<Rows>({launch, first_row + end, first_output_row + at, at < count}, state);
    }
}
