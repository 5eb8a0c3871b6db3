/* strptime checks little: it takes 31 February, passes over the name of a zone, and lets a later field overwrite an
 * earlier one. So the format is checked before strptime runs, and the time afterwards. */
#include "number/time_format.h"

#include "kernels/text/parse_time.h"

#include <ctype.h>
#include <time.h>

enum { MAX_TIME_BYTES = 128, LEAST_YEAR = 1000 };

/* The parts of a time that a conversion sets. */
enum {
    YEAR = 1 << 0,
    MONTH = 1 << 1,
    DAY = 1 << 2,
    HOUR = 1 << 3,
    MINUTE = 1 << 4,
    SECOND = 1 << 5,
    FRACTION = 1 << 6,
    ZONE = 1 << 7,
    TWELVE_HOURS = 1 << 8,
    AM_OR_PM = 1 << 9,
    DATE = YEAR | MONTH | DAY,
    CLOCK = HOUR | MINUTE | SECOND,
};

typedef struct {
    const char *letters;
    unsigned parts;
    unsigned digits; /* its width when padded, if the conversion is one number; else 0 */
} Conversion;

static const Conversion *find_conversion(char letter)
{
    static const Conversion conversions[] = {
        {"Y", YEAR, 4},         {"y", YEAR, 2},        {"m", MONTH, 2},         {"bBh", MONTH, 0},
        {"de", DAY, 2},         {"j", MONTH | DAY, 3}, {"Hk", HOUR, 2},         {"Il", HOUR | TWELVE_HOURS, 2},
        {"p", AM_OR_PM, 0},     {"M", MINUTE, 2},      {"S", SECOND, 2},        {"f", FRACTION, 0},
        {"z", ZONE, 0},         {"FDx", DATE, 0},      {"R", HOUR | MINUTE, 0}, {"TXr", CLOCK, 0},
        {"c", DATE | CLOCK, 0}, {"aAnt%", 0, 0},
    };
    for (size_t i = 0; letter && i < COUNT_OF(conversions); i++)
        if (strchr(conversions[i].letters, letter))
            return &conversions[i];
    return NULL;
}

static bool check_parts(unsigned parts, bool repeats, Error *err)
{
    unsigned units = parts & (DATE | CLOCK | FRACTION), first = units & -units;
    if (!units)
        return fail(err, ERROR_USAGE, "it has no field of a time; write them as in '%%d/%%m/%%Y %%H:%%M:%%S'");
    if (repeats || (units & (units + first)))
        return fail(err, ERROR_USAGE, "it %s; note that %%m is the month, and %%M the minute",
                    repeats ? "has a field twice" : "leaves out a field between two that it has");
    return !(parts & TWELVE_HOURS) == !(parts & AM_OR_PM) ||
           fail(err, ERROR_USAGE, "%%I and %%p go together; on a clock of 24 hours, use %%H alone");
}

static bool refuse_conversion(const char *percent, Error *err)
{
    if (percent[1] == 's')
        return fail(err, ERROR_USAGE, "to read seconds since 1970, declare the column timestamp(s) with -t");
    if (percent[1] == 'Z')
        return fail(err, ERROR_USAGE, "the name of a zone does not fix its offset; use %%z, or write out the name");
    return fail(err, ERROR_USAGE, "%s is not a conversion that seam reads", excerpt(percent, strnlen(percent, 2)).text);
}

/* Returns the conversion at `*at`, or NULL if it is unknown, and moves past it. A literal byte counts as a conversion
 * that sets nothing. */
static const Conversion *take_conversion(const char **at)
{
    static const Conversion literal = {0};
    if (*(*at)++ != '%')
        return &literal;
    *at += **at == '-'; /* strftime's flag for no padding, which strptime passes over */
    return find_conversion(*(*at)++);
}

/* Moves past adjacent numeric conversions, as in %H%M. Returns their total width, and counts them in `fields`. */
static size_t digits_together(const char **at, size_t *fields)
{
    size_t digits = 0;
    *fields = 0;
    for (const char *next = *at; *next; *at = next, ++*fields) {
        const Conversion *conversion = take_conversion(&next);
        if (!conversion || !conversion->digits)
            break;
        digits += conversion->digits;
    }
    return digits;
}

/* Sets `digit_runs` and `number_length`. */
static void measure_digits(TimeFormat *format)
{
    size_t length = 0, marks = 0, others = 0;
    for (const char *at = format->usual.whole_seconds; *at;) {
        size_t fields, digits = digits_together(&at, &fields);
        format->digit_runs |= (uint64_t)(fields > 1) << digits;
        length += digits;
        if (*at) {
            ++*(strchr(".,", *at) ? &marks : &others);
            take_conversion(&at);
        }
    }
    format->number_length = !others && marks <= 1 ? length + marks : 0;
}

/* Sets the format's forms without %f. `fraction` points to the %f in `format->text`, and `rest` just past it. */
static void cut_out_fraction(Arena *arena, TimeFormat *format, const char *fraction, const char *rest)
{
    if (fraction > format->text && strchr(".,:", fraction[-1]))
        format->fraction_mark = *--fraction;
    format->usual.before_fraction = arena_copy(arena, format->text, (size_t)(fraction - format->text));
    format->usual.whole_seconds = arena_printf(arena, "%s%s", format->usual.before_fraction, rest);
}

static size_t count_gaps(const char *pattern)
{
    size_t gaps = 0;
    bool follows_number = false, follows_blank = false;
    for (const char *at = pattern; *at;) {
        bool is_literal = *at != '%';
        const Conversion *conversion = take_conversion(&at);
        char last = at[-1];
        if (is_literal ? isspace((unsigned char)last) : last == 'n' || last == 't') {
            follows_blank = true;
            continue;
        }
        bool is_number = is_literal ? isdigit((unsigned char)last) : conversion->digits || strchr("FDxRTX", last);
        gaps += follows_number && follows_blank && (is_number || (!is_literal && last == 'r'));
        gaps += !is_literal && last == 'c' ? 2 : 0; /* Mar 1 12:00:00 2024 */
        follows_number = is_number || (!is_literal && last == 'c');
        follows_blank = false;
    }
    return gaps;
}

/* The pattern with 24 in place of its hour. NULL if it has no clock of 24 hours, or is NULL. */
static const char *at_end_of_day(Arena *arena, const char *pattern)
{
    for (const char *at = pattern; at && *at;) {
        const char *start = at;
        take_conversion(&at);
        if (*start != '%' || !strchr("HkRTX", at[-1]))
            continue;
        const char *minutes = at[-1] == 'R' ? ":%M" : strchr("TX", at[-1]) ? ":%M:%S" : "";
        return arena_printf(arena, "%.*s24%s%s", (int)(start - pattern), pattern, minutes, at);
    }
    return NULL;
}

static bool read_format(Arena *arena, TimeFormat *format, Error *err)
{
    unsigned parts = 0;
    bool repeats = false;
    for (const char *at = format->text; *at;) {
        const char *start = at;
        const Conversion *conversion = take_conversion(&at);
        if (!conversion)
            return refuse_conversion(start, err);
        if (conversion->parts == FRACTION)
            cut_out_fraction(arena, format, start, at);
        format->counts_days |= conversion->parts == (MONTH | DAY);
        repeats |= (parts & conversion->parts) != 0;
        parts |= conversion->parts;
    }
    if (!check_parts(parts, repeats, err))
        return false;
    format->has_clock = parts & CLOCK;
    format->has_offset = parts & ZONE;
    measure_digits(format);
    format->gaps = count_gaps(format->usual.whole_seconds);
    format->end_of_day = (TimePattern){at_end_of_day(arena, format->usual.whole_seconds),
                                       at_end_of_day(arena, format->usual.before_fraction)};
    return true;
}

bool time_format_read(Arena *arena, const char *text, const TimeFormat **made, Error *err)
{
    TimeFormat *format = ARENA_NEW(arena, TimeFormat, 1);
    *format = (TimeFormat){.text = text, .usual.whole_seconds = text};
    *made = format;
    return read_format(arena, format, err);
}

bool time_format_make(Arena *arena, const char *text, const TimeFormat **made, Error *err)
{
    if (time_format_read(arena, text, made, err))
        return true;
    error_prepend(err, "--time-format %s: ", quoted(text).text);
    return false;
}

/* Moves the fraction, if there is one, out of `text` and into `instant`. */
static void lift_fraction(const TimeFormat *format, TimePattern pattern, char *text, Instant *instant)
{
    char *start = strptime(text, pattern.before_fraction, &(struct tm){0});
    if (!start)
        return;
    TimeCursor cursor = {start, start + strlen(start)};
    if ((!format->fraction_mark || take_byte(&cursor, format->fraction_mark)) && take_fraction(&cursor, instant))
        memmove(start, cursor.at, (size_t)(cursor.end - cursor.at) + 1);
}

/* Fields that touch need all their digits: 2024111 could be in January or November. */
static bool has_digit_runs(const char *text, uint64_t runs)
{
    while (runs && *text) {
        size_t digits = strspn(text, "0123456789");
        runs &= ~(digits < 64 ? (uint64_t)1 << digits : 0);
        text += digits ? digits : 1;
    }
    return !runs;
}

/* strptime lets a blank match nothing, so "%y %H" would take 2021 for two fields. The text must have the gaps. */
static bool has_gaps(const char *text, size_t gaps)
{
    for (const unsigned char *start = (const unsigned char *)text, *at = start; gaps && *at; at++) {
        if (*at > ' ' || at == start || !isdigit(at[-1]))
            continue;
        while (isspace(at[1]))
            at++;
        gaps -= isdigit(at[1]) != 0;
    }
    return !gaps;
}

bool time_format_fits_digits(const TimeFormat *format, const char *text)
{
    return has_digit_runs(text, format->digit_runs) && has_gaps(text, format->gaps);
}

/* Reads all of the text into `time`, and its fraction into `instant`. */
static bool read_fields(const TimeFormat *format, TimePattern pattern, STRING text, struct tm *time, Instant *instant)
{
    char copy[MAX_TIME_BYTES];
    if (!pattern.whole_seconds || text.length >= sizeof copy || memchr(text.bytes, '\0', text.length))
        return false;
    *(char *)mempcpy(copy, text.bytes, text.length) = '\0';
    *instant = (Instant){0};
    if (pattern.before_fraction)
        lift_fraction(format, pattern, copy, instant);
    *time = (struct tm){.tm_year = 70, .tm_mday = 1};
    const char *rest = strptime(copy, pattern.whole_seconds, time);
    return rest && !*rest && time_format_fits_digits(format, copy);
}

static bool count_days(const TimeFormat *format, const struct tm *time, I64 *days)
{
    int year = 1900 + time->tm_year;
    if (year < LEAST_YEAR) /* %Y reads 24 as the year 24, where 2024 is meant */
        return false;
    if (!format->counts_days)
        return days_of_date(year, time->tm_mon + 1, time->tm_mday, days);
    I64 first, last;
    days_of_date(year, 1, 1, &first);
    days_of_date(year, 12, 31, &last);
    *days = first + time->tm_yday;
    return *days <= last;
}

bool time_format_parse(const TimeFormat *format, const char *text, size_t length, Instant *instant)
{
    STRING cell = {(const U8 *)text, length};
    struct tm time;
    if (!read_fields(format, format->usual, cell, &time, instant)) {
        if (!read_fields(format, format->end_of_day, cell, &time, instant) || time.tm_min || time.tm_sec ||
            instant->decimals)
            return false;
        time.tm_hour = 24;
    }
    I64 days;
    if (!count_days(format, &time, &days) || time.tm_sec > 60 || time.tm_gmtoff / DAY_SECONDS)
        return false;
    instant->seconds = days * DAY_SECONDS + (time.tm_hour * 3600 + time.tm_min * 60 + time.tm_sec) - time.tm_gmtoff;
    instant->has_offset = format->has_offset;
    instant->is_start_of_day = !format->has_clock || time.tm_hour == 24;
    return true;
}
