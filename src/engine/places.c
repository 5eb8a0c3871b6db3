#include "engine/places.h"

#include <string.h>

/* Rows that follow one another in a file. */
typedef struct {
    SourcePosition first;
    uint64_t rows;
} Stretch;

bool places_remember(Buffer *list, const Batch *batch, size_t first, Error *err)
{
    for (size_t end; first < batch->rows; first = end) {
        SourcePosition place = batch_position(batch, first);
        end = batch->lines.size ? first + 1 : batch->rows;
        while (end < batch->rows && batch_position(batch, end).position == place.position + (end - first))
            end++;
        if (!buffer_append(list, &(Stretch){place, end - first}, sizeof(Stretch), err))
            return false;
    }
    return true;
}

size_t places_forget(Buffer *list, size_t rows)
{
    Stretch *stretches = (Stretch *)list->data;
    size_t count = list->size / sizeof(Stretch), gone = 0;
    for (; gone < count && rows >= stretches[gone].rows; gone++)
        rows -= stretches[gone].rows;
    list->size -= gone * sizeof(Stretch);
    if (gone == count)
        return rows;
    stretches[gone].first.position += rows;
    stretches[gone].rows -= rows;
    memmove(stretches, stretches + gone, list->size);
    return 0;
}

SourcePosition places_find(const Places *places, const Batch *batch, int64_t row)
{
    if (row < 0)
        return places->before;
    const Stretch *stretches = (const Stretch *)places->held.data;
    uint64_t rest = (uint64_t)row + places->dropped;
    for (size_t i = 0; i < places->held.size / sizeof(Stretch); rest -= stretches[i++].rows)
        if (rest < stretches[i].rows)
            return (SourcePosition){stretches[i].first.file, stretches[i].first.position + rest};
    return batch_position(batch, rest);
}
