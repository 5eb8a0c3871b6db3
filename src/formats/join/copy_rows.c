#include "formats/join/copy_rows.h"

#include "batch/column.h"
#include "batch/verbatim_cells.h"
#include "formats/text/quoting.h"

#include <sys/param.h>

enum { SHORT_TEXT = 32, FAIR_SHARE = 4, TILE_BYTES = 24 << 10, LEAST_TILE_ROWS = 64 };

bool reserve_joined_rows(const Joiner *joiner, Batch *batch, size_t rows, Error *err)
{
    size_t size = batch->lead + rows * joiner->base.stride;
    if (!buffer_reserve(&batch->records, size - MIN(size, batch->records.size), err))
        return false;
    batch->records.size = size;
    return true;
}

/* Points `count` Spans, `stride` bytes apart, at copies of their text from `at` on. Returns the end of the copies. */
static U32 copy_text(uint8_t *slots, size_t stride, size_t count, const uint8_t *in, uint8_t *out, U32 at)
{
    for (size_t row = 0; row < count; row++) {
        Span span;
        memcpy(&span, slots + row * stride, sizeof span);
        if (span.length <= SHORT_TEXT)
            memcpy(out + at, in + span.offset, SHORT_TEXT);
        else
            memcpy(out + at, in + span.offset, span.length);
        memcpy(slots + row * stride, &at, sizeof at);
        at += span.length;
    }
    return at;
}

static void shift_spans(uint8_t *slots, size_t stride, size_t count, U32 distance)
{
    for (size_t row = 0; distance && row < count; row++) {
        U32 offset;
        memcpy(&offset, slots + row * stride, sizeof offset);
        memcpy(slots + row * stride, &(U32){offset + distance}, sizeof offset);
    }
}

/* The bytes that the rows' Spans point to. Where the rows are a fair share of the piece, it says that of all its text,
 * since one long copy is then quicker than many short ones. */
static size_t text_needed(const JoinInput *input, RowChoice rows)
{
    const Batch *piece = &input->piece->batch;
    size_t size = 0, stride = input->reader->stride;
    for (const SlotCopy *copy = input->copies; copy < input->copies + input->copy_count; copy++) {
        if (copy_is_span(copy) && rows.count >= piece->rows / FAIR_SHARE)
            return piece->text.size;
        for (size_t i = 0; copy_is_span(copy) && i < rows.count; i++)
            size += span_text(piece->records.data + (rows.list ? rows.list[i] : rows.first + i) * stride + copy->from,
                              piece->text.data)
                        .length;
    }
    return MIN(size, piece->text.size);
}

/* Copies slot by slot, and takes neighbouring slots as one where that makes whole words. */
static void copy_slots(const JoinInput *input, RowChoice rows, uint8_t *records, size_t stride)
{
    size_t own_stride = input->reader->stride;
    const uint8_t *own = input->piece->batch.records.data + rows.first * own_stride;
    for (const SlotCopy *copy = input->copies, *end = copy + input->copy_count, *next; copy < end; copy = next) {
        uint32_t size = copy->size;
        for (next = copy + 1; next < end && next->from == copy->from + size && next->to == copy->to + size &&
                              (size + next->size) % sizeof(U64) == 0;
             next++)
            size += next->size;
        column_copy(&(Column){own + copy->from, own_stride, size, false}, rows.list, rows.count, records + copy->to,
                    stride);
    }
}

bool copy_rows(const Joiner *joiner, const JoinInput *input, RowChoice rows, Batch *batch, size_t first_joined,
               Error *err)
{
    const Buffer *text = &input->piece->batch.text;
    size_t stride = joiner->base.stride, size = rows.count ? text_needed(input, rows) : 0,
           tile = MAX(TILE_BYTES / MAX(stride + input->reader->stride, 1), LEAST_TILE_ROWS);
    if (batch->text.size + size > UINT32_MAX)
        return fail(err, ERROR_DATA, "one batch holds too much text; use a smaller --batch-rows");
    if (!buffer_reserve(&batch->text, size, err))
        return false;
    U32 at = (U32)batch->text.size;
    bool takes_all = size == text->size;
    if (takes_all && size)
        memcpy(batch->text.data + at, text->data, size);
    batch->text.size += size;
    for (size_t done = 0; done < rows.count; done += tile) {
        RowChoice some = {rows.list ? rows.list + done : NULL, rows.list ? 0 : rows.first + done,
                          MIN(tile, rows.count - done)};
        uint8_t *records = batch->records.data + batch->lead + (first_joined + done) * stride;
        copy_slots(input, some, records, stride);
        for (size_t row = 0; input->presence != NO_FLAG && row < some.count; row++)
            records[row * stride + input->presence] = !some.list || some.list[row] != input->piece->blank_row;
        for (const SlotCopy *copy = input->copies; copy < input->copies + input->copy_count; copy++) {
            if (copy_is_span(copy) && takes_all)
                shift_spans(records + copy->to, stride, some.count, at);
            else if (copy_is_span(copy))
                at = copy_text(records + copy->to, stride, some.count, text->data, batch->text.data, at);
        }
    }
    return true;
}

bool copy_positions(const Piece *piece, RowChoice rows, Batch *batch, Error *err)
{
    const Buffer *lines = &piece->batch.lines;
    batch->start = piece->batch.start;
    if (!lines->size) {
        batch->start.position += rows.first;
        return !rows.list || buffer_append(&batch->lines, rows.list, rows.count * sizeof *rows.list, err);
    }
    if (!buffer_reset(&batch->lines, rows.count * sizeof(uint32_t), err))
        return false;
    Column column = {lines->data + rows.first * sizeof(uint32_t), sizeof(uint32_t), sizeof(uint32_t), false};
    column_copy(&column, rows.list, rows.count, batch->lines.data, sizeof(uint32_t));
    return true;
}

bool take_flaw(Piece *piece, Batch *batch, size_t joined_row, Error *err)
{
    Flaw flaw = batch_flaws(&piece->batch)[piece->flaws_taken++];
    flaw.row = joined_row;
    return span_move((uint8_t *)&flaw.text, piece->batch.text.data, &batch->text, err) &&
           span_move((uint8_t *)&flaw.cell, piece->batch.text.data, &batch->text, err) &&
           buffer_append(&batch->flaws, &flaw, sizeof flaw, err);
}

bool take_flaws(Piece *piece, size_t end, Batch *batch, size_t first_joined, Error *err)
{
    for (size_t row; (row = next_flaw_row(piece)) < end;)
        if (!take_flaw(piece, batch, first_joined + row - MIN(row, piece->rows_taken), err))
            return false;
    return true;
}

uint8_t *input_add_record(const JoinInput *input, Piece *piece, uint32_t *row, Error *err)
{
    Buffer *records = &piece->batch.records;
    size_t stride = input->reader->stride;
    if (!buffer_reserve(records, stride, err))
        return NULL;
    *row = (uint32_t)(records->size / stride);
    records->size += stride;
    return records->data + records->size - stride;
}

Dialect input_cell_dialect(const JoinInput *input, size_t field)
{
    const Reader *file = file_reader_of(input->reader, field);
    return file->cells->form(file).output;
}

/* Sets the Span at `slot` to the copy's cells, all empty. */
static bool put_empty_cells(const JoinInput *input, const SlotCopy *copy, uint8_t *slot, Buffer *text, Error *err)
{
    Dialect dialect = input_cell_dialect(input, copy->field);
    if (!buffer_reserve(text, copy->field_count * sizeof "\"\"", err))
        return false;
    char *start = (char *)text->data + text->size, *end = start;
    for (size_t i = 0; i < copy->field_count; i++) {
        end = put_cell_value(&dialect, end, "", 0);
        *end++ = (char)dialect.separator;
    }
    Span cells = {(U32)text->size, (U32)(end - 1 - start)};
    text->size += cells.length;
    memcpy(slot, &cells, sizeof cells);
    return true;
}

bool input_add_blank_row(const JoinInput *input, Piece *piece, Error *err)
{
    piece->batch.records.size = piece->batch.rows * input->reader->stride;
    uint8_t *record = input_add_record(input, piece, &piece->blank_row, err);
    if (!record)
        return false;
    memset(record, 0, input->reader->stride);
    for (const SlotCopy *copy = input->copies; copy < input->copies + input->copy_count; copy++) {
        if (copy->use == USE_VERBATIM && copy_is_span(copy) && copy->field_count &&
            !put_empty_cells(input, copy, record + copy->from, &piece->batch.text, err))
            return false;
        if (copy->part == PART_VALUE && input->reader->fields.leaves[copy->field].has_nat)
            column_copy(&(Column){(const uint8_t *)&(I64){NOT_A_TIME}, 0, sizeof(I64), copy->big_endian}, NULL, 1,
                        record + copy->from, sizeof(I64));
    }
    return true;
}
