#include "formats/join/spelling.h"

#include "kernels/text/cell_text.h"
#include "kernels/value/number_functions.h"
#include "number/iso_time.h"
#include "number/local_time.h"

#include <ctype.h>
#include <sys/param.h>
#include <time.h>

/* Places in 2024-03-01T12:00:00.5Z */
enum { YEAR_END = 4, MONTH_END = 7, DATE_END = 10, MINUTE_END = 16, SECOND_END = 19 };

TimeShape time_shape_of(STRING cell)
{
    cell = without_blanks(cell);
    if (cell.length <= YEAR_END || is_written_as_integer(cell))
        return (TimeShape){.is_count = cell.length, .date_mark = '-', .time_mark = 'T', true, true};
    TimeShape shape = {.date_mark = cell.bytes[YEAR_END] == '/' ? '/' : '-'};
    size_t at = YEAR_END, colons = 0;
    while (at < cell.length && (isdigit(cell.bytes[at]) || cell.bytes[at] == (U8)shape.date_mark))
        at++;
    if (at == cell.length)
        return shape;
    shape.time_mark = cell.bytes[at++] == ' ' ? ' ' : 'T';
    for (; at < cell.length && (isdigit(cell.bytes[at]) || cell.bytes[at] == ':'); at++)
        colons += cell.bytes[at] == ':';
    shape.has_seconds = colons > 1;
    if (at < cell.length && (cell.bytes[at] == '.' || cell.bytes[at] == ','))
        for (at++; at < cell.length && isdigit(cell.bytes[at]); at++)
            shape.decimals += shape.decimals < NUMBER_MAX_DECIMALS;
    shape.has_offset = at < cell.length;
    return shape;
}

char *spell_number(const ColumnSpelling *column, NUMBER number, char *out)
{
    char *end = print_value(out, TYPE_NUMBER, &number),
         *point = column->decimal_comma ? memchr(out, '.', (size_t)(end - out)) : NULL;
    if (point)
        *point = ',';
    return end;
}

static char *spell_iso(const ColumnSpelling *column, TimeShape shape, NUMBER time, char *out)
{
    char full[VALUE_TEXT_MAX + 1];
    char *full_end = print_time_in(full, column->zone, time);
    *full_end = '\0';
    if (full_end - full <= SECOND_END || full[DATE_END] != 'T') /* beyond the year 9999, it is a number */
        return stpcpy(out, full);
    size_t decimals = full[SECOND_END] == '.' ? strspn(full + SECOND_END + 1, "0123456789") : 0;
    const char *offset = full + SECOND_END + (decimals ? 1 + decimals : 0);
    bool has_seconds = shape.has_seconds || decimals || memcmp(full + MINUTE_END, ":00", strlen(":00")) != 0;
    bool has_clock = shape.time_mark || has_seconds || memcmp(full + DATE_END, "T00:00", strlen("T00:00")) != 0;
    memcpy(out, full, SECOND_END);
    out[YEAR_END] = out[MONTH_END] = shape.date_mark;
    out[DATE_END] = shape.time_mark ? shape.time_mark : 'T';
    char *end = out + (has_seconds ? SECOND_END : has_clock ? MINUTE_END : DATE_END);
    if (decimals || shape.decimals) {
        *end++ = '.';
        memset(end, '0', shape.decimals);
        memcpy(end, full + SECOND_END + 1, decimals);
        end += MAX(decimals, shape.decimals);
    }
    return has_clock && (shape.has_offset || column->zone) ? stpcpy(end, offset) : end;
}

/* Copies a strptime format, with `digits` in place of %f, which strftime does not know. False if it is too long. */
static bool fill_in_fraction(const char *format, const char *digits, char *out)
{
    for (const char *limit = out + SPELLING_MAX - NUMBER_MAX_DECIMALS - 2; *format && out < limit; format++) {
        if (*format == '%' && format[1] == 'f') {
            out = stpcpy(out, digits);
            format++;
        } else if ((*out++ = *format) == '%' && format[1]) {
            *out++ = *++format;
        }
    }
    *out = '\0';
    return !*format;
}

/* NULL unless the text reads back as the same time. */
static char *spell_in_format(const ColumnSpelling *column, NUMBER time, char *out)
{
    NUMBER one = number_make(1, 0), whole = number_whole(number_multiple(time, one, false)), read_back;
    int offset = zone_offset_at(column->zone, (I64)whole.bits);
    NUMBER clock = number_sum(time, number_make((U64)(I64)offset, 0), false, false),
           fraction = number_sum(time, whole, true, false);
    ValueText fraction_text = value_text(TYPE_NUMBER, &fraction);
    char format[SPELLING_MAX];
    struct tm parts;
    if (!gmtime_r(&(time_t){(I64)whole.bits + offset}, &parts) ||
        !fill_in_fraction(column->format->text, fraction.bits ? fraction_text.text + strlen("0.") : "0", format))
        return NULL;
    parts.tm_gmtoff = offset;
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
    size_t length = strftime(out, SPELLING_MAX, format, &parts);
#pragma GCC diagnostic pop
    bool agrees = length &&
                  parse_local_time((TimeStyle){.format = column->format}, out, length, UNIT_NONE, &read_back,
                                   &(BOOL){0}) == PARSE_OK &&
                  (number_order(read_back, clock) == 0 || number_order(read_back, time) == 0);
    return agrees ? out + length : NULL;
}

char *spell_time(const ColumnSpelling *column, TimeShape shape, NUMBER time, char *out)
{
    if (column->format) {
        char *end = spell_in_format(column, time, out);
        return end ? end : print_time_in(out, column->zone, time);
    }
    if (!shape.is_count || !column->unit)
        return spell_iso(column, shape, time, out);
    return print_value(out, TYPE_I64, &(I64){time_in_unit(time, column->unit)});
}
