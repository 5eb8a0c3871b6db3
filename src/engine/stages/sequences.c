#include "engine/stages/sequences.h"

#include <sys/param.h>

enum { SORTED_ALIGN = 64 };

/* Makes a sequence of each group that has rows, and of each element. */
static bool list_sequences(SequenceBatch *batch, RowGroups groups, size_t rows, size_t width, Error *err)
{
    size_t group_count = groups.groups ? groups.groups->group_count : 1;
    if (!buffer_reset(&batch->items, group_count * width * sizeof(Sequence), err) ||
        !buffer_reset(&batch->slots, group_count * width * sizeof(size_t), err))
        return false;
    Sequences *work = &batch->work;
    *work = (Sequences){.items = (Sequence *)batch->items.data};
    for (size_t element = 0; element < width; element++) {
        for (size_t group = 0; group < group_count; group++) {
            size_t count = groups.groups ? batch_groups_size(groups.groups, group) : rows;
            if (!count)
                continue;
            ((size_t *)batch->slots.data)[work->count] = (groups.groups ? groups.ids[group] : 0) * width + element;
            work->items[work->count++] = (Sequence){.first = work->rows, .count = count};
            work->rows += count;
        }
    }
    return true;
}

static bool find_order(SequenceBatch *batch, RowGroups groups, size_t rows, size_t width, Error *err)
{
    if (batch->has_order && width == 1)
        return true;
    size_t bytes = groups.groups || width > 1 ? rows * width * sizeof(uint32_t) : 0;
    if (!buffer_reset(&batch->order, bytes, err) || !buffer_reset(&batch->places, bytes, err))
        return false;
    uint32_t *order = numbers_in(&batch->order), *places = numbers_in(&batch->places), place = 0;
    const uint32_t *members = groups.groups ? numbers_in(&groups.groups->members) : NULL;
    for (size_t element = 0; bytes && element < width; element++)
        for (size_t i = 0; i < rows; i++, place++)
            places[order[place] = (uint32_t)((members ? members[i] : i) * width + element)] = place;
    batch->has_order = width == 1;
    return true;
}

/* The column of the pass's input `index`. Its outputs count on from its inputs. */
static size_t column_of(const Pass *pass, size_t index)
{
    return index < pass->stage->input_count ? pass->inputs[index]
                                            : pass->first_column + index - pass->stage->input_count;
}

static size_t element_size(const Columns *columns, size_t column)
{
    return column_element_size(columns->passes->columns[column].type);
}

bool sequences_gather(SequenceBatch *batch, const Columns *columns, const Pass *pass, RowRange rows, RowGroups groups,
                      Error *err)
{
    const Stage *stage = pass->stage;
    size_t count = stage->input_count + pass->column_count, values = rows.count * stage->width, bytes = 0;
    if (!list_sequences(batch, groups, rows.count, stage->width, err) ||
        !find_order(batch, groups, rows.count, stage->width, err))
        return false;
    for (size_t i = 0; batch->order.size && i < count; i++)
        bytes += roundup(values * element_size(columns, column_of(pass, i)), SORTED_ALIGN);
    if (!buffer_reset(&batch->sorted, bytes, err) || !buffer_reset(&batch->pointers, count * sizeof(void *), err))
        return false;
    void **pointers = (void **)batch->pointers.data;
    uint8_t *next = batch->sorted.data;
    for (size_t i = 0; i < count; i++) {
        size_t column = column_of(pass, i), size = element_size(columns, column);
        uint8_t *own = columns_at(columns, column, rows.first);
        pointers[i] = batch->order.size ? next : own;
        if (!batch->order.size)
            continue;
        if (i < stage->input_count)
            column_copy(&(Column){own, size, size, false}, numbers_in(&batch->order), values, next, size);
        next += roundup(values * size, SORTED_ALIGN);
    }
    batch->work.inputs = (const void *const *)pointers;
    batch->work.outputs = pointers + stage->input_count;
    batch->work.text = columns->text;
    return true;
}

bool sequences_run(SequenceBatch *batch, Sequencer *sequencer, RowGroups groups, Buffer *states, Error *err)
{
    size_t size = (groups.groups ? groups.id_count : 1) * sequencer->stage->width * sequencer->state_size;
    if (size > states->size) {
        if (!buffer_reserve(states, size - states->size, err))
            return false;
        memset(states->data + states->size, 0, size - states->size);
        states->size = size;
    }
    for (size_t i = 0; i < batch->work.count; i++)
        batch->work.items[i].state = states->data + ((const size_t *)batch->slots.data)[i] * sequencer->state_size;
    return sequencer->run(sequencer, &batch->work, err);
}

PassFailure sequences_scatter(const SequenceBatch *batch, const Columns *columns, const Pass *pass, RowRange rows)
{
    const Sequences *work = &batch->work;
    for (size_t i = 0; batch->order.size && i < pass->column_count; i++) {
        size_t size = element_size(columns, pass->first_column + i);
        column_copy(&(Column){work->outputs[i], size, size, false}, numbers_in(&batch->places), work->rows,
                    columns_at(columns, pass->first_column + i, rows.first), size);
    }
    PassFailure failure = {0};
    size_t earliest = SIZE_MAX;
    for (const Sequence *sequence = work->items; sequence < work->items + work->count; sequence++) {
        if (!sequence->failure)
            continue;
        size_t place = sequence->first + sequence->count,
               index = batch->order.size ? numbers_in(&batch->order)[place] : place;
        if (index < earliest)
            failure = (PassFailure){sequence->failure, index / pass->stage->width, index % pass->stage->width};
        earliest = MIN(earliest, index);
    }
    return failure;
}

void sequences_free_states(const Sequencer *sequencer, Buffer *states)
{
    for (size_t at = 0; at < states->size && sequencer->free_state; at += sequencer->state_size)
        sequencer->free_state(states->data + at);
    buffer_free(states);
}

void sequence_batch_free(SequenceBatch *batch)
{
    Buffer *buffers[] = {&batch->items, &batch->slots, &batch->order, &batch->places, &batch->sorted, &batch->pointers};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_free(buffers[i]);
}
