#include "engine/row_positions.h"

#include <string.h>

/* Rows that follow one another in a file. */
typedef struct {
    SourcePosition first;
    uint64_t rows;
} PositionRange;

bool position_list_add(Buffer *list, const Batch *batch, size_t first, Error *err)
{
    for (size_t end; first < batch->rows; first = end) {
        SourcePosition start = batch_position(batch, first);
        end = batch->lines.size ? first + 1 : batch->rows;
        while (end < batch->rows && batch_position(batch, end).position == start.position + (end - first))
            end++;
        if (!buffer_append(list, &(PositionRange){start, end - first}, sizeof(PositionRange), err))
            return false;
    }
    return true;
}

size_t position_list_drop(Buffer *list, size_t rows)
{
    PositionRange *ranges = (PositionRange *)list->data;
    size_t count = list->size / sizeof(PositionRange), gone = 0;
    for (; gone < count && rows >= ranges[gone].rows; gone++)
        rows -= ranges[gone].rows;
    list->size -= gone * sizeof(PositionRange);
    if (gone == count)
        return rows;
    ranges[gone].first.position += rows;
    ranges[gone].rows -= rows;
    memmove(ranges, ranges + gone, list->size);
    return 0;
}

bool position_list_take(Buffer *list, size_t *rows, Batch *batch, Error *err)
{
    const PositionRange *range = (const PositionRange *)list->data;
    batch->start = range->first;
    if (range->rows < *rows) { /* otherwise the rows follow one another, and need no lines */
        if (!buffer_reset(&batch->lines, *rows * sizeof(uint32_t), err))
            return false;
        size_t taken = 0;
        for (; taken < *rows && range->first.file == batch->start.file; range++) {
            uint64_t line = range->first.position - batch->start.position;
            if (line > INT32_MAX)
                break;
            for (size_t i = 0; i < range->rows && taken < *rows; i++)
                ((uint32_t *)batch->lines.data)[taken++] = (uint32_t)(line + i);
        }
        *rows = taken;
    }
    position_list_drop(list, *rows);
    return true;
}

SourcePosition row_positions_find(const RowPositions *positions, const Batch *batch, int64_t row)
{
    if (row < 0)
        return positions->before;
    const PositionRange *ranges = (const PositionRange *)positions->held.data;
    uint64_t rest = (uint64_t)row + positions->dropped;
    for (size_t i = 0; i < positions->held.size / sizeof(PositionRange); rest -= ranges[i++].rows)
        if (rest < ranges[i].rows)
            return (SourcePosition){ranges[i].first.file, ranges[i].first.position + rest};
    return batch_position(batch, rest);
}
