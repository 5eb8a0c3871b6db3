/* kernels/text/parse_number.h: a scanned decimal as an integer, a float or a NUMBER. */
#pragma once

#include "kernels/text/nearest_float.h"

typedef enum { DECIMAL_FITS, DECIMAL_NOT_WHOLE, DECIMAL_TOO_LARGE } DecimalFit;

/* The decimal's magnitude as an integer. */
PORTABLE DecimalFit decimal_whole_magnitude(const Decimal *decimal, U64 *magnitude)
{
    U64 significand = decimal->significand;
    I64 exponent = decimal->exponent;
    *magnitude = significand;
    if (decimal->form >= DECIMAL_INFINITY)
        return DECIMAL_NOT_WHOLE;
    if (decimal->dropped)
        return exponent < decimal->dropped ? DECIMAL_NOT_WHOLE : DECIMAL_TOO_LARGE;
    if (exponent == 0 || significand == 0)
        return DECIMAL_FITS;
    if (exponent > SMALL_POWER_MAX)
        return DECIMAL_TOO_LARGE;
    if (exponent > 0) {
        U128 product = (U128)significand * SMALL_POWERS[exponent];
        *magnitude = (U64)product;
        return product >> 64 ? DECIMAL_TOO_LARGE : DECIMAL_FITS;
    }
    if (-exponent > SMALL_POWER_MAX || significand % SMALL_POWERS[-exponent] != 0)
        return DECIMAL_NOT_WHOLE;
    *magnitude = significand / SMALL_POWERS[-exponent];
    return DECIMAL_FITS;
}

/* Negates `magnitude` if the decimal is negative. There is no branch, since signs in data are hard to predict. */
PORTABLE U64 decimal_apply_sign(const Decimal *decimal, U64 magnitude)
{
    return (magnitude ^ -(U64)decimal->negative) + decimal->negative;
}

/* Converts to an integer from `least`, which is 0 or below, to `most`. `bits` is set only if the decimal fits. */
PORTABLE_LARGE DecimalFit decimal_to_integer(const Decimal *decimal, I64 least, U64 most, U64 *bits)
{
    U64 magnitude;
    DecimalFit fit = decimal_whole_magnitude(decimal, &magnitude);
    if (fit != DECIMAL_FITS)
        return fit;
    if (magnitude > most + ((-(U64)least - most) & -(U64)decimal->negative))
        return DECIMAL_TOO_LARGE;
    *bits = decimal_apply_sign(decimal, magnitude);
    return DECIMAL_FITS;
}

/* `bits` is always set: to an infinity if the decimal is too large. */
PORTABLE_LARGE DecimalFit decimal_to_float(const Decimal *decimal, FloatFormat format, U64 *bits)
{
    U64 sign = decimal->negative * float_sign_bit(format);
    if (decimal->form >= DECIMAL_INFINITY) {
        U64 quiet_nan = (U64)(decimal->form == DECIMAL_NAN) << (format.fraction_bits - 1);
        *bits = sign | float_infinity(format) | quiet_nan;
        return DECIMAL_FITS;
    }
    U64 magnitude = nearest_float(decimal, format);
    *bits = sign | magnitude;
    return magnitude == float_infinity(format) ? DECIMAL_TOO_LARGE : DECIMAL_FITS;
}

/* False if a NUMBER cannot hold the decimal exactly. Trailing zeros are kept where they fit, so that a column written
 * with fixed decimals has one tag throughout. */
PORTABLE bool decimal_to_exact_number(const Decimal *decimal, NUMBER *number)
{
    if (decimal->form != DECIMAL_PLAIN || decimal->dropped)
        return false;
    U64 most = (1ull << 63) - 1 + decimal->negative;
    U64 magnitude = decimal->significand;
    I64 decimals = -decimal->exponent;
    for (; decimals > 0 && (decimals > NUMBER_MAX_DECIMALS || magnitude > most); decimals--) {
        if (magnitude % 10 != 0)
            return false;
        magnitude /= 10;
    }
    if (decimals < 0) {
        if (decimal_whole_magnitude(decimal, &magnitude) != DECIMAL_FITS)
            return false;
        decimals = 0;
    }
    number->bits = decimal_apply_sign(decimal, magnitude);
    number->tag = magnitude > most ? (U64)NUMBER_UNSIGNED : (U64)decimals;
    return magnitude <= most || !decimal->negative;
}

PORTABLE DecimalFit decimal_to_number(const Decimal *decimal, NUMBER *number)
{
    if (decimal_to_exact_number(decimal, number))
        return DECIMAL_FITS;
    number->tag = NUMBER_FLOAT;
    return decimal_to_float(decimal, F64_FORMAT, &number->bits);
}
