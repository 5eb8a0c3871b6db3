/* engine/group/group_store.h: what each group hands on from batch to batch: its latest blocks, and its folds' states.
 * It is for one batch at a time, in input order. */
#pragma once

#include "batch/batch.h"
#include "engine/group/grouping.h"
#include "engine/group/key_table.h"

/* One group's words. They move when groups are added. */
typedef struct {
    uint64_t rows; /* so far; where rows are linked, 1 for any */
    U64 words[];
} GroupState;

typedef struct {
    const Grouping *grouping;
    KeyTable table;
    uint8_t *states;
    size_t count, capacity, state_bytes;

    /* In an account's words: its ring of blocks, or the ring's address; then these. */
    bool has_ring_inside;
    size_t carry_word, position_word;
    bool *is_carry_text; /* for each word of the states: a STRING starts there */
    bool has_spans, has_carry_text;
} GroupStore;

/* Close it even if this fails. */
MUST_CHECK bool group_store_open(GroupStore *store, const Grouping *grouping, Error *err);

/* Finds the group of each key, or opens an empty account for it. */
MUST_CHECK bool group_store_look_up(GroupStore *store, const STRING *keys, size_t count, uint32_t *ids, Error *err);

static inline GroupState *group_store_state(const GroupStore *store, size_t group)
{
    return (GroupState *)(store->states + group * store->state_bytes);
}

/* That of `ids[place]`, for a walk through all `count`. */
static inline GroupState *group_store_walk(const GroupStore *store, const uint32_t *ids, size_t index, size_t count)
{
    enum { AHEAD = 8 };
    __builtin_prefetch(group_store_state(store, ids[index + AHEAD < count ? index + AHEAD : index]));
    return group_store_state(store, ids[index]);
}

/* Copies the block of the group's row `row`, which is within reach of its next, and adds its text to `text`. */
MUST_CHECK bool group_store_load_block(const GroupStore *store, GroupState *state, uint64_t row, U64 *block,
                                       Buffer *text, Error *err);

/* Counts `rows` more. Then give `group_store_save_block` those of them that are within reach. */
MUST_CHECK bool group_store_add_rows(const GroupStore *store, GroupState *state, size_t rows, Error *err);
MUST_CHECK bool group_store_save_block(const GroupStore *store, GroupState *state, uint64_t row, const U64 *block,
                                       const uint8_t *text, Error *err);

/* The states' STRINGs point into the ledger, and last until it changes. */
void group_store_load_carry(const GroupStore *store, const GroupState *state, U64 *states);
MUST_CHECK bool group_store_save_carry(const GroupStore *store, GroupState *state, const U64 *states, Error *err);

/* Of the group's latest row; only if the grouping ends runs. */
static inline SourcePosition *group_store_last_position(const GroupStore *store, GroupState *state)
{
    return (SourcePosition *)(state->words + store->position_word);
}

/* Lists all the groups as uint32_t, by the first rows of their open runs. No key can be looked up afterwards. */
MUST_CHECK bool group_store_list_open_runs(GroupStore *store, Buffer *ids, Error *err);

void group_store_close(GroupStore *store);
