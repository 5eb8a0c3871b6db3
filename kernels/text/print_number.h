/* kernels/text/print_number.h: integers, floats and NUMBERs as text.
 *
 * Each function returns the end of its text, which has no NUL. Digits are stored 8 at a time, so up to 7 bytes past
 * that end may be overwritten.
 */
#pragma once

#include "kernels/text/digit_words.h"
#include "kernels/text/shortest_decimal.h"

PORTABLE char *print_sign(char *out, bool negative)
{
    *out = '-';
    return out + negative;
}

PORTABLE_LARGE char *print_zeros(char *out, int count)
{
    for (int i = 0; i < count; i += WORD_DIGITS)
        digits_store(out + i, 0);
    return out + count;
}

/* Prints a word of digits without its leading zeros, but always its last `least` digits. */
PORTABLE char *print_leading_word(char *out, U64 digits, int least)
{
    int zeros = low_zero_bits(digits | 1ull << 8 * (WORD_DIGITS - least)) / 8;
    digits_store(out, digits >> 8 * zeros);
    return out + WORD_DIGITS - zeros;
}

PORTABLE_LARGE char *print_unsigned(char *out, U64 value)
{
    if (value < WORD_LIMIT)
        return print_leading_word(out, digits_from_integer((U32)value), 1);
    U64 upper = value / WORD_LIMIT;
    if (upper < WORD_LIMIT) {
        out = print_leading_word(out, digits_from_integer((U32)upper), 1);
    } else {
        out = print_leading_word(out, digits_from_integer((U32)(upper / WORD_LIMIT)), 1);
        digits_store(out, digits_from_integer((U32)(upper % WORD_LIMIT)));
        out += WORD_DIGITS;
    }
    digits_store(out, digits_from_integer((U32)(value % WORD_LIMIT)));
    return out + WORD_DIGITS;
}

PORTABLE U64 integer_magnitude(I64 value)
{
    return value < 0 ? -(U64)value : (U64)value;
}

PORTABLE char *print_signed(char *out, I64 value)
{
    return print_unsigned(print_sign(out, value < 0), integer_magnitude(value));
}

/* The number of decimal digits in `value`; 0 for 0. */
PORTABLE int digit_count(U64 value)
{
    int at_least = (64 - high_zero_bits(value | 1)) * 1233 >> 12; /* 1233 / 2^12 is log10(2) */
    return at_least + (value >= SMALL_POWERS[at_least]);
}

/* Prints digits * 10^-decimals with exactly that many decimals. */
PORTABLE_LARGE char *print_with_decimals(char *out, U64 digits, int decimals)
{
    if (decimals == 0)
        return print_unsigned(out, digits);
    if (digits < WORD_LIMIT && decimals < WORD_DIGITS) {
        U64 word = digits_from_integer((U32)digits);
        char *point = print_leading_word(out, word, decimals + 1) - decimals;
        *point = '.';
        digits_store(point + 1, word >> 8 * (WORD_DIGITS - decimals));
        return point + 1 + decimals;
    }
    int whole_digits = digit_count(digits | 1) - decimals;
    if (whole_digits <= 0) {
        out[0] = '0';
        out[1] = '.';
        return print_unsigned(print_zeros(out + 2, -whole_digits), digits);
    }
    /* Prints all digits one byte to the right, then moves the whole part back to leave a gap for the point. */
    char *end = print_unsigned(out + 1, digits);
    for (int i = 0; i < whole_digits; i++)
        out[i] = out[i + 1];
    out[whole_digits] = '.';
    return end;
}

/* Plain from 1e-6 to below 1e21, else as 1.5e-7 or 1e+21. */
PORTABLE char *print_short_decimal(char *out, ShortDecimal decimal)
{
    int decimals = digit_count(decimal.digits) - 1;
    int power = decimal.exponent + decimals;
    if (power < -6 || power >= 21) {
        out = print_with_decimals(out, decimal.digits, decimals);
        out[0] = 'e';
        out[1] = power < 0 ? '-' : '+';
        return print_unsigned(out + 2, integer_magnitude(power));
    }
    if (decimal.exponent > 0)
        return print_zeros(print_unsigned(out, decimal.digits), decimal.exponent);
    return print_with_decimals(out, decimal.digits, -decimal.exponent);
}

PORTABLE_LARGE char *print_float(char *out, FloatFormat format, U64 bits)
{
    U64 magnitude = bits & (float_sign_bit(format) - 1);
    bool is_nan = magnitude > float_infinity(format);
    out = print_sign(out, (bits != magnitude) & !is_nan);
    if (magnitude >= float_infinity(format)) {
        memcpy(out, is_nan ? "nan" : "inf", 4);
        return out + 3;
    }
    if (magnitude == 0)
        return print_zeros(out, 1);
    return print_short_decimal(out, shortest_decimal(format, magnitude));
}

/* NUMBER_LOST has no value, and prints as nan. */
PORTABLE char *print_number(char *out, NUMBER number)
{
    number = number_plainly_tagged(number);
    if (number.tag == NUMBER_UNSIGNED)
        return print_unsigned(out, number.bits);
    if (number.tag > NUMBER_MAX_DECIMALS)
        return print_float(out, F64_FORMAT, number.tag == NUMBER_FLOAT ? number.bits : ~0ull);
    U64 digits = integer_magnitude((I64)number.bits);
    int decimals = (int)number.tag;
    for (; decimals > 0 && digits % 10 == 0; decimals--)
        digits /= 10;
    return print_with_decimals(print_sign(out, (I64)number.bits < 0), digits, decimals);
}
