#include "engine/group/ledger.h"

#include "batch/column.h"
#include "batch/reader.h"
#include "engine/group/kept_text.h"

#include <stdlib.h>
#include <sys/param.h>

/* A longer ring grows with its group, so that a long lag costs a short group little. */
enum { MAX_INSIDE_WORDS = 16 };

static size_t state_words(const Ledger *ledger)
{
    return ledger->grouping->program->carry_size / sizeof(U64);
}

static void mark_text(STRING *text, void *context)
{
    (void)context;
    text->length = 1;
}

/* The ledger keeps a STRING's text in its first word. */
static bool find_state_text(Ledger *ledger, Error *err)
{
    size_t words = state_words(ledger);
    U64 *marks = calloc(words + 1, sizeof *marks);
    ledger->is_state_text = calloc(words + 1, sizeof(bool));
    bool ok = (marks && ledger->is_state_text) || fail_no_memory(err);
    if (ok)
        program_each_carried_text(ledger->grouping->program, (uint8_t *)marks, 1, mark_text, NULL);
    for (size_t word = 0; ok && word < words; word++)
        ledger->has_state_text |= ledger->is_state_text[word] = marks[word + 1];
    free(marks);
    return ok;
}

bool ledger_open(Ledger *ledger, const Grouping *grouping, Error *err)
{
    size_t reach = grouping_reach(grouping), ring_words = reach * grouping->block_words;
    *ledger = (Ledger){.grouping = grouping,
                       .has_ring_inside = reach <= 1 || ring_words <= MAX_INSIDE_WORDS,
                       .has_spans = memchr(grouping->is_span, true, grouping->block_words)};
    ledger->states = ledger->has_ring_inside ? ring_words : 1;
    ledger->place = ledger->states + state_words(ledger);
    ledger->account_bytes =
        sizeof(Account) + ledger->place * sizeof(U64) + (grouping->ends_runs ? sizeof(SourcePosition) : 0);
    return find_state_text(ledger, err);
}

bool ledger_number(Ledger *ledger, const STRING *keys, size_t count, uint32_t *groups, Error *err)
{
    if (!key_table_number(&ledger->table, keys, count, groups, err))
        return false;
    if (ledger->table.count > ledger->capacity) {
        /* A large block is remapped, not copied, and takes no memory until it is written. */
        uint8_t *accounts = reallocarray(ledger->accounts, 2 * ledger->table.count, ledger->account_bytes);
        if (!accounts)
            return fail_no_memory(err);
        ledger->accounts = accounts;
        ledger->capacity = 2 * ledger->table.count;
    }
    for (; ledger->count < ledger->table.count; ledger->count++)
        memset(ledger_account(ledger, ledger->count), 0, ledger->account_bytes);
    return true;
}

static U64 *ring_of(const Ledger *ledger, Account *account)
{
    U64 *ring = account->words;
    if (!ledger->has_ring_inside)
        memcpy(&ring, account->words, sizeof ring);
    return ring;
}

static U64 *block_of(const Ledger *ledger, Account *account, uint64_t row)
{
    uint64_t reach = grouping_reach(ledger->grouping);
    return ring_of(ledger, account) + (reach > 1 ? row % reach : 0) * ledger->grouping->block_words;
}

/* How many blocks the ring of a group of `rows` has room for. */
static size_t ring_blocks(const Ledger *ledger, uint64_t rows)
{
    return rows <= 1 ? rows : MIN((U64)2 << (63 - __builtin_clzll(rows - 1)), grouping_reach(ledger->grouping));
}

bool ledger_extend(const Ledger *ledger, Account *account, size_t rows, Error *err)
{
    size_t words = ledger->grouping->block_words, had = 0, needed = 0;
    if (!ledger->has_ring_inside) {
        had = ring_blocks(ledger, account->rows) * words;
        needed = ring_blocks(ledger, account->rows + rows) * words;
    }
    if (needed > had) {
        U64 *ring = reallocarray(ring_of(ledger, account), needed, sizeof *ring);
        if (!ring)
            return fail_no_memory(err);
        memset(ring + had, 0, (needed - had) * sizeof *ring);
        memcpy(account->words, &ring, sizeof ring);
    }
    account->rows += rows;
    return true;
}

bool ledger_recall(const Ledger *ledger, Account *account, uint64_t row, U64 *block, Buffer *text, Error *err)
{
    const U64 *kept = block_of(ledger, account, row);
    memcpy(block, kept, ledger->grouping->block_words * sizeof *block);
    for (size_t word = 0; ledger->has_spans && word < ledger->grouping->block_words; word++) {
        if (!ledger->grouping->is_span[word])
            continue;
        STRING own = kept_text(&kept[word]);
        memcpy(&block[word], &(Span){0, (U32)own.length}, sizeof(Span));
        if (!span_move((uint8_t *)&block[word], own.bytes, text, err))
            return false;
    }
    return true;
}

bool ledger_remember(const Ledger *ledger, Account *account, uint64_t row, const U64 *block, const uint8_t *text,
                     Error *err)
{
    U64 *kept = block_of(ledger, account, row);
    if (!ledger->has_spans)
        memcpy(kept, block, ledger->grouping->block_words * sizeof *block);
    for (size_t word = 0; ledger->has_spans && word < ledger->grouping->block_words; word++) {
        if (!ledger->grouping->is_span[word])
            kept[word] = block[word];
        else if (!kept_text_set(&kept[word], span_text((const uint8_t *)&block[word], text), err))
            return false;
    }
    return true;
}

void ledger_get_states(const Ledger *ledger, const Account *account, U64 *states)
{
    const U64 *kept = account->words + ledger->states;
    for (size_t word = 0, end = state_words(ledger); word < end; word++)
        states[word] = ledger->is_state_text[word] ? (uintptr_t)kept_text(&kept[word]).bytes : kept[word];
}

bool ledger_set_states(const Ledger *ledger, Account *account, const U64 *states, Error *err)
{
    U64 *kept = account->words + ledger->states;
    for (size_t word = 0, end = state_words(ledger); word < end; word++) {
        if (!ledger->is_state_text[word]) {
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

static U64 run_start(const Ledger *ledger, uint32_t group)
{
    return ledger_account(ledger, group)->words[ledger->states + ledger->grouping->start_state / sizeof(U64)];
}

static int start_order(const void *left, const void *right, void *starts)
{
    U64 a = ((const U64 *)starts)[*(const uint32_t *)left], b = ((const U64 *)starts)[*(const uint32_t *)right];
    return (a > b) - (a < b);
}

bool ledger_list_open_runs(Ledger *ledger, Buffer *groups, Error *err)
{
    key_table_free(&ledger->table); /* it is larger than all that the sort needs */
    Buffer starts = {0};
    bool ok = buffer_reset(groups, ledger->count * sizeof(uint32_t), err) &&
              buffer_reset(&starts, ledger->count * sizeof(U64), err);
    for (uint32_t group = 0; ok && group < ledger->count; group++) {
        ((uint32_t *)groups->data)[group] = group;
        ((U64 *)starts.data)[group] = run_start(ledger, group);
    }
    if (ok)
        qsort_r(groups->data, ledger->count, sizeof(uint32_t), start_order, starts.data);
    buffer_free(&starts);
    return ok;
}

static void close_account(const Ledger *ledger, Account *account)
{
    const Grouping *grouping = ledger->grouping;
    U64 *ring = ring_of(ledger, account);
    size_t blocks = ledger->has_spans ? MIN(account->rows, grouping_reach(grouping)) : 0;
    for (const U64 *block = ring; blocks--; block += grouping->block_words)
        for (size_t word = 0; word < grouping->block_words; word++)
            if (grouping->is_span[word])
                kept_text_free(block[word]);
    for (size_t word = 0; word < state_words(ledger); word++)
        if (ledger->is_state_text[word])
            kept_text_free(account->words[ledger->states + word]);
    if (!ledger->has_ring_inside)
        free(ring);
}

void ledger_close(Ledger *ledger)
{
    for (size_t group = 0;
         (ledger->has_spans || ledger->has_state_text || !ledger->has_ring_inside) && group < ledger->count; group++)
        close_account(ledger, ledger_account(ledger, group));
    key_table_free(&ledger->table);
    free(ledger->accounts);
    free(ledger->is_state_text);
}
