/* Each cell's exponent is cut off, vectors read the decimals that remain, and `estimate_float` rounds each number. */
#include "number/scientific.h"

#include "base/inline.h"
#include "kernels/text/nearest_float.h"
#include "kernels/text/print_number.h"
#include "number/number_vectors.h"

#include <sys/param.h>

enum { STEP_ROWS = 64 };

/* The cell without its exponent; an empty cell if it has no exponent of one to three digits. */
static inline Span cut_exponent(const uint8_t *text, Span cell, int *exponent)
{
    const uint8_t *bytes = text + cell.offset;
    U32 end = cell.length;
    int value = 0, scale = 1;
    for (; end && scale < 1000 && (uint8_t)(bytes[end - 1] - '0') < 10; end--, scale *= 10)
        value += scale * (bytes[end - 1] - '0');
    *exponent = 0;
    if (scale == 1 || end < 2)
        return (Span){cell.offset, 0};
    int is_negative = bytes[end - 1] == '-';
    end -= 1 + (U32)(is_negative | (bytes[end - 1] == '+'));
    *exponent = (value ^ -is_negative) + is_negative;
    return (Span){cell.offset, (bytes[end] | 0x20) == 'e' ? end : 0};
}

bool has_exponent(const uint8_t *text, Span cell)
{
    int exponent;
    return cut_exponent(text, cell, &exponent).length != 0;
}

/* False if the number is too large, or too close to halfway between two floats. */
ALWAYS_INLINE bool store_scaled(ScalarType type, NUMBER mantissa, int exponent, bool is_negative, uint8_t *value)
{
    FloatFormat format = type == TYPE_F32 ? F32_FORMAT : F64_FORMAT;
    Decimal decimal = {.significand = integer_magnitude((I64)mantissa.bits), .exponent = exponent - (I64)mantissa.tag};
    bool too_close;
    U64 magnitude = estimate_float(&decimal, format, &too_close);
    NUMBER number = {magnitude | is_negative * float_sign_bit(format), NUMBER_FLOAT};
    memcpy(value, &number, type == TYPE_F32 ? sizeof(F32) : type == TYPE_F64 ? sizeof(F64) : sizeof number);
    return !too_close && magnitude != float_infinity(format);
}

ALWAYS_INLINE size_t read_as(ScalarType type, const uint8_t *text, const Span *cells, uint32_t *rows, size_t count,
                             uint8_t point, uint8_t *values, size_t stride)
{
    size_t left = 0;
    for (size_t first = 0; first < count; first += STEP_ROWS) {
        Span decimals[STEP_ROWS];
        NUMBER mantissas[STEP_ROWS];
        int exponents[STEP_ROWS];
        size_t step = MIN(count - first, STEP_ROWS);
        for (size_t i = 0; i < step; i++)
            decimals[i] = cut_exponent(text, cells[rows[first + i]], &exponents[i]);
        for (size_t i = step; i % NUMBER_LANES; i++)
            decimals[i] = decimals[0];
        read_plain_numbers(text, decimals, step, point, true, (uint8_t *)mantissas, sizeof *mantissas);
        for (size_t i = 0; i < step; i++) {
            uint32_t row = rows[first + i];
            if (mantissas[i].tag == NUMBER_LOST ||
                !store_scaled(type, mantissas[i], exponents[i], text[decimals[i].offset] == '-', values + row * stride))
                rows[left++] = row;
        }
    }
    return left;
}

size_t read_scientific_numbers(ScalarType type, const uint8_t *text, const Span *cells, uint32_t *rows, size_t count,
                               uint8_t point, uint8_t *values, size_t stride)
{
    return type == TYPE_F32   ? read_as(TYPE_F32, text, cells, rows, count, point, values, stride)
           : type == TYPE_F64 ? read_as(TYPE_F64, text, cells, rows, count, point, values, stride)
                              : read_as(TYPE_NUMBER, text, cells, rows, count, point, values, stride);
}
