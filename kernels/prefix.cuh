// prefix.cuh: what the threads and tiles before this one have folded, and how many runs they have ended.
//
// Tiles meet on a board in global memory, which starts as zeros. It is a tree: an entry of level 0 is one tile's, and
// an entry of the next level covers 32 of them. What comes before a tile is then at most 31 entries on each level, one
// for each lane of a warp. With 4 for 32, tile 27 = 123 in base 4 reads the marked ones:
//
//     level 2   [0..15]*
//     level 1            [16..19]* [20..23]*
//     level 0                                [24]* [25]* [26]* 27
//
// Unlike a look-back that stops at whichever prefix is ready, this has no chain of waits and always adds floats in one
// order. A tile waits only for earlier ones, which the GPU has started before it.
#pragma once

#include "fields.cuh"

// The states of some rows in a row. With `restarted`, what comes before them no longer counts.
template <class Shape> struct Partial {
    typename Shape::State state;
    bool restarted;

    INLINE typename Shape::State after(const typename Shape::State &earlier) const
    {
        return restarted ? state : Shape::join(earlier, state);
    }
    INLINE Partial after(const Partial &earlier) const
    {
        return {after(earlier.state), restarted || earlier.restarted};
    }
};

INLINE U32 lanes_up_to(int last)
{
    return WHOLE_WARP >> (WARP - 1 - last);
}

// Each lane's state joined to those before it, as far back as a lane whose bit is set in `restarts`.
//
//     restarts  0 0 1 0 0
//     state     3 1 2 5 4
//     result    3 4 2 7 11
template <class Shape> INLINE typename Shape::State warp_fold(typename Shape::State state, U32 restarts)
{
    const int reach = lane() - (WARP - 1 - __clz((restarts | 1) & lanes_up_to(lane())));
#pragma unroll 1
    for (int distance = 1; __any_sync(WHOLE_WARP, distance <= reach); distance *= 2) {
        const auto earlier = from_lane(state, lane() - distance);
        if (distance <= reach)
            state = Shape::join(earlier, state);
    }
    return state;
}

// The sum of `count` over this lane and those before it.
INLINE U32 warp_sum(U32 count)
{
    EACH (step, 5) {
        U32 earlier = __shfl_up_sync(WHOLE_WARP, count, 1 << step);
        count += lane() >= 1 << step ? earlier : 0;
    }
    return count;
}

INLINE U32 warp_total(U32 count)
{
#if __CUDA_ARCH__ >= 800
    return __reduce_add_sync(WHOLE_WARP, count);
#else
    return from_lane(warp_sum(count), WARP - 1);
#endif
}

struct Board {
    Memory memory;
    U32 entries; // on all levels

    INLINE explicit Board(const Launch &launch)
        : memory(memory_of(launch, REGION_BOARD)), entries(board_entries(gridDim.x))
    {
    }

    // Row 0 of the board counts runs, and each further row has four bytes of a state.
    INLINE U64 &at(int row, int level, U32 entry) const
    {
        const U32 start = entries - ((gridDim.x + gridDim.x / 16) >> 5 * level) - 2 * WARP * (BOARD_LEVELS - level);
        return memory.at<U64>(8 * ((I64)row * entries + start / WARP * WARP + entry));
    }
};

INLINE U64 load_fresh(const U64 &word)
{
    return *(const volatile U64 *)&word;
}

// Every word says for itself that it is there, in its upper half, so posting one needs no fence.
enum : U64 { POSTED = (U64)1 << 32, POSTED_RESTART = (U64)1 << 33 };

template <class Shape> struct StateWords {
    enum { COUNT = (sizeof(typename Shape::State) + 3) / 4 };
    U32 words[COUNT];
};

template <class Shape> INLINE void post_state(const Board &board, int level, U32 entry, const Partial<Shape> &partial)
{
    StateWords<Shape> split = {};
    memcpy(split.words, &partial.state, sizeof partial.state);
    if (lane() == 0)
        EACH (word, StateWords<Shape>::COUNT)
            *(volatile U64 *)&board.at(1 + word, level, entry) =
                split.words[word] | POSTED | (partial.restarted ? POSTED_RESTART : 0);
}

// Joins the entries before `entry` in its group of 32. Those before the last restart are not waited for.
template <class Shape> INLINE Partial<Shape> await_siblings(const Board &board, int level, U32 entry)
{
    const int last = (int)(entry % WARP) - 1;
    StateWords<Shape> split = {};
    U64 marks = 0;
    U32 restarts, awaited;
    do {
        if (lane() <= last && !(marks & POSTED)) {
            marks = POSTED | POSTED_RESTART;
            EACH (word, StateWords<Shape>::COUNT) {
                const U64 loaded = load_fresh(board.at(1 + word, level, entry - entry % WARP + lane()));
                split.words[word] = (U32)loaded;
                marks &= loaded;
            }
        }
        restarts = __ballot_sync(WHOLE_WARP, (marks & POSTED_RESTART) != 0);
        awaited = __ballot_sync(WHOLE_WARP, lane() <= last && !(marks & POSTED));
    } while (awaited > restarts);
    const bool is_needed = lane() <= last && lane() >= WARP - 1 - __clz(restarts);
    typename Shape::State state = {};
    if (is_needed)
        memcpy(&state, split.words, sizeof state);
    return {from_lane(warp_fold<Shape>(state, restarts | ~__ballot_sync(WHOLE_WARP, is_needed)), last), restarts != 0};
}

// One warp posts the tile's own states, and those of each group that the tile is the last of. If `wanted`, it returns
// the states before the tile. Tile 0 must have restarted.
template <class Shape>
INLINE typename Shape::State exchange_states(const Launch &launch, Partial<Shape> own, bool wanted)
{
    const Board board(launch);
    Partial<Shape> before = {};
    bool has_before = false, closes_group = true;
    post_state(board, 0, blockIdx.x, own);
#pragma unroll 1
    for (U32 entry = blockIdx.x, level = 0; entry; entry /= WARP, level++) {
        closes_group &= entry % WARP == WARP - 1;
        const bool is_posted_early = closes_group && own.restarted;
        if (is_posted_early)
            post_state(board, level + 1, entry / WARP, own);
        if (entry % WARP && !before.restarted && (wanted || (closes_group && !own.restarted))) {
            const Partial<Shape> siblings = await_siblings<Shape>(board, level, entry);
            before = has_before ? before.after(siblings) : siblings;
            has_before = true;
        }
        if (closes_group && !is_posted_early)
            post_state(board, level + 1, entry / WARP, own.after(before));
    }
    return before.state;
}

// One warp adds the tile's count of runs to its entry on every level. The upper half of an entry counts the tiles that
// have done so. If `wanted`, it returns the count of all earlier tiles.
INLINE U32 exchange_counts(const Launch &launch, U32 count, bool wanted)
{
    const Board board(launch);
    if (lane() < BOARD_LEVELS && (gridDim.x - 1) >> 5 * lane())
        atomicAdd(&board.at(0, lane(), blockIdx.x >> 5 * lane()), POSTED | count);
    U64 seen[BOARD_LEVELS] = {};
    for (bool is_waiting = wanted; is_waiting;) {
        const auto is_due = [&](int level) {
            return lane() < (blockIdx.x >> 5 * level) % WARP && seen[level] >> 32 != 1u << 5 * level;
        };
        EACH (level, BOARD_LEVELS)
            if (is_due(level))
                seen[level] = load_fresh(board.at(0, level, (blockIdx.x >> 5 * level) / WARP * WARP + lane()));
        is_waiting = false;
        EACH (level, BOARD_LEVELS)
            is_waiting |= is_due(level);
        is_waiting = __any_sync(WHOLE_WARP, is_waiting);
    }
    U32 before = 0;
    EACH (level, BOARD_LEVELS)
        before += (U32)seen[level];
    return warp_total(before);
}
