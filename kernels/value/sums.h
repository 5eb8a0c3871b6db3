/* kernels/value/sums.h: running totals that do not depend on how their terms are grouped: exactly so for integers and
 * decimals, and almost exactly for floats. NaN terms are skipped. */
#pragma once

#include "kernels/value/number_functions.h"

/* An I128 that needs no more alignment than a U64. */
typedef struct {
    U64 low, high;
} WideSum;

PORTABLE WideSum wide_make(I128 value)
{
    WideSum sum = {(U64)value, (U64)((U128)value >> 64)};
    return sum;
}

PORTABLE I128 wide_value(WideSum sum)
{
    return (I128)((U128)sum.high << 64 | sum.low);
}

PORTABLE WideSum wide_combine(WideSum a, WideSum b)
{
#ifdef __CUDACC__ /* the compiler's own 128-bit sum takes twice the instructions */
    asm("add.cc.u64 %0, %0, %2; addc.u64 %1, %1, %3;" : "+l"(a.low), "+l"(a.high) : "l"(b.low), "l"(b.high));
    return a;
#else
    return wide_make((I128)((U128)wide_value(a) + (U128)wide_value(b)));
#endif
}

/* The sum as a NUMBER; NUMBER_LOST if it fits neither i64 nor u64. */
PORTABLE NUMBER wide_number(WideSum sum)
{
    bool fits_i64 = sum.high == (U64)((I64)sum.low >> 63);
    return number_make(sum.low, fits_i64 ? 0 : sum.high ? NUMBER_LOST : NUMBER_UNSIGNED);
}

PORTABLE F64 wide_to_f64(WideSum sum)
{
    return wide_number(sum).tag ? scaled_to_f64(wide_value(sum), 0) : (F64)(I64)sum.low;
}

/* A compensated sum: `error` is what rounding has dropped from `sum`. `sum` is -0 exactly when every term so far was
 * NaN. */
typedef struct {
    F64 sum, error;
} FloatSum;

PORTABLE FloatSum float_sum_make(F64 value)
{
    FloatSum total = {value, -0.0}; /* adding -0 costs no instruction */
    return total;
}

/* A float of any type as a term of a FloatSum: NaN becomes -0, and -0 becomes 0. */
#define SUMMAND(value) ((value) == (value) ? (value) + 0 : -0.0f)

/* Knuth's two-sum finds the rounding error of one addition exactly. */
PORTABLE FloatSum float_sum_combine(FloatSum a, FloatSum b)
{
    F64 sum = a.sum + b.sum, from_b = sum - a.sum;
    FloatSum total = {sum, a.error + b.error + ((a.sum - (sum - from_b)) + (b.sum - from_b))};
    return total;
}

/* Once the sum is infinite its error is NaN, and the sum alone is right. */
PORTABLE F64 float_sum_value(FloatSum total)
{
    return fabs(total.error) > 0 ? total.sum + total.error : total.sum;
}

/* A sum of untyped numbers. Exact terms add up in `digits`, in units of 10^-decimals, and f64 terms in `rest`. */
typedef struct {
    WideSum digits; /* below 2^126 */
    FloatSum rest;
    U32 decimals;
    U32 marks; /* SUM_ flags */
} NumberSum;

enum {
    SUM_HAS_FLOAT = 1,
    SUM_HAS_LONG = 2, /* an integer without a point that f64 cannot hold */
    SUM_SPILLED = 4,  /* `digits` grew too large, and was moved into `rest` */
};

/* The slow path of `number_sum_make`, for an exact number. */
PORTABLE_LARGE NumberSum long_sum_make(NUMBER number)
{
    NumberSum total = {wide_make(number_scaled(number, number_decimals(number))),
                       {0, 0},
                       (U32)number_decimals(number),
                       number_refuses_f64(number) ? SUM_HAS_LONG : 0u};
    return total;
}

PORTABLE NumberSum number_sum_make(NUMBER number)
{
    NumberSum total = {{0, 0}, {0, 0}, 0, 0};
    if (number_is_short(number)) {
        total.digits = wide_make((I64)number.bits);
        total.decimals = (U32)number.tag;
    } else if (number_is_exact(number)) {
        return long_sum_make(number);
    } else if (!number_is_nan(number)) {
        total.rest.sum = f64_from_bits(number.bits);
        total.marks = SUM_HAS_FLOAT;
    }
    return total;
}

PORTABLE bool number_sum_can_grow(NumberSum total)
{
    return (total.digits.high + ((U64)1 << 58)) >> 59 == 0; /* below 2^122: ten times it still fits */
}

/* Rescales `total` to `decimals`, which is at least its own. Digits that could overflow move into `rest`. */
PORTABLE_COLD NumberSum number_sum_lined_up(NumberSum total, U32 decimals)
{
    for (; total.decimals < decimals && number_sum_can_grow(total); total.decimals++)
        total.digits = wide_make(wide_value(total.digits) * 10);
    if (!number_sum_can_grow(total)) {
        total.rest =
            float_sum_combine(total.rest, float_sum_make(scaled_to_f64(wide_value(total.digits), total.decimals)));
        total.digits = wide_make(0);
        total.marks |= SUM_SPILLED;
    }
    total.decimals = decimals;
    return total;
}

PORTABLE NumberSum number_sum_combine(NumberSum a, NumberSum b)
{
    U32 decimals = a.decimals > b.decimals ? a.decimals : b.decimals;
    if (a.decimals != decimals || !number_sum_can_grow(a))
        a = number_sum_lined_up(a, decimals);
    if (b.decimals != decimals || !number_sum_can_grow(b))
        b = number_sum_lined_up(b, decimals);
    NumberSum total = {wide_combine(a.digits, b.digits), float_sum_combine(a.rest, b.rest), decimals,
                       a.marks | b.marks};
    return total;
}

PORTABLE_COLD F64 number_sum_to_f64(NumberSum total)
{
    FloatSum exact = float_sum_make(scaled_to_f64(wide_value(total.digits), total.decimals));
    return float_sum_value(float_sum_combine(total.rest, exact));
}

/* The slow path of `number_sum_value`. With `wrap`, an integer wraps around as i64 does. */
PORTABLE_COLD NUMBER long_number_sum(NumberSum total, bool wrap)
{
    I128 digits = wide_value(total.digits), unit = power_of_ten(total.decimals);
    bool is_exact = !(total.marks & (SUM_HAS_FLOAT | SUM_SPILLED));
    if (is_exact && wrap && wide_modulo(digits, unit) == 0)
        return number_make((U64)(digits / unit), 0);
    NUMBER sum = is_exact ? number_from_total(digits, total.decimals) : number_from_f64(number_sum_to_f64(total));
    return sum.tag == NUMBER_FLOAT && total.marks & SUM_HAS_LONG ? number_make(0, NUMBER_LOST) : sum;
}

/* Whether the total is just its `digits`, and they fit an I64. */
PORTABLE bool number_sum_is_short(NumberSum total)
{
    return !(total.marks & (SUM_HAS_FLOAT | SUM_SPILLED)) && !wide_number(total.digits).tag;
}

/* The total for a mean: rounded to f64 if need be, and so never NUMBER_LOST. */
PORTABLE NUMBER number_sum_rounded(NumberSum total)
{
    return number_sum_is_short(total) ? number_make(total.digits.low, total.decimals)
                                      : number_from_f64(number_sum_to_f64(total));
}

PORTABLE NUMBER number_sum_value(NumberSum total, bool wrap)
{
    return number_sum_is_short(total) ? number_make(total.digits.low, total.decimals) : long_number_sum(total, wrap);
}
