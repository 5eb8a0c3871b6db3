/* STAGE_PICK: the value from some rows back. It keeps the values of each group's latest window. */
#include "base/queue.h"
#include "batch/column.h"
#include "cpu/sequencers/sequencers.h"
#include "program/passes.h"

#include <sys/param.h>

typedef struct {
    Queue values; /* for text, a U64 for each: the bytes of text before it, counted from the group's start */
    Queue text;
    U64 text_bytes; /* all that were ever added to `text` */
} Kept;

/* The U64 of the row that is `back` rows before the end of those kept, or for 0 the end of their text. */
static U64 text_start(const Kept *kept, size_t back)
{
    return back ? *(const U64 *)queue_last(&kept->values, back * sizeof(U64)) : kept->text_bytes;
}

static bool recall_text(const Kept *kept, size_t back, Buffer *text, Span *span, Error *err)
{
    U64 start = text_start(kept, back);
    *span = (Span){0, (U32)(text_start(kept, back - 1) - start)};
    return !span->length || span_move((U8 *)span, queue_last(&kept->text, kept->text_bytes - start), text, err);
}

/* Keeps the last `length` rows, now that `count` rows have come. */
static bool keep_text(Kept *kept, const Span *spans, size_t count, size_t length, const Buffer *text, Error *err)
{
    for (const Span *span = spans + count - MIN(count, length); span < spans + count; span++) {
        if (!queue_append(&kept->values, &kept->text_bytes, sizeof(U64), err) ||
            (span->length && !queue_append(&kept->text, text->data + span->offset, span->length, err)))
            return false;
        kept->text_bytes += span->length;
    }
    queue_keep_last(&kept->values, length * sizeof(U64));
    queue_keep_last(&kept->text, kept->text_bytes - text_start(kept, queue_size(&kept->values) / sizeof(U64)));
    return true;
}

static bool pick(const Stage *stage, const Sequences *work, const Sequence *sequence, Error *err)
{
    const bool is_text = stage->types[0] == TYPE_STRING;
    const size_t size = column_element_size(stage->types[0]), count = sequence->count;
    const U8 *values = (const U8 *)work->inputs[0] + sequence->first * size;
    const U32 *distances = (const U32 *)work->inputs[1] + sequence->first;
    U8 *out = (U8 *)work->outputs[0] + sequence->first * size;
    Kept *kept = sequence->state;
    const size_t earlier = queue_size(&kept->values) / size;
    for (size_t row = 0; row < count; row++, out += size) {
        if (distances[row] > earlier + row) /* the group's first window is not yet full */
            memset(out, 0, size);
        else if (row && distances[row] == distances[row - 1] + 1)
            memcpy(out, out - size, size);
        else if (distances[row] <= row)
            memcpy(out, values + (row - distances[row]) * size, size);
        else if (!is_text)
            memcpy(out, queue_last(&kept->values, (distances[row] - row) * size), size);
        else if (!recall_text(kept, distances[row] - row, work->text, (Span *)out, err))
            return false;
    }
    const U32 *lengths = sequence_lengths(stage, work, sequence, 2);
    size_t length = lengths ? lengths[count - 1] : stage->rows;
    return is_text ? keep_text(kept, (const Span *)values, count, length, work->text, err)
                   : queue_slide(&kept->values, values, count * size, length * size, err);
}

static bool run(Sequencer *self, const Sequences *work, Error *err)
{
    for (size_t i = 0; i < work->count; i++)
        if (!pick(self->stage, work, sequence_walk(work, i), err))
            return false;
    return true;
}

static void free_kept(void *state)
{
    queue_free(&((Kept *)state)->values);
    queue_free(&((Kept *)state)->text);
}

Sequencer pick_sequencer(const Stage *stage)
{
    (void)stage;
    return (Sequencer){run, sizeof(Kept), .free_state = free_kept};
}
