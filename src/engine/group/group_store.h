/* engine/group/group_store.h: what each group keeps from batch to batch under --by: the blocks (grouping.h) of its
 * latest rows, and its carry. Batches use the states one at a time, in input order.
 *
 * A group's *id* is its index in the store.
 */
#pragma once

#include "base/cache_line.h"
#include "base/inline.h"
#include "batch/batch.h"
#include "batch/key_table.h"
#include "engine/group/grouping.h"
#include "engine/group/text_pool.h"
#include "engine/turns.h"

#include <pthread.h>

/* What the store keeps for one group. It never moves.
 *
 *     words   [ ring of blocks, or the ring's address ] [ carry ] [ the last row's place, if runs are written ]
 *
 * Linked rows keep that place in `rows`.
 */
typedef struct {
    U64 rows; /* rows of the group so far; linked rows only make it nonzero */
    U64 words[];
} GroupState;

enum { FIRST_SEGMENT_STATES = 16, STATE_SEGMENTS = 28 };

typedef struct {
    const Grouping *grouping;

    /* New groups get their ids in a separate turn, before the turn in which states are used. */
    Turns numbering;
    KeyTable table; /* from a key to its group's id */

    /* A GroupState for each id, `state_bytes` apart. Each segment holds twice as many as the one before. */
    Buffer segments[STATE_SEGMENTS];
    _Atomic size_t count;      /* of states */
    pthread_mutex_t extending; /* held while states are added */
    size_t state_bytes;
    size_t prefetched_bytes; /* of each state */

    bool has_ring_inside; /* the ring is short enough to lie in the GroupState itself */
    size_t carry_word;    /* index in a GroupState's words where the carry starts */
    size_t position_word; /* index in a GroupState's words where the last row's place is */
    bool has_spans;       /* blocks hold text */

    Buffer flags_seen; /* as in SliceGroups */

    Buffer carried_texts;      /* a uint32_t for each STRING of a carry: its byte offset */
    bool has_only_first_texts; /* there are such STRINGs, and each changes only where `runs` starts a run */
    TextPool *pool;            /* what those STRINGs point into, or NULL */
} GroupStore;

/* Close the store even if this fails. */
MUST_CHECK bool group_store_open(GroupStore *store, const Grouping *grouping, unsigned threads, Error *err);

/* Gives an empty state to each id below `count` that has none. It needs no turn. */
MUST_CHECK bool group_store_extend(GroupStore *store, size_t count, Error *err);

static inline GroupState *group_store_state(const GroupStore *store, size_t group)
{
    size_t place = group + FIRST_SEGMENT_STATES, segment = 63 - (size_t)__builtin_clzll(place / FIRST_SEGMENT_STATES);
    return (GroupState *)(store->segments[segment].data +
                          (place - ((size_t)FIRST_SEGMENT_STATES << segment)) * store->state_bytes);
}

static inline uint8_t *group_store_carry(const GroupStore *store, GroupState *state)
{
    return (uint8_t *)(state->words + store->carry_word);
}

static inline GroupState *group_store_state_around(const GroupStore *store, uint8_t *carry)
{
    return (GroupState *)(carry - sizeof(GroupState) - store->carry_word * sizeof(U64));
}

/* Sets `carries` to where each of the groups `ids` has its carry. */
void group_store_find_carries(const GroupStore *store, const uint32_t *ids, size_t count, uint8_t **carries);

/* Fetches the states that `count` carries lie in. */
void group_store_prefetch(const GroupStore *store, uint8_t *const *carries, size_t count);

/* Fetches the first and last cache line of the state that `carry` lies in. */
ALWAYS_INLINE void group_store_prefetch_ends(const GroupStore *store, uint8_t *carry)
{
    const uint8_t *state = (const uint8_t *)group_store_state_around(store, carry);
    __builtin_prefetch(state, 1);
    __builtin_prefetch(state + store->prefetched_bytes - 1, 1);
}

/* The state that `carries[index]` lies in. It prefetches for a loop over all `count` of them. It does so in bursts,
 * since a prefetch waits for its address to be translated, and only a short loop has many of those under way. A
 * processor may drop much of a burst, so each state is asked for again shortly before its use. */
ALWAYS_INLINE GroupState *group_store_walk(const GroupStore *store, uint8_t *const *carries, size_t index, size_t count)
{
    enum { BURST = 128 };
    if (index % BURST == 0)
        group_store_prefetch(store, carries + index, count - index < BURST ? count - index : BURST);
    if (index + MISSES_AHEAD < count)
        group_store_prefetch_ends(store, carries[index + MISSES_AHEAD]);
    return group_store_state_around(store, carries[index]);
}

/* Copies out the block of the group's row number `row`, and appends the block's text to `text`. The row must be among
 * the group's last `grouping_reach` rows. */
MUST_CHECK bool group_store_load_block(const GroupStore *store, GroupState *state, uint64_t row, U64 *block,
                                       Buffer *text, Error *err);

/* Counts `rows` more rows in the group, and makes room for their blocks. */
MUST_CHECK bool group_store_add_rows(const GroupStore *store, GroupState *state, size_t rows, Error *err);

/* Stores the block of the group's row number `row`, with copies of what it points to in `text`. The row must have been
 * counted by `group_store_add_rows`. */
MUST_CHECK bool group_store_save_block(const GroupStore *store, GroupState *state, uint64_t row, const U64 *block,
                                       const uint8_t *text, Error *err);

/* Call it after changing the `carries`. Points their STRINGs at copies of the store's own. Text that they pointed to
 * before stays where it is only while its pool is held. */
MUST_CHECK bool group_store_keep_text(GroupStore *store, uint8_t *const *carries, size_t count, Error *err);

/* A SourcePosition in one word, which is never 0. It holds a million files of 17 trillion rows. */
typedef U64 RowPlace;

enum { PLACE_FILE_SHIFT = 44 };

static inline RowPlace row_place(SourcePosition position)
{
    return ((U64)position.file << PLACE_FILE_SHIFT | position.position) + 1;
}

static inline SourcePosition row_place_position(RowPlace place)
{
    return (SourcePosition){(place - 1) >> PLACE_FILE_SHIFT, (place - 1) % ((U64)1 << PLACE_FILE_SHIFT)};
}

/* Where the group's latest row came from. It is kept only if the grouping ends runs. */
static inline RowPlace *group_store_last_place(const GroupStore *store, GroupState *state)
{
    return store->grouping->is_linked ? &state->rows : &state->words[store->position_word];
}

/* Lists all ids as uint32_t, in the order that the groups' open runs started. No key can be looked up afterwards. */
MUST_CHECK bool group_store_list_open_runs(GroupStore *store, Buffer *ids, Error *err);

void group_store_close(GroupStore *store);
