/* kernels/text/null_set.h: the spellings and the numbers that --null makes missing, as one block of bytes:
 *
 *     NullCounts | NullNumber... | Span... | the bytes of the texts
 *
 * Both lists are sorted, so a hundred nulls cost little more than one. The block is empty if there are none.
 */
#pragma once

#include "kernels/text/cell_text.h"
#include "kernels/value/number_math.h"

typedef struct {
    U32 numbers, texts;
} NullCounts;

typedef struct {
    F64 rounded; /* the key that the list is sorted by; never NaN */
    NUMBER exact;
} NullNumber;

PORTABLE NullCounts null_counts(STRING nulls)
{
    NullCounts none = {0, 0};
    return nulls.length ? *(const NullCounts *)nulls.bytes : none;
}

PORTABLE const NullNumber *null_numbers(STRING nulls)
{
    return (const NullNumber *)(nulls.bytes + sizeof(NullCounts));
}

/* The order of the texts: by length, then by bytes. */
PORTABLE int null_text_order(STRING a, STRING b)
{
    if (a.length != b.length)
        return a.length < b.length ? -1 : 1;
    for (U64 i = 0; i < a.length; i++)
        if (a.bytes[i] != b.bytes[i])
            return a.bytes[i] - b.bytes[i];
    return 0;
}

PORTABLE bool is_null_spelling(STRING text, STRING nulls)
{
    NullCounts counts = null_counts(nulls);
    const Span *spans = (const Span *)(null_numbers(nulls) + counts.numbers);
    for (U32 low = 0, high = counts.texts; low < high;) {
        U32 middle = (low + high) / 2;
        STRING spelling = {nulls.bytes + spans[middle].offset, spans[middle].length};
        int order = null_text_order(text, spelling);
        if (!order)
            return true;
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return false;
}

/* Whether the cell is one of the --null texts, with or without the blanks around it. */
PORTABLE bool is_null_text(STRING content, STRING nulls)
{
    if (!nulls.length)
        return false;
    STRING bare = without_blanks(content);
    return is_null_spelling(content, nulls) || (bare.length != content.length && is_null_spelling(bare, nulls));
}

/* Whether `number` has the value of a --null. There must be some nulls. */
PORTABLE_COLD bool is_null_number(NUMBER number, STRING nulls)
{
    const NullNumber *numbers = null_numbers(nulls);
    F64 rounded = number_to_f64(number);
    U32 count = null_counts(nulls).numbers, low = 0;
    for (U32 high = count; low < high;) {
        U32 middle = (low + high) / 2;
        if (numbers[middle].rounded < rounded)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < count && numbers[low].rounded == rounded; low++)
        if (number_order(numbers[low].exact, number) == 0)
            return true;
    return false;
}
