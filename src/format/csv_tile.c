/* Decodes a tile of rows, one column at a time. Plain cells take a loop without calls; csv_decode.c gets the rest. */
#include "base/inline.h"
#include "format/byte_vectors.h"
#include "format/csv_stages.h"
#include "number/iso_time.h"
#include "powers_of_ten.h"

/* One column of a tile, on its way into the records. */
typedef struct {
    const uint8_t *text;
    CsvCells cells;
    size_t rows;
    uint8_t *records;
    size_t stride;
    Slot slot;
    uint32_t *left; /* gets the rows whose cells are not plain; the loops return how many */
} Filling;

static inline bool store_integer(PlainDecimal decimal, bool is_negative, ScalarType type, size_t size, uint8_t *value)
{
    U64 most = UINT64_MAX >> (64 - 8 * size + type_is_signed(type));
    U64 bits = (decimal.digits ^ -(U64)is_negative) + is_negative;
    memcpy(value, &bits, size);
    bool fits = type_is_signed(type) ? decimal.digits <= most + is_negative : bits <= most && !is_negative;
    return fits && !decimal.has_point;
}

/* Where a float holds both the digits and the power of ten exactly, their quotient is rounded once. */
static inline bool store_decimal(PlainDecimal decimal, bool is_negative, ScalarType type, size_t size, uint8_t *value)
{
    if (type == TYPE_NUMBER) {
        memcpy(value, &(NUMBER){(decimal.digits ^ -(U64)is_negative) + is_negative, decimal.places}, sizeof(NUMBER));
        return true;
    }
    if (type == TYPE_F64) {
        U64 bits = f64_bits((F64)(I64)decimal.digits / (F64)(I64)SMALL_POWERS[decimal.places]) | (U64)is_negative << 63;
        memcpy(value, &bits, sizeof bits);
        return decimal.digits >> 53 == 0;
    }
    if (type == TYPE_F32) {
        U32 bits = f32_bits((F32)(I64)decimal.digits / (F32)(I64)SMALL_POWERS[decimal.places]) | (U32)is_negative << 31;
        memcpy(value, &bits, sizeof bits);
        return decimal.digits >> 24 == 0 && decimal.places <= 10;
    }
    return store_integer(decimal, is_negative, type, size, value);
}

ALWAYS_INLINE size_t fill_numbers(Filling in, uint8_t point, ScalarType type, size_t size)
{
    size_t left = 0;
    for (size_t row = 0; row < in.rows; row++, in.records += in.stride) {
        Span cell = csv_cell_at(in.cells, row);
        bool is_negative = in.text[cell.offset] == '-';
        unsigned length = cell.length - is_negative;
        PlainDecimal decimal;
        if (length - 1 < DIGITS_BYTES && read_digits(in.text + cell.offset + is_negative, length, point, &decimal) &&
            store_decimal(decimal, is_negative, type, size, in.records + in.slot.offset))
            in.records[in.slot.presence] = true;
        else if (cell.length)
            in.left[left++] = (uint32_t)row;
    }
    return left;
}

/* Takes those that are ISO times out of the `count` rows left. */
static size_t fill_times(Filling in, size_t count)
{
    size_t left = 0;
    for (size_t i = 0; i < count; i++) {
        Span cell = csv_cell_at(in.cells, in.left[i]);
        uint8_t *record = in.records + in.left[i] * in.stride;
        NUMBER seconds;
        if (parse_iso_time((const char *)in.text + cell.offset, cell.length, &seconds) != PARSE_OK) {
            in.left[left++] = in.left[i];
            continue;
        }
        memcpy(record + in.slot.offset, &seconds, sizeof seconds);
        record[in.slot.presence] = true;
        if (in.slot.is_time != NO_FLAG)
            record[in.slot.is_time] = true;
    }
    return left;
}

static bool has_quote(const uint8_t *text, size_t length, int quote)
{
    return length < BLOCK_BYTES ? lowest_bit(block_matches(block_load(text), quote)) < length
                                : memchr(text, quote, length) != NULL;
}

static size_t fill_texts(Filling in, int quote, uint32_t longest)
{
    size_t left = 0;
    for (size_t row = 0; row < in.rows; row++, in.records += in.stride) {
        Span cell = csv_cell_at(in.cells, row);
        bool is_quoted = in.text[cell.offset] == quote;
        if (is_quoted)
            cell = (Span){cell.offset + 1, cell.length - 2};
        if (cell.length > longest || (is_quoted && has_quote(in.text + cell.offset, cell.length, quote))) {
            in.left[left++] = (uint32_t)row;
        } else if (cell.length) {
            memcpy(in.records + in.slot.offset, &cell, sizeof cell);
            in.records[in.slot.presence] = true;
        }
    }
    return left;
}

static size_t leave_all(Filling in)
{
    for (uint32_t row = 0; row < in.rows; row++)
        in.left[row] = row;
    return in.rows;
}

#define NUMBERS_CASE(T)                                                                                                \
    case TYPE_##T:                                                                                                     \
        return fill_numbers(in, point, TYPE_##T, sizeof(T));

static size_t fill_any_numbers(Filling in, uint8_t point)
{
    switch (in.slot.type) {
        NUMBERS_CASE(NUMBER)
        NUMBERS_CASE(F64)
        NUMBERS_CASE(F32)
        NUMBERS_CASE(I64)
        NUMBERS_CASE(I32)
        NUMBERS_CASE(I16)
        NUMBERS_CASE(I8)
        NUMBERS_CASE(U64)
        NUMBERS_CASE(U32)
        NUMBERS_CASE(U16)
        NUMBERS_CASE(U8)
    default:
        return leave_all(in);
    }
}

static size_t fill_plain_cells(const CsvCursor *cursor, const CsvValue *value, Filling in)
{
    const CsvReader *reader = cursor->reader;
    const Leaf *column = &reader->base.fields.leaves[value->column];
    int quote = cursor->file->dialect.quote;
    if (in.slot.type == TYPE_STRING)
        return reader->options.nulls.count
                   ? leave_all(in)
                   : fill_texts(in, quote, column->type == TYPE_CHAR ? column->size : UINT32_MAX);
    if (!reader->plain_numbers_count)
        return leave_all(in);
    size_t left =
        value->takes_numbers ? fill_any_numbers(in, reader->options.style.decimal_comma ? ',' : '.') : leave_all(in);
    return value->takes_times ? fill_times(in, left) : left;
}

static bool fill_value(const CsvCursor *cursor, const CsvValue *value, const CsvTile *tile, Filling in, Error *err)
{
    size_t place = cursor->file->order ? cursor->file->order[value->column] : value->column;
    in.text = cursor->batch->text.data;
    in.cells = csv_tile_cells(tile, place, 1);
    in.slot = value->slot;
    for (size_t i = 0, left = fill_plain_cells(cursor, value, in); i < left; i++) {
        uint8_t *record = in.records + in.left[i] * in.stride;
        memset(record + in.slot.offset, 0, in.slot.size);
        cursor->cells[place] = csv_cell_at(in.cells, in.left[i]);
        if (!csv_decode_value(cursor, value, record, err))
            return false;
    }
    return true;
}

static bool fill_stretch(const CsvCursor *cursor, CsvStretch stretch, const CsvTile *tile, Filling in, Error *err)
{
    if (csv_passes_as_it_lies(cursor)) {
        CsvCells cells = csv_tile_cells(tile, stretch.column, stretch.count);
        for (size_t row = 0; row < in.rows; row++) {
            Span span = csv_cell_at(cells, row);
            memcpy(in.records + row * in.stride + stretch.offset, &span, sizeof span);
        }
        return true;
    }
    for (size_t row = 0; row < in.rows; row++) {
        for (size_t column = stretch.column; column < stretch.column + stretch.count; column++) {
            size_t place = cursor->file->order ? cursor->file->order[column] : column;
            cursor->cells[place] = csv_cell_at(csv_tile_cells(tile, place, 1), row);
        }
        if (!csv_decode_stretch(cursor, &stretch, in.records + row * in.stride, err))
            return false;
    }
    return true;
}

/* Returns the line after the tile's rows. */
static uint32_t number_lines(const CsvTile *tile, uint32_t line, uint32_t *lines)
{
    size_t row = 0, rows = tile->rows;
    for (size_t inner = 0; inner < tile->inner_line_count && tile->inner_lines[inner] < tile->ends[rows - 1]; inner++) {
        for (; row < rows && tile->marks[row * tile->columns] + 1 < tile->inner_lines[inner]; row++)
            lines[row] = line++;
        line++;
    }
    for (; row < rows; row++)
        lines[row] = line++;
    return line;
}

bool csv_decode_tile(CsvCursor *cursor, CsvTile *tile)
{
    const CsvReader *reader = cursor->reader;
    Batch *batch = cursor->batch;
    Error met_again; /* by the caller, row by row, so that it is the first */
    size_t stride = reader->base.stride;
    tile->columns = reader->base.fields.leaf_count;
    if (!csv_split_tile(&cursor->file->dialect, batch->text.data, cursor->at, cursor->end, tile) ||
        !buffer_reserve(&batch->records, tile->rows * stride, &met_again) ||
        !buffer_reserve(&batch->lines, tile->rows * sizeof(uint32_t), &met_again))
        return false;
    uint32_t *lines = (uint32_t *)batch->lines.data + batch->rows; /* scratch, until the end */
    Filling in = {.rows = tile->rows,
                  .records = memset(batch->records.data + batch->records.size, 0, tile->rows * stride),
                  .stride = stride,
                  .left = lines};
    cursor->blank = false;
    for (const CsvValue *value = reader->values; value < reader->values + reader->value_count; value++)
        if (value->use == USE_VERBATIM
                ? !fill_stretch(cursor, (CsvStretch){value->column, 1, value->slot.offset}, tile, in, &met_again)
                : !fill_value(cursor, value, tile, in, &met_again))
            return false;
    for (size_t i = 0; i < reader->stretch_count; i++)
        if (!fill_stretch(cursor, reader->stretches[i], tile, in, &met_again))
            return false;
    cursor->next_line = number_lines(tile, cursor->next_line, lines);
    cursor->at = tile->marks[tile->rows * tile->columns] + 1;
    batch->rows += tile->rows;
    batch->records.size += tile->rows * stride;
    batch->lines.size += tile->rows * sizeof(uint32_t);
    return true;
}
