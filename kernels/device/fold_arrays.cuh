// kernels/device/fold_arrays.cuh: folds of long arrays, in one pass over the records. `run_main` goes first, and leaves
// in REGION_PASSED the single values that the arrays need. Then `run_arrays` folds them, and stores the results.
//
// A block takes a *strip* of 32 elements, one for each lane, from a tile of rows. Each of its warps walks down 32 rows:
//
//                 elements 0..31   32..63
//     rows 0..31    block 0, warp 0    block 1, warp 0
//         32..63    block 0, warp 1    block 1, warp 1
//
// A warp first totals its rows from their last restart on. The totals give it the state before its rows, and it then
// walks them again, from the cache. By run, it stops at the last restart, and so reads each row once.
//
// For all the folded arrays of one width, the generator supplies a class `Arrays`:
//
//     WIDTH, FOLDING, and as in tile.cuh STRIDE, THREADS and RESUMES
//     AT_ONCE        rows whose loads are under way together
//     AT_EDGE        some load is of a neighbouring record, which may not exist
//     KEEPS_FOLDS    single values are computed from the folds. So the folds' results go to REGION_PASSED, and
//                    `run_main` runs again to finish the program
//     State, combine(a, b), load_carry(launch, index, element), store_carry(launch, index, element, state)
//     load(strip, row)                             all that one element of a row reads from memory
//     lift(strip, loaded)
//     finish(strip, loaded, state, row, output_row)  checks and stores the results
#pragma once

#include "kernels/device/reduce_tile.cuh"

enum { INCLUSIVE, EXCLUSIVE, BY_RUN };

enum { STRIP_SLEEP = 200 };     // nanoseconds between polls of a strip's tree
enum { STRIP_AHEAD = 1 << 20 }; // bytes from a tile to the one that it prefetches

// An item of a column of REGION_PASSED. `before` is the bytes that the earlier columns take for each row.
template <class T> INLINE T &passed(const Launch &launch, I64 before, I64 index)
{
    return memory_of(launch, REGION_PASSED).at<T>(before * launch.pitch + index * (I64)sizeof(T));
}

template <class Rows, class T> INLINE void pass_on(const Rows &rows, I64 before, const Values<T, 1> &values)
{
    if (rows.has(rows.first))
        passed<T>(rows.launch, before, rows.first) = values[0];
}

// A run's values are kept at the row after its last.
template <class T> INLINE void pass_on(const EndedRun &ended, I64 before, const Values<T, 1> &values)
{
    if (ended.is_real)
        passed<T>(ended.launch, before, ended.first) = values[0];
}

// With KEEPS_FOLDS: one element of a fold's result at `row`; zero for a row of the halo.
template <class T, int FOLDING, U32 WIDTH> INLINE T kept_fold(const Launch &launch, I64 before, I64 row, U32 element)
{
    const bool is_own = row >= launch.first && row < launch.first + launch.count + (FOLDING == BY_RUN);
    return is_own ? passed<T>(launch, before, row * WIDTH + element) : T{};
}

// One thread's part of a strip. Lanes past the array's end repeat its last element, and so store what that lane stores.
template <class Arrays> struct Strip {
    typedef typename Arrays::State State;
    typedef typename Arrays::Loaded Loaded;
    enum { STRIDE = Arrays::STRIDE, WARPS = Arrays::THREADS / WARP };

    const Launch &launch;
    U32 element;
    I64 first;    // the warp's first row in the slice
    int left;     // the slice's own rows from there on, but at most WARP; -1 past the row after the last
    U32 restarts; // a bit for each of the warp's own rows
    U32 resume;   // of the row whose index is this lane's

    INLINE Strip(const Launch &own, U32 tile, U32 strip)
        : launch(own), element(min(strip * WARP + lane(), Arrays::WIDTH - 1u)),
          first(own.first + ((I64)tile * WARPS + warp()) * WARP), left(within(own.first + own.count - first, -1, WARP)),
          restarts(__ballot_sync(WHOLE_WARP, lane() < left && passed<BOOL>(own, PASSED_RESTART, first + lane()))),
          resume(Arrays::RESUMES && lane() < left ? passed<U32>(own, PASSED_NUMBER, first + lane()) : 0)
    {
    }

    INLINE bool has(I64 row) const
    {
        return !Arrays::AT_EDGE || (row >= 0 && row < launch.total);
    }

    // Calls `use(row, loaded, state of the row alone, whether it is row from)` for the warp's rows [from, to).
    template <class Use> INLINE void walk(int from, int to, Use use) const
    {
        int row = from; // whole groups of rows have a loop of their own, which needs no test for each row
#pragma unroll 1
        for (; row + Arrays::AT_ONCE <= to; row += Arrays::AT_ONCE)
            take(row, Arrays::AT_ONCE, row == from, use);
#pragma unroll 1
        for (; row < to; row += Arrays::AT_ONCE)
            take(row, to - row, row == from, use);
    }

    template <class Use> INLINE void take(int row, int count, bool is_first, Use use) const
    {
        Loaded loaded[Arrays::AT_ONCE];
        EACH (i, Arrays::AT_ONCE)
            if (i < count)
                loaded[i] = Arrays::load(*this, first + row + i);
        EACH (i, Arrays::AT_ONCE) {
            if (i >= count)
                break;
            const U32 carry = resumed_at(row + i);
            use(row + i, loaded[i], carry ? Arrays::load_carry(launch, carry, element) : Arrays::lift(*this, loaded[i]),
                !i && is_first);
        }
    }

    INLINE U32 resumed_at(int row) const
    {
        return Arrays::RESUMES ? from_lane(resume, row) : 0;
    }

    // The total of the warp's rows. The slice's end counts as a restart, after which no state is of use.
    INLINE Partial<Arrays> total() const
    {
        State state = {};
        walk(highest_bit(restarts | 1), left == WARP ? WARP : 0,
             [&](int, const Loaded &, const State &own, bool is_first) {
                 state = is_first ? own : Arrays::combine(state, own);
             });
        return {state, restarts || left < WARP};
    }

    // Finishes each of the warp's rows, given the `state` before them, and returns the state after them.
    INLINE State scan(State state) const
    {
        walk(0, left, [&](int row, const Loaded &loaded, const State &own, bool) {
            if (Arrays::FOLDING == EXCLUSIVE)
                Arrays::finish(*this, loaded, state, first + row, first + row);
            if (const U32 carry = resumed_at(row))
                Arrays::store_carry(launch, carry - 1, element, state);
            state = restarts >> row & 1 ? own : Arrays::combine(state, own);
            if (Arrays::FOLDING == INCLUSIVE)
                Arrays::finish(*this, loaded, state, first + row, first + row);
        });
        return state;
    }

    // Finishes each run that ends before one of the warp's rows. Returns the state at the slice's end, if that is here.
    INLINE State reduce(State state) const
    {
        const bool starts_input = launch.row_of_zero + first == 0;
        const bool ends_last = left < WARP && (launch.ends_input || Arrays::KEEPS_FOLDS);
        const U32 ends = (restarts & ~(U32)starts_input) | (ends_last ? 1u << left : 0);
        const int to = left < WARP ? left : highest_bit(restarts);
        U32 output_row = ends && !Arrays::KEEPS_FOLDS ? passed<U32>(launch, PASSED_NUMBER, first + __ffs(ends) - 1) : 0;
        const auto end_run = [&](int row) {
            if (ends >> row & 1)
                Arrays::finish(*this, {}, state, first + row, output_row++);
        };
        walk(0, to, [&](int row, const Loaded &, const State &own, bool) {
            if (restarts >> row & 1) {
                end_run(row);
                state = own;
            } else {
                state = Arrays::combine(state, own);
            }
        });
        if (to >= 0)
            end_run(to);
        return state;
    }
};

// One warp publishes the tile's `own` states, and if `wanted` returns the states before the tile. A state for each
// element would make prefix.cuh's tree too wide to read, so each strip has a Fenwick tree. Entry n covers the tiles
// from n & (n + 1) to n. Tile 11 reads entries 10 and 9, publishes its own entry for tiles 8 to 11, and reads entry 7.
template <class Arrays>
INLINE typename Arrays::State exchange_strips(const Strip<Arrays> &strip, I64 tree, U32 tile, Partial<Arrays> own,
                                              bool wanted)
{
    constexpr int PAIR_BYTES = WARP * sizeof(Vector);
    const auto pairs_of = [&](U32 entry) {
        return [&, start = tree + (I64)entry * StateWords<Arrays>::PAIRS * PAIR_BYTES](int pair) -> Vector & {
            return memory_of(strip.launch, REGION_CHUNKS).template at<Vector>(start + pair * PAIR_BYTES + 16 * lane());
        };
    };
    Partial<Arrays> before = {}, through = own;
    if (!tile) {
        before = {Arrays::load_carry(strip.launch, 0, strip.element), true};
        through = own.after(before);
    }
    bool is_published = false;
#pragma unroll 1
    for (U32 reached = tile;; reached &= reached - 1) {
        if (!is_published && (through.restarted || reached == (tile & (tile + 1)))) {
            write_published(through, pairs_of(tile));
            is_published = true;
        }
        if (before.restarted || (is_published && !wanted))
            return before.state;
        StateWords<Arrays> split;
        U32 marks;
        while (marks = read_published(split, pairs_of(reached - 1)), __any_sync(WHOLE_WARP, !(marks & PUBLISHED)))
            __nanosleep(STRIP_SLEEP);
        Partial<Arrays> earlier = {{}, (marks & PUBLISHED_RESTART) != 0};
        memcpy(&earlier.state, split.words, sizeof earlier.state);
        before = reached == tile ? earlier : before.after(earlier);
        through = own.after(before);
    }
}

// Folds one strip of a tile. `tree_before` is the bytes that the trees of the earlier widths take for each tile.
// `shared` has room for a Partial for each thread and one more warp, unless the block is a single warp.
template <class Arrays>
INLINE void fold_strip(const Launch &launch, const Memory &shared, U32 tile, U32 number, I64 tree_before)
{
    typedef Partial<Arrays> Total;
    constexpr int WARPS = Arrays::THREADS / WARP, ENTRY_BYTES = StateWords<Arrays>::PAIRS * WARP * sizeof(Vector);
    const auto total_of = [&](int warp) -> Total & { return shared.at<Total>((warp * WARP + lane()) * sizeof(Total)); };
    const Strip<Arrays> strip(launch, tile, number);
    Total in_tile = strip.total(); // of the warps before this one; in warp 0, of all
    if constexpr (WARPS > 1)
        total_of(warp()) = in_tile;
    const bool wanted = __syncthreads_or(in_tile.restarted) || Arrays::FOLDING != BY_RUN;
    if (!wanted && warp())
        return;
    if constexpr (WARPS > 1) {
        in_tile = total_of(0);
#pragma unroll 1
        for (int other = 1; other < (warp() ? warp() : WARPS); other++)
            in_tile = total_of(other).after(in_tile);
    }
    typename Arrays::State state = {};
    if (!warp()) {
        const I64 tiles = launch.count / Arrays::THREADS + 1;
        state = exchange_strips(strip, (tree_before + (I64)number * ENTRY_BYTES) * tiles, tile, in_tile, wanted);
    }
    if (!wanted)
        return;
    if constexpr (WARPS > 1) {
        if (!total_of(0).restarted) { // else the other warps need not wait
            if (!warp())
                total_of(WARPS).state = state;
            __syncthreads();
            state = total_of(WARPS).state;
        }
        if (warp())
            state = in_tile.after(state);
    }
    if (strip.left < 0)
        return;
    if constexpr (Arrays::FOLDING == BY_RUN)
        state = strip.reduce(state);
    else
        state = strip.scan(state);
    if (strip.left < WARP)
        Arrays::store_carry(launch, launch.last_carry, strip.element, state);
}

// The blocks of a tile each prefetch a share of a later tile's bytes. Memory is then read in order, not strip by strip.
template <int STRIDE, int THREADS, int STRIPS> INLINE void prefetch_strips(const Launch &launch)
{
    constexpr I64 BYTES = (I64)THREADS * STRIDE, SHARE = (BYTES + STRIPS - 1) / STRIPS;
    if constexpr (BYTES <= 1 << 20)
        prefetch_records<STRIDE, THREADS, SHARE>(launch, launch.first * STRIDE + blockIdx.x / STRIPS * BYTES +
                                                             blockIdx.x % STRIPS * SHARE + STRIP_AHEAD);
}
