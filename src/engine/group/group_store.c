#include "engine/group/group_store.h"

#include "batch/column.h"
#include "batch/reader.h"
#include "engine/group/kept_text.h"

#include <stdlib.h>
#include <sys/param.h>

/* A longer ring lies on the heap and grows with its group, so that a long lag costs a short group little. */
enum { MAX_INSIDE_WORDS = 16 };

enum { MOST_PREFETCHED_BYTES = 4 * CACHE_LINE };

static bool list_carried_texts(GroupStore *store, Error *err)
{
    const Program *program = store->grouping->program;
    bool are_firsts = store->grouping->ends_runs;
    for (const Value *fold = program->folds; fold < program->folds + program->fold_count; fold++) {
        const Instruction *call = &program->instructions[*fold];
        are_firsts &= call->type != TYPE_STRING || call->fold->kind == FOLD_FIRST;
        for (size_t element = 0; call->type == TYPE_STRING && element < call->width; element++) {
            uint32_t offset = (uint32_t)(call->state + element * call->fold->state_size); /* the value comes first */
            if (!buffer_append(&store->carried_texts, &offset, sizeof offset, err))
                return false;
        }
    }
    store->has_only_first_texts = are_firsts && store->carried_texts.size;
    return true;
}

bool group_store_open(GroupStore *store, const Grouping *grouping, unsigned threads, Error *err)
{
    size_t reach = grouping_reach(grouping), ring_words = reach * grouping->block_words;
    *store = (GroupStore){.grouping = grouping,
                          .extending = PTHREAD_MUTEX_INITIALIZER,
                          .has_ring_inside = reach <= 1 || ring_words <= MAX_INSIDE_WORDS,
                          .has_spans = memchr(grouping->is_span, true, grouping->block_words)};
    store->carry_word = store->has_ring_inside ? ring_words : 1;
    store->position_word = store->carry_word + grouping->program->carry_size / sizeof(U64);
    size_t bytes =
        sizeof(GroupState) + (store->position_word + (grouping->ends_runs && !grouping->is_linked)) * sizeof(U64);
    size_t padded = roundup(bytes, bytes > CACHE_LINE / 2 ? CACHE_LINE : CACHE_LINE / 2); /* spans fewer cache lines */
    store->state_bytes = bytes % (CACHE_LINE / 2) && padded - bytes <= bytes / 3 ? padded : bytes;
    store->prefetched_bytes = MIN(store->state_bytes, MOST_PREFETCHED_BYTES);
    if (!buffer_reset(&store->flags_seen, grouping->program->carry_size, err))
        return false;
    memset(store->flags_seen.data, 0, store->flags_seen.size);
    return turns_open(&store->numbering, threads, err) && list_carried_texts(store, err);
}

static bool add_states(GroupStore *store, size_t count, Error *err)
{
    for (size_t segment = 0, first = 0; store->count < count; first += (size_t)FIRST_SEGMENT_STATES << segment++) {
        Buffer *states = &store->segments[segment];
        size_t room = (size_t)FIRST_SEGMENT_STATES << segment, end = MIN(count, first + room);
        if (end <= store->count)
            continue;
        if (!states->data && !buffer_reset(states, room * store->state_bytes, err))
            return false;
        memset(group_store_state(store, store->count), 0, (end - store->count) * store->state_bytes);
        store->count = end;
    }
    return true;
}

bool group_store_extend(GroupStore *store, size_t count, Error *err)
{
    if (count <= store->count)
        return true;
    pthread_mutex_lock(&store->extending);
    bool ok = add_states(store, count, err);
    pthread_mutex_unlock(&store->extending);
    return ok;
}

void group_store_find_carries(const GroupStore *store, const uint32_t *ids, size_t count, uint8_t **carries)
{
    for (size_t i = 0; i < count; i++)
        carries[i] = group_store_carry(store, group_store_state(store, ids[i]));
}

void group_store_prefetch(const GroupStore *store, uint8_t *const *carries, size_t count)
{
    for (size_t i = 0; i < count; i++)
        group_store_prefetch_ends(store, carries[i]);
    for (size_t at = CACHE_LINE; at < store->prefetched_bytes; at += CACHE_LINE)
        for (size_t i = 0; i < count; i++)
            __builtin_prefetch((const uint8_t *)group_store_state_around(store, carries[i]) + at, 1);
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
    for (size_t word = 0; store->has_spans && word < store->grouping->block_words; word++)
        if (store->grouping->is_span[word] && !kept_text_load(kept[word], (uint8_t *)&block[word], text, err))
            return false;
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
        else if (!kept_text_save(&kept[word], (const uint8_t *)&block[word], text, err))
            return false;
    }
    return true;
}

/* Moves the text that is in use to a new pool, which has room for `extra` bytes more. That visits every group, so the
 * pool gets room to spare for each. */
static bool renew_pool(GroupStore *store, size_t extra, Error *err)
{
    enum { LEAST_SPARE = 16 << 10, SPARE_FOR_EACH = 32 };
    const size_t texts = store->carried_texts.size / sizeof(uint32_t),
                 spare = LEAST_SPARE + extra + store->count * texts * SPARE_FOR_EACH;
    TextPool *old = store->pool, *pool = text_pool_open((old ? 2 * old->bytes.size : 0) + spare, err);
    if (!pool)
        return false;
    for (size_t group = 0; old && group < store->count; group++) {
        uint8_t *carry = group_store_carry(store, group_store_state(store, group));
        for (size_t i = 0; i < texts; i++) {
            STRING *text = (STRING *)(carry + numbers_in(&store->carried_texts)[i]);
            if (text_pool_has(old, *text))
                text_pool_add(pool, text);
        }
    }
    pool->limit = 2 * pool->bytes.size + spare;
    text_pool_hold(&store->pool, NULL);
    store->pool = pool;
    return true;
}

bool group_store_keep_text(GroupStore *store, uint8_t *const *carries, size_t count, Error *err)
{
    static const U8 no_text[BUFFER_SLACK];
    if (store->pool) /* another worker may be reading past the end of the last text */
        store->pool->bytes.size = MIN(store->pool->bytes.size + BUFFER_SLACK, store->pool->limit);
    for (size_t i = 0; i < store->carried_texts.size / sizeof(uint32_t); i++) {
        const size_t offset = numbers_in(&store->carried_texts)[i];
        for (size_t group = 0; group < count; group++) {
            __builtin_prefetch(carries[group + MISSES_AHEAD < count ? group + MISSES_AHEAD : group] + offset);
            STRING *text = (STRING *)(carries[group] + offset);
            if (text_pool_has(store->pool, *text))
                continue;
            if (!text->length) {
                text->bytes = no_text;
                continue;
            }
            bool fits = store->pool && store->pool->bytes.size + text->length <= store->pool->limit;
            if (!fits && !renew_pool(store, text->length, err))
                return false;
            text_pool_add(store->pool, text);
        }
    }
    return true;
}

/* A group and the row where its open run started. */
typedef struct __attribute__((packed)) {
    U64 start;
    uint32_t id;
} OpenRun;

/* A radix sort by `start`, none of which is above `last`. Returns which of the two arrays has the result. */
static const OpenRun *sort_runs(OpenRun *runs, OpenRun *spare, size_t count, U64 last)
{
    enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };
    for (unsigned shift = 0; shift < 64 && last >> shift; shift += DIGIT_BITS) {
        uint32_t places[DIGITS + 1] = {0};
        for (size_t i = 0; i < count; i++)
            places[1 + (runs[i].start >> shift) % DIGITS]++;
        for (size_t digit = 1; digit < DIGITS; digit++)
            places[digit] += places[digit - 1];
        for (size_t i = 0; i < count; i++)
            spare[places[(runs[i].start >> shift) % DIGITS]++] = runs[i];
        OpenRun *sorted = spare;
        spare = runs;
        runs = sorted;
    }
    return runs;
}

bool group_store_list_open_runs(GroupStore *store, Buffer *ids, Error *err)
{
    key_table_free(&store->table); /* frees as much memory as the sort needs */
    const size_t count = store->count;
    if (!buffer_reset(ids, count * sizeof(uint32_t), err))
        return false;
    if (store->grouping->start_state == NO_WORD) {
        for (uint32_t group = 0; group < count; group++)
            numbers_in(ids)[group] = group;
        return true;
    }
    Buffer room = {0};
    if (!buffer_reset(&room, 2 * count * sizeof(OpenRun), err))
        return false;
    OpenRun *runs = (OpenRun *)room.data;
    U64 last = 0;
    bool is_sorted = true;
    for (uint32_t group = 0; group < count; group++) {
        U64 start = *(U64 *)(group_store_carry(store, group_store_state(store, group)) + store->grouping->start_state);
        runs[group] = (OpenRun){start, group};
        is_sorted &= start >= last;
        last = MAX(last, start);
    }
    const OpenRun *sorted = is_sorted ? runs : sort_runs(runs, runs + count, count, last);
    for (size_t i = 0; i < count; i++)
        numbers_in(ids)[i] = sorted[i].id;
    buffer_free(&room);
    return true;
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
    if (!store->has_ring_inside)
        free(ring);
}

void group_store_close(GroupStore *store)
{
    for (size_t group = 0; (store->has_spans || !store->has_ring_inside) && group < store->count; group++)
        free_state(store, group_store_state(store, group));
    key_table_free(&store->table);
    turns_close(&store->numbering);
    for (size_t segment = 0; segment < STATE_SEGMENTS; segment++)
        buffer_free(&store->segments[segment]);
    buffer_free(&store->flags_seen);
    buffer_free(&store->carried_texts);
    text_pool_hold(&store->pool, NULL);
}
