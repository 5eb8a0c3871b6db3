#include "formats/parquet/write/bounds.h"

#include "base/utf8.h"

#include <sys/param.h>

static uint64_t sign_bit(const StoredColumn *column)
{
    return UINT64_C(1) << (8 * column->size - 1);
}

static uint64_t infinity_bits(const StoredColumn *column)
{
    return column->size == 2 ? 0x7C00 : column->size == 4 ? 0x7F800000 : UINT64_C(0x7FF0000000000000);
}

bool stored_number_is_nan(const StoredColumn *column, uint64_t number)
{
    return (number & ~sign_bit(column)) > infinity_bits(column);
}

static void add_ranks(Bounds *bounds, int64_t least, int64_t greatest)
{
    if (least > greatest)
        return;
    bounds->least_rank = bounds->has_values ? MIN(bounds->least_rank, least) : least;
    bounds->greatest_rank = bounds->has_values ? MAX(bounds->greatest_rank, greatest) : greatest;
    bounds->has_values = true;
}

/* An unsigned integer's rank has its top bit flipped. A float's is the bits of its magnitude, with its sign. */
static void add_numbers(Bounds *bounds, const StoredColumn *column, const uint64_t *numbers, size_t count)
{
    int64_t least = INT64_MAX, greatest = INT64_MIN;
    if (column->order == SORT_FLOAT) {
        uint64_t sign = sign_bit(column), infinity = infinity_bits(column);
        for (size_t i = 0; i < count; i++) {
            uint64_t magnitude = numbers[i] & ~sign, negative = -(uint64_t)(magnitude != numbers[i]);
            if (__builtin_expect(magnitude > infinity, 0)) {
                bounds->nans++;
                continue;
            }
            int64_t rank = (int64_t)((magnitude ^ negative) - negative);
            least = MIN(least, rank);
            greatest = MAX(greatest, rank);
        }
    } else {
        uint64_t flip = column->order == SORT_UNSIGNED ? (uint64_t)INT64_MIN : 0;
        for (size_t i = 0; i < count; i++) {
            int64_t rank = (int64_t)(numbers[i] ^ flip);
            least = MIN(least, rank);
            greatest = MAX(greatest, rank);
        }
    }
    add_ranks(bounds, least, greatest);
}

/* Signed strings are big-endian integers of one length. `flip` makes their first bytes compare as unsigned ones. */
static inline bool precedes(STRING a, STRING b, uint8_t flip)
{
    if (!a.length || !b.length)
        return a.length < b.length;
    if (a.bytes[0] != b.bytes[0])
        return (a.bytes[0] ^ flip) < (b.bytes[0] ^ flip);
    int order = memcmp(a.bytes, b.bytes, MIN(a.length, b.length));
    return order ? order < 0 : a.length < b.length;
}

static STRING text_of(const struct BoundText *bound)
{
    return (STRING){bound->bytes, bound->length};
}

static void set_text(struct BoundText *bound, STRING text)
{
    bound->length = MIN(text.length, sizeof bound->bytes);
    memmove(bound->bytes, text.bytes, bound->length);
}

static void add_strings(Bounds *bounds, const StoredColumn *column, const STRING *strings, size_t count)
{
    if (!count)
        return;
    uint8_t flip = column->order == SORT_SIGNED ? 0x80 : 0;
    STRING least = bounds->has_values ? text_of(&bounds->least) : strings[0];
    STRING greatest = bounds->has_values ? text_of(&bounds->greatest) : strings[0];
    for (size_t i = 0; i < count; i++) {
        if (precedes(strings[i], least, flip))
            least = strings[i];
        else if (precedes(greatest, strings[i], flip))
            greatest = strings[i];
    }
    set_text(&bounds->least, least);
    set_text(&bounds->greatest, greatest);
    bounds->has_values = true;
}

void bounds_add(Bounds *bounds, const StoredColumn *column, const StoredValues *values)
{
    if (column->order != SORT_NONE && column->is_number)
        add_numbers(bounds, column, stored_numbers(values), values->count);
    else if (column->order != SORT_NONE)
        add_strings(bounds, column, stored_strings(values), values->count);
}

void bounds_merge(Bounds *bounds, const StoredColumn *column, const Bounds *other)
{
    bounds->nans += other->nans;
    if (other->has_values && column->is_number)
        add_ranks(bounds, other->least_rank, other->greatest_rank);
    else if (other->has_values)
        add_strings(bounds, column, (STRING[]){text_of(&other->least), text_of(&other->greatest)}, 2);
}

/* The format has a zero be negative as the least value, and positive as the greatest. */
static void set_number(struct BoundText *bound, const StoredColumn *column, int64_t rank, bool is_least)
{
    uint64_t number = (uint64_t)rank;
    if (column->order == SORT_UNSIGNED)
        number ^= (uint64_t)INT64_MIN;
    if (column->order == SORT_FLOAT && (rank < 0 || (!rank && is_least)))
        number = -number | sign_bit(column);
    set_text(bound, (STRING){(const uint8_t *)&number, column->size});
}

/* Cuts the least string, but not within a character. */
static void round_down(struct BoundText *bound, bool is_text)
{
    bound->length = BOUND_BYTES;
    while (is_text && bound->length && utf8_continues(bound->bytes[bound->length]))
        bound->length--;
}

/* Cuts the greatest string after a byte that can be raised by one, and leaves text valid. False if there is none. */
static bool round_up(struct BoundText *bound, bool is_text)
{
    for (bound->length = BOUND_BYTES; bound->length; bound->length--) {
        uint8_t *last = &bound->bytes[bound->length - 1];
        bool ends_character = !utf8_continues(last[1]);
        if (is_text ? ends_character && *last != 0x7F && *last != 0xBF : *last != 0xFF) {
            ++*last;
            return true;
        }
    }
    return false;
}

Statistics bounds_statistics(Bounds *bounds, const StoredColumn *column, uint64_t nulls)
{
    Statistics statistics = {FIELD(STATISTICS_NULL_COUNT) |
                                 (column->order == SORT_FLOAT ? FIELD(STATISTICS_NAN_COUNT) : 0),
                             .null_count = (int64_t)nulls, .nan_count = (int64_t)bounds->nans};
    if (!bounds->has_values)
        return statistics;
    if (column->is_number) {
        set_number(&bounds->least, column, bounds->least_rank, true);
        set_number(&bounds->greatest, column, bounds->greatest_rank, false);
    }
    /* A bound must be a value of the column's type, which a piece of JSON or of a fixed size would not be. */
    bool is_text = column->column->type->kind == COLUMN_TEXT;
    bool can_cut = !column->size && column->element.converted_type != CONVERTED_JSON;
    statistics.is_min_value_exact = bounds->least.length <= BOUND_BYTES;
    statistics.is_max_value_exact = bounds->greatest.length <= BOUND_BYTES;
    if (!statistics.is_min_value_exact)
        round_down(&bounds->least, is_text);
    if ((!statistics.is_min_value_exact && !can_cut) ||
        (!statistics.is_max_value_exact && !(can_cut && round_up(&bounds->greatest, is_text))))
        return statistics;
    statistics.present |= STATISTICS_BOUNDS;
    statistics.min_value = text_of(&bounds->least);
    statistics.max_value = text_of(&bounds->greatest);
    return statistics;
}
