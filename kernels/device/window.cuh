// kernels/device/window.cuh: a fold over each row's window. The source that includes it defines WINDOW_FOLD,
// WINDOW_VALUE, WINDOW_RESULT and WINDOW_METHOD. Windows of a fixed and modest number of rows take `fold_tiles`; all
// others take the tree. Neither subtracts, so a value that has left a window leaves no trace.
#pragma once

#include "kernels/device/fold_tile.cuh"
#include "kernels/device/window_rows.cuh"

typedef WINDOW_FOLD Fold;
typedef Fold::State State;
typedef WINDOW_VALUE Value;
typedef WINDOW_RESULT Result;
constexpr WindowMethod METHOD = (WindowMethod)WINDOW_METHOD; // the kernels of the other methods are left empty

// The fold that tiles use. In a tile no term goes through more than some fifty additions, so a float sum stays within
// 1e-14 of the sum of its magnitudes without being compensated.
template <class Whole> struct InTiles : Whole {
};

struct PlainSum {
    typedef F64 State;
    static INLINE State lift(F64 value, F64)
    {
        return SUMMAND(value);
    }
    static INLINE State combine(State a, State b)
    {
        return a + b;
    }
    template <class> static INLINE F64 finish(State sum)
    {
        return sum;
    }
};

template <> struct InTiles<SUM_F32> : PlainSum {
};
template <> struct InTiles<SUM_F64> : PlainSum {
};

template <> struct InTiles<MEAN_F64> {
    struct State {
        F64 sum;
        U32 count;
    };
    static INLINE State lift(F64 value, F64)
    {
        return {value == value ? value : 0, value == value};
    }
    static INLINE State combine(State a, State b)
    {
        return {a.sum + b.sum, a.count + b.count};
    }
    template <class> static INLINE F64 finish(State state)
    {
        return state.count ? state.sum / state.count + 0.0 : -0.0;
    }
};

typedef InTiles<Fold> TileFold;
typedef TileFold::State TileState;

// A fold that may have no rows yet.
template <class Fold> struct Maybe {
    typedef typename Fold::State State;
    State state = {};
    bool has_rows = false;

    INLINE void append(const State &later)
    {
        state = has_rows ? Fold::combine(state, later) : later;
        has_rows = true;
    }
    INLINE void prepend(const State &earlier)
    {
        state = has_rows ? Fold::combine(earlier, state) : earlier;
        has_rows = true;
    }
};

enum { ROWS = WINDOW_THREAD_ROWS(sizeof(State), sizeof(Value) > sizeof(Result) ? sizeof(Value) : sizeof(Result)) };
enum { TILE_ROWS = WINDOW_THREADS * ROWS };
enum {
    TILE_BLOCKS = sizeof(TileState) <= 8    ? 4
                  : sizeof(TileState) <= 16 ? 3
                                            : 2
}; // that share a multiprocessor's registers

// The fold of the `count` threads' totals that end with the thread before this one; `count` may be 0. Each round
// doubles what a total covers, and the bits of `count` say which rounds to take from. All the block's threads must call
// this.
INLINE Maybe<TileFold> totals_before(const Launch &launch, TileState total, int count)
{
    __shared__ TileState totals[WINDOW_THREADS];
    const Memory shared = shared_memory(launch, totals, sizeof totals);
    const auto total_of = [&](int thread) -> TileState & {
        return shared.at<TileState>((thread < 0 ? 0 : thread) * (int)sizeof(TileState));
    };
    Maybe<TileFold> before;
    for (int span = 1, last = (int)threadIdx.x - 1; span <= count; span *= 2) {
        total_of(threadIdx.x) = total;
        __syncthreads();
        if (count & span) {
            before.prepend(total_of(last));
            last -= span;
        }
        if (2 * span <= count)
            total = TileFold::combine(total_of((int)threadIdx.x - span), total);
        __syncthreads();
    }
    return before;
}

// A tile's rows in shared memory: their states if those fit where their values would be, and else their values.
struct WindowTile {
    static constexpr bool HOLDS_STATES = sizeof(TileState) <= sizeof(Value);

    Memory memory;
    int width;

    INLINE void put(int row, Value value) const
    {
        if constexpr (HOLDS_STATES)
            memory.at<TileState>(row * (int)sizeof(Value)) = TileFold::lift(value, 1);
        else
            memory.at<Value>(row * (int)sizeof(Value)) = value;
    }
    INLINE TileState state(int row) const
    {
        if constexpr (HOLDS_STATES)
            return memory.at<TileState>(row * (int)sizeof(Value));
        else
            return TileFold::lift(memory.at<Value>(row * (int)sizeof(Value)), 1);
    }

    // The windows of the COUNT rows from `first` on, if they are wider than COUNT. Each has three parts: a suffix of
    // the rows where they start, a middle that they share, and a prefix of the COUNT rows. `middle` comes without its
    // first `loose` rows. With a COUNT of 3 and a width of 9:
    //
    //     rows      a b c | d e f | g h i | j k l
    //     j           b c   d e f   g h i   j             the middle is e f g h i
    //     l                 d e f   g h i   j k l
    template <int COUNT> INLINE void fold_shared(int first, Maybe<TileFold> middle, int loose, Result *results) const
    {
        const int oldest = first - (width - 1);
#pragma unroll 1
        while (loose--)
            middle.prepend(state(oldest + COUNT + loose));
        Values<TileState, COUNT> suffixes;
        EACH (back, COUNT) {
            middle.prepend(state(oldest + COUNT - 1 - back));
            suffixes[COUNT - 1 - back] = middle.state;
        }
        TileState prefix = state(first);
        EACH (row, COUNT) {
            prefix = row ? TileFold::combine(prefix, state(first + row)) : prefix;
            results[row] = TileFold::finish<Result>(TileFold::combine(suffixes[row], prefix));
        }
    }

    // The windows of the COUNT rows from `first` on, each by itself.
    template <int COUNT> INLINE void fold_apart(int first, Result *results) const
    {
        Values<TileState, COUNT> windows;
        EACH (row, COUNT)
            windows[row] = state(first + row);
#pragma unroll 1
        for (int back = 1; back < width; back++)
            EACH (row, COUNT)
                windows[row] = TileFold::combine(state(first + row - back), windows[row]);
        EACH (row, COUNT)
            results[row] = TileFold::finish<Result>(windows[row]);
    }
};

// Each thread takes ROWS consecutive rows. The tile's leading threads hold only rows that later windows reach back to.
// Most of a wide window's middle is made of other threads' totals.
extern "C" __global__ __launch_bounds__(WINDOW_THREADS,
                                        TILE_BLOCKS) void fold_tiles(const __grid_constant__ Launch launch)
{
    if (METHOD == WINDOWS_FROM_TREE)
        return;
    enum { THIRD = ROWS / 3 };
    __shared__ Vector staged[TILE_ROWS * (sizeof(Value) > sizeof(Result) ? sizeof(Value) : sizeof(Result)) / 16];
    const WindowTile tile{shared_memory(launch, staged, sizeof staged), (int)launch.words[WORD_ROWS]};
    const int margin = (tile.width - 1 + ROWS - 1) / ROWS * ROWS, own = threadIdx.x * ROWS;
    const I64 start = launch.first + (I64)blockIdx.x * (TILE_ROWS - margin) - margin;
    const bool is_inside = start >= 0 && start + TILE_ROWS <= launch.total;

    Values<Value, ROWS> loaded;
    if (is_inside) {
        EACH (turn, ROWS)
            loaded[turn] = value_at<Value>(launch, start + threadIdx.x + turn * WINDOW_THREADS);
    } else {
        EACH (turn, ROWS)
            loaded[turn] = value_near<Value>(launch, start + threadIdx.x + turn * WINDOW_THREADS);
    }
    EACH (turn, ROWS)
        tile.put(turn * WINDOW_THREADS + (int)threadIdx.x, loaded[turn]);
    __syncthreads();

    Values<Result, ROWS> results = {};
    if (METHOD == WINDOWS_SHARED) {
        const int middle_rows = tile.width - 1 - ROWS;
        TileState total = tile.state(own);
        if (middle_rows >= ROWS)
            EACH (row, ROWS - 1)
                total = TileFold::combine(total, tile.state(own + row + 1));
        const Maybe<TileFold> middle = totals_before(launch, total, middle_rows / ROWS);
        if (own >= margin)
            tile.fold_shared<ROWS>(own, middle, middle_rows % ROWS, results.items);
    } else if (own >= margin) {
        EACH (part, 3) {
            if (METHOD == WINDOWS_IN_THIRDS)
                tile.fold_shared<THIRD>(own + part * THIRD, {}, tile.width - 1 - THIRD, results.items + part * THIRD);
            else
                tile.fold_apart<THIRD>(own + part * THIRD, results.items + part * THIRD);
        }
    }

    __syncthreads();
    EACH (row, ROWS)
        tile.memory.at<Result>((own + row) * (int)sizeof(Result)) = results[row];
    __syncthreads();
    const int end = start + TILE_ROWS <= launch.total ? TILE_ROWS : (int)(launch.total - start);
    EACH (turn, ROWS)
        if (const int row = turn * WINDOW_THREADS + (int)threadIdx.x; row >= margin && row < end)
            store_result(launch, start + row, tile.memory.at<Result>(row * (int)sizeof(Result)));
}

// The items of level 0 are the rows, and an item of the next level covers a chunk of WINDOW_FAN of them. Each item has
// the fold from its chunk's start to itself, and from itself to its chunk's end.
struct Tree {
    const Launch &launch;

    INLINE State &part(U64 start, I64 item, bool is_suffix) const
    {
        return memory_of(launch, REGION_CHUNKS).at<State>((2 * ((I64)start + item) + is_suffix) * (I64)sizeof(State));
    }
    INLINE State item(int level, U64 start_below, I64 index) const
    {
        return level ? part(start_below, index * WINDOW_FAN, true) : Fold::lift(value_at<Value>(launch, index), 1);
    }
};

// A thread for each chunk of level WORD_LEVEL.
extern "C" __global__ __launch_bounds__(WINDOW_THREADS) void build_tree(const __grid_constant__ Launch launch)
{
    if (METHOD != WINDOWS_FROM_TREE)
        return;
    const Tree tree{launch};
    const int level = (int)launch.words[WORD_LEVEL];
    const U64 start = window_tree_start(launch.total, level),
              below = level ? window_tree_start(launch.total, level - 1) : 0;
    const I64 items = (I64)window_tree_items(launch.total, level), first = thread_row() * WINDOW_FAN,
              end = first + WINDOW_FAN < items ? first + WINDOW_FAN : items;
    Maybe<Fold> prefix, suffix;
    for (I64 index = first; index < end; index++) {
        const I64 mirrored = end - 1 - (index - first);
        prefix.append(tree.item(level, below, index));
        suffix.prepend(tree.item(level, below, mirrored));
        tree.part(start, index, false) = prefix.state;
        tree.part(start, mirrored, true) = suffix.state;
    }
}

// A thread for each row. On each level its window sheds a suffix and a prefix, until the rest lies within one chunk.
extern "C" __global__ __launch_bounds__(WINDOW_THREADS) void fold_from_tree(const __grid_constant__ Launch launch)
{
    if (METHOD != WINDOWS_FROM_TREE)
        return;
    const Tree tree{launch};
    const I64 row = launch.first + thread_row();
    const U32 length = wanted_length(launch, row);
    if (!length)
        return;
    Maybe<Fold> left, right;
    I64 low = row + 1 - length, high = row;
    U64 start = 0, below = 0;
    int level = 0;
    for (; low <= high && low / WINDOW_FAN != high / WINDOW_FAN; level++) {
        left.append(tree.part(start, low, true));
        right.prepend(tree.part(start, high, false));
        low = low / WINDOW_FAN + 1;
        high = high / WINDOW_FAN - 1;
        below = start;
        start += window_tree_items(launch.total, level);
    }
    for (; low <= high; low++)
        left.append(tree.item(level, below, low));
    if (right.has_rows)
        left.append(right.state);
    store_result(launch, row, Fold::finish<Result>(left.state));
}
