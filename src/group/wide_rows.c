#include "group/wide_rows.h"

#include <sys/param.h>

enum { PREFETCH_GROUPS = 8 };

/* The row that holds the census's member at `place`. */
static size_t row_of_member(const WideRows *rows, size_t place)
{
    return rows->census->gap ? place : numbers_in(&rows->census->members)[place];
}

static U64 *words_of_member(const WideRows *rows, size_t place)
{
    return (U64 *)rows->words.data + row_of_member(rows, place) * rows->grouping->row_words;
}

static size_t neighbour_word(const Grouping *grouping, size_t neighbour)
{
    return grouping->first_neighbour + neighbour * grouping->block_words;
}

static void copy_own_words(WideRows *rows, const uint8_t *records, uint64_t first_row)
{
    const Grouping grouping = *rows->grouping;
    const uint32_t *members = rows->census->gap ? numbers_in(&rows->census->members) : NULL;
    U64 *words = (U64 *)rows->words.data;
    for (size_t row = 0, end = rows->count, stride = grouping.keys->stride; row < end; row++) {
        size_t source = members ? members[row] : row;
        const uint8_t *record = records + source * stride; /* its last word may reach into the buffer's slack */
        for (size_t i = 0; i < grouping.recalled.count; i++)
            memcpy(&words[i], record + grouping.recalled.offsets[i], sizeof(U64));
        words[grouping.serial] = first_row + source + 1;
        for (size_t i = 0; i < grouping.own.count; i++)
            memcpy(&words[grouping.block_words + i], record + grouping.own.offsets[i], sizeof(U64));
        if (members)
            words[grouping.resume] = 0;
        words += grouping.row_words;
    }
}

/* Copies the words from `first` on of each block to the rows that have it as that neighbour. */
static void link_neighbours(WideRows *rows, size_t neighbour, size_t first)
{
    const Census *census = rows->census;
    const uint32_t *starts = numbers_in(&census->starts);
    size_t distance = rows->grouping->distances[neighbour], end = rows->grouping->block_words;
    /* Found group by group, but copied row by row, which keeps to the cache. */
    uint32_t *sources = memset(rows->sources.data, 0xFF, rows->sources.size);
    for (size_t group = 0; group < census->group_count; group++)
        for (size_t place = starts[group] + distance, stop = starts[group + 1] - census->gap; place < stop; place++)
            sources[row_of_member(rows, place)] = (uint32_t)row_of_member(rows, place - distance);
    const U64 *blocks = (const U64 *)rows->words.data;
    U64 *copy = (U64 *)rows->words.data + neighbour_word(rows->grouping, neighbour);
    for (size_t row = 0, count = rows->count, width = rows->grouping->row_words; row < count; row++, copy += width)
        for (size_t word = first; sources[row] != UINT32_MAX && word < end; word++)
            copy[word] = blocks[sources[row] * width + word];
}

bool wide_rows_fill(WideRows *rows, const uint8_t *records, uint64_t first_row, Error *err)
{
    const Grouping *grouping = rows->grouping;
    const Census *census = rows->census;
    size_t row_bytes = grouping->row_words * sizeof(U64);
    rows->count = census->rows + census->gap * census->group_count;
    if (!buffer_reset(&rows->words, rows->count * row_bytes, err) ||
        !buffer_reset(&rows->sources, rows->count * sizeof(uint32_t), err))
        return false;
    if (records)
        copy_own_words(rows, records, first_row);
    else
        memset(rows->words.data, 0, rows->words.size);
    for (size_t group = 0; census->gap && group < census->group_count; group++) {
        U64 *resuming = memset(words_of_member(rows, numbers_in(&census->starts)[group] - 1), 0, row_bytes);
        resuming[grouping->resume] = group + 1;
    }
    for (size_t neighbour = 0; neighbour < grouping->distance_count; neighbour++)
        link_neighbours(rows, neighbour, 0);
    return true;
}

bool wide_rows_recall(WideRows *rows, const Ledger *ledger, const uint32_t *groups, Buffer *text, Error *err)
{
    const Grouping *grouping = rows->grouping;
    const Census *census = rows->census;
    for (size_t group = 0; group < census->group_count; group++) {
        __builtin_prefetch(ledger_account(ledger, groups[MIN(group + PREFETCH_GROUPS, census->group_count - 1)]));
        Account *account = ledger_account(ledger, groups[group]);
        size_t start = numbers_in(&census->starts)[group], size = census_size_of(census, group);
        for (size_t neighbour = 0; neighbour < grouping->distance_count; neighbour++) {
            uint64_t distance = grouping->distances[neighbour];
            for (size_t member = 0; member < MIN(size, distance); member++) {
                U64 *block = words_of_member(rows, start + member) + neighbour_word(grouping, neighbour);
                if (account->rows + member < distance)
                    memset(block, 0, grouping->block_words * sizeof *block);
                else if (!ledger_recall(ledger, account, account->rows + member - distance, block, text, err))
                    return false;
            }
        }
    }
    return true;
}

void wide_rows_number_runs(WideRows *rows, const BOOL *starts_run)
{
    const Grouping *grouping = rows->grouping;
    const Census *census = rows->census;
    for (size_t group = 0; group < census->group_count; group++) {
        size_t start = numbers_in(&census->starts)[group];
        U64 run = words_of_member(rows, start)[grouping->first_neighbour + grouping->run];
        for (size_t place = start; place < start + census_size_of(census, group); place++)
            words_of_member(rows, place)[grouping->run] = run += starts_run[row_of_member(rows, place)];
    }
    for (size_t neighbour = 0; neighbour < grouping->distance_count; neighbour++)
        link_neighbours(rows, neighbour, grouping->run);
}

bool wide_rows_remember(const WideRows *rows, const Ledger *ledger, const uint32_t *groups, const uint8_t *text,
                        Error *err)
{
    const Census *census = rows->census;
    uint64_t reach = grouping_reach(rows->grouping);
    for (size_t group = 0; group < census->group_count; group++) {
        Account *account = ledger_account(ledger, groups[group]);
        size_t start = numbers_in(&census->starts)[group], size = census_size_of(census, group);
        uint64_t earlier = account->rows;
        if (!ledger_extend(ledger, account, size, err))
            return false;
        for (size_t member = size - MIN(size, reach); member < size; member++)
            if (!ledger_remember(ledger, account, earlier + member, words_of_member(rows, start + member), text, err))
                return false;
    }
    return true;
}

void wide_rows_free(WideRows *rows)
{
    buffer_free(&rows->words);
    buffer_free(&rows->sources);
}
