/* kernels/text/scan_decimal.h: the syntax of a number, from text to digits and an exponent. parse_number.h gives it a
 * type. */
#pragma once

#include "kernels/text/digit_words.h"
#include "kernels/text/powers_of_ten.h"

typedef enum { DECIMAL_PLAIN, DECIMAL_SCIENTIFIC, DECIMAL_INFINITY, DECIMAL_NAN } DecimalForm;

/* significand * 10^exponent, and a little more if digits were dropped.
 *
 *                                  significand             exponent    dropped
 *     12.80                        1280                    -2          0
 *     5e3                          5                       3           0
 *     7.0000000000000000000250     7000000000000000000     -18         3
 */
typedef struct {
    U64 significand;
    I64 exponent;
    I64 dropped;             /* digits that did not fit `significand`; the last of them is not 0 */
    const char *first, *end; /* the digits kept and dropped, maybe with a point among them; borrowed */
    DecimalForm form;
    bool negative;
} Decimal;

/* Whether the text equals `word`, ignoring case. `word` has only lower-case letters. */
PORTABLE bool text_equals_word(const char *text, const char *end, const char *word)
{
    for (; text < end && *word; text++, word++)
        if ((*text | 0x20) != *word)
            return false;
    return text == end && !*word;
}

/* Returns the end of the sign, if there is one. The text is not empty. */
PORTABLE const char *scan_sign(const char *text, bool *negative)
{
    *negative = *text == '-';
    return text + (*negative | (*text == '+'));
}

/* The fast path, which takes most cells: 1 to 8 characters, all digits but for at most one point. It has no loop whose
 * length could be mispredicted. */
PORTABLE bool scan_short_decimal(const char *text, int length, Decimal *decimal)
{
    U64 digits = digits_load(text, length) << 8 * (WORD_DIGITS - length);
    U64 non_digits = non_digit_bits(digits);
    int decimals = 0;
    if (non_digits) {
        U64 point = non_digits >> 7, before = point - 1;
        if ((point & before) || (digits & point * 0xFF) != point * ('.' ^ '0') || length == 1)
            return false;
        digits = (digits & before) << 8 | (digits & ~before << 8);
        decimals = high_zero_bits(non_digits) / 8;
    }
    decimal->significand = digits_to_integer(digits);
    decimal->exponent = -decimals;
    return true;
}

/* Appends a run of digits to `value`, which may wrap around, and returns the end of the run. */
PORTABLE const char *scan_digit_run(const char *text, const char *end, U64 *value)
{
    while (text < end) {
        U64 digits = end - text >= WORD_DIGITS ? digits_load(text, WORD_DIGITS) : digits_load(text, (int)(end - text));
        U64 non_digits = non_digit_bits(digits);
        if (non_digits) {
            int count = low_zero_bits(non_digits) / 8;
            *value = *value * SMALL_POWERS[count] + digits_to_integer(digits << (56 - 8 * count) << 8);
            return text + count;
        }
        *value = *value * WORD_LIMIT + digits_to_integer(digits);
        text += WORD_DIGITS;
    }
    return text;
}

/* Reads all of "e-12" and adds it to `exponent`. */
PORTABLE bool scan_exponent(const char *text, const char *end, I64 *exponent)
{
    if ((*text | 0x20) != 'e' || ++text == end)
        return false;
    bool negative;
    text = scan_sign(text, &negative);
    if (text == end)
        return false;
    I64 value = 0;
    for (; text < end; text++) {
        if (*text < '0' || *text > '9')
            return false;
        if (value < 1ll << 56) /* a larger exponent is out of range however many digits the text has */
            value = value * 10 + (*text - '0');
    }
    *exponent += negative ? -value : value;
    return true;
}

/* Reads again a significand that may have wrapped around: skips the zeros at both ends, and keeps as many leading
 * digits as fit. */
PORTABLE void decimal_keep_leading_digits(Decimal *decimal)
{
    const char *first = decimal->first, *end = decimal->end;
    while (first < end && (*first == '0' || *first == '.'))
        first++;
    if (end - first <= SMALL_POWER_MAX)
        return;
    for (; end[-1] == '0' || end[-1] == '.'; end--)
        decimal->exponent += end[-1] == '0';
    decimal->first = first;
    decimal->end = end;

    U64 kept = 0;
    for (; first < end; first++) {
        if (*first == '.')
            continue;
        U64 digit = (U64)(*first - '0');
        if (kept >= ~0ull / 10 && kept > (~0ull - digit) / 10)
            break;
        kept = kept * 10 + digit;
    }
    for (; first < end; first++)
        decimal->dropped += *first != '.';
    decimal->significand = kept;
    decimal->exponent += decimal->dropped;
}

PORTABLE bool scan_any_decimal(const char *text, const char *end, Decimal *decimal)
{
    U64 significand = 0;
    const char *at = scan_digit_run(text, end, &significand);
    I64 whole_digits = at - text, decimals = 0;
    if (at < end && *at == '.') {
        const char *fraction = at + 1;
        at = scan_digit_run(fraction, end, &significand);
        decimals = at - fraction;
    }
    decimal->significand = significand;
    decimal->exponent = -decimals;
    decimal->end = at;
    if (whole_digits + decimals == 0) {
        decimal->form = text_equals_word(text, end, "nan") ? DECIMAL_NAN : DECIMAL_INFINITY;
        return decimal->form == DECIMAL_NAN || text_equals_word(text, end, "inf") ||
               text_equals_word(text, end, "infinity");
    }
    if (whole_digits + decimals > SMALL_POWER_MAX)
        decimal_keep_leading_digits(decimal);
    if (at == end)
        return true;
    decimal->form = DECIMAL_SCIENTIFIC;
    return scan_exponent(at, end, &decimal->exponent);
}

/* False unless the whole text is a number. Takes linear time. */
PORTABLE bool scan_decimal(const char *text, U64 length, Decimal *decimal)
{
    if (length == 0)
        return false;
    const char *end = text + length;
    text = scan_sign(text, &decimal->negative);
    decimal->first = text;
    decimal->end = end;
    decimal->dropped = 0;
    decimal->form = DECIMAL_PLAIN;
    if (text < end && end - text <= WORD_DIGITS && scan_short_decimal(text, (int)(end - text), decimal))
        return true;
    return scan_any_decimal(text, end, decimal);
}
