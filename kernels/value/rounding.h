/* kernels/value/rounding.h: numbers rounded to some decimals, or cut down to integers. */
#pragma once

#include "kernels/value/number_functions.h"

/* The f64 nearest to the value rounded to `digits` decimals, which are from -18 to 18. Halves go away from zero. What
 * counts is the float's own value: 2.675 is a little less than it is written, and gives 2.67. */
PORTABLE_LARGE F64 f64_rounded_to(F64 value, I64 digits)
{
    F64 magnitude = fabs(value), unit = (F64)power_of_ten((U64)(digits < 0 ? -digits : digits));
    if (digits < 0) {
        F64 rest = fmod(magnitude, unit);
        return rest == rest ? copysign(magnitude + (2 * rest < unit ? -rest : unit - rest), value) : value;
    }
    F64 scaled = magnitude * unit, whole = floor(scaled), lost = fma(magnitude, unit, -scaled);
    /* From 2^53 on, the rounded decimal is nearer to this float than to any other. */
    return scaled < 0x1p53 ? copysign((whole + (scaled - whole - 0.5 + lost >= 0)) / unit, value) : value;
}

/* As `f64_rounded_to`, but an exact number stays exact. */
PORTABLE_COLD NUMBER number_rounded_to(NUMBER number, I64 digits)
{
    if (!number_is_exact(number))
        return number_from_f64(f64_rounded_to(f64_from_bits(number.bits), digits));
    I64 decimals = (I64)number_decimals(number);
    if (digits >= decimals)
        return number;
    U64 kept = (U64)(digits > 0 ? digits : 0), multiple = power_of_ten(kept - (U64)digits);
    I128 unit = (I128)power_of_ten((U64)decimals - kept) * multiple, value = number_scaled(number, (U64)decimals);
    return number_from_scaled((value + (value < 0 ? -unit : unit) / 2) / unit * multiple, kept);
}

/* The low 64 bits of the value's whole part, if an i64 or a u64 holds that; else 0. */
PORTABLE U64 f64_integer_bits(F64 value)
{
    if (value < 0)
        return value >= -0x1p63 ? (U64)(I64)value : 0;
    return value < 0x1p64 ? (U64)value : 0;
}

/* As `f64_integer_bits`, but meaningless for a fraction. An inexact -2^63 may be a lesser integer, rounded, and gives
 * 0. */
PORTABLE U64 number_integer_bits(NUMBER number)
{
    if (number_is_exact(number))
        return number_whole(number).bits;
    return f64_from_bits(number.bits) == -0x1p63 ? 0 : f64_integer_bits(f64_from_bits(number.bits));
}
