#include "formats/csv/records/tile.h"

#include "formats/csv/records/cells.h"
#include "formats/text/cells/plain_cells.h"

#include <sys/param.h>

/* The Span of `csv_cell_at`, as one word. */
static inline U64 span_bits(const uint32_t *start, size_t count, uint32_t gap)
{
    U64 marks;
    if (count == 1)
        memcpy(&marks, start, sizeof marks);
    else
        marks = start[0] | (U64)start[count] << 32;
    return marks - ((marks + gap) << 32);
}

/* Copies `rows` cells, `stride` bytes apart. */
static inline void list_cells(CsvCells cells, size_t first, size_t rows, uint8_t *spans, size_t stride)
{
    const uint32_t *start = cells.starts + first * cells.step;
#pragma GCC unroll 4
    for (size_t row = 0; row < rows; row++, start += cells.step, spans += stride)
        memcpy(spans, &(U64){span_bits(start, cells.count, cells.gap)}, sizeof(Span));
}

static bool fill_value(const CsvCursor *cursor, const CellSlot *value, const CsvTile *tile, uint8_t *records,
                       bool *is_bad, Error *err)
{
    size_t index = cursor->file->order ? cursor->file->order[value->column] : value->column,
           stride = cursor->reader->base.stride;
    int quote = tile->found.has_quotes ? cursor->file->dialect.quote : MARK_NONE;
    Span cells[PLAIN_CELL_ROWS];
    uint32_t left[PLAIN_CELL_ROWS];
    for (size_t first = 0; first < tile->rows; first += PLAIN_CELL_ROWS) {
        ColumnFill in = {cursor->batch->text.data,
                         cells,
                         MIN(tile->rows - first, PLAIN_CELL_ROWS),
                         records + first * stride,
                         stride,
                         value->slot,
                         left,
                         &cursor->reader->slots.nulls};
        list_cells(csv_tile_cells(tile, index, 1), first, in.rows, (uint8_t *)cells, sizeof(Span));
        for (size_t i = 0, count = fill_plain_cells(&cursor->reader->slots, value, quote, in); i < count; i++) {
            uint8_t *record = in.records + left[i] * stride;
            cell_slot_clear(value, record);
            cursor->cells[index] = cells[left[i]];
            CellOutcome outcome =
                cells[left[i]].length ? csv_decode_value(cursor, value, record, &(Span){0}, err) : CELL_STORED;
            if (outcome == CELL_FAILED)
                return false;
            is_bad[first + left[i]] |= outcome == CELL_UNREADABLE;
        }
    }
    return true;
}

static bool fill_pass_through(const CsvCursor *cursor, CsvPassThrough pass_through, const CsvTile *tile,
                              bool is_unchanged, uint8_t *records, Error *err)
{
    size_t stride = cursor->reader->base.stride;
    if (is_unchanged) {
        list_cells(csv_tile_cells(tile, pass_through.column, pass_through.count), 0, tile->rows,
                   records + pass_through.offset, stride);
        return true;
    }
    for (size_t row = 0; row < tile->rows; row++) {
        for (size_t column = pass_through.column; column < pass_through.column + pass_through.count; column++) {
            size_t index = cursor->file->order ? cursor->file->order[column] : column;
            cursor->cells[index] = csv_cell_at(csv_tile_cells(tile, index, 1), row);
        }
        if (!csv_decode_pass_through(cursor, &pass_through, records + row * stride, err))
            return false;
    }
    return true;
}

uint32_t csv_number_lines(const CsvTile *tile, uint32_t line, uint32_t *lines)
{
    const CsvMarks *found = &tile->found;
    size_t rows = tile->rows, inner = tile->first_inner_line;
    if (tile->lines == rows) {
        for (uint32_t row = 0; row < rows; row++)
            lines[row] = line + row;
    } else {
        for (size_t row = 0; row < rows; row++)
            lines[row] = line + tile->own_lines[row];
    }
    uint32_t added = 0;
    for (size_t row = 0; found->inner_line_count && row < rows; row++) {
        lines[row] += added;
        uint32_t end = tile->marks[row * tile->step + tile->shape.cells];
        for (; inner < found->inner_line_count && found->inner_lines[inner] < end; inner++)
            added++;
    }
    return line + tile->lines + added;
}

bool csv_fill_records(const CsvCursor *cursor, const CsvTile *tile, const Dialect *normal, uint8_t *records,
                      bool *is_bad, Error *err)
{
    const CsvReader *reader = cursor->reader;
    bool is_unchanged = normal->separator == reader->output.separator && normal->newline == reader->output.newline &&
                        !cursor->file->order;
    for (const CellSlot *value = reader->slots.values; value < reader->slots.values + reader->slots.count; value++)
        if (value->use == USE_VERBATIM
                ? !fill_pass_through(cursor, (CsvPassThrough){value->column, 1, value->slot.offset}, tile, is_unchanged,
                                     records, err)
                : !fill_value(cursor, value, tile, records, is_bad, err))
            return false;
    for (size_t i = 0; i < reader->pass_through_count; i++)
        if (!fill_pass_through(cursor, reader->pass_throughs[i], tile, is_unchanged, records, err))
            return false;
    return true;
}
