// kernels/device/fold_tile.cuh: folds of single values, in one pass over the records. For such folds the generator adds
// to the Policy:
//
//     State                  the states of all such folds
//     Operand                what one row puts into them
//     lift(operand), combine(a, b)
//     load_carry(launch, index), store_carry(launch, index, state)
//
// The slice's own rows lie amid its halo. The row before the first own row counts as a restart whose state is the
// incoming carry. The row after the last counts as a restart too: the state that it ends is the outgoing carry, or the
// input's last run. If the Policy RESUMES, a row between two groups stores one group's carry and loads the next one's.
// Its Operand's `resume` is the index of the carry to load.
#pragma once

#include "kernels/device/prefix.cuh"
#include "kernels/device/tuple.cuh"
#include "kernels/value/folds.h"

#define DEFINE_FOLD_TYPE(op, R, T, S, lift_, combine_, finish_)                                                        \
    struct op##_##T {                                                                                                  \
        typedef S State;                                                                                               \
        template <class Value> static INLINE State lift(Value value, F64 second)                                       \
        {                                                                                                              \
            return LIFT_##op##_##T(bits_as<T>(value), second);                                                         \
        }                                                                                                              \
        static INLINE State combine(State a, State b)                                                                  \
        {                                                                                                              \
            return COMBINE_##op##_##T(a, b);                                                                           \
        }                                                                                                              \
        template <class Result> static INLINE Result finish(State state)                                               \
        {                                                                                                              \
            return bits_as<Result>(FINISH_##op##_##T(state));                                                          \
        }                                                                                                              \
    };

FOR_EACH_FOLD(DEFINE_FOLD_TYPE)

// A fold's state, `offset` bytes into the carry whose index is `carry`.
template <class State> INLINE State &carried(const Launch &launch, int region, I64 carry, I64 offset)
{
    return memory_of(launch, region).at<State>(carry * launch.carry_size + offset);
}

// What a thread's rows put into the folds.
template <class Policy, int ROWS> struct Operands {
    Values<typename Policy::Operand, ROWS> values;
    Values<BOOL, ROWS> restarts;
};

// The state of the slice's row `row` alone.
template <class Rows, class Operand> INLINE auto lifted(const Rows &rows, I64 row, const Operand &operand)
{
    typedef typename Rows::Policy Policy;
    if constexpr (Policy::RESUMES)
        if (operand.resume)
            return Policy::load_carry(rows.launch, operand.resume);
    return Rows::AT_EDGE && row == rows.launch.first - 1 ? Policy::load_carry(rows.launch, 0) : Policy::lift(operand);
}

// The fold of one thread's rows, with the slice's edges made into restarts.
template <class Policy> struct ThreadFold {
    typename Policy::State total = {}; // from the last restart on
    U32 restarts = 0;                  // a bit for each row
    U32 ends = 0;                      // the restarts that end one of the slice's runs

    template <class Rows> INLINE ThreadFold(const Rows &rows, const Operands<Policy, Policy::ROWS> &operands)
    {
        const Launch &launch = rows.launch;
        EACH (row, Policy::ROWS) {
            const I64 own_row = rows.first + row - launch.first;
            const bool is_own = !Rows::AT_EDGE || (own_row >= 0 && own_row < launch.count);
            const bool is_past = Rows::AT_EDGE && own_row == launch.count;
            const bool starts_input = Rows::AT_EDGE && launch.row_of_zero + rows.first + row == 0;
            const bool restarted = is_own ? operands.restarts[row] : is_past || own_row == -1;
            const auto own = lifted(rows, rows.first + row, operands.values[row]);
            restarts |= (U32)restarted << row;
            ends |= (U32)(is_own ? restarted && !starts_input : is_past) << row;
            total = !row || restarted ? own : Policy::combine(total, own);
        }
    }
};

// A segmented scan of the threads' totals across the block. The warps exchange theirs through shared memory.
template <class Policy> struct BlockScan {
    typedef typename Policy::State State;
    enum { WARPS = Policy::THREADS / WARP };

    struct alignas(8) WarpTotal {
        Partial<Policy> partial;
        U32 count;
    };

    const Launch &launch;
    Memory memory;
    Partial<Policy> in_tile; // the tile's rows before this thread's; meaningless for thread 0
    Partial<Policy> of_tile; // all the tile's rows; right only in warp 0
    U32 restarted_warps = 0; // a bit for each warp

    // The total of warp `index`. Index WARPS is for the tiles before this one.
    INLINE WarpTotal &total_of(int index) const
    {
        return memory.at<WarpTotal>(index * (I64)sizeof(WarpTotal));
    }

    // All the block's threads must call this. `own_count` is the same in all lanes of a warp.
    INLINE BlockScan(const Launch &own, const Partial<Policy> &of_thread, U32 own_count) : launch(own)
    {
        __shared__ WarpTotal warp_totals[WARPS + 1];
        memory = shared_memory(launch, warp_totals, sizeof warp_totals);
        const U32 restarted_lanes = __ballot_sync(WHOLE_WARP, of_thread.restarted);
        const State through_lane = warp_fold<Policy>(of_thread.state, restarted_lanes);
        in_tile = {from_lane(through_lane, lane() - 1), (restarted_lanes & lanes_up_to(lane()) >> 1) != 0};
        if (lane() == WARP - 1)
            total_of(warp()) = {{through_lane, restarted_lanes != 0}, own_count};
        __syncthreads();
        const Partial<Policy> of_warp = total_of(lane() % WARPS).partial;
        restarted_warps = __ballot_sync(WHOLE_WARP, lane() < WARPS && of_warp.restarted);
        const State through_warp = warp_fold<Policy>(of_warp.state, restarted_warps | WHOLE_WARP << WARPS);
        const Partial<Policy> passed = {from_lane(through_warp, warp() ? warp() - 1 : WARPS - 1),
                                        restarted_warps << 1 << (WARP - 1 - warp()) != 0};
        of_tile = {passed.state, restarted_warps != 0};
        if (warp())
            in_tile = lane() ? in_tile.after(passed) : passed;
    }

    // The sum of the counts of the warps before `end`.
    INLINE U32 count_before(int end) const
    {
        return warp_total(lane() < end ? total_of(lane()).count : 0);
    }

    // For warp 0 to call: publishes the tile's states, and if `wanted` returns the states before the tile.
    INLINE State exchange(bool wanted) const
    {
        if (blockIdx.x)
            return exchange_states(launch, of_tile, wanted, restarted_warps & 1);
        const State carry = Policy::load_carry(launch, 0);
        publish_state(PrefixTree(launch), 0, 0, Partial<Policy>{of_tile.after(carry), true});
        return carry;
    }

    // The states before the thread's first row. `tiles_before` counts only if nothing has restarted since.
    INLINE State before_thread(const State &tiles_before) const
    {
        return threadIdx.x ? in_tile.after(tiles_before) : tiles_before;
    }
};

// Scans a thread's rows. All the block's threads must construct a Scan.
template <bool IS_EXCLUSIVE, class Rows> struct Scan {
    typedef typename Rows::Policy Policy;

    const Rows &rows;
    const ThreadFold<Policy> thread_fold;
    U32 zero; // always 0, but read from shared memory, so that the compiler cannot know it
    typename Policy::State state = {};

    INLINE Scan(const Rows &own, const Operands<Policy, Rows::COUNT> &folded) : rows(own), thread_fold(own, folded)
    {
        const BlockScan<Policy> block(rows.launch, {thread_fold.total, thread_fold.restarts != 0}, 0);
        if (warp() == 0)
            state = block.exchange(Rows::AT_EDGE || Policy::RESUMES || !(from_lane(thread_fold.restarts, 0) & 1));
        if (!(block.restarted_warps & 1)) { // else the other warps need not wait
            if (threadIdx.x == 0)
                block.total_of(block.WARPS).partial.state = state;
            __syncthreads();
            state = block.total_of(block.WARPS).partial.state;
        }
        state = block.before_thread(state);
        zero = block.total_of(0).count;
    }

    // Leaves `value` unchanged in a way that the compiler cannot see through. What was derived from it before the wait
    // for earlier tiles is then computed again, not kept in registers. Keeping it would cost a quarter of the blocks
    // that can wait at once.
    template <class T> INLINE void renew(T &value) const
    {
        U32 words[(sizeof(T) + 3) / 4] = {};
        memcpy(words, &value, sizeof value);
        EACH (i, (int)(sizeof(T) + 3) / 4)
            words[i] ^= zero;
        memcpy(&value, words, sizeof value);
    }

    // The states after `row`, or if IS_EXCLUSIVE before it. Call it for each row in turn.
    INLINE typename Policy::State next(int row, const typename Policy::Operand &operand)
    {
        const auto before = state;
        if (Rows::AT_EDGE && rows.first + row == rows.launch.first + rows.launch.count)
            Policy::store_carry(rows.launch, rows.launch.last_carry, before);
        if constexpr (Policy::RESUMES)
            if (operand.resume)
                Policy::store_carry(rows.launch, operand.resume - 1, before);
        const auto own = lifted(rows, rows.first + row, operand);
        state = thread_fold.restarts >> row & 1 ? own : Policy::combine(before, own);
        return IS_EXCLUSIVE ? before : state;
    }
};
