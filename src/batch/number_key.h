/* batch/number_key.h: untyped numbers as keys of a table. */
#pragma once

#include "kernels/text/shortest_decimal.h"
#include "kernels/value/number_math.h"

/* Gives one form to all untyped numbers that are equal as keys: 2.0 and 2e0 become 2, and 1e-1 becomes 0.1. */
static inline NUMBER number_as_key(NUMBER number)
{
    if (number_is_exact(number))
        return number_whole(number);
    F64 value = f64_from_bits(number.bits);
    if (isnan(value))
        return number_from_f64(NAN);
    if (value == trunc(value))
        return value < -0x1p63 || value >= 0x1p64 ? number : number_from_scaled((I128)value, 0);
    ShortDecimal decimal = shortest_decimal(F64_FORMAT, f64_bits(fabs(value)));
    if (-decimal.exponent > NUMBER_MAX_DECIMALS)
        return number;
    return number_make(value < 0 ? -decimal.digits : decimal.digits, (U64)-decimal.exponent);
}
