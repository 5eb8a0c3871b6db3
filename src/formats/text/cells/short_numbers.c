#include "formats/text/cells/short_numbers.h"

#include "base/inline.h"
#include "formats/text/cells/thousands.h"
#include "kernels/text/nearest_float.h"
#include "kernels/text/print_number.h"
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

/* As `read_plain_numbers`, but leaves any --null too, and sets the bool `flag` bytes from each number. The filter of
 * nulls knows only short decimals. */
static inline bool read_numbers(ColumnFill in, uint8_t point, uint8_t *numbers, size_t stride, ptrdiff_t flag)
{
    size_t done = read_alike_numbers(in.text, in.cells, in.rows, point, numbers, stride, flag);
    bool all = done >= in.rows || read_plain_numbers(in.text, in.cells + done, in.rows - done, point,
                                                     !in.nulls->number_filter, numbers + done * stride, stride);
#pragma GCC unroll 4
    for (size_t row = done; row < in.rows; row++)
        (numbers + row * stride)[flag] = true;
    return (!in.nulls->number_filter || lose_nulls(in, numbers, stride)) && all;
}

static size_t fill_untyped(ColumnFill in, uint8_t point)
{
    bool all =
        read_numbers(in, point, in.records + in.slot.offset, in.stride, (ptrdiff_t)in.slot.presence - in.slot.offset);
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
    struct {
        NUMBER number;
        bool unused_flag;
    } read[PLAIN_CELL_ROWS];
    read_numbers(in, point, (uint8_t *)read, sizeof *read, sizeof(NUMBER));
    size_t left = 0;
    for (uint32_t row = 0; row < in.rows; row++, in.records += in.stride) {
        in.records[in.slot.presence] = true;
        if (!store_number(read[row].number, in.text[in.cells[row].offset] == '-', type, size,
                          in.records + in.slot.offset))
            in.left[left++] = row;
    }
    return left;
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

/* Whether a cell is empty, or is just one of the words of `means_missing`. */
static inline bool is_missing(const uint8_t *text, Span cell)
{
    U32 word, na, n_a, lower, upper;
    memcpy(&word, text + cell.offset, sizeof word);
    memcpy(&na, "NA\0", sizeof word);
    memcpy(&n_a, "N/A", sizeof word);
    memcpy(&lower, "null", sizeof word);
    memcpy(&upper, "NULL", sizeof word);
    return (cell.length == 0) | ((cell.length == 2) & ((word & 0xFFFF) == na)) |
           ((cell.length == 3) & ((word & 0xFFFFFF) == n_a)) |
           ((cell.length == 4) & ((word == lower) | (word == upper)));
}

/* Clears the slots of the `count` rows in `in.left`, and takes the missing cells off that list. */
ALWAYS_INLINE size_t settle_missing(ColumnFill in, size_t count, size_t size)
{
    size_t left = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t row = in.left[i];
        if (__builtin_expect(!is_missing(in.text, in.cells[row]), 0))
            in.left[left++] = row;
        memset(in.records + row * in.stride + in.slot.offset, 0, size);
        in.records[row * in.stride + in.slot.presence] = false;
    }
    return left;
}

size_t fill_short_numbers(NumberStyle style, ColumnFill in)
{
    UnmarkedCells unmarked;
    ColumnFill plain = in;
    if (style.thousands && !strchr("+-", style.thousands) && remove_thousands_marks(in, style, &unmarked)) {
        plain.text = unmarked.text;
        plain.cells = unmarked.cells;
    }
    size_t left = fill_any_numbers(plain, style.decimal_comma ? ',' : '.');
    return in.slot.size == sizeof(NUMBER) ? settle_missing(in, left, sizeof(NUMBER))
           : in.slot.size == sizeof(U64)  ? settle_missing(in, left, sizeof(U64))
                                          : settle_missing(in, left, in.slot.size);
}
