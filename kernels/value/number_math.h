/* kernels/value/number_math.h: arithmetic on untyped numbers. A result is exact wherever it can be, and is otherwise
 * computed in f64. If f64 would round an integer without a point, the result is NUMBER_LOST, for the program to report.
 */
#pragma once

#include "kernels/value/values.h"

/* `exponent` is at most 19. It needs no table, so the compiler can fold a known exponent. */
PORTABLE U64 power_of_ten(U64 exponent)
{
    U32 low = (exponent & 1 ? 10u : 1u) * (exponent & 2 ? 100u : 1u) * (exponent & 4 ? 10000u : 1u);
    return low * (exponent & 16 ? 10000000000000000ull : exponent & 8 ? 100000000ull : 1ull);
}

PORTABLE NUMBER number_make(U64 bits, U64 tag)
{
    NUMBER number = {bits, tag};
    return number;
}

PORTABLE NUMBER number_from_u64(U64 value)
{
    return number_make(value, value >> 63 ? NUMBER_UNSIGNED : 0);
}

PORTABLE NUMBER number_from_f64(F64 value)
{
    return number_make(f64_bits(value), NUMBER_FLOAT);
}

PORTABLE bool number_is_exact(NUMBER number)
{
    return number.tag <= NUMBER_UNSIGNED;
}

PORTABLE bool number_is_nan(NUMBER number)
{
    return !number_is_exact(number) && f64_from_bits(number.bits) != f64_from_bits(number.bits);
}

PORTABLE bool number_is_unsigned(NUMBER number)
{
    return number.tag == NUMBER_UNSIGNED || number.tag == NUMBER_WHOLE_UNSIGNED;
}

/* How many digits of `bits` lie after the point. */
PORTABLE U64 number_stored_decimals(NUMBER number)
{
    return number.tag <= NUMBER_MAX_DECIMALS ? number.tag : 0;
}

/* Above 0 for every exact number with a point, so that a result computed at these decimals has a point too. */
PORTABLE U64 number_decimals(NUMBER number)
{
    return number.tag <= NUMBER_MAX_DECIMALS ? number.tag : number.tag < NUMBER_UNSIGNED;
}

PORTABLE U64 number_common_decimals(NUMBER a, NUMBER b)
{
    return number_decimals(a) > number_decimals(b) ? number_decimals(a) : number_decimals(b);
}

/* An exact number in units of 10^-decimals, where `decimals` is at least the number's own. At most 124 bits. */
PORTABLE I128 number_scaled(NUMBER number, U64 decimals)
{
    I128 digits = number_is_unsigned(number) ? (I128)number.bits : (I128)(I64)number.bits;
    return digits * (I128)power_of_ten(decimals - number_stored_decimals(number));
}

/* 2.50 becomes 2.5, and 3.0 the integer 3. */
PORTABLE_COLD NUMBER number_trimmed(NUMBER number)
{
    number = number_plainly_tagged(number);
    while (number_decimals(number) && (I64)number.bits % 10 == 0)
        number = number_make((U64)((I64)number.bits / 10), number.tag - 1);
    return number;
}

/* As `number_trimmed`, but quick for a number that has no decimals. */
PORTABLE NUMBER number_whole(NUMBER number)
{
    return number_decimals(number) ? number_trimmed(number) : number;
}

PORTABLE bool number_is_integer(NUMBER number)
{
    return number_is_exact(number) && number_decimals(number_whole(number)) == 0;
}

/* digits * 10^-decimals as an exact number, or NUMBER_LOST if 64 bits cannot hold it. */
PORTABLE_COLD NUMBER number_from_scaled(I128 digits, U64 decimals)
{
    bool has_point = decimals;
    while (digits != (I64)digits && decimals && digits % 10 == 0) {
        digits /= 10;
        decimals--;
    }
    if (digits == (I64)digits)
        return number_make((U64)digits, has_point && !decimals ? (U64)NUMBER_WHOLE : decimals);
    if (decimals || digits != (I128)(U64)digits)
        return number_make((U64)digits, NUMBER_LOST);
    return number_make((U64)digits, has_point ? NUMBER_WHOLE_UNSIGNED : NUMBER_UNSIGNED);
}

/* digits / divisor, rounded once. An f64 must hold `divisor` exactly. */
PORTABLE_COLD F64 quotient_to_f64(I128 digits, U64 divisor)
{
    U128 magnitude = (U128)(digits < 0 ? -digits : digits);
    F64 unit = digits < 0 ? -1 : 1;
    if (magnitude >> 53 == 0)
        return unit * (F64)(U64)magnitude / (F64)divisor;
    /* A quotient of 57 bits or more, its lowest bit set if anything was dropped, rounds as the true one does. */
    for (; magnitude >> 120 == 0; unit /= 256)
        magnitude <<= 8;
    U128 quotient = magnitude / divisor;
    quotient |= quotient * divisor != magnitude;
    for (; quotient >> 64; unit *= 16)
        quotient = quotient >> 4 | ((quotient & 15) != 0);
    return unit * (F64)(U64)quotient;
}

PORTABLE F64 scaled_to_f64(I128 digits, U64 decimals)
{
    return quotient_to_f64(digits, power_of_ten(decimals));
}

/* Whether the number has plain decimals, and digits that an f64 holds exactly. */
PORTABLE bool number_is_short(NUMBER number)
{
    return number.tag <= NUMBER_MAX_DECIMALS && (number.bits + ((U64)1 << 53)) >> 54 == 0;
}

PORTABLE_LARGE F64 exact_to_f64(NUMBER number)
{
    if (number_is_short(number))
        return (F64)(I64)number.bits / (F64)(I64)power_of_ten(number.tag);
    return scaled_to_f64(number_scaled(number, number_decimals(number)), number_decimals(number));
}

PORTABLE F64 number_to_f64(NUMBER number)
{
    return number_is_exact(number) ? exact_to_f64(number) : f64_from_bits(number.bits);
}

/* The sign of (number - number_to_f64(number)) for a whole number, and 0 for any other. */
PORTABLE_COLD int number_rounding_loss(NUMBER number)
{
    if (!number_is_integer(number))
        return 0;
    F64 rounded = number_to_f64(number);
    if (rounded >= 18446744073709551616.0)
        return -1;
    I128 loss = number_scaled(number_trimmed(number), 0) - (rounded < 0 ? (I128)(I64)rounded : (I128)(U64)rounded);
    return (loss > 0) - (loss < 0);
}

/* Whether the number is an integer without a point that f64 cannot hold. */
PORTABLE bool number_refuses_f64(NUMBER number)
{
    return !number_decimals(number) && number_is_exact(number) && !number_is_short(number) &&
           number_rounding_loss(number);
}

/* Whether `a` and `b` can be added or compared as plain I64s: they have the same decimals, and are too short to
 * overflow. */
PORTABLE bool numbers_line_up(NUMBER a, NUMBER b)
{
    U64 bias = (U64)1 << 62;
    return a.tag == b.tag && a.tag <= NUMBER_MAX_DECIMALS && ((a.bits + bias) | (b.bits + bias)) >> 63 == 0;
}

/* The slow path of `number_sum`, for numbers that do not line up. */
PORTABLE_COLD NUMBER mixed_sum(NUMBER a, NUMBER b, bool subtract, bool wrap)
{
    if (number_is_exact(a) && number_is_exact(b)) {
        if (wrap && number_is_integer(a) && number_is_integer(b)) {
            U64 left = number_trimmed(a).bits, right = number_trimmed(b).bits;
            return number_make(subtract ? left - right : left + right, 0);
        }
        U64 decimals = number_common_decimals(a, b);
        I128 left = number_scaled(a, decimals), right = number_scaled(b, decimals);
        NUMBER sum = number_from_scaled(subtract ? left - right : left + right, decimals);
        if (sum.tag != NUMBER_LOST || !decimals)
            return sum;
    }
    if (number_refuses_f64(a) || number_refuses_f64(b))
        return number_make(0, NUMBER_LOST);
    return number_from_f64(subtract ? number_to_f64(a) - number_to_f64(b) : number_to_f64(a) + number_to_f64(b));
}

/* a + b or a - b. With `wrap`, two integers wrap around as i64 does. */
PORTABLE NUMBER number_sum(NUMBER a, NUMBER b, bool subtract, bool wrap)
{
    if (numbers_line_up(a, b))
        return number_make(subtract ? a.bits - b.bits : a.bits + b.bits, a.tag);
    return mixed_sum(a, b, subtract, wrap);
}

/* (a - b) / b, with the difference taken before anything is rounded. */
PORTABLE_COLD F64 number_change(NUMBER a, NUMBER b)
{
    if (!number_is_exact(a) || !number_is_exact(b))
        return (number_to_f64(a) - number_to_f64(b)) / number_to_f64(b);
    U64 decimals = number_common_decimals(a, b);
    return scaled_to_f64(number_scaled(a, decimals) - number_scaled(b, decimals), decimals) / number_to_f64(b);
}

enum { ORDER_NONE = 2 }; /* an order other than -1, 0 and 1: one side is NaN */

/* The slow path of `number_order`, for numbers that do not line up. */
PORTABLE_COLD int mixed_order(NUMBER a, NUMBER b)
{
    if (number_is_exact(a) && number_is_exact(b)) {
        U64 decimals = number_common_decimals(a, b);
        I128 left = number_scaled(a, decimals), right = number_scaled(b, decimals);
        return (left > right) - (left < right);
    }
    F64 left = number_to_f64(a), right = number_to_f64(b);
    if (left == right)
        return number_rounding_loss(a) - number_rounding_loss(b);
    return left < right ? -1 : left > right ? 1 : ORDER_NONE;
}

/* -1, 0 or 1 as `a` is below, equal to or above `b`; or ORDER_NONE. */
PORTABLE int number_order(NUMBER a, NUMBER b)
{
    return numbers_line_up(a, b) ? ((I64)a.bits > (I64)b.bits) - ((I64)a.bits < (I64)b.bits) : mixed_order(a, b);
}

/* The lesser (`side` -1) or greater (1) of `a` and `b`. NaN if either is NaN; -0 is below 0. */
PORTABLE NUMBER number_extreme(NUMBER a, NUMBER b, int side)
{
    int order = number_order(a, b);
    if (order == ORDER_NONE)
        return number_is_nan(a) ? a : b;
    if (order == 0)
        order = (int)(f64_bits(number_to_f64(b)) >> 63) - (int)(f64_bits(number_to_f64(a)) >> 63);
    return order == -side ? b : a;
}
