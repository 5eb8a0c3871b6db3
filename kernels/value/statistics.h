/* kernels/value/statistics.h: the states of the folds that are neither sums nor picks. All of them skip NaN. */
#pragma once

#include "kernels/value/sums.h"

PORTABLE F64 f64_nan(void)
{
    return f64_from_bits(0x7FF8000000000000);
}

/* The number as an f64 near it, and what that lacks. */
PORTABLE FloatSum number_in_two(NUMBER number)
{
    static const F64 units[] = {1,    1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8, 1e9,
                                1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18};
    if (!number_is_exact(number))
        return float_sum_make(f64_from_bits(number.bits));
    F64 unit = number.tag >= NUMBER_WHOLE ? 1 : units[number.tag], low = (F64)(U32)number.bits;
    F64 high = 4294967296.0 * (F64)(number_is_unsigned(number) ? (I64)(number.bits >> 32) : (I64)number.bits >> 32);
    F64 digits = high + low, near = digits / unit;
    FloatSum parts = {near, (fma(-near, unit, digits) + (low - (digits - high))) / unit};
    return parts;
}

/* A product as mantissa * 2^exponent. So no part of a run overflows unless the whole does, however it is grouped. */
typedef struct {
    F64 mantissa; /* from 0.5 up to 1 in magnitude, unless it is 0, infinite or NaN */
    I64 exponent;
} Product;

PORTABLE Product product_make(F64 value)
{
    int exponent = 0;
    F64 mantissa = frexp(value == value ? value : 1, &exponent);
    Product product = {mantissa, exponent};
    return product;
}

PORTABLE Product product_combine(Product a, Product b)
{
    F64 mantissa = a.mantissa * b.mantissa;
    bool is_small = fabs(mantissa) < 0.5;
    Product product = {is_small ? 2 * mantissa : mantissa, a.exponent + b.exponent - is_small};
    return product;
}

PORTABLE F64 product_value(Product product)
{
    const I64 far = 4096; /* past every f64 */
    return ldexp(product.mantissa, (int)(product.exponent < -far  ? -far
                                         : product.exponent > far ? far
                                                                  : product.exponent));
}

/* A compensated sum, and how many terms it has. */
typedef struct {
    FloatSum total;
    F64 count;
} Average;

PORTABLE Average average_make(F64 value)
{
    Average average = {float_sum_make(SUMMAND(value)), value == value ? 1.0 : 0.0};
    return average;
}

PORTABLE Average average_of_number(NUMBER number)
{
    FloatSum parts = number_in_two(number);
    Average average = average_make(parts.sum);
    average.total.error = parts.error;
    return average;
}

PORTABLE Average average_combine(Average a, Average b)
{
    Average average = {float_sum_combine(a.total, b.total), a.count + b.count};
    return average;
}

/* -0 if there are no terms. A mean of terms is never -0. */
PORTABLE F64 average_value(Average average)
{
    return average.count > 0 ? float_sum_value(average.total) / average.count + 0.0 : -0.0;
}

/* As `average_value`, but rounded only once, so that the mean of 0.1, 0.1 and 0.1 is 0.1. */
PORTABLE F64 average_closely(Average average)
{
    bool is_finite = average.total.sum - average.total.sum == 0 && average.total.error == average.total.error;
    if (!(average.count > 0) || !is_finite)
        return average_value(average);
    F64 near = average.total.sum / average.count;
    return near + (fma(-near, average.count, average.total.sum) + average.total.error) / average.count + 0.0;
}

/* The mean is origin + offset. The origin is one of the values, so that prices near 60,000 which differ in cents lose
 * none of their digits. */
typedef struct {
    F64 count, origin, offset;
    F64 squares; /* the sum of the squared distances from the mean */
} Moments;

PORTABLE Moments moments_make(F64 origin, F64 offset)
{
    Moments moments = {origin == origin ? 1.0 : 0.0, origin, offset, origin - origin}; /* an infinity gives NaN */
    return moments;
}

PORTABLE Moments moments_of_number(NUMBER number)
{
    FloatSum parts = number_in_two(number);
    return moments_make(parts.sum, parts.error);
}

/* The pairwise update of Chan, Golub and LeVeque. It adds only terms that are not negative. */
PORTABLE Moments moments_combine(Moments a, Moments b)
{
    if (a.count == 0 || b.count == 0)
        return a.count == 0 ? b : a;
    F64 count = a.count + b.count, share = b.count / count, step = (b.origin - a.origin) + (b.offset - a.offset);
    Moments moments = {count, a.origin, a.offset + step * share,
                       a.squares + b.squares + step * step * (a.count * share)};
    return moments;
}

/* -1 if there are fewer than two values. */
PORTABLE F64 moments_variance(Moments moments)
{
    return moments.count < 2 ? -1 : moments.squares / (moments.count - 1);
}

/* What some rows do to a moving average: they turn an earlier `y` into y * decay + gain. */
typedef struct {
    F64 decay, gain;
    F64 alone; /* the average if nothing comes before the rows; NO_AVERAGE if none of them has a value */
} Smoothing;

#define NO_AVERAGE 0x7FF8000100000000ULL /* the bits of a NaN that arithmetic does not make */

PORTABLE Smoothing smoothing_make(F64 value, F64 alpha)
{
    Smoothing own = {1 - alpha, alpha * value, value}, none = {1, -0.0, f64_from_bits(NO_AVERAGE)};
    return value == value ? own : none;
}

/* Testing for NaN first keeps a CPU from moving each average to an integer register and back. */
PORTABLE bool smoothing_is_empty(Smoothing a)
{
    return a.alone != a.alone && f64_bits(a.alone) >> 32 == NO_AVERAGE >> 32;
}

/* A decay is kept from underflowing. That would be slow, and an infinity times 0 would be NaN, where row by row it
 * stays infinite. */
PORTABLE Smoothing smoothing_combine(Smoothing a, Smoothing b)
{
    F64 continued = a.alone * b.decay + b.gain;
    Smoothing smoothing = {a.decay * b.decay + 1e-280, a.gain * b.decay + b.gain,
                           smoothing_is_empty(a) ? b.alone : continued};
    return smoothing;
}

/* -0 if no row has a value, and never otherwise. The average itself is NaN once it has met both inf and -inf. */
PORTABLE F64 smoothing_value(Smoothing a)
{
    return smoothing_is_empty(a) ? -0.0 : a.alone + 0.0;
}

/* clang-format off */

/* The first of some rows that has their least or greatest value. `beats` says whether `b.value` is the better. */
#define DEFINE_BEST_ROW(T, is_nan, beats) \
    typedef struct { \
        T value; \
        U32 distance; /* how many of the rows come after that one */ \
        U32 rows; \
    } BestRow##T; \
    PORTABLE BestRow##T best_row_make_##T(T value) { BestRow##T best = {value, 0, 1}; return best; } \
    PORTABLE BestRow##T best_row_combine_##T(BestRow##T a, BestRow##T b, int side) \
    { \
        bool is_later = (is_nan) || (beats); \
        BestRow##T best = {is_later ? b.value : a.value, is_later ? b.distance : a.distance + b.rows, a.rows + b.rows}; \
        return best; \
    }

DEFINE_BEST_ROW(F64, a.value != a.value, side < 0 ? b.value < a.value : b.value > a.value)
DEFINE_BEST_ROW(NUMBER, number_is_nan(a.value), number_order(b.value, a.value) == side)

/* clang-format on */
