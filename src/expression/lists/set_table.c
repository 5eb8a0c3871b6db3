#include "expression/lists/set_table.h"

#include "base/order.h"
#include "kernels/value/set.h"
#include "program/program.h"

#include <stdlib.h>
#include <sys/param.h>

/* At most half the slots are taken, so each multiplier suits a bucket of n members about once in 2^n tries. */
enum { SLOTS_PER_MEMBER = 2, MOST_TRIES = 4096, MAX_BUCKET_MEMBERS = 12 };

enum { SLOT_WORDS = sizeof(SetSlot) / sizeof(U32), NUMBER_WORDS = 3 };

typedef struct {
    U64 key, hash;
    size_t member; /* its index in the list */
} Entry;

typedef struct {
    ScalarType type;
    const SetMember *members;
    U32 *words;
    size_t word_count; /* so far */
    SetSlot *slots;
    bool *is_taken; /* for each slot */
} Table;

static U64 key_of(ScalarType type, SetMember member)
{
    return type == TYPE_STRING   ? key_of_STRING(member.text)
           : type == TYPE_NUMBER ? key_of_NUMBER(member.number)
           : type == TYPE_F64    ? key_of_F64(member.real)
                                 : key_of_I64(member.integer);
}

/* The U32s that the member takes after the slots. */
static size_t words_of(ScalarType type, SetMember member)
{
    return type == TYPE_STRING ? 1 + howmany(member.text.length, sizeof(U32)) : type == TYPE_NUMBER ? NUMBER_WORDS : 0;
}

/* Whether two members that have one key match the same values. Equal NUMBERs need not: 1e-1 equals both 0.1 and
 * 0.10000000000000001. */
static bool is_repeat(ScalarType type, SetMember a, SetMember b)
{
    if (type == TYPE_NUMBER)
        return number_is_exact(a.number) == number_is_exact(b.number) && !number_order(a.number, b.number);
    return type != TYPE_STRING || !text_order(a.text, b.text);
}

static int entry_order(const void *left, const void *right)
{
    const Entry *a = left, *b = right;
    return a->hash != b->hash ? ORDER_OF(a->hash, b->hash) : ORDER_OF(a->member, b->member);
}

static size_t slot_of(const Table *table, const Entry *entry)
{
    return (size_t)(set_slot(table->words, entry->hash) - table->slots);
}

/* Takes a slot for each entry by the multiplier that their bucket now has, or else takes none. */
static bool take_slots(Table *table, const Entry *entries, size_t count)
{
    size_t taken = 0;
    for (; taken < count && !table->is_taken[slot_of(table, &entries[taken])]; taken++)
        table->is_taken[slot_of(table, &entries[taken])] = true;
    for (size_t i = 0; taken < count && i < taken; i++)
        table->is_taken[slot_of(table, &entries[i])] = false;
    return taken == count;
}

static void fill_slot(Table *table, const Entry *entry)
{
    SetSlot *slot = &table->slots[slot_of(table, entry)];
    *slot = (SetSlot){slot->multiplier, (U32)entry->key, (U32)(entry->key >> 32), (U32)table->word_count};
    SetMember member = table->members[entry->member];
    U32 *words = table->words + table->word_count;
    if (table->type == TYPE_NUMBER)
        memcpy(words, &member.number, NUMBER_WORDS * sizeof(U32));
    if (table->type == TYPE_STRING) {
        *words = (U32)member.text.length;
        memcpy(words + 1, member.text.bytes, member.text.length);
    }
    table->word_count += words_of(table->type, member);
}

/* Seeks a multiplier that gives a free slot to each of one bucket's entries. False if there seems to be none. */
static bool place_bucket(Table *table, const Entry *entries, size_t count)
{
    U32 *multiplier = &table->slots[entries->hash >> table->words[0]].multiplier;
    for (U64 attempt = 1; attempt <= MOST_TRIES; attempt++) {
        *multiplier = (U32)(set_hash(attempt) >> 32) | 1;
        if (!take_slots(table, entries, count))
            continue;
        for (size_t i = 0; i < count; i++)
            fill_slot(table, &entries[i]);
        return true;
    }
    return false;
}

/* Keeps the first of the sorted entries that have one key. Returns how many are kept. */
static size_t keep_distinct(const Table *table, Entry *entries, size_t count, bool *is_left_out)
{
    size_t kept = 1;
    for (size_t i = 1; i < count; i++) {
        const Entry *last = &entries[kept - 1];
        if (entries[i].key != last->key)
            entries[kept++] = entries[i];
        else if (!is_repeat(table->type, table->members[last->member], table->members[entries[i].member]))
            is_left_out[entries[i].member] = true;
    }
    return kept;
}

STRING set_table_make(Arena *arena, ScalarType type, const SetMember *members, size_t count, bool *is_left_out)
{
    unsigned bits = 1;
    while ((size_t)1 << bits < SLOTS_PER_MEMBER * count)
        bits++;
    size_t slot_count = (size_t)1 << bits, member_words = 0;
    Entry *entries = ARENA_NEW(arena, Entry, count);
    for (size_t i = 0; i < count; i++) {
        U64 key = key_of(type, members[i]);
        entries[i] = (Entry){key, set_hash(key), i};
        member_words += words_of(type, members[i]);
    }
    qsort(entries, count, sizeof *entries, entry_order);

    size_t word_count = 1 + slot_count * SLOT_WORDS;
    U32 *words = ARENA_NEW(arena, U32, word_count + member_words + TEXT_OVERREAD / sizeof(U32));
    Table table = {type, members, words, word_count, (SetSlot *)(words + 1), ARENA_NEW(arena, bool, slot_count)};
    unsigned shift = words[0] = 64 - bits;
    count = keep_distinct(&table, entries, count, is_left_out);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && entries[end].hash >> shift == entries[first].hash >> shift)
            end++;
        size_t placed = MIN(end - first, MAX_BUCKET_MEMBERS);
        while (!place_bucket(&table, entries + first, placed))
            placed--;
        for (size_t i = first + placed; i < end; i++)
            is_left_out[entries[i].member] = true;
    }
    SetSlot filler = table.slots[(const bool *)memchr(table.is_taken, true, slot_count) - table.is_taken];
    for (size_t i = 0; i < slot_count; i++) {
        filler.multiplier = table.slots[i].multiplier;
        table.slots[i] = table.is_taken[i] ? table.slots[i] : filler;
    }
    return (STRING){(const U8 *)words, table.word_count * sizeof(U32)};
}
