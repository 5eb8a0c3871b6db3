#include "formats/text/cells/plain_cells.h"

#include "base/inline.h"
#include "formats/text/bytes/byte_vectors.h"
#include "formats/text/cells/long_numbers.h"
#include "formats/text/cells/shaped_times.h"
#include "kernels/text/nearest_float.h"
#include "kernels/text/print_number.h"
#include "number/iso_time.h"
#include "number/number_vectors.h"

/* Gives the tag NUMBER_LOST to each of the numbers, `stride` bytes apart, that may be a --null. False if there is any.
 */
static bool lose_nulls(ColumnFill in, uint8_t *numbers, size_t stride)
{
    const bool *filter = in.nulls->number_filter;
    bool none = true;
#pragma GCC unroll 4
    for (size_t row = 0; row < in.rows; row++) {
        NUMBER *number = (NUMBER *)(numbers + row * stride);
        if (__builtin_expect(filter[null_filter_index(number->bits)], 0)) {
            number->tag = NUMBER_LOST;
            none = false;
        }
    }
    return none;
}

/* As `read_plain_numbers`, but leaves any --null too. The filter of nulls knows only short decimals. */
static inline bool read_numbers(ColumnFill in, uint8_t point, uint8_t *numbers, size_t stride)
{
    bool all = read_plain_numbers(in.text, in.cells, in.rows, point, !in.nulls->number_filter, numbers, stride);
    return (!in.nulls->number_filter || lose_nulls(in, numbers, stride)) && all;
}

/* Whether any of the cells starts as 007 or -007 does. */
static bool has_leading_zeros(ColumnFill in)
{
    uint32_t found = 0;
    for (size_t row = 0; row < in.rows; row++) {
        uint32_t start;
        memcpy(&start, in.text + in.cells[row].offset, sizeof start);
        start >>= 8 * ((uint8_t)start == '-');
        found |= (uint16_t)(__builtin_bswap16((uint16_t)start) - ('0' << 8 | '0')) < 10;
    }
    return found;
}

static size_t fill_untyped(ColumnFill in, uint8_t point)
{
    bool all = read_numbers(in, point, in.records + in.slot.offset, in.stride);
#pragma GCC unroll 4
    for (size_t row = 0; row < in.rows; row++)
        in.records[row * in.stride + in.slot.presence] = true;
    size_t left = 0;
    for (uint32_t row = 0; !all && row < in.rows; row++) {
        in.left[left] = row;
        left += in.records[row * in.stride + in.slot.offset + offsetof(NUMBER, tag)] == NUMBER_LOST;
    }
    return left;
}

/* The bits of digits * 10^-decimals as an f32 or f64. Where the type holds both the digits and the power of ten
 * exactly, their quotient is rounded once. */
ALWAYS_INLINE U64 float_bits(I64 digits, U64 decimals, ScalarType type, bool *too_close)
{
    if (type == TYPE_F64 && digits >> 53 == 0)
        return f64_bits((F64)digits / (F64)(I64)SMALL_POWERS[decimals]);
    if (type == TYPE_F32 && digits >> 24 == 0 && decimals <= 10)
        return f32_bits((F32)digits / (F32)(I64)SMALL_POWERS[decimals]);
    Decimal decimal = {.significand = (U64)digits, .exponent = -(I64)decimals};
    return estimate_float(&decimal, type == TYPE_F64 ? F64_FORMAT : F32_FORMAT, too_close);
}

ALWAYS_INLINE bool store_number(NUMBER number, bool is_negative, ScalarType type, size_t size, uint8_t *value)
{
    if (type_is_float(type) && number.tag == NUMBER_LOST)
        return false;
    bool too_close = false;
    I64 digits = (I64)integer_magnitude((I64)number.bits);
    U64 bits = type_is_float(type)
                   ? float_bits(digits, number.tag, type, &too_close) | (U64)is_negative << (8 * size - 1)
                   : number.bits;
    memcpy(value, &bits, size);
    U64 most = UINT64_MAX >> (64 - 8 * size + type_is_signed(type));
    return type_is_float(type) ? !too_close
                               : !number.tag && (U64)digits <= most && (type_is_signed(type) || !is_negative);
}

ALWAYS_INLINE size_t fill_typed(ColumnFill in, uint8_t point, ScalarType type, size_t size)
{
    NUMBER numbers[PLAIN_CELL_ROWS];
    read_numbers(in, point, (uint8_t *)numbers, sizeof(NUMBER));
    size_t left = 0;
    for (uint32_t row = 0; row < in.rows; row++, in.records += in.stride) {
        in.records[in.slot.presence] = true;
        if (!store_number(numbers[row], in.text[in.cells[row].offset] == '-', type, size, in.records + in.slot.offset))
            in.left[left++] = row;
    }
    return left;
}

static inline bool may_be_null_text(ColumnFill in, Span cell)
{
    return in.nulls->text_filter && cell.length &&
           nulls_may_have_text(in.nulls, (STRING){in.text + cell.offset, cell.length});
}

/* Parses the ISO times among the `count` rows in `left`, and takes them off that list. `mark` goes with a zone. */
ALWAYS_INLINE size_t fill_times(ColumnFill in, TimeUnit unit, size_t count, const Zone *zone, uint32_t mark)
{
    KnownClocks known = {.zone = zone};
    size_t left = 0;
    for (size_t i = 0; i < count; i++) {
        Span cell = in.cells[in.left[i]];
        uint8_t *record = in.records + in.left[i] * in.stride;
        const char *text = (const char *)in.text + cell.offset;
        uint8_t *value = record + in.slot.offset; /* aligned, as all slots are */
        if (may_be_null_text(in, cell) ||
            (unit && nulls_have_value(in.nulls, (NumberStyle){0}, (STRING){in.text + cell.offset, cell.length})) ||
            (zone   ? parse_next_local_time(&known, text, cell.length, unit, value, record + mark)
             : unit ? parse_timestamp(text, cell.length, unit, value)
                    : parse_iso_time(text, cell.length, (NUMBER *)value)) != PARSE_OK) {
            in.left[left++] = in.left[i];
            continue;
        }
        record[in.slot.presence] = true;
        if (in.slot.is_time != NO_FLAG)
            record[in.slot.is_time] = true;
    }
    return left;
}

static bool has_quote(const uint8_t *text, size_t length, int quote)
{
    return length < BLOCK_BYTES ? lowest_bit(block_matches(block_load(text), (uint8_t)quote)) < length
                                : memchr(text, quote, length) != NULL;
}

ALWAYS_INLINE size_t fill_texts(ColumnFill in, int quote, uint32_t longest, bool has_nulls)
{
    size_t left = 0;
    for (size_t row = 0; row < in.rows; row++, in.records += in.stride) {
        Span cell = in.cells[row];
        bool is_quoted = in.text[cell.offset] == quote;
        if (is_quoted)
            cell = (Span){cell.offset + 1, cell.length - 2};
        if (cell.length > longest || (has_nulls && may_be_null_text(in, cell)) ||
            (is_quoted && has_quote(in.text + cell.offset, cell.length, quote))) {
            in.left[left++] = (uint32_t)row;
        } else if (cell.length) {
            memcpy(in.records + in.slot.offset, &cell, sizeof cell);
            in.records[in.slot.presence] = true;
        }
    }
    return left;
}

static size_t fill_bare_texts(ColumnFill in)
{
#pragma GCC unroll 4
    for (size_t row = 0; row < in.rows; row++, in.records += in.stride) {
        memcpy(in.records + in.slot.offset, &in.cells[row], sizeof(Span));
        in.records[in.slot.presence] = in.cells[row].length != 0;
    }
    return 0;
}

static size_t leave_all(ColumnFill in)
{
    for (uint32_t row = 0; row < in.rows; row++)
        in.left[row] = row;
    return in.rows;
}

#define NUMBERS_CASE(T)                                                                                                \
    case TYPE_##T:                                                                                                     \
        return fill_typed(in, point, TYPE_##T, sizeof(T));

static size_t fill_any_numbers(ColumnFill in, uint8_t point)
{
    switch (in.slot.type) {
    case TYPE_NUMBER:
        return fill_untyped(in, point);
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

size_t fill_plain_cells(const CellSlots *slots, const CellSlot *value, int quote, ColumnFill in)
{
    for (size_t row = in.rows; row % NUMBER_LANES; row++)
        in.cells[row] = in.cells[0];
    const Leaf *column = &slots->reader->fields.leaves[value->column];
    if (in.slot.type == TYPE_STRING && !slots->nulls.set.length && quote == MARK_NONE && column->type != TYPE_CHAR)
        return fill_bare_texts(in);
    uint32_t longest = column->type == TYPE_CHAR ? column->size : UINT32_MAX;
    if (in.slot.type == TYPE_STRING)
        return slots->nulls.set.length ? fill_texts(in, quote, longest, true) : fill_texts(in, quote, longest, false);
    size_t left;
    bool has_shaped_times = fill_shaped_times(slots, value, quote, in, &left);
    if (!slots->plain_numbers_count || value->reading)
        return has_shaped_times ? left : leave_all(in);
    uint8_t point = slots->style.numbers.decimal_comma ? ',' : '.';
    if (!value->takes_numbers || (cell_refuses_codes(slots, value) && has_leading_zeros(in)))
        left = has_shaped_times ? left : leave_all(in);
    else if (has_shaped_times || !fill_long_column(slots, value, in, &left))
        left = fill_long_numbers(slots, value, in, has_shaped_times ? left : fill_any_numbers(in, point));
    if (!(value->takes_times || column->unit) || slots->style.times)
        return left;
    return slots->style.zone ? fill_times(in, column->unit, left, slots->style.zone, value->mark)
                             : fill_times(in, column->unit, left, NULL, 0);
}
