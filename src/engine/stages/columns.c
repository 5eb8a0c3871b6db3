#include "engine/stages/columns.h"

#include <stdlib.h>
#include <sys/param.h>

enum { PACKED_AT_ONCE = 512 }; /* rows; their records stay in the first-level cache from piece to piece */

#define FOR_EACH_COLUMN_OF(pass, column)                                                                               \
    for (size_t column = (pass)->first_column; column < (pass)->first_column + (pass)->column_count; column++)

bool columns_open(Columns *columns, const Passes *passes, const Allocator *memory, Buffer *text, Error *err)
{
    *columns = (Columns){passes, calloc(passes->column_count + 1, sizeof(Buffer)), .text = text};
    for (size_t i = 0; columns->buffers && i < passes->column_count; i++)
        columns->buffers[i].allocator = memory;
    return columns->buffers || fail_no_memory(err);
}

void columns_clear_from(Columns *columns, const Pass *pass, size_t first, size_t total)
{
    FOR_EACH_COLUMN_OF(pass, column)
    memset(columns_at(columns, column, first), 0, (total - first) * column_row_bytes(columns->passes->columns[column]));
}

bool columns_borrow(Columns *columns, const Pass *pass, const Slice *slice, size_t stride)
{
    const Program *program = pass->program;
    if (!program || columns->records || columns->buffers->allocator || pass->column_count != 1 || pass->history ||
        pass->packing.count || program->check_count)
        return false;
    const Instruction *load = &program->instructions[program->outputs[0]];
    if (load->kind != INSTRUCTION_LOAD || load->shift || load->width != 1 || load->type == TYPE_STRING ||
        load->operand.big_endian || load->operand.size != stride || type_size(load->type) != stride ||
        (uintptr_t)slice->records % stride)
        return false;
    columns->records = slice->records;
    columns->borrowed = pass->first_column;
    return true;
}

bool columns_prepare(Columns *columns, const Pass *pass, size_t total, RowRange rows, Error *err)
{
    FOR_EACH_COLUMN_OF(pass, column)
    if (!buffer_reset(&columns->buffers[column], total * column_row_bytes(columns->passes->columns[column]), err))
        return false;
    columns_clear_from(columns, pass, 0, rows.first);
    columns_clear_from(columns, pass, rows.first + rows.count, total);
    return true;
}

bool columns_take(Columns *columns, const Pass *pass, RowRange rows, Buffer *outputs, Error *err)
{
    STRING known = {columns->text->data, columns->text->size};
    FOR_EACH_COLUMN_OF(pass, column)
    {
        PassColumn type = columns->passes->columns[column];
        Buffer *output = outputs++, own = columns->buffers[column];
        size_t bytes = rows.count * column_row_bytes(type);
        uint8_t *first = columns_at(columns, column, rows.first);
        if (type.type == TYPE_STRING) {
            if (!strings_to_spans((Column){.base = output->data, .stride = sizeof(STRING)}, rows.count * type.width,
                                  known, columns->text, first, sizeof(Span), err))
                return false;
        } else if (bytes == own.size && output->allocator == own.allocator) {
            columns->buffers[column] = *output;
            *output = own;
        } else {
            memcpy(first, output->data, bytes);
        }
    }
    return true;
}

/* Copies `rows` rows of a column, and moves their text from `from` to the end of `to`. */
static bool copy_rows(PassColumn type, size_t rows, const uint8_t *in, const uint8_t *from, uint8_t *out, Buffer *to,
                      Error *err)
{
    memcpy(out, in, rows * column_row_bytes(type));
    for (size_t i = 0; type.type == TYPE_STRING && i < rows * type.width; i++)
        if (!span_move(out + i * sizeof(Span), from, to, err))
            return false;
    return true;
}

bool columns_exchange_history(Columns *columns, const Pass *pass, RowRange rows, ColumnHistory *history, Error *err)
{
    const PassColumn *types = columns->passes->columns;
    size_t taken = MIN(history->rows, rows.first), end = rows.first + rows.count, at = 0, row_bytes = 0;
    FOR_EACH_COLUMN_OF(pass, column)
    {
        size_t size = column_row_bytes(types[column]);
        if (taken &&
            !copy_rows(types[column], taken, history->values.data + at + (history->rows - taken) * size,
                       history->text.data, columns_at(columns, column, rows.first - taken), columns->text, err))
            return false;
        at += history->rows * size;
        row_bytes += size;
    }
    size_t kept = MIN(pass->history, end);
    history->rows = history->text.size = at = 0;
    if (!buffer_reset(&history->values, kept * row_bytes, err))
        return false;
    FOR_EACH_COLUMN_OF(pass, column)
    {
        if (!copy_rows(types[column], kept, columns_at(columns, column, end - kept), columns->text->data,
                       history->values.data + at, &history->text, err))
            return false;
        at += kept * column_row_bytes(types[column]);
    }
    history->rows = kept;
    return true;
}

static Column source_of(const Columns *columns, const Piece *piece, const uint8_t *records, size_t stride)
{
    if (piece->column == FROM_RECORD)
        return (Column){records + piece->from, stride, piece->size, false};
    return (Column){columns_at(columns, piece->column, 0) + piece->from,
                    column_row_bytes(columns->passes->columns[piece->column]), piece->size, false};
}

bool columns_pack(const Columns *columns, Packing packing, size_t stride, Slice *slice, Buffer *room, Error *err)
{
    const uint8_t *records = slice->records;
    slice->text = columns->text->data;
    slice->text_size = columns->text->size;
    if (!packing.count)
        return true;
    if (packing.count == 1) { /* one whole column */
        slice->records = source_of(columns, packing.pieces, records, stride).base;
        return true;
    }
    if (!buffer_reset(room, slice->total * packing.stride, err))
        return false;
    for (size_t first = 0; first < slice->total; first += PACKED_AT_ONCE) {
        for (const Piece *piece = packing.pieces; piece < packing.pieces + packing.count; piece++) {
            Column source = source_of(columns, piece, records, stride);
            source.base = column_at(&source, first);
            column_copy(&source, NULL, MIN(PACKED_AT_ONCE, slice->total - first),
                        room->data + first * packing.stride + piece->to, packing.stride);
        }
    }
    slice->records = room->data;
    return true;
}

void columns_close(Columns *columns)
{
    for (size_t i = 0; columns->buffers && i < columns->passes->column_count; i++)
        buffer_free(&columns->buffers[i]);
    free(columns->buffers);
}
