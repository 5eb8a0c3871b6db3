#include "formats/text/cells/plain_cells.h"

#include "base/inline.h"
#include "formats/text/bytes/byte_vectors.h"
#include "formats/text/cells/long_numbers.h"
#include "formats/text/cells/shaped_times.h"
#include "formats/text/cells/short_numbers.h"
#include "number/iso_time.h"
#include "number/number_vectors.h"

/* Whether any of the cells starts as 007, -007 or +007 does. */
static bool has_leading_zeros(ColumnFill in)
{
    uint32_t found = 0;
    for (size_t row = 0; row < in.rows; row++) {
        uint32_t start;
        memcpy(&start, in.text + in.cells[row].offset, sizeof start);
        start >>= 8 * (((uint8_t)start == '-') | ((uint8_t)start == '+'));
        found |= (uint16_t)(__builtin_bswap16((uint16_t)start) - ('0' << 8 | '0')) < 10;
    }
    return found;
}

/* Parses the ISO times among the `count` rows in `left`, and takes them off that list. `mark` goes with a zone. */
ALWAYS_INLINE size_t fill_times(ColumnFill in, TimeUnit unit, size_t count, const Zone *zone, uint32_t mark)
{
    KnownClocks known = {.zone = zone};
    size_t left = 0;
    for (size_t i = 0; i < count; i++) {
        Span cell = in.cells[in.left[i]];
        uint8_t *record = in.records + in.left[i] * in.stride;
        const char *text = (const char *)in.text + cell.offset;
        uint8_t *value = record + in.slot.offset; /* aligned, as all slots are */
        if (may_be_null_text(in, cell) ||
            (unit && nulls_have_value(in.nulls, (NumberStyle){0}, (STRING){in.text + cell.offset, cell.length})) ||
            (zone   ? parse_next_local_time(&known, text, cell.length, unit, value, record + mark)
             : unit ? parse_timestamp(text, cell.length, unit, value)
                    : parse_iso_time(text, cell.length, (NUMBER *)value)) != PARSE_OK) {
            in.left[left++] = in.left[i];
            continue;
        }
        record[in.slot.presence] = true;
        if (in.slot.is_time != NO_FLAG)
            record[in.slot.is_time] = true;
    }
    return left;
}

static bool has_quote(const uint8_t *text, size_t length, int quote)
{
    return length < BLOCK_BYTES ? lowest_bit(block_matches(block_load(text), (uint8_t)quote)) < length
                                : memchr(text, quote, length) != NULL;
}

ALWAYS_INLINE size_t fill_texts(ColumnFill in, int quote, uint32_t longest, bool has_nulls)
{
    size_t left = 0;
    for (size_t row = 0; row < in.rows; row++, in.records += in.stride) {
        Span cell = in.cells[row];
        bool is_quoted = in.text[cell.offset] == quote;
        if (is_quoted)
            cell = (Span){cell.offset + 1, cell.length - 2};
        if (cell.length > longest || (has_nulls && may_be_null_text(in, cell)) ||
            (is_quoted && has_quote(in.text + cell.offset, cell.length, quote))) {
            in.left[left++] = (uint32_t)row;
        } else if (cell.length) {
            memcpy(in.records + in.slot.offset, &cell, sizeof cell);
            in.records[in.slot.presence] = true;
        }
    }
    return left;
}

static size_t fill_bare_texts(ColumnFill in)
{
#pragma GCC unroll 4
    for (size_t row = 0; row < in.rows; row++, in.records += in.stride) {
        memcpy(in.records + in.slot.offset, &in.cells[row], sizeof(Span));
        in.records[in.slot.presence] = in.cells[row].length != 0;
    }
    return 0;
}

size_t fill_plain_cells(const CellSlots *slots, const CellSlot *value, int quote, ColumnFill in)
{
    for (size_t row = in.rows; row % NUMBER_LANES; row++)
        in.cells[row] = in.cells[0];
    const Leaf *column = &slots->reader->fields.leaves[value->column];
    if (quote == MARK_NONE && cell_is_any_text(slots, value))
        return fill_bare_texts(in);
    uint32_t longest = column->type == TYPE_CHAR ? column->size : UINT32_MAX;
    if (in.slot.type == TYPE_STRING)
        return slots->nulls.set.length ? fill_texts(in, quote, longest, true) : fill_texts(in, quote, longest, false);
    size_t left;
    bool has_shaped_times = fill_shaped_times(slots, value, quote, in, &left);
    if (!slots->plain_numbers_count || value->reading)
        return has_shaped_times ? left : leave_all(in);
    NumberStyle style = slots->style.numbers;
    style.thousands = column->unit ? 0 : style.thousands; /* a timestamp's count has no marks */
    if (!value->takes_numbers || (cell_refuses_codes(slots, value) && has_leading_zeros(in)))
        left = has_shaped_times ? left : leave_all(in);
    else if (has_shaped_times || !fill_long_column(slots, value, in, &left))
        left = fill_long_numbers(slots, value, in, has_shaped_times ? left : fill_short_numbers(style, in));
    if (!(value->takes_times || column->unit) || slots->style.times)
        return left;
    return slots->style.zone ? fill_times(in, column->unit, left, slots->style.zone, value->mark)
                             : fill_times(in, column->unit, left, NULL, 0);
}
