#include "formats/text/cells/shaped_times.h"

#include "base/inline.h"
#include "formats/text/cell_reading.h"
#include "kernels/text/parse_time.h"
#include "number/number_vectors.h"
#include "number/time_shape.h"

#include <ctype.h>
#include <sys/param.h>

/* A column gets so many tries of a shape for each cell before the rest are read one by one, which in a format is far
 * slower than in ISO 8601. Learning a shape counts as LEARNING_TRIES. */
enum { ISO_TRIES = 3, FORMAT_TRIES = 24, LEARNING_TRIES = 16, FIRST_SAMPLES = 3 };

typedef struct {
    const CellSlots *slots;
    const TimeFormat *format;
    int quote;
    TimeUnit unit;
    bool prefers_numbers; /* a cell that is both a number and a time is a number */
    uint32_t mark;
} TimeColumn;

/* The rows that no shape has taken yet. */
typedef struct {
    uint32_t rows[PLAIN_CELL_ROWS];
    size_t count;
} Pending;

/* False if the value is no time, or is made of several cells. */
static bool describe_column(const CellSlots *slots, const CellSlot *value, int quote, TimeColumn *column)
{
    const ReadCells *reading = value->reading;
    if (quote != MARK_NONE && (isalnum(quote) || strchr("+-", quote)))
        return false;
    if (reading) {
        *column = (TimeColumn){slots, reading->asked.format, quote, .mark = reading->mark};
        return reading->asked.kind == READING_TIME && reading->asked.field_count == 1;
    }
    const TimeFormat *format = slots->style.times;
    TimeUnit unit = slots->reader->fields.leaves[value->column].unit;
    *column = (TimeColumn){slots, format, quote, unit, format && !unit && value->takes_numbers, value->mark};
    return (value->takes_times || unit) && !(column->prefers_numbers && format->number_length);
}

/* The cell's text, without its quotes. */
static STRING content_of(const TimeColumn *column, const uint8_t *text, Span cell)
{
    size_t margin = cell.length >= 2 && text[cell.offset] == column->quote;
    return (STRING){text + cell.offset + margin, cell.length - 2 * margin};
}

static bool learn_shape(const TimeColumn *column, const uint8_t *text, Span cell, TimeShape *shape)
{
    STRING content = content_of(column, text, cell);
    return time_shape_learn(column->format, (STRING){text + cell.offset, cell.length},
                            (cell.length - content.length) / 2, shape) &&
           (column->quote == MARK_NONE || !memchr(content.bytes, column->quote, content.length)) &&
           (!column->prefers_numbers ||
            cell_parse(column->slots->style.numbers, TYPE_NUMBER, (const char *)content.bytes, content.length,
                       &(NUMBER){0}) == PARSE_SYNTAX);
}

static bool learn_first_shape(const TimeColumn *column, ColumnFill in, TimeShape *shape)
{
    for (size_t row = 0, samples = 0; row < in.rows && samples < FIRST_SAMPLES; row++) {
        if (in.cells[row].length && learn_shape(column, in.text, in.cells[row], shape))
            return true;
        samples += in.cells[row].length != 0;
    }
    return false;
}

/* Lists in `in.left` the cells that are empty or may be a --null, and returns how many. The others are pending. */
static size_t list_rows(const TimeColumn *column, ColumnFill in, Pending *pending)
{
    const bool has_nulls = in.nulls->text_filter;
    size_t left = 0, count = 0;
    for (uint32_t row = 0; row < in.rows; row++) {
        bool is_left = !in.cells[row].length;
        if (has_nulls) {
            STRING content = content_of(column, in.text, in.cells[row]);
            is_left = !content.length || nulls_may_have_text(in.nulls, content) ||
                      (column->format && !column->prefers_numbers &&
                       nulls_have_value(in.nulls, column->slots->style.numbers, content));
        }
        if (is_left)
            in.left[left++] = row;
        else
            pending->rows[count++] = row;
    }
    pending->count = count;
    return left;
}

/* Stores the times that were read, and returns a bit for each that is stored. `is_plain` says that they are NUMBERs
 * with no fraction and no zone. */
ALWAYS_INLINE U64 store_times(const TimeColumn *column, const TimeShape *shape, const ShapedTimes *times, U64 is_read,
                              const uint32_t *rows, ColumnFill in, KnownClocks *known, bool is_plain)
{
    const bool has_fraction = !is_plain && shape->fields[FIELD_FRACTION].length;
    const TimeUnit unit = is_plain ? UNIT_NONE : column->unit;
    const uint32_t is_time = in.slot.is_time == NO_FLAG ? in.slot.presence : in.slot.is_time;
    for (U64 rest = is_read; rest; rest &= rest - 1) {
        size_t i = (size_t)low_zero_bits(rest);
        uint8_t *record = in.records + rows[i] * in.stride, *value = record + in.slot.offset;
        Instant instant = {.seconds = times->seconds[i],
                           .fraction = has_fraction ? times->fractions[i] : 0,
                           .decimals = has_fraction ? (unsigned)times->decimals[i] : 0};
        ParseResult result;
        if (is_plain || (instant.seconds >= known->first && instant.seconds < known->end)) {
            instant.seconds -= is_plain ? 0 : known->offset;
            result = unit ? count_of_instant(instant, unit, value) : seconds_of_instant(instant, (NUMBER *)value);
        } else {
            Instant local = {instant.seconds, instant.fraction, instant.decimals, shape->has_offset,
                             !time_shape_has_clock(shape)};
            result = value_of_next_local_time(known, &local, unit, value, record + column->mark);
        }
        if (result == PARSE_OK)
            record[in.slot.presence] = record[is_time] = true;
        else
            is_read &= ~(1ull << i);
    }
    return is_read;
}

/* Fills the pending rows that have the shape, and takes them off the list. */
static void fill_shape(const TimeColumn *column, const TimeShape *shape, ColumnFill in, Pending *pending)
{
    const Zone *zone = column->slots->style.zone;
    const bool needs_zone = zone && (!shape->has_offset || column->unit == UNIT_D);
    const bool is_plain = !needs_zone && !column->unit && !shape->fields[FIELD_FRACTION].length;
    KnownClocks known = needs_zone ? (KnownClocks){.zone = zone} : (KnownClocks){.first = INT64_MIN, .end = INT64_MAX};
    size_t kept = 0;
    for (size_t first = 0; first < pending->count; first += SHAPED_ROWS) {
        const uint32_t *rows = pending->rows + first;
        size_t count = MIN(pending->count - first, SHAPED_ROWS);
        Span listed[SHAPED_ROWS];
        for (size_t i = 0; pending->count < in.rows && i < roundup(count, NUMBER_LANES); i++)
            listed[i] = in.cells[rows[i < count ? i : 0]];
        ShapedTimes times;
        U64 is_read =
            time_shape_read(shape, in.text, pending->count < in.rows ? listed : in.cells + first, count, &times);
        U64 is_stored = is_plain ? store_times(column, shape, &times, is_read, rows, in, &known, true)
                                 : store_times(column, shape, &times, is_read, rows, in, &known, false);
        for (U64 rest = ~is_stored & ~0ull >> (SHAPED_ROWS - count); rest; rest &= rest - 1)
            pending->rows[kept++] = rows[low_zero_bits(rest)];
    }
    pending->count = kept;
}

bool fill_shaped_times(const CellSlots *slots, const CellSlot *value, int quote, ColumnFill in, size_t *left)
{
    TimeColumn column;
    TimeShape shape;
    if (!describe_column(slots, value, quote, &column) || !learn_first_shape(&column, in, &shape))
        return false;
    Pending pending;
    *left = list_rows(&column, in, &pending);
    size_t tries = pending.count, most_tries = tries * (column.format ? FORMAT_TRIES : ISO_TRIES);
    fill_shape(&column, &shape, in, &pending);
    for (; pending.count && tries + pending.count + LEARNING_TRIES <= most_tries; tries += LEARNING_TRIES) {
        uint32_t sample = pending.rows[pending.count - 1];
        if (learn_shape(&column, in.text, in.cells[sample], &shape)) {
            tries += pending.count;
            fill_shape(&column, &shape, in, &pending);
        }
        if (pending.count && pending.rows[pending.count - 1] == sample)
            in.left[(*left)++] = pending.rows[--pending.count];
    }
    memcpy(in.left + *left, pending.rows, pending.count * sizeof *pending.rows);
    *left += pending.count;
    return true;
}
