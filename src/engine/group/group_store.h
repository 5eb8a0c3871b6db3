/* engine/group/group_store.h: what each group keeps from batch to batch under --by: the blocks (grouping.h) of its
 * latest rows, and its carry. Batches use the store one at a time, in input order.
 *
 * A group's *id* is its index in the store.
 */
#pragma once

#include "batch/batch.h"
#include "batch/key_table.h"
#include "engine/group/grouping.h"

/* What the store keeps for one group. It moves when groups are added.
 *
 *     words   [ ring of blocks, or the ring's address ] [ carry ] [ position of the last row, if runs are written ]
 */
typedef struct {
    uint64_t rows; /* rows of the group so far; linked rows count only up to 1 */
    U64 words[];
} GroupState;

typedef struct {
    const Grouping *grouping;
    KeyTable table;  /* from a key to its group's id */
    uint8_t *states; /* a GroupState for each id, `state_bytes` apart */
    size_t count, capacity, state_bytes;

    bool has_ring_inside; /* the ring is short enough to lie in the GroupState itself */
    size_t carry_word;    /* index in a GroupState's words where the carry starts */
    size_t position_word; /* index in a GroupState's words where the last row's position starts */
    bool *is_carry_text;  /* for each word of a carry: a STRING starts there */
    bool has_spans;       /* blocks hold text */
    bool has_carry_text;  /* carries hold text */
} GroupStore;

/* Close the store even if this fails. */
MUST_CHECK bool group_store_open(GroupStore *store, const Grouping *grouping, Error *err);

/* Sets `ids` to the id of each key's group. It touches only the store's `table`. */
MUST_CHECK bool group_store_look_up(GroupStore *store, const STRING *keys, size_t count, uint32_t *ids, Error *err);

/* Gives an empty state to each id below `count` that has none. */
MUST_CHECK bool group_store_extend(GroupStore *store, size_t count, Error *err);

static inline GroupState *group_store_state(const GroupStore *store, size_t group)
{
    return (GroupState *)(store->states + group * store->state_bytes);
}

/* The state of group `ids[index]`. It prefetches for a loop over all `count` ids. */
static inline GroupState *group_store_walk(const GroupStore *store, const uint32_t *ids, size_t index, size_t count)
{
    enum { AHEAD = 8 };
    __builtin_prefetch(group_store_state(store, ids[index + AHEAD < count ? index + AHEAD : index]));
    return group_store_state(store, ids[index]);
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

/* Copies out the group's carry. Its STRINGs point into the store, and last until the store changes. */
void group_store_load_carry(const GroupStore *store, const GroupState *state, U64 *states);

/* Stores the group's carry, with copies of its text. */
MUST_CHECK bool group_store_save_carry(const GroupStore *store, GroupState *state, const U64 *states, Error *err);

/* Where the group's latest row came from. It is kept only if the grouping ends runs. */
static inline SourcePosition *group_store_last_position(const GroupStore *store, GroupState *state)
{
    return (SourcePosition *)(state->words + store->position_word);
}

/* Lists all ids as uint32_t, in the order that the groups' open runs started. No key can be looked up afterwards. */
MUST_CHECK bool group_store_list_open_runs(GroupStore *store, Buffer *ids, Error *err);

void group_store_close(GroupStore *store);
