/* kernels/value/operations.h: what every operation means on every type. Both back ends are built from this table.
 *
 * A row of the table is (operation, result type, operand type, expression over `a` and `b`). It becomes a function such
 * as SUB_I32_I64 (operand type first), which GPU kernels call and the CPU's loops are built around. No expression may
 * trap on any input: rows without a value are computed too, and then ignored.
 */
#pragma once

#include "kernels/value/half.h"
#include "kernels/value/rounding.h"
#include "kernels/value/set.h"
#include "kernels/value/texts.h"
#include "kernels/value/time_operations.h"

/* How many floats lie from one to the other, given their bits and the mask of their sign. -0 and 0 are one float. */
PORTABLE U64 floats_between(U64 a, U64 b, U64 sign)
{
    U64 left = a & ~sign, right = b & ~sign;
    return (a ^ b) & sign ? left + right : left > right ? left - right : right - left;
}

/* clang-format off */

#define COMPARISONS(BINARY, T, left, right) \
    BINARY(EQUAL,      BOOL, T, (left) == (right)) \
    BINARY(UNEQUAL,    BOOL, T, (left) != (right)) \
    BINARY(LESS,       BOOL, T, (left) <  (right)) \
    BINARY(LESS_EQUAL, BOOL, T, (left) <= (right))

/* `U` is the unsigned type as wide as T: it wraps around where T would overflow. */
#define INTEGER_OPERATIONS(UNARY, BINARY, SELECT, T, U, WIDER) \
    SELECT(T) \
    COMPARISONS(BINARY, T, a, b) \
    UNARY(CAST,     WIDER, T, a) \
    UNARY(CAST,     F64,   T, a) \
    BINARY(DIFFERS, BOOL,  T, a != b) \
    BINARY(ADD,     WIDER, T, (U64)a + (U64)b) \
    BINARY(SUB,     WIDER, T, (U64)a - (U64)b) \
    BINARY(XOR,     T,     T, a ^ b) \
    BINARY(MIN,     T,     T, a < b ? a : b) \
    BINARY(MAX,     T,     T, a > b ? a : b) \
    BINARY(RATIO,   F64,   T, (F64)a / (F64)b) \
    BINARY(CHANGE,  F64,   T, (a >= b ? (F64)(U)((U)a - (U)b) : -(F64)(U)((U)b - (U)a)) / (F64)b) \
    BINARY(ADD_WRAPPED, T, T, (U)a + (U)b) \
    BINARY(SUB_WRAPPED, T, T, (U)a - (U)b)

/* `wide` and `narrow` convert to and from the type that does the arithmetic. f32 has over twice the precision of the
 * 16-bit floats, so their sums still come out as if rounded once. */
#define FLOAT_OPERATIONS(UNARY, BINARY, SELECT, T, wide, narrow, bits, from_bits) \
    SELECT(T) \
    COMPARISONS(BINARY, T, wide(a), wide(b)) \
    UNARY(IS_NAN,   BOOL, T, wide(a) != wide(a)) \
    BINARY(DIFFERS, BOOL, T, (int)(wide(a) != wide(b)) & ((int)(wide(a) == wide(a)) | (wide(b) == wide(b)))) \
    BINARY(ADD,     T,    T, narrow(wide(a) + wide(b))) \
    BINARY(SUB,     T,    T, narrow(wide(a) - wide(b))) \
    BINARY(XOR,     T,    T, from_bits(bits(a) ^ bits(b))) \
    BINARY(MIN,     T,    T, wide(a) == wide(b) ? from_bits(bits(a) | bits(b)) \
                                                : wide(a) < wide(b) || wide(a) != wide(a) ? a : b) \
    BINARY(MAX,     T,    T, wide(a) == wide(b) ? from_bits(bits(a) & bits(b)) \
                                                : wide(a) > wide(b) || wide(a) != wide(a) ? a : b) \
    BINARY(RATIO,   F64,  T, (F64)wide(a) / (F64)wide(b)) \
    BINARY(ULPS,    U64,  T, floats_between(bits(a), bits(b), 1ull << (8 * sizeof(T) - 1))) \
    BINARY(CHANGE,  F64,  T, ((F64)wide(a) - (F64)wide(b)) / (F64)wide(b))

/* `sign` is what remains of `a` once all its bits are shifted out. */
#define BIT_OPERATIONS(BINARY, T, sign) \
    BINARY(BIT_AND,     T, T, a & b) \
    BINARY(BIT_OR,      T, T, a | b) \
    BINARY(SHIFT_LEFT,  T, T, (U64)b < 64 ? (U64)a << b : 0) \
    BINARY(SHIFT_RIGHT, T, T, (U64)b < 64 ? a >> b : (sign))

#define AS_IS(value) (value)

#define FOR_EACH_OPERATION(UNARY, BINARY, SELECT) \
    INTEGER_OPERATIONS(UNARY, BINARY, SELECT, BOOL, U8,  I8) \
    INTEGER_OPERATIONS(UNARY, BINARY, SELECT, U8,   U8,  I16) \
    INTEGER_OPERATIONS(UNARY, BINARY, SELECT, I8,   U8,  I16) \
    INTEGER_OPERATIONS(UNARY, BINARY, SELECT, U16,  U16, I32) \
    INTEGER_OPERATIONS(UNARY, BINARY, SELECT, I16,  U16, I32) \
    INTEGER_OPERATIONS(UNARY, BINARY, SELECT, U32,  U32, I64) \
    INTEGER_OPERATIONS(UNARY, BINARY, SELECT, I32,  U32, I64) \
    INTEGER_OPERATIONS(UNARY, BINARY, SELECT, U64,  U64, I64) \
    INTEGER_OPERATIONS(UNARY, BINARY, SELECT, I64,  U64, I64) \
    BINARY(ADD_OVERFLOWS, BOOL, U64, (a | b | (a + b)) >> 63) \
    BINARY(SUB_OVERFLOWS, BOOL, U64, (a < b) ^ (a - b) >> 63) \
    BINARY(ADD_OVERFLOWS, BOOL, I64, (~(U64)(a ^ b) & ((U64)a ^ ((U64)a + (U64)b))) >> 63) \
    BINARY(SUB_OVERFLOWS, BOOL, I64, ((U64)(a ^ b) & ((U64)a ^ ((U64)a - (U64)b))) >> 63) \
    \
    BINARY(MUL_OVERFLOWS, BOOL, I64, (I128)a * b != (I64)((U64)a * (U64)b)) \
    BINARY(MUL,           I64,  I64, (U64)a * (U64)b) \
    BINARY(MOD,           I64,  I64, i64_modulo(a, b)) \
    BIT_OPERATIONS(BINARY, I64, a >> 63) \
    BIT_OPERATIONS(BINARY, U64, 0) \
    \
    UNARY(CAST, I64,  BOOL, a) \
    UNARY(CAST, I64,  U8,   a) \
    UNARY(CAST, I64,  I8,   a) \
    UNARY(CAST, I64,  U16,  a) \
    UNARY(CAST, I64,  I16,  a) \
    UNARY(CAST, U64,  I64,  a) \
    UNARY(CAST, U8,   I64,  (U8)a) \
    UNARY(CAST, I8,   I64,  (I8)a) \
    UNARY(CAST, U16,  I64,  (U16)a) \
    UNARY(CAST, I16,  I64,  (I16)a) \
    UNARY(CAST, U32,  I64,  (U32)a) \
    UNARY(CAST, I32,  I64,  (I32)a) \
    UNARY(CAST, BOOL, U8,   a != 0) \
    UNARY(NOT,  BOOL, BOOL, a ^ 1) \
    BINARY(AND, BOOL, BOOL, a & b) \
    BINARY(OR,  BOOL, BOOL, a | b) \
    \
    FLOAT_OPERATIONS(UNARY, BINARY, SELECT, F16,  f32_from_f16,  f16_from_f32,  AS_IS,    AS_IS) \
    FLOAT_OPERATIONS(UNARY, BINARY, SELECT, BF16, f32_from_bf16, bf16_from_f32, AS_IS,    AS_IS) \
    FLOAT_OPERATIONS(UNARY, BINARY, SELECT, F32,  AS_IS,         AS_IS,         f32_bits, f32_from_bits) \
    FLOAT_OPERATIONS(UNARY, BINARY, SELECT, F64,  AS_IS,         AS_IS,         f64_bits, f64_from_bits) \
    UNARY(CAST, F32, F16,  f32_from_f16(a)) \
    UNARY(CAST, F32, BF16, f32_from_bf16(a)) \
    UNARY(CAST, F64, F32,  a) \
    UNARY(CAST, F32,  F64, (F32)a) \
    UNARY(CAST, F16,  F64, f16_from_f32(f32_rounded_to_odd(a))) \
    UNARY(CAST, BF16, F64, bf16_from_f32(f32_rounded_to_odd(a))) \
    UNARY(IS_MINUS_ZERO, BOOL, F64, f64_bits(a) == f64_bits(-0.0)) \
    UNARY(NEGATE, F64, F64, -a) \
    UNARY(ABS,    F64, F64, fabs(a)) \
    UNARY(SQRT,   F64, F64, sqrt(a)) \
    UNARY(ROUND,  F64, F64, round(a)) \
    UNARY(INTEGER_BITS, I64, F64, f64_integer_bits(a)) \
    BINARY(ROUND_TO, F64, F64, f64_rounded_to(a, (I64)f64_integer_bits(b))) \
    BINARY(FLOOR, F64, F64, floor(a / b) * b) \
    BINARY(CEIL,  F64, F64, ceil(a / b) * b) \
    BINARY(MUL,   F64, F64, a * b) \
    BINARY(MOD,   F64, F64, f64_modulo(a, b)) \
    \
    SELECT(NUMBER) \
    COMPARISONS(BINARY, NUMBER, number_order(a, b), 0) \
    UNARY(CAST,         NUMBER, I64,    number_make((U64)a, 0)) \
    UNARY(CAST,         NUMBER, U64,    number_from_u64(a)) \
    UNARY(CAST,         NUMBER, F64,    number_from_f64(a)) \
    UNARY(CAST,         F64,    NUMBER, number_to_f64(a)) \
    UNARY(CAST,         I64,    NUMBER, a.bits) \
    UNARY(CAST,         U64,    NUMBER, a.bits) \
    UNARY(IS_LOST,      BOOL,   NUMBER, a.tag == NUMBER_LOST) \
    UNARY(TRIM,         NUMBER, NUMBER, number_whole(a)) \
    UNARY(IS_EXACT,     BOOL,   NUMBER, number_is_exact(a)) \
    UNARY(IS_NAN,       BOOL,   NUMBER, number_is_nan(a)) \
    UNARY(FITS_I64,     BOOL,   NUMBER, a.tag == 0) \
    UNARY(FITS_U64,     BOOL,   NUMBER, a.tag == ((I64)a.bits < 0 ? NUMBER_UNSIGNED : 0)) \
    UNARY(NEGATE,       NUMBER, NUMBER, number_negated(a)) \
    UNARY(ABS,          NUMBER, NUMBER, (I64)a.bits < 0 && !number_is_unsigned(a) ? number_negated(a) : a) \
    UNARY(ROUND,        NUMBER, NUMBER, number_rounded(a)) \
    UNARY(INTEGER_BITS, I64,    NUMBER, number_integer_bits(a)) \
    BINARY(ROUND_TO,    NUMBER, NUMBER, number_rounded_to(a, (I64)b.bits)) \
    BINARY(FLOOR,       NUMBER, NUMBER, number_multiple(a, b, false)) \
    BINARY(CEIL,        NUMBER, NUMBER, number_multiple(a, b, true)) \
    BINARY(MUL,         NUMBER, NUMBER, number_product(a, b)) \
    BINARY(MOD,         NUMBER, NUMBER, number_modulo(a, b)) \
    BINARY(BIT_AND,     NUMBER, NUMBER, number_from_scaled(number_integer(a) & number_integer(b), 0)) \
    BINARY(BIT_OR,      NUMBER, NUMBER, number_from_scaled(number_integer(a) | number_integer(b), 0)) \
    BINARY(XOR,         NUMBER, NUMBER, number_from_scaled(number_integer(a) ^ number_integer(b), 0)) \
    BINARY(SHIFT_LEFT,  NUMBER, NUMBER, number_shifted(a, b, true)) \
    BINARY(SHIFT_RIGHT, NUMBER, NUMBER, number_shifted(a, b, false)) \
    BINARY(MEAN,        F64,    NUMBER, number_mean(a, b.bits)) \
    BINARY(TO_SECONDS,  NUMBER, I64,    number_make((U64)a, (U64)b)) \
    BINARY(TO_TICKS,    NUMBER, NUMBER, number_in_ticks(a, b.bits)) \
    BINARY(TO_DECIMAL,  NUMBER, NUMBER, number_is_exact(a) ? a : float_as_decimal(a, b.bits)) \
    BINARY(DIFFERS,     BOOL,   NUMBER, number_order(a, b) != 0 && !(number_is_nan(a) && number_is_nan(b))) \
    BINARY(ADD,         NUMBER, NUMBER, number_sum(a, b, false, false)) \
    BINARY(SUB,         NUMBER, NUMBER, number_sum(a, b, true, false)) \
    BINARY(ADD_WRAPPED, NUMBER, NUMBER, number_sum(a, b, false, true)) \
    BINARY(SUB_WRAPPED, NUMBER, NUMBER, number_sum(a, b, true, true)) \
    BINARY(MIN,         NUMBER, NUMBER, number_extreme(a, b, -1)) \
    BINARY(MAX,         NUMBER, NUMBER, number_extreme(a, b, 1)) \
    BINARY(RATIO,       F64,    NUMBER, number_to_f64(a) / number_to_f64(b)) \
    BINARY(CHANGE,      F64,    NUMBER, number_change(a, b)) \
    \
    SELECT(STRING) \
    COMPARISONS(BINARY, STRING, text_order(a, b), 0) \
    BINARY(CONTAINS, BOOL, STRING, text_contains(a, b)) \
    BINARY(STARTS_WITH, BOOL, STRING, text_starts_with(a, b)) \
    BINARY(DIFFERS, BOOL, STRING, a.length != b.length || text_order(a, b) != 0)

#define DEFINE_UNARY(op, R, T, expression) \
    PORTABLE R op##_##T##_##R(T a) { R result = expression; return result; }
#define DEFINE_BINARY(op, R, T, expression) \
    PORTABLE R op##_##T##_##R(T a, T b) { R result = expression; return result; }
#define DEFINE_SELECT(T) \
    PORTABLE T SELECT_##T##_##T(T a, T b, BOOL first) { return first ? a : b; }

/* clang-format on */

/* NOLINTNEXTLINE(bugprone-signed-char-misuse): I8 is a number, not a character */
FOR_EACH_OPERATION(DEFINE_UNARY, DEFINE_BINARY, DEFINE_SELECT)
