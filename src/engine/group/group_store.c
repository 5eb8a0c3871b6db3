#include "engine/group/group_store.h"

#include "batch/column.h"
#include "batch/reader.h"
#include "engine/group/kept_text.h"

#include <stdlib.h>
#include <sys/param.h>

/* A longer ring lies on the heap and grows with its group, so that a long lag costs a short group little. */
enum { MAX_INSIDE_WORDS = 16 };

static size_t carry_words(const GroupStore *store)
{
    return store->grouping->program->carry_size / sizeof(U64);
}

static void mark_text(STRING *text, void *context)
{
    (void)context;
    text->length = 1;
}

/* Finds the words of a carry where STRINGs start. The store keeps a KeptText there in place of the pointer. */
static bool find_carry_text(GroupStore *store, Error *err)
{
    size_t words = carry_words(store);
    U64 *marks = calloc(words + 1, sizeof *marks);
    store->is_carry_text = calloc(words + 1, sizeof(bool));
    bool ok = (marks && store->is_carry_text) || fail_no_memory(err);
    if (ok)
        program_each_carried_text(store->grouping->program, (uint8_t *)marks, 1, mark_text, NULL);
    for (size_t word = 0; ok && word < words; word++)
        store->has_carry_text |= store->is_carry_text[word] = marks[word + 1];
    free(marks);
    return ok;
}

bool group_store_open(GroupStore *store, const Grouping *grouping, Error *err)
{
    size_t reach = grouping_reach(grouping), ring_words = reach * grouping->block_words;
    *store = (GroupStore){.grouping = grouping,
                          .has_ring_inside = reach <= 1 || ring_words <= MAX_INSIDE_WORDS,
                          .has_spans = memchr(grouping->is_span, true, grouping->block_words)};
    store->carry_word = store->has_ring_inside ? ring_words : 1;
    store->position_word = store->carry_word + carry_words(store);
    store->state_bytes =
        sizeof(GroupState) + store->position_word * sizeof(U64) + (grouping->ends_runs ? sizeof(SourcePosition) : 0);
    return find_carry_text(store, err);
}

bool group_store_look_up(GroupStore *store, const STRING *keys, size_t count, uint32_t *ids, Error *err)
{
    return key_table_number(&store->table, keys, count, ids, err);
}

bool group_store_extend(GroupStore *store, size_t count, Error *err)
{
    if (count > store->capacity) {
        /* realloc remaps a large array without copying it, and the new half takes no memory until it is written. */
        uint8_t *states = reallocarray(store->states, 2 * count, store->state_bytes);
        if (!states)
            return fail_no_memory(err);
        store->states = states;
        store->capacity = 2 * count;
    }
    for (; store->count < count; store->count++)
        memset(group_store_state(store, store->count), 0, store->state_bytes);
    return true;
}

static U64 *ring_of(const GroupStore *store, GroupState *state)
{
    U64 *ring = state->words;
    if (!store->has_ring_inside)
        memcpy(&ring, state->words, sizeof ring);
    return ring;
}

static U64 *block_of(const GroupStore *store, GroupState *state, uint64_t row)
{
    uint64_t reach = grouping_reach(store->grouping);
    return ring_of(store, state) + (reach > 1 ? row % reach : 0) * store->grouping->block_words;
}

/* How many blocks the ring has room for in a group of `rows` rows: a power of two, up to the reach. */
static size_t ring_blocks(const GroupStore *store, uint64_t rows)
{
    return rows <= 1 ? rows : MIN((U64)2 << (63 - __builtin_clzll(rows - 1)), grouping_reach(store->grouping));
}

bool group_store_add_rows(const GroupStore *store, GroupState *state, size_t rows, Error *err)
{
    size_t words = store->grouping->block_words, had = 0, needed = 0;
    if (!store->has_ring_inside) {
        had = ring_blocks(store, state->rows) * words;
        needed = ring_blocks(store, state->rows + rows) * words;
    }
    if (needed > had) {
        U64 *ring = reallocarray(ring_of(store, state), needed, sizeof *ring);
        if (!ring)
            return fail_no_memory(err);
        memset(ring + had, 0, (needed - had) * sizeof *ring);
        memcpy(state->words, &ring, sizeof ring);
    }
    state->rows += rows;
    return true;
}

bool group_store_load_block(const GroupStore *store, GroupState *state, uint64_t row, U64 *block, Buffer *text,
                            Error *err)
{
    const U64 *kept = block_of(store, state, row);
    memcpy(block, kept, store->grouping->block_words * sizeof *block);
    for (size_t word = 0; store->has_spans && word < store->grouping->block_words; word++) {
        if (!store->grouping->is_span[word])
            continue;
        STRING own = kept_text(&kept[word]);
        memcpy(&block[word], &(Span){0, (U32)own.length}, sizeof(Span));
        if (!span_move((uint8_t *)&block[word], own.bytes, text, err))
            return false;
    }
    return true;
}

bool group_store_save_block(const GroupStore *store, GroupState *state, uint64_t row, const U64 *block,
                            const uint8_t *text, Error *err)
{
    U64 *kept = block_of(store, state, row);
    if (!store->has_spans)
        memcpy(kept, block, store->grouping->block_words * sizeof *block);
    for (size_t word = 0; store->has_spans && word < store->grouping->block_words; word++) {
        if (!store->grouping->is_span[word])
            kept[word] = block[word];
        else if (!kept_text_set(&kept[word], span_text((const uint8_t *)&block[word], text), err))
            return false;
    }
    return true;
}

void group_store_load_carry(const GroupStore *store, const GroupState *state, U64 *states)
{
    const U64 *kept = state->words + store->carry_word;
    for (size_t word = 0, end = carry_words(store); word < end; word++)
        states[word] = store->is_carry_text[word] ? (uintptr_t)kept_text(&kept[word]).bytes : kept[word];
}

bool group_store_save_carry(const GroupStore *store, GroupState *state, const U64 *states, Error *err)
{
    U64 *kept = state->words + store->carry_word;
    for (size_t word = 0, end = carry_words(store); word < end; word++) {
        if (!store->is_carry_text[word]) {
            kept[word] = states[word];
            continue;
        }
        STRING text;
        memcpy(&text, &states[word], sizeof text);
        if (!kept_text_set(&kept[word], text, err))
            return false;
    }
    return true;
}

static U64 run_start(const GroupStore *store, uint32_t group)
{
    return group_store_state(store, group)->words[store->carry_word + store->grouping->start_state / sizeof(U64)];
}

static int start_order(const void *left, const void *right, void *starts)
{
    U64 a = ((const U64 *)starts)[*(const uint32_t *)left], b = ((const U64 *)starts)[*(const uint32_t *)right];
    return (a > b) - (a < b);
}

bool group_store_list_open_runs(GroupStore *store, Buffer *ids, Error *err)
{
    key_table_free(&store->table); /* frees more memory than the sort needs */
    Buffer starts = {0};
    bool ok = buffer_reset(ids, store->count * sizeof(uint32_t), err) &&
              buffer_reset(&starts, store->count * sizeof(U64), err);
    for (uint32_t group = 0; ok && group < store->count; group++) {
        ((uint32_t *)ids->data)[group] = group;
        ((U64 *)starts.data)[group] = run_start(store, group);
    }
    if (ok)
        qsort_r(ids->data, store->count, sizeof(uint32_t), start_order, starts.data);
    buffer_free(&starts);
    return ok;
}

static void free_state(const GroupStore *store, GroupState *state)
{
    const Grouping *grouping = store->grouping;
    U64 *ring = ring_of(store, state);
    size_t blocks = store->has_spans ? MIN(state->rows, grouping_reach(grouping)) : 0;
    for (const U64 *block = ring; blocks--; block += grouping->block_words)
        for (size_t word = 0; word < grouping->block_words; word++)
            if (grouping->is_span[word])
                kept_text_free(block[word]);
    for (size_t word = 0; word < carry_words(store); word++)
        if (store->is_carry_text[word])
            kept_text_free(state->words[store->carry_word + word]);
    if (!store->has_ring_inside)
        free(ring);
}

void group_store_close(GroupStore *store)
{
    for (size_t group = 0;
         (store->has_spans || store->has_carry_text || !store->has_ring_inside) && group < store->count; group++)
        free_state(store, group_store_state(store, group));
    key_table_free(&store->table);
    free(store->states);
    free(store->is_carry_text);
}
