#include "engine/group/linked_rows.h"

#include "engine/group/kept_text.h"

/* Sets `records`, with room after them for those of earlier batches if the program loads any. */
static bool place_records(LinkedRows *rows, const Grouping *grouping, const BatchGroups *groups, Batch *batch,
                          const uint8_t *records, Error *err)
{
    const size_t size = groups->rows * grouping->stride, added = (1 + groups->group_count) * grouping->stride;
    rows->records = (uint8_t *)records;
    if (!grouping->recalled.count)
        return true;
    Buffer *room = grouping->is_staged ? &rows->copy : &batch->records;
    room->size = grouping->is_staged ? 0 : batch->lead + size;
    if ((grouping->is_staged && !buffer_append(room, records, size, err)) || !buffer_reserve(room, added, err))
        return false;
    rows->records = room->data + room->size - size;
    memset(rows->records + size, 0, grouping->stride);
    return true;
}

bool linked_rows_link(LinkedRows *rows, const Grouping *grouping, const BatchGroups *groups, Batch *batch,
                      const uint8_t *records, Error *err)
{
    const uint32_t count = (uint32_t)groups->rows, group_count = (uint32_t)groups->group_count;
    if (!buffer_reset(&rows->previous, count * sizeof(uint32_t), err) ||
        !buffer_reset(&rows->firsts, group_count * sizeof(uint32_t), err) ||
        !buffer_reset(&rows->lasts, group_count * sizeof(uint32_t), err) ||
        !place_records(rows, grouping, groups, batch, records, err))
        return false;
    const uint32_t *of_row = numbers_in(&groups->of_row);
    uint32_t *previous = numbers_in(&rows->previous), *firsts = numbers_in(&rows->firsts),
             *lasts = numbers_in(&rows->lasts);
    if (groups->are_single && count == group_count) { /* the exchange sets every link */
        memcpy(firsts, of_row, count * sizeof *firsts);
        memcpy(lasts, of_row, count * sizeof *lasts);
        return true;
    }
    for (uint32_t group = 0; group < group_count; group++)
        lasts[group] = count + 1 + group;
    for (uint32_t row = 0; row < count; row++) {
        previous[row] = lasts[of_row[row]];
        lasts[of_row[row]] = row;
    }
    /* New groups are numbered as they first appear. After a failure in a pass, the last of them may have no row. */
    for (uint32_t row = 0, group = (uint32_t)groups->kept_count; group < group_count && row < count;
         group += of_row[row++] == group)
        firsts[group] = row;
    return true;
}

/* Puts the group's stored block in the record `earlier`, and stores that of the record `last` in its place. A record's
 * last word may overlap the next record, but only bytes that are unused or are written later. */
ALWAYS_INLINE bool swap_block(const Grouping *grouping, U64 *block, uint8_t *earlier, const uint8_t *last, Buffer *text,
                              Error *err)
{
    for (size_t word = 0; word < grouping->recalled.count; word++) {
        const size_t offset = grouping->recalled.offsets[word];
        if (!grouping->is_span[word]) {
            memcpy(earlier + offset, &block[word], sizeof *block);
            memcpy(&block[word], last + offset, sizeof *block);
        } else if (!kept_text_load(block[word], earlier + offset, text, err) ||
                   !kept_text_save(&block[word], last + offset, text->data, err)) {
            return false;
        }
    }
    return true;
}

bool linked_rows_exchange(LinkedRows *rows, const BatchGroups *groups, const GroupStore *store, uint8_t *const *carries,
                          Batch *batch, RowPlace *last_places, Error *err)
{
    const Grouping *grouping = store->grouping;
    const size_t stride = grouping->stride, count = groups->rows, group_count = groups->group_count;
    const uint32_t *firsts = numbers_in(&rows->firsts), *lasts = numbers_in(&rows->lasts);
    uint32_t *previous = numbers_in(&rows->previous);
    uint8_t *records = rows->records;
    for (size_t group = 0; group < group_count; group++) {
        GroupState *state = group_store_walk(store, carries, group, group_count);
        if (lasts[group] > count)
            continue;
        if (group >= groups->kept_count)
            previous[firsts[group]] = (uint32_t)(count + (state->rows != 0) * (1 + group));
        last_places[group] = state->rows;
        state->rows = grouping->ends_runs ? row_place(batch_position(batch, lasts[group])) : 1;
        if (!swap_block(grouping, state->words, records + (count + 1 + group) * stride, records + lasts[group] * stride,
                        &batch->text, err))
            return false;
    }
    return true;
}

void linked_rows_free(LinkedRows *rows)
{
    Buffer *buffers[] = {&rows->previous, &rows->firsts, &rows->lasts, &rows->copy};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_free(buffers[i]);
}
