#include "formats/csv/records/tile.h"

#include "formats/csv/records/cells.h"
#include "formats/text/bytes/byte_vectors.h"
#include "formats/text/cells/plain_cells.h"
#include "number/number_vectors.h"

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
static inline void list_cells(CsvCells cells, size_t rows, uint8_t *spans, size_t stride)
{
    const uint32_t *start = cells.starts;
#pragma GCC unroll 4
    for (size_t row = 0; row < rows; row++, start += cells.step, spans += stride)
        memcpy(spans, &(U64){span_bits(start, cells.count, cells.gap)}, sizeof(Span));
}

/* Some neighbouring rows of the stretch, few enough for their records to stay in the first-level cache. */
typedef struct {
    const CsvCursor *cursor;
    const CsvTile *tile;
    size_t first, rows;
    uint8_t *records;
    bool *is_bad;
    bool is_unchanged; /* its cells are in the output's order and dialect */
} Piece;

static CsvCells cells_of(const Piece *piece, size_t first, size_t count)
{
    CsvCells cells = csv_tile_cells(piece->tile, first, count);
    cells.starts += piece->first * cells.step;
    return cells;
}

static size_t cell_index(const Piece *piece, size_t column)
{
    return piece->cursor->file->order ? piece->cursor->file->order[column] : column;
}

static bool has_quoted_cell(const uint8_t *text, CsvCells cells, size_t rows, int quote)
{
    for (size_t row = 0; row < rows; row++)
        if (text[cells.starts[row * cells.step]] == quote)
            return true;
    return false;
}

/* Neither quotes round a number or a time, nor spaces before it, change its value. */
static void narrow_to_values(const uint8_t *text, Span *cells, size_t rows, int quote)
{
    for (size_t row = 0; quote != MARK_NONE && row < rows; row++) {
        U32 margin = text[cells[row].offset] == quote;
        cells[row] = (Span){cells[row].offset + margin, cells[row].length - 2 * margin};
    }
    bool is_padded = quote == MARK_NONE && (text[cells[0].offset] == ' ' || text[cells[rows - 1].offset] == ' ');
    for (size_t row = 0; is_padded && row < rows; row++) {
        U64 word;
        memcpy(&word, text + cells[row].offset, sizeof word);
        U32 spaces = MIN(lowest_bit(word ^ 0x2020202020202020) / 8, cells[row].length);
        cells[row] = (Span){cells[row].offset + spaces, cells[row].length - spaces};
    }
}

static void fill_bare_texts(CsvCells cells, size_t rows, Slot slot, uint8_t *records, size_t stride)
{
#pragma GCC unroll 4
    for (size_t row = 0; row < rows; row++, cells.starts += cells.step, records += stride) {
        U64 span = span_bits(cells.starts, 1, cells.gap);
        memcpy(records + slot.offset, &span, sizeof span);
        records[slot.presence] = span > UINT32_MAX;
    }
}

static bool fill_value(const Piece *piece, const CellSlot *value, Error *err)
{
    const CsvCursor *cursor = piece->cursor;
    const CellSlots *slots = &cursor->reader->slots;
    const uint8_t *text = cursor->batch->text.data;
    size_t index = cell_index(piece, value->column), stride = cursor->reader->base.stride;
    CsvCells column = cells_of(piece, index, 1);
    int quote = cursor->file->dialect.quote;
    quote = piece->tile->found.has_quotes && has_quoted_cell(text, column, piece->rows, quote) ? quote : MARK_NONE;
    if (quote == MARK_NONE && cell_is_any_text(slots, value)) {
        fill_bare_texts(column, piece->rows, value->slot, piece->records, stride);
        return true;
    }
    Span cells[PLAIN_CELL_ROWS];
    uint32_t left[PLAIN_CELL_ROWS];
    list_cells(column, piece->rows, (uint8_t *)cells, sizeof(Span));
    if (value->slot.type != TYPE_STRING && !value->reading && !slots->nulls.has_padded_text)
        narrow_to_values(text, cells, piece->rows, quote);
    ColumnFill in = {text, cells, piece->rows, piece->records, stride, value->slot, left, &slots->nulls};
    for (size_t i = 0, count = fill_plain_cells(slots, value, quote, in); i < count; i++) {
        uint8_t *record = in.records + left[i] * stride;
        cell_slot_clear(value, record);
        Span cell = cursor->cells[index] = csv_cell_at(column, left[i]);
        CellOutcome outcome = cell.length ? csv_decode_value(cursor, value, record, &(Span){0}, err) : CELL_STORED;
        if (outcome == CELL_FAILED)
            return false;
        piece->is_bad[left[i]] |= outcome == CELL_UNREADABLE;
    }
    return true;
}

static bool fill_pass_through(const Piece *piece, CsvPassThrough pass_through, Error *err)
{
    size_t stride = piece->cursor->reader->base.stride;
    if (piece->is_unchanged) {
        list_cells(cells_of(piece, pass_through.column, pass_through.count), piece->rows,
                   piece->records + pass_through.offset, stride);
        return true;
    }
    for (size_t row = 0; row < piece->rows; row++) {
        for (size_t column = pass_through.column; column < pass_through.column + pass_through.count; column++) {
            size_t index = cell_index(piece, column);
            piece->cursor->cells[index] = csv_cell_at(cells_of(piece, index, 1), row);
        }
        if (!csv_decode_pass_through(piece->cursor, &pass_through, piece->records + row * stride, err))
            return false;
    }
    return true;
}

static bool fill_piece(const Piece *piece, Error *err)
{
    const CsvReader *reader = piece->cursor->reader;
    memset(piece->records, 0, piece->rows * reader->base.stride);
    for (const CellSlot *value = reader->slots.values; value < reader->slots.values + reader->slots.count; value++)
        if (value->use == USE_VERBATIM
                ? !fill_pass_through(piece, (CsvPassThrough){value->column, 1, value->slot.offset}, err)
                : !fill_value(piece, value, err))
            return false;
    for (size_t i = 0; i < reader->pass_through_count; i++)
        if (!fill_pass_through(piece, reader->pass_throughs[i], err))
            return false;
    return true;
}

uint32_t csv_number_lines(const CsvTile *tile, uint32_t line, uint32_t *restrict lines)
{
    const CsvMarks *found = &tile->found;
    const uint32_t rows = (uint32_t)tile->rows, *ends = tile->marks + tile->shape.cells;
    const bool has_gaps = tile->lines != rows;
    for (uint32_t row = 0, inner = (uint32_t)tile->first_inner_line;; inner++, line++) {
        /* The rows up to that of the next inner line end are numbered alike. */
        bool has_inner = inner < found->inner_line_count && found->inner_lines[inner] < tile->stretch_end;
        uint32_t end = rows;
        if (has_inner) {
            for (end = row ? row - 1 : 0; ends[end * tile->step] <= found->inner_lines[inner];)
                end++;
            end++;
        }
        for (uint32_t each = row; has_gaps && each < end; each++)
            lines[each] = line + tile->own_lines[each];
        for (size_t each = row; !has_gaps && each < end; each++)
            lines[each] = line + (uint32_t)each;
        if (!has_inner)
            return line + tile->lines;
        row = end;
    }
}

bool csv_fill_records(const CsvCursor *cursor, const CsvTile *tile, const Dialect *normal, uint8_t *records,
                      bool *is_bad, Error *err)
{
    const CsvReader *reader = cursor->reader;
    bool is_unchanged = normal->separator == reader->output.separator && normal->newline == reader->output.newline &&
                        !cursor->file->order;
    size_t pieces = MAX(howmany(tile->rows, PLAIN_CELL_ROWS), 1),
           rows = roundup(howmany(tile->rows, pieces), 2 * (size_t)NUMBER_LANES);
    for (size_t first = 0; first < tile->rows; first += rows) {
        Piece piece = {
            cursor,         tile,        first, MIN(rows, tile->rows - first), records + first * reader->base.stride,
            is_bad + first, is_unchanged};
        if (!fill_piece(&piece, err))
            return false;
    }
    return true;
}
