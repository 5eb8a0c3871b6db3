/* kernels/text/cell_text.h: tests on the text of a cell, such as whether it is missing. "Bare" text has no blanks
 * around it. */
#pragma once

#include "kernels/text/scan_decimal.h"

PORTABLE STRING text_between(const void *start, const void *end)
{
    STRING text = {(const U8 *)start, (U64)((const U8 *)end - (const U8 *)start)};
    return text;
}

PORTABLE bool is_blank_byte(int byte)
{
    return byte == ' ' || byte == '\t';
}

PORTABLE STRING without_blanks(STRING text)
{
    for (; text.length && is_blank_byte(text.bytes[0]); text.length--)
        text.bytes++;
    while (text.length && is_blank_byte(text.bytes[text.length - 1]))
        text.length--;
    return text;
}

/* Whether `text` is one of `words`, each of which ends in a NUL. */
PORTABLE bool is_among(STRING text, STRING words)
{
    U64 start = 0;
    bool agrees = true;
    for (U64 at = 0; at < words.length; at++) {
        if (words.bytes[at]) {
            agrees = agrees && at - start < text.length && text.bytes[at - start] == words.bytes[at];
        } else if (agrees && at - start == text.length) {
            return true;
        } else {
            start = at + 1;
            agrees = true;
        }
    }
    return false;
}

PORTABLE_TABLE char MISSING_WORDS[] = "NA\0N/A\0null\0NULL";

PORTABLE bool means_missing(STRING bare)
{
    STRING words = text_between(MISSING_WORDS, MISSING_WORDS + sizeof MISSING_WORDS);
    return !bare.length || ((bare.bytes[0] | 0x20) == 'n' && is_among(bare, words));
}

/* Whether `number` is only a sign and digits. It must be bare, and not empty. */
PORTABLE bool is_written_as_integer(STRING number)
{
    for (U64 i = number.bytes[0] == '-' || number.bytes[0] == '+'; i < number.length; i++)
        if (number.bytes[i] < '0' || number.bytes[i] > '9')
            return false;
    return true;
}

/* Whether the text of a number starts as 007 does, after any sign. */
PORTABLE bool has_leading_zero(STRING number)
{
    for (U64 i = 0; i + 1 < number.length && number.bytes[i] != '.' && number.bytes[i] != ','; i++)
        if (number.bytes[i] >= '0' && number.bytes[i] <= '9')
            return number.bytes[i] == '0' && number.bytes[i + 1] >= '0' && number.bytes[i + 1] <= '9';
    return false;
}

/* Whether the text is "nan", in any case and with any sign. It must not be empty. */
PORTABLE bool is_nan_text(STRING bare)
{
    const char *start = (const char *)bare.bytes;
    bool negative;
    return text_equals_word(scan_sign(start, &negative), start + bare.length, "nan");
}
