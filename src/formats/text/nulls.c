#include "formats/text/nulls.h"

#include "base/order.h"

#include <math.h>
#include <stdlib.h>

static STRING text_of(const char *string)
{
    return (STRING){(const U8 *)string, strlen(string)};
}

static int text_order(const void *left, const void *right)
{
    return null_text_order(text_of(*(const char *const *)left), text_of(*(const char *const *)right));
}

static int value_order(const void *left, const void *right)
{
    const NullNumber *a = left, *b = right;
    return ORDER_OF(a->rounded, b->rounded);
}

static bool read_number(NumberStyle style, const char *text, NullNumber *number)
{
    if (cell_parse(style, TYPE_NUMBER, text, strlen(text), &number->exact) != PARSE_OK &&
        cell_parse((NumberStyle){0}, TYPE_NUMBER, text, strlen(text), &number->exact) != PARSE_OK)
        return false;
    number->rounded = number_to_f64(number->exact);
    return !number_is_nan(number->exact);
}

/* Marks the digits that a short decimal of this value may have: -99 for -99, -990 for -99.0, and so on. A float may be
 * off by a little in 16 digits, so their neighbours are marked too. */
static void mark_number(bool *filter, F64 value)
{
    enum { MOST_SCALE = 100000000, SURE_BITS = 50, SLACK = 4 };
    for (I64 scale = 1; scale <= MOST_SCALE && fabs(value * (F64)scale) <= 1e16; scale *= 10) {
        I64 digits = llround(value * (F64)scale), slack = llabs(digits) >> SURE_BITS ? SLACK : 0;
        for (I64 near = digits - slack; near <= digits + slack; near++)
            filter[null_filter_index((U64)near)] = true;
    }
}

static void mark_text(bool *filter, STRING text)
{
    U8 padded[sizeof(U64)] = {0};
    if (text.length < sizeof padded)
        text.bytes = memcpy(padded, text.bytes, text.length);
    if (text.length)
        filter[null_filter_index(null_text_key(text))] = true;
}

Nulls nulls_make(Arena *arena, NameList texts, NumberStyle style)
{
    if (!texts.count)
        return (Nulls){0};
    size_t size = sizeof(NullCounts) + texts.count * (sizeof(NullNumber) + sizeof(Span));
    const char **sorted =
        memcpy(ARENA_NEW(arena, const char *, texts.count), texts.names, texts.count * sizeof *sorted);
    qsort(sorted, texts.count, sizeof *sorted, text_order);
    for (size_t i = 0; i < texts.count; i++)
        size += strlen(sorted[i]);
    U8 *set = ARENA_NEW(arena, U8, size);
    NullCounts *counts = (NullCounts *)set;
    NullNumber *numbers = (NullNumber *)(counts + 1);
    for (size_t i = 0; i < texts.count; i++)
        counts->numbers += read_number(style, sorted[i], &numbers[counts->numbers]);
    qsort(numbers, counts->numbers, sizeof *numbers, value_order);
    bool *number_filter = counts->numbers ? ARENA_NEW(arena, bool, 1 << NULL_FILTER_BITS) : NULL;
    for (size_t i = 0; i < counts->numbers; i++)
        mark_number(number_filter, numbers[i].rounded);

    bool *text_filter = ARENA_NEW(arena, bool, 1 << NULL_FILTER_BITS);
    Span *spans = (Span *)(numbers + counts->numbers);
    U8 *end = (U8 *)(spans + texts.count);
    bool has_padded_text = false;
    for (; counts->texts < texts.count; counts->texts++) {
        STRING text = text_of(sorted[counts->texts]);
        spans[counts->texts] = (Span){(U32)(end - set), (U32)text.length};
        end = mempcpy(end, text.bytes, text.length);
        mark_text(text_filter, text);
        has_padded_text |= *text.bytes == ' ';
    }
    return (Nulls){text_between(set, end), text_filter, number_filter, has_padded_text};
}
