// kernels/device/fold_arrays.cuh: folds of long arrays. Lanes lie side by side on the elements, and a warp walks down
// its *chunk* of 32 records, so all that they read and write is coalesced. It takes three launches:
//
//     run_main, totalling   each chunk's states, from its last restart on       -> REGION_CHUNKS  [chunk][element]
//     combine_arrays        replaces those with the states before each chunk
//     run_main              each row's results, for the code after the folds    -> REGION_FOLDED  [row][element]
//
// REGION_CHUNKS starts with a flag for each chunk that has a restart.
#pragma once

#include "kernels/device/reduce_tile.cuh"

enum { INCLUSIVE, EXCLUSIVE, BY_RUN };

// Where one fold's memory is. CARRY is its offset in a carry. CHUNKS and FOLDED are the bytes that the earlier folds
// take for each chunk and for each row.
template <class Fold_, class Result_, int FOLDING_, U32 WIDTH_, I64 CARRY, I64 CHUNKS, I64 FOLDED> struct ArrayFold {
    typedef Fold_ Fold;
    typedef Result_ Result;
    typedef typename Fold::State State;
    static constexpr int FOLDING = FOLDING_;
    static constexpr U32 WIDTH = WIDTH_;

    static INLINE State &of_carry(const Launch &launch, int region, I64 carry, U32 element)
    {
        return carried<State>(launch, region, carry, CARRY + element * (I64)sizeof(State));
    }
    static INLINE State &of_chunk(const Launch &launch, I64 chunk, U32 element)
    {
        return memory_of(launch, REGION_CHUNKS)
            .at<State>(CHUNKS * launch.chunk_pitch + (chunk * WIDTH + element) * (I64)sizeof(State));
    }
    static INLINE Result &of_row(const Launch &launch, I64 row, U32 element)
    {
        return memory_of(launch, REGION_FOLDED)
            .at<Result>(FOLDED * launch.pitch + (row * WIDTH + element) * (I64)sizeof(Result));
    }
    // One element of a row's result; zero for a row of the halo.
    static INLINE Result result(const Launch &launch, I64 row, U32 element)
    {
        return row >= launch.first && row < launch.first + launch.count + (FOLDING == BY_RUN)
                   ? of_row(launch, row, element)
                   : Result{};
    }
};

// Calls `use(owner, lift(owner, element))` for each owner from `from` up to `to`, with several loads under way at once.
template <class Lift, class Use> INLINE void for_each_lifted(int from, int to, U32 element, Lift lift, Use use)
{
    typedef decltype(lift(0, 0)) State;
    constexpr int AT_ONCE = sizeof(State) <= 16 ? 4 : 1;
    for (int owner = from; owner < to; owner += AT_ONCE) {
        State states[AT_ONCE];
        EACH (i, AT_ONCE)
            states[i] = lift(min(owner + i, to - 1), element);
        EACH (i, AT_ONCE)
            if (owner + i < to)
                use(owner + i, states[i]);
    }
}

// Folds the warp's chunk. `lift_record(owner, element)` is the state of one element of lane `owner`'s record; all lanes
// call it together. By run, only a row that restarts gets a result: that of the run before it.
template <class Array, class Rows, class Lift>
INLINE void fold_array(const Rows &rows, BOOL restart, U32 resume, Lift lift_record)
{
    typedef typename Array::Fold Fold;
    typedef typename Array::State State;
    constexpr int FOLDING = Array::FOLDING;
    const Launch &launch = rows.launch;
    const I64 chunk = rows.first / WARP, start = chunk * WARP, end = launch.first + launch.count;
    const int from = (int)max(min(launch.first - start, (I64)WARP), (I64)0),
              to = (int)max(min(end - start, (I64)WARP), (I64)0);
    const U32 restarts = __ballot_sync(WHOLE_WARP, restart && lane() >= from && lane() < to);
    const bool has_end = chunk == end / WARP;
    const auto resumed_by = [&](int owner) { return Rows::Policy::RESUMES ? from_lane(resume, owner) : 0; };
    const auto lift = [&](int owner, U32 element) {
        const State own = lift_record(owner, element);
        const U32 carry = resumed_by(owner);
        return carry ? Array::of_carry(launch, REGION_CARRY_IN, carry, element) : own;
    };
    // By run, the rows after the last restart are in the chunk's total, and need not be read again.
    const int needed_to = FOLDING == BY_RUN && !has_end ? highest_bit(restarts) + 1 : to;
    if (launch.is_totalling ? has_end || from >= to : !has_end && from >= needed_to)
        return;
    if (launch.is_totalling && lane() == 0)
        memory_of(launch, REGION_CHUNKS).at<BOOL>(chunk) = restarts != 0;
    for (U32 at = lane(); at - lane() < Array::WIDTH; at += WARP) {
        const U32 element = min(at, Array::WIDTH - 1);
        const auto keep = [&](int owner, State state) {
            if (at == element)
                Array::of_row(launch, start + owner, element) = Fold::template finish<typename Array::Result>(state);
        };
        if (launch.is_totalling) {
            const int first = max(from, highest_bit(restarts));
            State state = {};
            for_each_lifted(first, to, element, lift,
                            [&](int owner, State own) { state = owner == first ? own : Fold::combine(state, own); });
            if (at == element)
                Array::of_chunk(launch, chunk, element) = state;
            continue;
        }
        auto state = Array::of_chunk(launch, chunk, element);
        for_each_lifted(from, needed_to, element, lift, [&](int owner, State own) {
            if (FOLDING == EXCLUSIVE || (FOLDING == BY_RUN && restarts >> owner & 1))
                keep(owner, state);
            if (const U32 carry = resumed_by(owner); carry && at == element)
                Array::of_carry(launch, REGION_CARRY_OUT, carry - 1, element) = state;
            state = restarts >> owner & 1 ? own : Fold::combine(state, own);
            if (FOLDING == INCLUSIVE)
                keep(owner, state);
        });
        if (has_end && FOLDING == BY_RUN)
            keep(to, state);
        if (has_end && at == element)
            Array::of_carry(launch, REGION_CARRY_OUT, launch.last_carry, element) = state;
    }
    __syncwarp();
}

// Shared memory for `combine_chunks`. All the folds of a kernel use the same.
INLINE Memory combine_scratch(const Launch &launch)
{
    __shared__ Vector scratch[COMBINE_THREADS * COMBINE_THREAD_BYTES / 16];
    return shared_memory(launch, scratch, sizeof scratch);
}

// Replaces each chunk's total with the states before the chunk. A block takes 32 elements at a time, and each of its
// warps a range of the chunks.
template <class Array> INLINE void combine_chunks(const Launch &launch)
{
    typedef typename Array::State State;
    constexpr int WARPS = COMBINE_THREADS / WARP;
    struct RangeTotal {
        State state;
        bool restarted;
    };
    const Memory shared = combine_scratch(launch);
    static_assert(sizeof(RangeTotal) <= COMBINE_THREAD_BYTES);
    const I64 first = launch.first / WARP, last = (launch.first + launch.count) / WARP,
              each = (last - first) / WARPS + 1;
    const I64 start = first + each * warp(), stop = min(start + each, last);
    const auto after = [&](const State &before, I64 chunk, U32 element) {
        const State own = Array::of_chunk(launch, chunk, element);
        return memory_of(launch, REGION_CHUNKS).at<BOOL>(chunk) ? own : Array::Fold::combine(before, own);
    };
    for (U32 element = blockIdx.x * WARP + lane(); element - lane() < Array::WIDTH; element += gridDim.x * WARP) {
        const bool is_active = element < Array::WIDTH && start <= last;
        if (is_active && start < last) {
            RangeTotal own = {Array::of_chunk(launch, start, element), false};
            for (I64 chunk = start; chunk < stop; chunk++) {
                own.restarted |= memory_of(launch, REGION_CHUNKS).at<BOOL>(chunk);
                own.state = chunk == start ? own.state : after(own.state, chunk, element);
            }
            shared.at<RangeTotal>(threadIdx.x * sizeof(RangeTotal)) = own;
        }
        __syncthreads();
        if (is_active) {
            State state = Array::of_carry(launch, REGION_CARRY_IN, 0, element);
            for (int other = 0; other < warp(); other++) {
                const RangeTotal earlier = shared.at<RangeTotal>((other * WARP + lane()) * sizeof(RangeTotal));
                state = earlier.restarted ? earlier.state : Array::Fold::combine(state, earlier.state);
            }
            for (I64 chunk = start; chunk < start + each && chunk <= last; chunk++) {
                const State next = chunk < last ? after(state, chunk, element) : state;
                Array::of_chunk(launch, chunk, element) = state;
                state = next;
            }
        }
        __syncthreads();
    }
}
