#include "engine/stages/sequences.h"

#include "base/inline.h"

#include <stdlib.h>
#include <sys/param.h>

enum { SORTED_ALIGN = 64 };

/* A counting sort, which sets `ends` and `places`. */
static bool place_rows(SequenceBatch *batch, const BatchGroups *groups, size_t rows, Error *err)
{
    if (!buffer_reset(&batch->ends, groups->group_count * sizeof(uint32_t), err) ||
        !buffer_reset(&batch->places, rows * sizeof(uint32_t), err))
        return false;
    const uint32_t *of_row = numbers_in(&groups->of_row);
    uint32_t *ends = memset(batch->ends.data, 0, batch->ends.size), *places = numbers_in(&batch->places);
    for (size_t row = 0; row < rows; row++)
        ends[of_row[row]]++;
    for (uint32_t group = 0, start = 0; group < groups->group_count; group++) {
        start += ends[group];
        ends[group] = start - ends[group];
    }
    for (size_t row = 0; row < rows; row++)
        places[row] = ends[of_row[row]]++;
    return true;
}

/* Sets `place_of` for the values of `rows` rows. */
static bool place_values(SequenceBatch *batch, RowGroups groups, size_t rows, size_t width, Error *err)
{
    if (groups.groups && batch->places.size != rows * sizeof(uint32_t) && !place_rows(batch, groups.groups, rows, err))
        return false;
    batch->place_of = groups.groups ? numbers_in(&batch->places) : NULL;
    if (width == 1)
        return true;
    if (!buffer_reset(&batch->element_places, rows * width * sizeof(uint32_t), err))
        return false;
    uint32_t *places = numbers_in(&batch->element_places);
    for (size_t row = 0; row < rows; row++)
        for (size_t element = 0; element < width; element++)
            places[row * width + element] = (uint32_t)(element * rows + (batch->place_of ? batch->place_of[row] : row));
    batch->place_of = places;
    return true;
}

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
            size_t count = element * rows + (groups.groups ? numbers_in(&batch->ends)[group] : rows) - work->rows;
            if (!count)
                continue;
            ((size_t *)batch->slots.data)[work->count] = (groups.groups ? groups.ids[group] : 0) * width + element;
            work->items[work->count++] = (Sequence){.first = work->rows, .count = count};
            work->rows += count;
        }
    }
    return true;
}

ALWAYS_INLINE void place_sized(const uint8_t *values, const uint32_t *places, size_t count, uint8_t *out, size_t size)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        memcpy(out + places[i] * size, values + i * size, size);
}

static void place_column(const uint8_t *values, const uint32_t *places, size_t count, uint8_t *out, size_t size)
{
    if (size == sizeof(NUMBER))
        place_sized(values, places, count, out, sizeof(NUMBER));
    else if (size == sizeof(U64))
        place_sized(values, places, count, out, sizeof(U64));
    else if (size == sizeof(U32))
        place_sized(values, places, count, out, sizeof(U32));
    else if (size == sizeof(U16))
        place_sized(values, places, count, out, sizeof(U16));
    else
        place_sized(values, places, count, out, 1);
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
    if (!place_values(batch, groups, rows.count, stage->width, err) ||
        !list_sequences(batch, groups, rows.count, stage->width, err))
        return false;
    for (size_t i = 0; batch->place_of && i < count; i++)
        bytes += roundup(values * element_size(columns, column_of(pass, i)), SORTED_ALIGN);
    if (!buffer_reset(&batch->sorted, bytes, err) || !buffer_reset(&batch->pointers, count * sizeof(void *), err))
        return false;
    void **pointers = (void **)batch->pointers.data;
    uint8_t *next = batch->sorted.data;
    for (size_t i = 0; i < count; i++) {
        size_t column = column_of(pass, i), size = element_size(columns, column);
        uint8_t *own = columns_at(columns, column, rows.first);
        pointers[i] = batch->place_of ? next : own;
        if (!batch->place_of)
            continue;
        if (i < stage->input_count)
            place_column(own, batch->place_of, values, next, size);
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
    for (size_t i = 0; i < batch->work.count; i++) {
        batch->work.items[i].state = states->data + ((const size_t *)batch->slots.data)[i] * sequencer->state_size;
        __builtin_prefetch(batch->work.items[i].state, 1);
    }
    return sequencer->run(sequencer, &batch->work, err);
}

bool sequences_have_failed(const SequenceBatch *batch)
{
    for (size_t i = 0; i < batch->work.count; i++)
        if (batch->work.items[i].failure)
            return true;
    return false;
}

static int compare_with_range(const void *place, const void *sequence)
{
    const Sequence *range = sequence;
    size_t at = *(const size_t *)place;
    return at < range->first ? -1 : at >= range->first + range->count + (range->failure != NULL);
}

/* There must be one. */
static PassFailure first_failure(const SequenceBatch *batch, size_t width)
{
    const Sequences *work = &batch->work;
    for (size_t index = 0;; index++) {
        size_t place = batch->place_of ? batch->place_of[index] : index;
        const Sequence *own = bsearch(&place, work->items, work->count, sizeof *own, compare_with_range);
        if (own && place == own->first + own->count)
            return (PassFailure){own->failure, index / width, index % width};
    }
}

PassFailure sequences_scatter(const SequenceBatch *batch, const Columns *columns, const Pass *pass, RowRange rows)
{
    const Sequences *work = &batch->work;
    for (size_t i = 0; batch->place_of && i < pass->column_count; i++) {
        size_t size = element_size(columns, pass->first_column + i);
        column_copy(&(Column){work->outputs[i], size, size, false}, batch->place_of, work->rows,
                    columns_at(columns, pass->first_column + i, rows.first), size);
    }
    return sequences_have_failed(batch) ? first_failure(batch, pass->stage->width) : (PassFailure){0};
}

void sequences_free_states(const Sequencer *sequencer, Buffer *states)
{
    for (size_t at = 0; at < states->size && sequencer->free_state; at += sequencer->state_size)
        sequencer->free_state(states->data + at);
    buffer_free(states);
}

void sequence_batch_free(SequenceBatch *batch)
{
    Buffer *buffers[] = {&batch->items,          &batch->slots,  &batch->ends,    &batch->places,
                         &batch->element_places, &batch->sorted, &batch->pointers};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_free(buffers[i]);
}
