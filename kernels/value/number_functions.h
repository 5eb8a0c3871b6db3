/* kernels/value/number_functions.h: what expressions do to untyped numbers, beyond the sums and comparisons of
 * number_math.h. */
#pragma once

#include "kernels/value/number_math.h"

/* A remainder takes the sign of the divisor, as in Python. The program reports a divisor of 0. */
PORTABLE I64 i64_modulo(I64 a, I64 b)
{
    I64 rest = b == 0 || b == -1 ? 0 : a % b;
    return rest && (rest < 0) != (b < 0) ? rest + b : rest;
}

PORTABLE_COLD I128 wide_modulo(I128 a, I128 b)
{
    if (a == (I64)a && b == (I64)b)
        return i64_modulo((I64)a, (I64)b);
    I128 rest = b ? a % b : 0;
    return rest && (rest < 0) != (b < 0) ? rest + b : rest;
}

PORTABLE_COLD F64 f64_modulo(F64 a, F64 b)
{
    F64 rest = fmod(a, b);
    return rest == 0 ? copysign(0.0, b) : (rest < 0) != (b < 0) ? rest + b : rest;
}

/* The value of an integer; meaningless for other numbers. */
PORTABLE I128 number_integer(NUMBER number)
{
    number = number_whole(number);
    return number.tag == NUMBER_UNSIGNED ? (I128)number.bits : (I128)(I64)number.bits;
}

/* `value`, which must fit 64 bits, as 3.0 or as 3. */
PORTABLE_COLD NUMBER number_from_integer(I128 value, bool has_point)
{
    return number_from_scaled(has_point ? value * 10 : value, has_point);
}

/* `result`, which was computed from `a` and `b` in f64; or NUMBER_LOST if either must not be rounded. */
PORTABLE NUMBER number_unless_rounded(F64 result, NUMBER a, NUMBER b)
{
    return number_refuses_f64(a) || number_refuses_f64(b) ? number_make(0, NUMBER_LOST) : number_from_f64(result);
}

/* digits * 10^-decimals, exact if it fits a NUMBER. If it does not, it is NUMBER_LOST without decimals, and is
 * otherwise rounded to f64. */
PORTABLE_COLD NUMBER number_from_total(I128 digits, U64 decimals)
{
    NUMBER number = number_from_scaled(digits, decimals);
    if (number.tag != NUMBER_LOST || !decimals)
        return number;
    return number_from_f64(scaled_to_f64(digits, decimals));
}

PORTABLE_COLD NUMBER number_negated(NUMBER number)
{
    if (!number_is_exact(number))
        return number_from_f64(-f64_from_bits(number.bits));
    return number_from_total(-number_scaled(number, number_decimals(number)), number_decimals(number));
}

PORTABLE bool fits_18_digits(I128 digits)
{
    return digits > -1000000000000000000 && digits < 1000000000000000000;
}

/* The slow path of `number_product`. */
PORTABLE_COLD NUMBER long_product(NUMBER a, NUMBER b)
{
    if (number_is_exact(a) && number_is_exact(b)) {
        NUMBER left = number_whole(a), right = number_whole(b);
        bool has_point = number_common_decimals(a, b), are_whole = !number_common_decimals(left, right);
        /* Only two unsigned numbers make a product past 127 bits. Any other value past 64 bits serves as well. */
        I128 digits = number_is_unsigned(a) && number_is_unsigned(b)
                          ? (I128)1 << 64
                          : number_scaled(left, number_decimals(left)) * number_scaled(right, number_decimals(right));
        U64 decimals = number_decimals(left) + number_decimals(right);
        for (; decimals && (decimals > NUMBER_MAX_DECIMALS || !fits_18_digits(digits)) && digits % 10 == 0; decimals--)
            digits /= 10;
        bool fits = are_whole ? digits == (I64)digits || digits == (I128)(U64)digits
                              : decimals <= NUMBER_MAX_DECIMALS && fits_18_digits(digits);
        if (fits)
            return decimals ? number_make((U64)digits, decimals) : number_from_integer(digits, has_point);
        if (!has_point)
            return number_make(0, NUMBER_LOST);
    }
    return number_unless_rounded(number_to_f64(a) * number_to_f64(b), a, b);
}

/* a * b. A product of whole numbers is exact if it fits 64 bits, and any other product of exact numbers if it fits 18
 * digits. A longer one is computed in f64, or is NUMBER_LOST if neither factor has a point. */
PORTABLE NUMBER number_product(NUMBER a, NUMBER b)
{
    bool are_short = a.tag + b.tag <= NUMBER_MAX_DECIMALS && (I64)a.bits == (I32)a.bits && (I64)b.bits == (I32)b.bits;
    if (are_short && fits_18_digits((I64)(a.bits * b.bits)))
        return number_make(a.bits * b.bits, a.tag + b.tag);
    return long_product(a, b);
}

PORTABLE_COLD NUMBER number_modulo(NUMBER a, NUMBER b)
{
    if (!number_is_integer(a) || !number_is_integer(b))
        return number_unless_rounded(f64_modulo(number_to_f64(a), number_to_f64(b)), a, b);
    return number_from_integer(wide_modulo(number_integer(a), number_integer(b)), number_common_decimals(a, b));
}

/* The nearest multiple of a positive `step` at or below the number, or at or above it. */
PORTABLE_COLD NUMBER number_multiple(NUMBER number, NUMBER step, bool upward)
{
    if (!number_is_exact(number) || !number_is_exact(step)) {
        F64 size = number_to_f64(step), steps = number_to_f64(number) / size;
        return number_unless_rounded((upward ? ceil(steps) : floor(steps)) * size, number, step);
    }
    U64 decimals = number_common_decimals(number, step);
    I128 digits = number_scaled(number, decimals), size = number_scaled(step, decimals);
    return number_from_total(digits - wide_modulo(digits, upward ? -size : size), decimals);
}

/* total / count, rounded only once where possible, so that the mean of 0.1, 0.1 and 0.1 is 0.1. */
PORTABLE_COLD F64 number_mean(NUMBER total, U64 count)
{
    U128 divisor = (U128)power_of_ten(number_decimals(total)) * count;
    if (!number_is_exact(total) || !count || divisor >> 53)
        return number_to_f64(total) / (F64)count;
    return quotient_to_f64(number_scaled(total, number_decimals(total)), (U64)divisor);
}

/* Rounds to an integer. Halves go away from zero. */
PORTABLE_COLD NUMBER number_rounded(NUMBER number)
{
    if (!number_is_exact(number))
        return number_from_f64(round(f64_from_bits(number.bits)));
    if (!number_stored_decimals(number))
        return number;
    I64 digits = (I64)number.bits, unit = (I64)power_of_ten(number.tag), rest = digits % unit;
    return number_from_integer(digits / unit + (2 * rest >= unit) - (2 * rest <= -unit), true);
}

/* Shifts the bits of an integer by `count`, which is an integer and not negative. */
PORTABLE_COLD NUMBER number_shifted(NUMBER number, NUMBER count, bool left)
{
    I128 value = number_integer(number);
    U64 bits = number_whole(count).bits < 64 ? number_whole(count).bits : 64;
    if (left && value && bits == 64)
        return number_make(0, NUMBER_LOST);
    return number_from_scaled(left ? value * ((I128)1 << bits) : value >> bits, 0);
}

/* Rounds an f64 to an exact number with at most `decimals` decimals, which may be up to 9. */
PORTABLE_COLD NUMBER float_as_decimal(NUMBER number, U64 decimals)
{
    F64 value = f64_from_bits(number.bits), whole = trunc(value);
    if (!(fabs(value) < 9e18))
        return number_make(0, NUMBER_LOST);
    I64 unit = (I64)power_of_ten(decimals);
    return number_whole(
        number_from_scaled((I128)(I64)whole * unit + (I64)round((value - whole) * (F64)unit), decimals));
}

/* Converts exact seconds to ticks of 10^-decimals seconds. The result has no trailing zeros, and has a fraction only if
 * the time lies between two ticks. */
PORTABLE_COLD NUMBER number_in_ticks(NUMBER seconds, U64 decimals)
{
    if (!number_is_exact(seconds))
        return seconds;
    return number_whole(
        number_from_scaled(number_scaled(seconds, number_decimals(seconds) + decimals), number_decimals(seconds)));
}
