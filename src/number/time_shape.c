#include "number/time_shape.h"

#include "kernels/text/parse_time.h"

#include <ctype.h>

const char *const MONTH_NAMES[] = {"january", "february", "march",     "april",   "may",      "june",
                                   "july",    "august",   "september", "october", "november", "december"};
const char *const WEEKDAY_NAMES[] = {"sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"};
const char *const AM_AND_PM[] = {"am", "pm"};

enum { SHORT_NAME = 3, ANY_BYTE = 0xFF };

/* Every byte of the sample is a literal of the shape until a field takes it. */
typedef struct {
    TimeCursor cursor;
    const char *start;
    TimeShape *shape;
    size_t fraction_start; /* of the fraction's mark, if it has one */
} Learner;

static void take_field(Learner *in, TimeField field, size_t length)
{
    size_t start = (size_t)(in->cursor.at - in->start);
    in->shape->fields[field] = (FieldPlace){(U8)start, (U8)length};
    for (size_t at = start; at < start + length; at++) {
        in->shape->pattern[at] = '0';
        in->shape->slack[at] = field <= FIELD_FRACTION ? 9 : ANY_BYTE;
    }
    in->cursor.at += length;
}

/* Takes as many digits as there are, up to `most`. False if they are fewer than `least`. */
static bool take_digits(Learner *in, TimeField field, size_t least, size_t most)
{
    TimeCursor end = in->cursor;
    while (at_digit(&end) && end.at < in->cursor.at + most)
        end.at++;
    size_t length = (size_t)(end.at - in->cursor.at);
    take_field(in, field, length);
    return length >= least;
}

static bool take_blanks(Learner *in)
{
    const char *start = in->cursor.at;
    while (take_byte(&in->cursor, ' '))
        continue;
    return in->cursor.at > start;
}

static bool take_two_digits(Learner *in, TimeField field)
{
    take_blanks(in);
    return take_digits(in, field, 1, 2);
}

static bool take_decimals(Learner *in)
{
    return take_digits(in, FIELD_FRACTION, 1, MOST_SHAPE_DECIMALS) && !at_digit(&in->cursor);
}

static bool take_offset(Learner *in)
{
    TimeCursor *cursor = &in->cursor;
    in->shape->has_offset = true;
    if (take_byte(cursor, 'Z'))
        return true;
    if (cursor->at == cursor->end || (*cursor->at != '+' && *cursor->at != '-'))
        return false;
    take_field(in, FIELD_OFFSET_SIGN, 1);
    return take_digits(in, FIELD_OFFSET_HOURS, 2, 2) &&
           (!(take_byte(cursor, ':') || at_digit(cursor)) || take_digits(in, FIELD_OFFSET_MINUTES, 2, 2));
}

static size_t count_letters(const TimeCursor *cursor)
{
    const char *end = cursor->at;
    while (end < cursor->end && isalpha((unsigned char)*end))
        end++;
    return (size_t)(end - cursor->at);
}

/* A short name is a field. A full one stays a literal, so each has a shape of its own. */
static bool take_name(Learner *in, TimeField field, const char *const *names, size_t count)
{
    size_t length = count_letters(&in->cursor);
    if (length == (field == FIELD_AM_OR_PM ? 2 : SHORT_NAME)) {
        take_field(in, field, length);
        return true;
    }
    for (size_t i = 0; i < count; i++) {
        if (text_equals_word(in->cursor.at, in->cursor.at + length, names[i])) {
            in->shape->month = field == FIELD_MONTH_NAME ? (U8)(i + 1) : in->shape->month;
            in->cursor.at += length;
            return true;
        }
    }
    return false;
}

static bool take_format(Learner *in, const char *format);

/* Takes the seconds, and their fraction if `*format` goes on with one. The text may leave out the fraction. */
static bool take_seconds(Learner *in, const char **format)
{
    size_t mark = **format && strchr(".,:", **format);
    if (!take_two_digits(in, FIELD_SECOND))
        return false;
    if (strncmp(*format + mark, "%f", 2) != 0)
        return true;
    in->fraction_start = (size_t)(in->cursor.at - in->start);
    bool has_fraction = mark ? take_byte(&in->cursor, **format) : at_digit(&in->cursor);
    *format += mark + 2;
    return !has_fraction || take_decimals(in);
}

static bool take_conversion(Learner *in, char letter, const char **format)
{
    switch (letter) {
    case 'Y':
        return take_digits(in, FIELD_YEAR, 4, 4);
    case 'y':
        in->shape->has_short_year = true;
        return take_two_digits(in, FIELD_YEAR);
    case 'm':
        return take_two_digits(in, FIELD_MONTH);
    case 'd':
    case 'e':
        return take_two_digits(in, FIELD_DAY);
    case 'H':
    case 'k':
    case 'I':
    case 'l':
        return take_two_digits(in, FIELD_HOUR);
    case 'M':
        return take_two_digits(in, FIELD_MINUTE);
    case 'T':
    case 'X':
        return take_format(in, "%H:%M:") && take_seconds(in, format);
    case 'S':
        return take_seconds(in, format);
    case 'b':
    case 'B':
    case 'h':
        return take_name(in, FIELD_MONTH_NAME, MONTH_NAMES, COUNT_OF(MONTH_NAMES));
    case 'a':
    case 'A':
        return take_name(in, FIELD_WEEKDAY_NAME, WEEKDAY_NAMES, COUNT_OF(WEEKDAY_NAMES));
    case 'p':
        return take_name(in, FIELD_AM_OR_PM, AM_AND_PM, COUNT_OF(AM_AND_PM));
    case 'z':
        take_blanks(in);
        return take_offset(in);
    case 'F':
        return take_format(in, "%Y-%m-%d");
    case 'D':
    case 'x':
        return take_format(in, "%m/%d/%y");
    case 'R':
        return take_format(in, "%H:%M");
    case 'r':
        return take_format(in, "%I:%M:%S %p");
    case 'c':
        return take_format(in, "%a %b %e %H:%M:%S %Y");
    default:
        return false;
    }
}

static bool take_format(Learner *in, const char *format)
{
    while (*format) {
        char byte = *format++;
        if (byte == '%') {
            format += *format == '-';
            byte = *format++;
            if (!take_conversion(in, byte, &format))
                return false;
        } else if (byte == ' ') {
            format += strspn(format, " ");
            if (!take_blanks(in))
                return false;
        } else if (isdigit((unsigned char)byte) || (U8)byte < ' ' || !take_byte(&in->cursor, byte)) {
            return false;
        }
    }
    return true;
}

/* All the cells of a shape have their digits in the same places, so the sample answers for them all. */
static bool learn_formatted(Learner *in, const TimeFormat *format)
{
    char whole[SHAPE_BYTES + 1];
    const char *start = in->cursor.at;
    if (!take_format(in, format->text))
        return false;
    FieldPlace fraction = in->shape->fields[FIELD_FRACTION];
    const char *cut = fraction.length ? in->start + in->fraction_start : in->cursor.end;
    const char *rest = fraction.length ? in->start + fraction.start + fraction.length : cut;
    *(char *)mempcpy(mempcpy(whole, start, (size_t)(cut - start)), rest, (size_t)(in->cursor.end - rest)) = '\0';
    return time_format_fits_digits(format, whole);
}

/* The sample is known to be a time, so any byte will do between its fields. */
static bool learn_iso(Learner *in)
{
    TimeCursor *cursor = &in->cursor;
    take_digits(in, FIELD_YEAR, 4, 4);
    for (TimeField field = FIELD_MONTH; field <= FIELD_MINUTE && cursor->at < cursor->end; field++) {
        cursor->at++;
        take_digits(in, field, 1, 2);
    }
    if (take_byte(cursor, ':')) {
        take_digits(in, FIELD_SECOND, 2, 2);
        if ((take_byte(cursor, '.') || take_byte(cursor, ',')) && !take_decimals(in))
            return false;
    }
    return cursor->at == cursor->end || take_offset(in);
}

bool time_shape_learn(const TimeFormat *format, STRING cell, size_t margin, TimeShape *shape)
{
    const char *start = (const char *)cell.bytes;
    if (cell.length > SHAPE_BYTES || cell.length <= 2 * margin ||
        (!format && !read_instant(start + margin, cell.length - 2 * margin, &(Instant){0})))
        return false;
    *shape = (TimeShape){.length = cell.length, .month = 1};
    memcpy(shape->pattern, start, cell.length);
    memset(shape->slack + cell.length, ANY_BYTE, SHAPE_BYTES - cell.length);
    Learner in = {{start + margin, start + cell.length - margin}, start, shape, 0};
    return (format ? learn_formatted(&in, format) : learn_iso(&in)) && in.cursor.at == in.cursor.end;
}
