/* kernels/value/texts.h: comparing and searching text. */
#pragma once

#include "kernels/value/values.h"

/* -1, 0 or 1 as `a` sorts before, with or after `b`, byte by byte. */
PORTABLE int text_order(STRING a, STRING b)
{
    U64 common = a.length < b.length ? a.length : b.length;
    for (U64 i = 0; i < common; i++)
        if (a.bytes[i] != b.bytes[i])
            return a.bytes[i] < b.bytes[i] ? -1 : 1;
    return (a.length > b.length) - (a.length < b.length);
}

PORTABLE bool text_starts_with(STRING text, STRING start)
{
    STRING own_start = {text.bytes, start.length};
    return start.length <= text.length && text_order(own_start, start) == 0;
}

PORTABLE bool text_contains(STRING text, STRING part)
{
    for (; text.length > part.length && !text_starts_with(text, part); text.length--)
        text.bytes++;
    return text_starts_with(text, part);
}

/* The 8 bytes from `at`, or the text's last 8 if it ends sooner. Shorter text is padded with zeros. */
PORTABLE U64 text_word(STRING text, U64 at)
{
    U64 size = text.length < sizeof(U64) ? text.length : sizeof(U64), word = 0;
    at = at < text.length - size ? at : text.length - size;
#ifdef __CUDACC__
    for (U64 i = 0; i < size; i++)
        word |= (U64)text.bytes[at + i] << 8 * i;
    return word;
#else
    if (size) /* the CPU may read past short text: see TEXT_OVERREAD in program/program.h */
        memcpy(&word, text.bytes + at, sizeof word);
    return word & ~(U64)0 >> ((64 - 8 * size) & 63);
#endif
}
