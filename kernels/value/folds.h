/* kernels/value/folds.h: the folds, which accumulate values over a run. Both back ends are built from this table.
 *
 * A row of the table is (fold, result type, operand type, state type, lift, combine, finish). `lift` turns one row's
 * value `a`, and for a few folds a `second` operand, into a state, `combine` merges a state `a` with the state `b` of
 * the rows that follow, and `finish` turns a state `a` into the result. `combine` is associative, so tiles, threads and
 * batches may each take a part of a run. A run has at least one row, so no fold needs an empty state.
 */
#pragma once

#include "kernels/value/half.h"
#include "kernels/value/statistics.h"

/* The slow path of `number_best`. On a tie an exact number beats an f64: 1e-1 ties with many exact numbers, and the
 * result must not depend on their order. */
PORTABLE_LARGE NUMBER mixed_best(NUMBER a, NUMBER b, int side)
{
    if (number_is_nan(a) || number_is_nan(b))
        return number_is_nan(a) ? b : a;
    return number_is_exact(a) ? number_extreme(a, b, side) : number_extreme(b, a, side);
}

/* The lesser (`side` -1) or greater (1) of `a` and `b`, ignoring NaN. */
PORTABLE NUMBER number_best(NUMBER a, NUMBER b, int side)
{
    if (!numbers_line_up(a, b))
        return mixed_best(a, b, side);
    return (side < 0 ? (I64)b.bits < (I64)a.bits : (I64)b.bits > (I64)a.bits) ? b : a;
}

/* clang-format off */

#define DEFINE_MARKED(T) \
    typedef struct { T value; BOOL mark; } Marked##T; \
    PORTABLE Marked##T marked_##T(T value, BOOL mark) { Marked##T marked = {value, mark}; return marked; }

DEFINE_MARKED(U8) DEFINE_MARKED(U16) DEFINE_MARKED(U32) DEFINE_MARKED(U64) DEFINE_MARKED(NUMBER)

/* Folds that pick one of the values. They only move bits, so each serves every type of its size. LATEST picks the last
 * value whose `second` operand, a flag, was set. */
#define PICKS(FOLD, T) \
    FOLD(FIRST,  T, T, T,         a,                   a,              a) \
    FOLD(LAST,   T, T, T,         a,                   b,              a) \
    FOLD(LATEST, T, T, Marked##T, marked_##T(a, second != 0), b.mark ? b : a, a.value)

#define BIT_FOLDS(FOLD, T) \
    PICKS(FOLD, T) \
    FOLD(XOR,         T, T, T, a, a ^ b, a) \
    FOLD(SUM_WRAPPED, T, T, T, a, a + b, a)

#define EXTREMES(FOLD, T, State, least_lift, most_lift, finish) \
    FOLD(MIN, T, T, State, least_lift, a < b ? a : b, finish) \
    FOLD(MAX, T, T, State, most_lift,  a > b ? a : b, finish)

/* Integers of up to 16 bits, 2^47 of which can be summed in an I64. */
#define NARROW_INTEGER_FOLDS(FOLD, T) \
    EXTREMES(FOLD, T, T, a, a, a) \
    FOLD(SUM, I64, T, I64, a, (U64)a + (U64)b, a)

#define WIDE_INTEGER_FOLDS(FOLD, T) \
    EXTREMES(FOLD, T, T, a, a, a) \
    FOLD(SUM,         NUMBER, T, WideSum, wide_make(a), wide_combine(a, b), wide_number(a)) \
    FOLD(SUM_ROUNDED, F64,    T, WideSum, wide_make(a), wide_combine(a, b), wide_to_f64(a))

/* Floats are compared as signed integers. With the magnitude bits of a negative float flipped, the integers are in the
 * floats' order, and -0 is below 0. A NaN becomes `far_end`, which loses to every number and converts back to a NaN. */
#define FLIPPED(I, top, bits) (I)((I)(bits) < 0 ? (I)(bits) ^ (top) : (I)(bits))
#define FLOAT_RANK(I, top, infinity, bits, far_end) \
    (((I)(bits) & (top)) > (infinity) ? (far_end) : FLIPPED(I, top, bits))
#define FLOAT_EXTREMES(FOLD, T, I, top, infinity, bits, from_bits) \
    EXTREMES(FOLD, T, I, FLOAT_RANK(I, top, infinity, bits(a), top), FLOAT_RANK(I, top, infinity, bits(a), ~(top)), \
             from_bits(FLIPPED(I, top, a)))

#define BEST_ROWS(FOLD, T) \
    FOLD(SINCE_MIN, U32, T, BestRow##T, best_row_make_##T(a), best_row_combine_##T(a, b, -1), a.distance) \
    FOLD(SINCE_MAX, U32, T, BestRow##T, best_row_make_##T(a), best_row_combine_##T(a, b, 1),  a.distance)

#define FOR_EACH_FOLD(FOLD) \
    BIT_FOLDS(FOLD, U8) \
    BIT_FOLDS(FOLD, U16) \
    BIT_FOLDS(FOLD, U32) \
    BIT_FOLDS(FOLD, U64) \
    PICKS(FOLD, NUMBER) \
    FOLD(LENGTH, I64, BOOL, I64, 1, (U64)a + (U64)b, a) \
    \
    NARROW_INTEGER_FOLDS(FOLD, BOOL) \
    NARROW_INTEGER_FOLDS(FOLD, U8) \
    NARROW_INTEGER_FOLDS(FOLD, I8) \
    NARROW_INTEGER_FOLDS(FOLD, U16) \
    NARROW_INTEGER_FOLDS(FOLD, I16) \
    WIDE_INTEGER_FOLDS(FOLD, U32) \
    WIDE_INTEGER_FOLDS(FOLD, I32) \
    WIDE_INTEGER_FOLDS(FOLD, U64) \
    WIDE_INTEGER_FOLDS(FOLD, I64) \
    \
    FLOAT_EXTREMES(FOLD, F16,  I16, 0x7FFF,               0x7C00,               (U16),    (F16)) \
    FLOAT_EXTREMES(FOLD, BF16, I16, 0x7FFF,               0x7F80,               (U16),    (BF16)) \
    FLOAT_EXTREMES(FOLD, F32,  I32, 0x7FFFFFFF,           0x7F800000,           f32_bits, f32_from_bits) \
    FLOAT_EXTREMES(FOLD, F64,  I64, 0x7FFFFFFFFFFFFFFFLL, 0x7FF0000000000000LL, f64_bits, f64_from_bits) \
    FOLD(SUM, F64, F32, FloatSum, float_sum_make(SUMMAND(a)), float_sum_combine(a, b), float_sum_value(a)) \
    FOLD(SUM, F64, F64, FloatSum, float_sum_make(SUMMAND(a)), float_sum_combine(a, b), float_sum_value(a)) \
    \
    FOLD(MIN,         NUMBER, NUMBER, NUMBER,    a,                  number_best(a, b, -1), a) \
    FOLD(MAX,         NUMBER, NUMBER, NUMBER,    a,                  number_best(a, b, 1),  a) \
    FOLD(SUM,         NUMBER, NUMBER, NumberSum, number_sum_make(a), number_sum_combine(a, b), number_sum_value(a, false)) \
    FOLD(SUM_WRAPPED, NUMBER, NUMBER, NumberSum, number_sum_make(a), number_sum_combine(a, b), number_sum_value(a, true)) \
    FOLD(SUM_ROUNDED, NUMBER, NUMBER, NumberSum, number_sum_make(a), number_sum_combine(a, b), number_sum_rounded(a)) \
    \
    FOLD(MEAN,     F64, F64,    Average,   average_make(a),           average_combine(a, b),   average_value(a)) \
    FOLD(MEAN,     F64, NUMBER, Average,   average_of_number(a),      average_combine(a, b),   average_closely(a)) \
    FOLD(PRODUCT,  F64, F64,    Product,   product_make(a),           product_combine(a, b),   product_value(a)) \
    FOLD(VARIANCE, F64, F64,    Moments,   moments_make(a, 0),        moments_combine(a, b),   moments_variance(a)) \
    FOLD(VARIANCE, F64, NUMBER, Moments,   moments_of_number(a),      moments_combine(a, b),   moments_variance(a)) \
    FOLD(SMOOTH,   F64, F64,    Smoothing, smoothing_make(a, second), smoothing_combine(a, b), smoothing_value(a)) \
    BEST_ROWS(FOLD, F64) \
    BEST_ROWS(FOLD, NUMBER)

#define DEFINE_FOLD(op, R, T, State, lift, combine, finish) \
    PORTABLE State LIFT_##op##_##T(T a, F64 second) { (void)a, (void)second; State state = lift; return state; } \
    PORTABLE State COMBINE_##op##_##T(State a, State b) { (void)a, (void)b; State state = combine; return state; } \
    PORTABLE R FINISH_##op##_##T(State a) { R result = finish; return result; }

    /* clang-format on */

    /* NOLINTNEXTLINE(bugprone-signed-char-misuse): I8 is a number, not a character */
    FOR_EACH_FOLD(DEFINE_FOLD)
