// kernels/device/prefix.cuh: prefixes across threads and tiles: the fold's state before each, and the count of runs.
//
// Tiles publish their totals in a tree in global memory, which starts as zeros. An entry of level 0 is one tile's, and
// an entry of the next level covers 32 of them. What comes before a tile is then at most 31 entries on each level, one
// for each lane of a warp. With 4 for 32, tile 27 = 123 in base 4 reads the marked ones:
//
//     level 2   [0..15]*
//     level 1            [16..19]* [20..23]*
//     level 0                                [24]* [25]* [26]* 27
//
// Unlike a look-back that stops at whichever prefix is ready, this has no chain of waits and always adds floats in one
// order.
//
// A tile waits only for tiles with a lower blockIdx. That assumes that the GPU starts blocks in the order of blockIdx,
// which CUDA does not promise but CUB's single-pass scan also relies on. Under another order, waiting tiles could fill
// the GPU and hang; no result could be wrong. Numbering tiles by an atomic ticket would need no such order, but would
// put a round trip to the L2 cache and a barrier before each tile's first load.
#pragma once

#include "kernels/device/fields.cuh"

// The states of some consecutive rows. With `restarted`, a run starts among them, so earlier rows do not count.
template <class Policy> struct Partial {
    typename Policy::State state;
    bool restarted;

    INLINE typename Policy::State after(const typename Policy::State &earlier) const
    {
        return restarted ? state : Policy::combine(earlier, state);
    }
    INLINE Partial after(const Partial &earlier) const
    {
        return {after(earlier.state), restarted || earlier.restarted};
    }
};

// The index of the highest set bit, or -1 if none is set.
INLINE int highest_bit(U32 bits)
{
    return WARP - 1 - __clz((int)bits);
}

INLINE U32 lanes_up_to(int last)
{
    return WHOLE_WARP >> (WARP - 1 - last);
}

// An inclusive segmented scan across the warp. A segment starts at each lane whose bit is set in `restarts`.
//
//     restarts  0 0 1 0 0
//     state     3 1 2 5 4
//     result    3 4 2 7 11
template <class Policy> INLINE typename Policy::State warp_fold(typename Policy::State state, U32 restarts)
{
    const int reach = lane() - (highest_bit((restarts | 1) & lanes_up_to(lane())));
#pragma unroll 1
    for (int distance = 1; __any_sync(WHOLE_WARP, distance <= reach); distance *= 2) {
        const auto earlier = from_lane(state, lane() - distance);
        if (distance <= reach)
            state = Policy::combine(earlier, state);
    }
    return state;
}

INLINE U32 warp_total(U32 count)
{
#if __CUDA_ARCH__ >= 800
    return __reduce_add_sync(WHOLE_WARP, count);
#else
    return from_lane(warp_sum(count), WARP - 1);
#endif
}

// Nanoseconds to sleep before first polling the tree, and between polls. Hundreds of tiles wait at once, and each poll
// delays the stores that they wait for. Tuned on an H100.
enum { FIRST_STATE_SLEEP = 1200, FIRST_COUNT_SLEEP = 600, POLL_SLEEP = 400 };

// Flags in the upper half of every 64-bit word of a state. Each word carries its own, so publishing needs no fence.
enum { PUBLISHED = 1, PUBLISHED_RESTART = 2 };

// A state split into 32-bit words. The tree stores them in pairs, each word with its flags.
template <class Policy> struct StateWords {
    enum { PAIRS = (sizeof(typename Policy::State) + 7) / 8 };
    U32 words[2 * PAIRS];
};

// The tree's memory: a count of runs for each entry, and then a state for each entry. Accesses go through the L2 cache,
// which all tiles share.
struct PrefixTree {
    Memory memory;
    U32 entries; // on all levels

    INLINE explicit PrefixTree(const Launch &launch)
        : memory(memory_of(launch, REGION_PREFIX_TREE)), entries(prefix_tree_entries(gridDim.x))
    {
    }

    INLINE I64 index(int level, U32 entry) const
    {
        const U32 start = entries - ((gridDim.x + gridDim.x / 16) >> 5 * level) - 2 * WARP * (TREE_LEVELS - level);
        return start / WARP * WARP + entry;
    }
    INLINE U64 &count(int level, U32 entry) const
    {
        return memory.at<U64>(8 * index(level, entry));
    }
    template <class Policy> INLINE Vector &pair(int level, U32 entry, int pair) const
    {
        return memory.at<Vector>(8 * (I64)entries + 16 * (index(level, entry) * StateWords<Policy>::PAIRS + pair));
    }
};

// A load that sees other blocks' stores, and that the compiler cannot hoist out of a loop.
INLINE U64 load_fresh(const U64 &word)
{
    U64 value;
    asm volatile("ld.relaxed.gpu.u64 %0, [%1];" : "=l"(value) : "l"(&word) : "memory");
    return value;
}

INLINE Vector load_fresh(const Vector &pair)
{
    U64 words[2];
    asm volatile("ld.relaxed.gpu.v2.u64 {%0, %1}, [%2];" : "=l"(words[0]), "=l"(words[1]) : "l"(&pair) : "memory");
    return bits_as<Vector>(words);
}

// Writes an entry, whose pair i is at `pair_at(i)`.
template <class Policy, class PairAt> INLINE void write_published(const Partial<Policy> &partial, PairAt pair_at)
{
    StateWords<Policy> split = {};
    memcpy(split.words, &partial.state, sizeof partial.state);
    const U64 marks = (U64)(PUBLISHED | (partial.restarted ? PUBLISHED_RESTART : 0)) << 32;
    EACH (pair, StateWords<Policy>::PAIRS)
        asm volatile("st.relaxed.gpu.v2.u64 [%0], {%1, %2};" ::"l"(&pair_at(pair)), "l"(split.words[2 * pair] | marks),
                     "l"(split.words[2 * pair + 1] | marks)
                     : "memory");
}

// Reads such an entry into `split`, and returns the flags that all its words have.
template <class Policy, class PairAt> INLINE U32 read_published(StateWords<Policy> &split, PairAt pair_at)
{
    U32 marks = PUBLISHED | PUBLISHED_RESTART;
    EACH (pair, StateWords<Policy>::PAIRS) {
        const Vector loaded = load_fresh(pair_at(pair));
        split.words[2 * pair] = loaded.words[0];
        split.words[2 * pair + 1] = loaded.words[2];
        marks &= loaded.words[1] & loaded.words[3];
    }
    return marks;
}

template <class Policy>
INLINE void publish_state(const PrefixTree &tree, int level, U32 entry, const Partial<Policy> &partial)
{
    if (lane() == 0)
        write_published(partial, [&](int pair) -> Vector & { return tree.pair<Policy>(level, entry, pair); });
}

// Waits for the entries before `entry` in its group of 32, a lane each, and combines them. Entries before the last
// restart are not waited for. With `has_short_runs` the nearest entry is likely to be enough, so it is polled alone at
// first.
template <class Policy>
INLINE Partial<Policy> await_siblings(const PrefixTree &tree, int level, U32 entry, bool has_short_runs)
{
    const int last = (int)(entry % WARP) - 1;
    StateWords<Policy> split = {};
    U32 marks = 0, restarts, sought = has_short_runs ? 1u << last : lanes_up_to(last);
    for (;; __nanosleep(POLL_SLEEP)) {
        if (sought >> lane() & 1)
            marks = read_published(split, [&](int pair) -> Vector & {
                return tree.pair<Policy>(level, entry - entry % WARP + lane(), pair);
            });
        restarts = __ballot_sync(WHOLE_WARP, (marks & PUBLISHED_RESTART) != 0);
        const U32 absent = __ballot_sync(WHOLE_WARP, lane() <= last && !(marks & PUBLISHED));
        if (absent <= restarts) // none is absent after the last restart
            break;
        sought = absent & sought ? absent & sought : absent;
    }
    const bool is_needed = lane() <= last && lane() >= highest_bit(restarts);
    typename Policy::State state = {};
    if (is_needed)
        memcpy(&state, split.words, sizeof state);
    return {from_lane(warp_fold<Policy>(state, restarts | ~__ballot_sync(WHOLE_WARP, is_needed)), last), restarts != 0};
}

// One warp publishes the tile's own states, and the states of each group of entries that ends with this tile. If
// `wanted`, it returns the states before the tile. Tile 0 must have published itself as restarted.
template <class Policy>
INLINE typename Policy::State exchange_states(const Launch &launch, Partial<Policy> own, bool wanted,
                                              bool has_short_runs)
{
    const PrefixTree tree(launch);
    Partial<Policy> before = {};
    bool has_before = false, closes_group = true;
    publish_state(tree, 0, blockIdx.x, own);
    if (wanted)
        __nanosleep(FIRST_STATE_SLEEP);
#pragma unroll 1
    for (U32 entry = blockIdx.x, level = 0; entry && (closes_group || (wanted && !before.restarted));
         entry /= WARP, level++) {
        closes_group &= entry % WARP == WARP - 1;
        if (closes_group && own.restarted)
            publish_state(tree, level + 1, entry / WARP, own);
        if (entry % WARP && !before.restarted && (wanted || (closes_group && !own.restarted))) {
            const Partial<Policy> siblings = await_siblings<Policy>(tree, level, entry, has_short_runs);
            before = has_before ? before.after(siblings) : siblings;
            has_before = true;
        }
        if (closes_group && !own.restarted)
            publish_state(tree, level + 1, entry / WARP, own.after(before));
    }
    return before.state;
}

// One warp adds the tile's count of runs to its entry on every level. The upper half of an entry counts the tiles that
// have done so. If `wanted`, it returns the count of all earlier tiles.
INLINE U32 exchange_counts(const Launch &launch, U32 count, bool wanted)
{
    const PrefixTree tree(launch);
    if (lane() < TREE_LEVELS && (gridDim.x - 1) >> 5 * lane())
        atomicAdd(&tree.count(lane(), blockIdx.x >> 5 * lane()), (U64)1 << 32 | count);
    U64 seen[TREE_LEVELS] = {};
    if (wanted)
        __nanosleep(FIRST_COUNT_SLEEP);
    for (bool is_waiting = wanted; is_waiting;) {
        const auto is_due = [&](int level) {
            return lane() < (blockIdx.x >> 5 * level) % WARP && seen[level] >> 32 != 1u << 5 * level;
        };
        EACH (level, TREE_LEVELS)
            if (is_due(level))
                seen[level] = load_fresh(tree.count(level, (blockIdx.x >> 5 * level) / WARP * WARP + lane()));
        is_waiting = false;
        EACH (level, TREE_LEVELS)
            is_waiting |= is_due(level);
        is_waiting = __any_sync(WHOLE_WARP, is_waiting);
        if (is_waiting)
            __nanosleep(POLL_SLEEP);
    }
    U32 before = 0;
    EACH (level, TREE_LEVELS)
        before += (U32)seen[level];
    return warp_total(before);
}
