#include "engine/group/wide_rows.h"

#include "batch/column.h"

#include <sys/param.h>

enum { TILE_ROWS = 128 };

/* The wide row that holds `groups->members[index]`. */
static size_t row_of_member(const WideRows *rows, size_t index)
{
    return rows->groups->gap ? index : numbers_in(&rows->groups->members)[index];
}

static U64 *words_of_member(const WideRows *rows, size_t index)
{
    return (U64 *)rows->words.data + row_of_member(rows, index) * rows->grouping->row_words;
}

/* Copies the words in `list` from each record to the wide rows at `out`, adjacent words in one go. A record's last word
 * may reach into its buffer's slack. */
static void copy_words(const WideRows *rows, WordList list, Column records, const uint32_t *chosen, size_t count,
                       U64 *out)
{
    for (size_t first = 0, end; first < list.count; first = end) {
        for (end = first + 1; end < list.count && list.offsets[end] == list.offsets[end - 1] + sizeof(U64);)
            end++;
        Column words = {records.base + list.offsets[first], records.stride, (end - first) * sizeof(U64), false};
        column_copy(&words, chosen, count, out + first, rows->grouping->row_words * sizeof(U64));
    }
}

static void copy_own_words(WideRows *rows, const uint8_t *records, uint64_t first_row, size_t first, size_t count)
{
    const Grouping *grouping = rows->grouping;
    const uint32_t *members = rows->groups->gap ? numbers_in(&rows->groups->members) + first : NULL;
    const size_t width = grouping->row_words, stride = grouping->stride;
    U64 *words = (U64 *)rows->words.data + first * width, *serials = words + grouping->serial;
    Column source = {.base = members ? records : records + first * stride, .stride = stride};
    copy_words(rows, grouping->recalled, source, members, count, words);
    copy_words(rows, grouping->own, source, members, count, words + grouping->block_words);
    for (size_t row = 0; !members && row < count; row++)
        serials[row * width] = first_row + first + row + 1;
    for (size_t row = 0, resume = grouping->resume; members && row < count; row++) {
        serials[row * width] = first_row + members[row] + 1;
        words[row * width + resume] = 0;
    }
}

/* Fills in `sources`. Where the neighbour is not in the batch, the source is any row that is filled in no later than
 * the row itself. */
static void find_neighbours(WideRows *rows)
{
    const BatchGroups *groups = rows->groups;
    const uint32_t *starts = numbers_in(&groups->starts), *members = numbers_in(&groups->members);
    uint32_t *sources = numbers_in(&rows->sources);
    for (size_t neighbour = 0; neighbour < rows->grouping->distance_count; neighbour++, sources += rows->count) {
        uint32_t distance = (uint32_t)rows->grouping->distances[neighbour];
        for (uint32_t row = 0, end = (uint32_t)rows->count; row < end; row++)
            sources[row] = groups->gap && row >= distance ? row - distance : row;
        for (size_t group = 0; !groups->gap && group < groups->group_count; group++)
            for (size_t index = starts[group] + distance, end = starts[group + 1]; index < end; index++)
                sources[members[index]] = members[index - distance];
    }
}

/* Copies the neighbours' blocks. Where a neighbour is not in the batch, `wide_rows_load_neighbours` overwrites the
 * copy. */
static void copy_neighbours(WideRows *rows, size_t first, size_t count)
{
    const Grouping *grouping = rows->grouping;
    Column blocks = {rows->words.data, grouping->row_words * sizeof(U64), grouping->block_words * sizeof(U64), false};
    for (size_t neighbour = 0; neighbour < grouping->distance_count; neighbour++)
        column_copy(&blocks, numbers_in(&rows->sources) + neighbour * rows->count + first, count,
                    (U64 *)rows->words.data + first * grouping->row_words + neighbour_word(grouping, neighbour),
                    blocks.stride);
}

bool wide_rows_fill(WideRows *rows, const uint8_t *records, uint64_t first_row, Error *err)
{
    const Grouping *grouping = rows->grouping;
    const BatchGroups *groups = rows->groups;
    size_t row_bytes = grouping->row_words * sizeof(U64);
    rows->count = groups->rows + groups->gap * groups->group_count;
    if (!buffer_reset(&rows->words, rows->count * row_bytes, err) ||
        !buffer_reset(&rows->sources, grouping->distance_count * rows->count * sizeof(uint32_t), err))
        return false;
    if (!records)
        memset(rows->words.data, 0, rows->words.size);
    find_neighbours(rows);
    for (size_t first = 0; records && first < rows->count; first += TILE_ROWS) {
        copy_own_words(rows, records, first_row, first, MIN(TILE_ROWS, rows->count - first));
        copy_neighbours(rows, first, MIN(TILE_ROWS, rows->count - first));
    }
    for (size_t group = 0; groups->gap && group < groups->group_count; group++) {
        U64 *resuming = memset(words_of_member(rows, numbers_in(&groups->starts)[group] - 1), 0, row_bytes);
        resuming[grouping->resume] = group + 1;
    }
    return true;
}

bool wide_rows_load_neighbours(WideRows *rows, const GroupStore *store, uint8_t *const *carries, Buffer *text,
                               Error *err)
{
    const Grouping *grouping = rows->grouping;
    const BatchGroups *groups = rows->groups;
    for (size_t group = 0; group < groups->group_count; group++) {
        GroupState *state = group_store_walk(store, carries, group, groups->group_count);
        size_t start = numbers_in(&groups->starts)[group], size = batch_groups_size(groups, group);
        for (size_t neighbour = 0; neighbour < grouping->distance_count; neighbour++) {
            uint64_t distance = grouping->distances[neighbour];
            for (size_t member = 0; member < MIN(size, distance); member++) {
                U64 *block = words_of_member(rows, start + member) + neighbour_word(grouping, neighbour);
                if (state->rows + member < distance)
                    memset(block, 0, grouping->block_words * sizeof *block);
                else if (!group_store_load_block(store, state, state->rows + member - distance, block, text, err))
                    return false;
            }
        }
    }
    return true;
}

void wide_rows_number_runs(WideRows *rows, const BOOL *starts_run)
{
    const Grouping *grouping = rows->grouping;
    const BatchGroups *groups = rows->groups;
    for (size_t group = 0; group < groups->group_count; group++) {
        size_t start = numbers_in(&groups->starts)[group];
        U64 run = batch_groups_size(groups, group)
                      ? words_of_member(rows, start)[grouping->first_neighbour + grouping->run]
                      : 0;
        for (size_t index = start; index < start + batch_groups_size(groups, group); index++) {
            U64 *words = words_of_member(rows, index);
            words[grouping->run] = run += starts_run[row_of_member(rows, index)];
            for (size_t i = 0; i < grouping->distance_count && grouping->distances[i] <= index - start; i++)
                words[neighbour_word(grouping, i) + grouping->run] =
                    words_of_member(rows, index - grouping->distances[i])[grouping->run];
        }
    }
}

bool wide_rows_save_neighbours(const WideRows *rows, const GroupStore *store, uint8_t *const *carries,
                               const uint8_t *text, Error *err)
{
    const BatchGroups *groups = rows->groups;
    uint64_t reach = grouping_reach(rows->grouping);
    for (size_t group = 0; group < groups->group_count; group++) {
        GroupState *state = group_store_walk(store, carries, group, groups->group_count);
        size_t start = numbers_in(&groups->starts)[group], size = batch_groups_size(groups, group);
        uint64_t earlier = state->rows;
        if (!group_store_add_rows(store, state, size, err))
            return false;
        for (size_t member = size - MIN(size, reach); member < size; member++)
            if (!group_store_save_block(store, state, earlier + member, words_of_member(rows, start + member), text,
                                        err))
                return false;
    }
    return true;
}

void wide_rows_free(WideRows *rows)
{
    buffer_free(&rows->words);
    buffer_free(&rows->sources);
}
