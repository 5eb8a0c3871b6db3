// kernels/device/encode_tile.cuh: reduce_tile.cuh's job, where the only folds are a run's first and last values and its
// length, as in run-length encoding. Those follow from where the runs start, so threads fold nothing, and just mark the
// restarts. The generator adds to the Policy:
//
//     span(first, last, length)   the State of `length` rows, from the Operands of the first and the last
//
// A warp takes STEPS times its threads' rows, all consecutive. Here a row's number counts from the tile's start.
#pragma once

#include "kernels/device/reduce_tile.cuh"

// Each lane offers a row, or -1. Returns the last row that is offered, or -1.
INLINE int last_row(int row)
{
    return from_lane(row, highest_bit(__ballot_sync(WHOLE_WARP, row >= 0) | 1));
}

template <class Rows> struct Encoder {
    typedef typename Rows::Policy Policy;
    typedef typename Policy::State State;
    enum { COUNT = Rows::COUNT, STEPS = Policy::STEPS, STEP_ROWS = WARP * COUNT, WARPS = Policy::THREADS / WARP };
    enum { TILE_ROWS = WARPS * STEPS * STEP_ROWS };

    const Rows &rows;
    int own;   // the thread's first row
    I64 start; // the tile's first row in the slice
    int from;  // the first of the slice's own rows
    int end;   // the row after the last of them; -1 if an earlier tile has it, and TILE_ROWS if a later one does

    // The thread's rows that restart, the slice's end included: a word for each step. The words rotate, so that a loop
    // that is not unrolled can keep them in registers.
    Values<U32, STEPS> marks = {};
    U32 count = 0;             // of the runs that end in the warp's rows
    int last = -1;             // the warp's last mark
    bool starts_input = false; // the warp's first mark is the input's first row, and so ends no run

    INLINE explicit Encoder(const Rows &held)
        : rows(held), own(warp() * STEPS * STEP_ROWS + lane() * COUNT), start(held.first - own),
          from(Rows::AT_EDGE ? within(held.launch.first - start, 0, TILE_ROWS) : 0),
          end(Rows::AT_EDGE ? within(held.launch.first + held.launch.count - start, -1, TILE_ROWS) : TILE_ROWS)
    {
#pragma unroll 1
        for (int row = own; row < own + STEPS * STEP_ROWS; row += STEP_ROWS) {
            const U32 bits = marks_at(row);
            rotate(bits);
            count += __popc(bits);
            last = max(last, last_row(bits ? row + highest_bit(bits) : -1));
            starts_input |= Rows::AT_EDGE && bits && rows.launch.row_of_zero + start + row + __ffs(bits) == 1;
        }
        starts_input = Rows::AT_EDGE && __any_sync(WHOLE_WARP, starts_input);
        count = warp_total(count) - starts_input;
    }

    INLINE U32 marks_at(int first) const
    {
        const auto restarts = Policy::operands(rows.template moved<false>(first - own)).restarts;
        U32 bits = 0;
        EACH (row, COUNT)
            bits |= (U32)restarts[row] << row;
        const auto before = [&](int row) { return (1u << within(row - first, 0, COUNT)) - 1; };
        return Rows::AT_EDGE ? (bits | ~before(end)) & before(end + 1) & ~before(from) : bits;
    }

    // Returns the oldest word of `marks`, and appends `bits`.
    INLINE U32 rotate(U32 bits)
    {
        const U32 oldest = marks[0];
        EACH (step, STEPS)
            marks[step] = step + 1 < STEPS ? marks[step + 1] : bits;
        return oldest;
    }

    // The states of the rows [first, to). If there are none, the result means nothing.
    INLINE State span(int first, int to) const
    {
        const auto operand = [&](int row) {
            return Policy::operands(rows.template moved<true>(min(row, TILE_ROWS - 1) - own)).values[0];
        };
        return Policy::span(operand(first), operand(max(to - 1, first)), to - first);
    }

    // For one warp to call: publishes the tile's states, and if `wanted` returns the states before the tile.
    INLINE State exchange(int last_mark, bool wanted, bool has_short_runs) const
    {
        Partial<Policy> tail = {span(max(last_mark, from), TILE_ROWS), last_mark >= 0};
        State carry = {};
        const bool takes_carry = Rows::AT_EDGE && start <= rows.launch.first;
        if (takes_carry) {
            carry = Policy::load_carry(rows.launch, 0);
            tail = {from < TILE_ROWS ? tail.after(carry) : carry, true};
        }
        const State before = exchange_states(rows.launch, tail, wanted && !takes_carry, has_short_runs);
        return takes_carry ? carry : before;
    }

    // Finishes the runs that end in the warp's rows, a lane each. `previous` is the last mark before them, or -1.
    INLINE void finish(const State &before_tile, int previous, I64 output_row)
    {
        const Memory list = list_of_warp<Policy>(rows.launch);
        output_row -= starts_input;
#pragma unroll 1
        for (int row = own; row < own + STEPS * STEP_ROWS; row += STEP_ROWS) {
            const U32 bits = rotate(0), through = warp_sum(__popc(bits)), listed = from_lane(through, WARP - 1);
            list_marks(list, through, bits, row);
            __syncwarp();
#pragma unroll 1
            for (U32 at = lane(); at < listed; at += WARP) {
                const int to = list.at<U16>(2 * at), first = at ? list.at<U16>(2 * at - 2) : previous;
                State state = span(max(first, from), to);
                if (first < 0)
                    state = to > from ? Policy::combine(before_tile, state) : before_tile;
                if (!Rows::AT_EDGE || output_row + at >= 0)
                    finish_run<Rows>({rows.launch, start + to, output_row + at, true}, state);
            }
            previous = listed ? list.at<U16>(2 * listed - 2) : previous;
            output_row += listed;
            __syncwarp();
        }
    }
};

// Finishes each run that ends in the tile.
template <class Rows> INLINE void encode_rows(const Rows &rows)
{
    constexpr int WARPS = Encoder<Rows>::WARPS;
    struct Exchanged {
        typename Rows::Policy::State before_tile;
        U32 runs_before, counts[WARPS];
        int lasts[WARPS];
    };
    __shared__ Exchanged shared;
    Encoder<Rows> encoder(rows);
    if (lane() == 0) {
        shared.counts[warp()] = encoder.count;
        shared.lasts[warp()] = encoder.last;
    }
    __syncthreads();
    const auto count_before = [&](int end) { return warp_total(lane() < end ? shared.counts[lane()] : 0); };
    const auto last_before = [&](int end) { return last_row(lane() < end ? shared.lasts[lane()] : -1); };
    const U32 count = count_before(WARPS);
    if (warp() == 0) {
        const auto state = encoder.exchange(last_before(WARPS), count, encoder.last >= 0);
        if (lane() == 0)
            shared.before_tile = state;
    } else if (warp() == 1) {
        const U32 runs = exchange_counts(rows.launch, count, count);
        if (lane() == 0)
            shared.runs_before = runs;
    }
    if (!count)
        return;
    __syncthreads();
    encoder.finish(shared.before_tile, last_before(warp()), shared.runs_before + count_before(warp()));
}
