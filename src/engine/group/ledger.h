/* engine/group/ledger.h: what each group hands on from batch to batch: its latest blocks, and its folds' states. It is
 * for one batch at a time, in input order. */
#pragma once

#include "batch/batch.h"
#include "engine/group/grouping.h"
#include "engine/group/key_table.h"

/* One group's words. They move when groups are added. */
typedef struct {
    uint64_t rows; /* so far; where rows are linked, 1 for any */
    U64 words[];
} Account;

typedef struct {
    const Grouping *grouping;
    KeyTable table;
    uint8_t *accounts;
    size_t count, capacity, account_bytes;

    /* In an account's words: its ring of blocks, or the ring's address; then these. */
    bool has_ring_inside;
    size_t states, place;
    bool *is_state_text; /* for each word of the states: a STRING starts there */
    bool has_spans, has_state_text;
} Ledger;

/* Close it even if this fails. */
MUST_CHECK bool ledger_open(Ledger *ledger, const Grouping *grouping, Error *err);

/* Finds the group of each key, or opens an empty account for it. */
MUST_CHECK bool ledger_number(Ledger *ledger, const STRING *keys, size_t count, uint32_t *groups, Error *err);

static inline Account *ledger_account(const Ledger *ledger, size_t group)
{
    return (Account *)(ledger->accounts + group * ledger->account_bytes);
}

/* That of `groups[place]`, for a walk through all `count`. */
static inline Account *ledger_account_in(const Ledger *ledger, const uint32_t *groups, size_t place, size_t count)
{
    enum { AHEAD = 8 };
    __builtin_prefetch(ledger_account(ledger, groups[place + AHEAD < count ? place + AHEAD : place]));
    return ledger_account(ledger, groups[place]);
}

/* Copies the block of the group's row `row`, which is within reach of its next, and adds its text to `text`. */
MUST_CHECK bool ledger_recall(const Ledger *ledger, Account *account, uint64_t row, U64 *block, Buffer *text,
                              Error *err);

/* Counts `rows` more. Then give `ledger_remember` those of them that are within reach. */
MUST_CHECK bool ledger_extend(const Ledger *ledger, Account *account, size_t rows, Error *err);
MUST_CHECK bool ledger_remember(const Ledger *ledger, Account *account, uint64_t row, const U64 *block,
                                const uint8_t *text, Error *err);

/* The states' STRINGs point into the ledger, and last until it changes. */
void ledger_get_states(const Ledger *ledger, const Account *account, U64 *states);
MUST_CHECK bool ledger_set_states(const Ledger *ledger, Account *account, const U64 *states, Error *err);

/* Of the group's latest row; only if the grouping ends runs. */
static inline SourcePosition *ledger_place(const Ledger *ledger, Account *account)
{
    return (SourcePosition *)(account->words + ledger->place);
}

/* Lists all the groups as uint32_t, by the first rows of their open runs. No key can be looked up afterwards. */
MUST_CHECK bool ledger_list_open_runs(Ledger *ledger, Buffer *groups, Error *err);

void ledger_close(Ledger *ledger);
