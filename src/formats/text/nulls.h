/* formats/text/nulls.h: the cells that --null makes missing. */
#pragma once

#include "base/arena.h"
#include "formats/text/cell_value.h"
#include "kernels/text/null_set.h"
#include "schema/name_list.h"

enum { NULL_FILTER_BITS = 15 };

/* The filters let a loop pass over most cells quickly: a cell whose entry is false is no null. */
typedef struct {
    STRING set;                /* as kernels/text/null_set.h lays it out; empty without --null */
    const bool *text_filter;   /* by `null_text_key`; NULL without --null */
    const bool *number_filter; /* by the digits of a decimal, whatever its places; NULL if no null is a number */
    bool has_padded_text;      /* some null starts with a space, and so matches only a cell that does */
} Nulls;

/* A text that is a number, in `style` or else plainly, also matches by value. */
Nulls nulls_make(Arena *arena, NameList texts, NumberStyle style);

static inline size_t null_filter_index(U64 key)
{
    return key * 0x9E3779B97F4A7C15 >> (64 - NULL_FILTER_BITS);
}

/* The last bytes of a text that is not empty, and its length. Eight bytes must be readable at its start. */
static inline U64 null_text_key(STRING text)
{
    U64 word, excess = text.length < sizeof word ? sizeof word - text.length : 0;
    memcpy(&word, text.bytes + (text.length + excess - sizeof word), sizeof word);
    return (word << 8 * excess) + text.length;
}

/* False only if the cell, which is not empty, is no --null text. Eight bytes must be readable at its start. */
static inline bool nulls_may_have_text(const Nulls *nulls, STRING cell)
{
    return nulls->text_filter[null_filter_index(null_text_key(cell))] || cell.bytes[0] <= ' ' ||
           cell.bytes[cell.length - 1] <= ' ';
}

/* Whether the cell is a number in `style` that has the value of a --null. */
static inline bool nulls_have_value(const Nulls *nulls, NumberStyle style, STRING cell)
{
    NUMBER number;
    return nulls->number_filter &&
           cell_parse(style, TYPE_NUMBER, (const char *)cell.bytes, cell.length, &number) == PARSE_OK &&
           is_null_number(number, nulls->set);
}
