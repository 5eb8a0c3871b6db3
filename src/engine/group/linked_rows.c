#include "engine/group/linked_rows.h"

bool linked_rows_link(LinkedRows *rows, const Grouping *grouping, const BatchGroups *groups, Batch *batch, Error *err)
{
    const uint32_t count = (uint32_t)groups->rows, group_count = (uint32_t)groups->group_count;
    const size_t added = (1 + groups->group_count) * grouping->keys->stride;
    batch->records.size = batch->lead + count * grouping->keys->stride;
    if (!buffer_reset(&rows->previous, count * sizeof(uint32_t), err) ||
        !buffer_reset(&rows->firsts, group_count * sizeof(uint32_t), err) ||
        !buffer_reset(&rows->lasts, group_count * sizeof(uint32_t), err) ||
        !buffer_reset(&rows->block, grouping->block_words * sizeof(U64), err) ||
        !buffer_reserve(&batch->records, added, err))
        return false;
    memset(batch->records.data + batch->records.size, 0, added);
    memset(rows->block.data, 0, rows->block.size);
    const uint32_t *of_row = numbers_in(&groups->of_row);
    uint32_t *previous = numbers_in(&rows->previous), *firsts = numbers_in(&rows->firsts),
             *lasts = numbers_in(&rows->lasts);
    for (uint32_t group = 0; group < group_count; group++)
        lasts[group] = count + 1 + group;
    for (uint32_t row = 0; row < count; row++) {
        previous[row] = lasts[of_row[row]];
        lasts[of_row[row]] = row;
    }
    /* New groups are numbered as they first appear. */
    for (uint32_t row = 0, group = (uint32_t)groups->kept_count; group < group_count; group += of_row[row++] == group)
        firsts[group] = row;
    return true;
}

bool linked_rows_exchange(LinkedRows *rows, const BatchGroups *groups, const GroupStore *store, const uint32_t *ids,
                          Batch *batch, Error *err)
{
    const WordList recalled = store->grouping->recalled;
    const size_t stride = store->grouping->keys->stride, count = groups->rows;
    uint8_t *records = batch->records.data + batch->lead;
    U64 *block = (U64 *)rows->block.data;
    for (size_t group = 0; grouping_reach(store->grouping) && group < groups->group_count; group++) {
        if (numbers_in(&rows->lasts)[group] > count)
            continue;
        GroupState *state = group_store_walk(store, ids, group, groups->group_count);
        uint8_t *earlier = records + (count + 1 + group) * stride;
        const uint8_t *last = records + numbers_in(&rows->lasts)[group] * stride;
        if (!state->rows)
            numbers_in(&rows->previous)[numbers_in(&rows->firsts)[group]] = (uint32_t)count;
        if (!group_store_load_block(store, state, 0, block, &batch->text, err))
            return false;
        /* A record's last word may overlap the next record, but only bytes that are unused or are written later. */
        for (size_t word = 0; word < recalled.count; word++) {
            memcpy(earlier + recalled.offsets[word], &block[word], sizeof *block);
            memcpy(&block[word], last + recalled.offsets[word], sizeof *block);
        }
        state->rows = 1;
        if (!group_store_save_block(store, state, 0, block, batch->text.data, err))
            return false;
    }
    return true;
}

void linked_rows_free(LinkedRows *rows)
{
    Buffer *buffers[] = {&rows->previous, &rows->firsts, &rows->lasts, &rows->block};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_free(buffers[i]);
}
