#include "formats/text/cells/long_numbers.h"

#include "number/avx512/reading.h"
#include "number/number_vectors.h"
#include "number/scientific.h"

static uint8_t decimal_mark(const CellSlots *slots)
{
    return slots->style.numbers.decimal_comma ? ',' : '.';
}

/* The filter of nulls knows only short decimals. */
static bool takes_long_numbers(const CellSlots *slots, const CellSlot *value)
{
    ScalarType type = value->slot.type;
    return value->takes_numbers && !slots->nulls.number_filter &&
           (type == TYPE_NUMBER || type == TYPE_F64 || type == TYPE_F32);
}

static bool starts_with_long_numbers(const CellSlots *slots, ColumnFill in)
{
    enum { LONGEST_WORD = sizeof "null" - 1 };
    NUMBER numbers[NUMBER_LANES];
    if (read_plain_numbers(in.text, in.cells, NUMBER_LANES, decimal_mark(slots), false, (uint8_t *)numbers,
                           sizeof *numbers))
        return false;
    size_t count = 0;
    for (size_t row = 0; row < NUMBER_LANES; row++)
        count += numbers[row].tag == NUMBER_LOST && in.cells[row].length > LONGEST_WORD;
    return count > 1;
}

static bool starts_with_exponents(ColumnFill in)
{
    for (size_t row = 0; row < NUMBER_LANES; row++)
        if (!has_exponent(in.text, in.cells[row]))
            return false;
    return true;
}

/* Reads the `count` rows in `rows`, and leaves there those that it could not read. */
static size_t read_with_vectors(const CellSlots *slots, ColumnFill in, uint32_t *rows, size_t count)
{
    return (slots->uses_vbmi2 ? avx512_read_numbers : read_scientific_numbers)(
        in.slot.type, in.text, in.cells, rows, count, decimal_mark(slots), in.records + in.slot.offset, in.stride);
}

bool fill_long_column(const CellSlots *slots, const CellSlot *value, ColumnFill in, size_t *left)
{
    if (slots->style.numbers.thousands || !takes_long_numbers(slots, value) ||
        !(slots->uses_vbmi2 ? starts_with_long_numbers(slots, in) : starts_with_exponents(in)))
        return false;
    for (uint32_t row = 0; row < in.rows; row++) {
        in.left[row] = row;
        in.records[row * in.stride + in.slot.presence] = true;
    }
    *left = read_with_vectors(slots, in, in.left, in.rows);
    return true;
}

/* A byte from + to 9. */
static inline bool may_start_number(ColumnFill in, uint32_t row)
{
    return (in.cells[row].length != 0) & ((uint8_t)(in.text[in.cells[row].offset] - '+') <= '9' - '+');
}

/* The scalar form. It spares each cell only the calls that lead to `parse_value`, and gives up on a column of others.
 */
static size_t parse_numbers(const CellSlots *slots, const CellSlot *value, ColumnFill in, uint32_t *rows, size_t count)
{
    enum { MOST_MISSES = 4 };
    if (slots->style.numbers.decimal_comma || slots->style.numbers.thousands || value->use == USE_NUMBER_IF_ANY ||
        cell_refuses_codes(slots, value))
        return count;
    size_t left = 0;
    for (size_t i = 0; i < count; i++) {
        Span cell = in.cells[rows[i]];
        if (left >= MOST_MISSES || may_be_null_text(in, cell) || /* such as -nan, which has no value to match */
            parse_value(in.slot.type, (const char *)in.text + cell.offset, cell.length,
                        in.records + rows[i] * in.stride + in.slot.offset) != PARSE_OK)
            rows[left++] = rows[i];
    }
    return left;
}

size_t fill_long_numbers(const CellSlots *slots, const CellSlot *value, ColumnFill in, size_t count)
{
    if (!count || !takes_long_numbers(slots, value))
        return count;
    uint32_t rows[PLAIN_CELL_ROWS];
    size_t others = 0, tried = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t row = in.left[i];
        bool is_tried = may_start_number(in, row);
        in.left[others] = rows[tried] = row;
        in.records[row * in.stride + in.slot.presence] = true;
        tried += is_tried;
        others += !is_tried;
    }
    size_t left = tried;
    if (slots->uses_vbmi2 || (left >= NUMBER_LANES && has_exponent(in.text, in.cells[*rows])))
        left = read_with_vectors(slots, in, rows, left);
    if (!slots->uses_vbmi2)
        left = parse_numbers(slots, value, in, rows, left);
    memcpy(in.left + others, rows, left * sizeof *rows);
    return others + left;
}
