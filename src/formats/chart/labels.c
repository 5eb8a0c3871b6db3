#include "formats/chart/labels.h"

#include "base/utf8.h"
#include "kernels/text/print_time.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>
#include <wchar.h>

/* Step `index` of the series ... 0.5, 1, 2, 5, 10 ..., in which step 0 is 1. */
static long double round_step(int index)
{
    static const int leading[] = {1, 2, 5};
    U64 place;
    I64 exponent = divide_down(index, COUNT_OF(leading), &place);
    return leading[place] * powl(10, (long double)exponent);
}

static int exponent_of(long double value)
{
    return value ? (int)floorl(log10l(fabsl(value)) + 1e-12L) : 0;
}

ValueScale value_scale(Range range)
{
    long double low = range.low, high = range.high;
    if (low == high)
        return (ValueScale){1, low, 0};
    const long double slack = 1e-6L; /* of a step: the f64 nearest to 0.1 is above it, yet needs no higher tick */
    for (int index = 3 * (exponent_of(high - low) - 1);; index++) {
        long double step = round_step(index), first = floorl(low / step + slack), last = ceill(high / step - slack);
        if (last - first <= MOST_INTERVALS)
            return (ValueScale){first, step, (int)(last - first)};
    }
}

F64 value_fraction(ValueScale scale, F64 value)
{
    return scale.intervals ? fmin(fmax((F64)((value / scale.step - scale.first) / scale.intervals), 0), 1) : 0.5;
}

/* Rounded to `digits` digits, but a number of up to 15 digits keeps all those before its point. */
static Label number_label(F64 value, int digits)
{
    Label label;
    int whole_digits = exponent_of(value) + 1;
    snprintf(label.text, sizeof label.text, "%.*g", whole_digits <= DBL_DIG ? MAX(digits, whole_digits) : digits,
             value);
    return label;
}

enum { USUAL_DIGITS = 7 };

Label value_label(ValueScale scale, int tick)
{
    if (!scale.intervals)
        return number_label((F64)scale.step, USUAL_DIGITS);
    Label label = {"0"};
    long double value = (scale.first + tick) * scale.step;
    int last_place = exponent_of(scale.step);
    int first_place = exponent_of(MAX(-scale.first, scale.first + scale.intervals) * scale.step);
    bool has_many_zeros = (last_place >= 6 && first_place >= 9) || first_place < -4;
    if (value && has_many_zeros)
        snprintf(label.text, sizeof label.text, "%.*Lg", first_place - last_place + 1, value);
    else if (!has_many_zeros)
        snprintf(label.text, sizeof label.text, "%.*Lf", MAX(-last_place, 0), value);
    return label;
}

size_t widest_value_label(const Chart *chart)
{
    size_t widest = 0;
    for (size_t panel = 0; panel < chart->panel_count; panel++) {
        Range range = bins_range(&chart->bins, 1 + panel);
        if (!range_has_finite(range) || chart->panels[panel].is_flag)
            continue;
        ValueScale scale = value_scale(range);
        for (int tick = 0; tick <= scale.intervals; tick++)
            widest = MAX(widest, strlen(value_label(scale, tick).text));
    }
    return widest;
}

enum { MINUTE = 60, HOUR = 3600, DAY = DAY_SECONDS, WEEK = 7 * DAY, AVERAGE_MONTH = 2629746 };

/* A position on the axis as the calendar and the clock show it. */
typedef struct {
    Date date;
    int second; /* of the day */
    U64 nanosecond;
    I64 days; /* since 1970 */
} Moment;

static const I64 NANOSECONDS = 1000000000;

static Moment moment_at(const Chart *chart, F64 position)
{
    Moment moment;
    U64 second;
    I64 whole = (I64)floor(position);
    whole += divide_down(llround((position - (F64)whole) * (F64)NANOSECONDS), NANOSECONDS, &moment.nanosecond);
    I64 time = chart->origin + whole;
    moment.days = divide_down(time + zone_offset_at(chart->zone, time), DAY_SECONDS, &second);
    moment.date = date_of_days(moment.days);
    moment.second = (int)second;
    return moment;
}

/* Writes 06:00, or 06:00:00 `with_seconds`, and then any decimals. Returns the end. */
static char *put_clock(char *out, Moment moment, bool with_seconds, int decimals)
{
    out += sprintf(out, "%02d:%02d", moment.second / 3600, moment.second / 60 % 60);
    if (with_seconds || decimals)
        out += sprintf(out, ":%02d", moment.second % 60);
    if (decimals)
        out += sprintf(out, ".%0*" PRIu64, decimals, (uint64_t)(moment.nanosecond / SMALL_POWERS[9 - decimals]));
    return out;
}

static bool is_midnight(Moment moment)
{
    return !moment.second && !moment.nanosecond;
}

/* The time at one end of the axis, with as much of the clock as either end needs. Its decimals stop at the millisecond,
 * unless the axis is shorter than a second. */
static Label end_label(const Chart *chart, Range axis, F64 position)
{
    Label label;
    Moment moment = moment_at(chart, position), first = moment_at(chart, axis.low), last = moment_at(chart, axis.high);
    int decimals = 9;
    while (decimals && moment.nanosecond % SMALL_POWERS[10 - decimals] == 0)
        decimals--;
    char *end = print_date(label.text, moment.days);
    *end = '\0';
    if (!is_midnight(first) || !is_midnight(last))
        put_clock(stpcpy(end, " "), moment, first.second % MINUTE || last.second % MINUTE,
                  MIN(decimals, axis.high - axis.low < 1 ? 9 : 3));
    return label;
}

static Label count_label(uint64_t count, const char *noun)
{
    Label label;
    char digits[VALUE_TEXT_MAX], *out = label.text;
    for (int length = sprintf(digits, "%" PRIu64, count), i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits[i];
    }
    sprintf(out, "%s%s%s", *noun ? " " : "", noun, *noun && count != 1 ? "s" : "");
    return label;
}

/* The distance between ticks. */
typedef struct {
    F64 seconds; /* on average; on an axis of rows, rows */
    int months;  /* if it is whole months */
} TickStep;

/* Step `index`, from the finest. */
static TickStep tick_step(const Chart *chart, int index)
{
    enum { FRACTIONS = 27 }; /* the round steps from a nanosecond up to a second */
    static const int seconds[] = {1,          2,          5,           10,          15,          30,   MINUTE,
                                  2 * MINUTE, 5 * MINUTE, 10 * MINUTE, 15 * MINUTE, 30 * MINUTE, HOUR, 2 * HOUR,
                                  3 * HOUR,   6 * HOUR,   12 * HOUR,   DAY,         2 * DAY,     WEEK, 2 * WEEK};
    static const int months[] = {1, 2, 3, 6};
    if (!chart->has_times)
        return (TickStep){(F64)round_step(index), 0};
    if ((index -= FRACTIONS) < 0)
        return (TickStep){(F64)round_step(index), 0};
    if (index < (int)COUNT_OF(seconds))
        return (TickStep){seconds[index], 0};
    index -= (int)COUNT_OF(seconds);
    int count = index < (int)COUNT_OF(months) ? months[index] : 12 * (int)round_step(index - (int)COUNT_OF(months));
    return (TickStep){(F64)count * AVERAGE_MONTH, count};
}

static Tick tick_at(const Chart *chart, Range axis, TickStep step, F64 position)
{
    static const char months[][4] = {"Jan", "Feb", "Mar", "Apr", "May", "Jun",
                                     "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};
    Tick tick = {.fraction = fmin(fmax(axis_fraction(axis, position), 0), 1)};
    if (!chart->has_times) {
        snprintf(tick.text, sizeof tick.text, "%.30s", count_label((uint64_t)position, "").text);
        return tick;
    }
    Moment moment = moment_at(chart, position);
    if (step.seconds < DAY) {
        put_clock(tick.text, moment, step.seconds < MINUTE, MAX(-exponent_of(step.seconds), 0));
        print_date(tick.context, moment.days);
        return tick;
    }
    sprintf(step.months >= 12 ? tick.text : tick.context, "%04d", moment.date.year);
    if (step.months < 12)
        sprintf(tick.text, step.months ? "%s" : "%s %d", months[moment.date.month - 1], moment.date.day);
    return tick;
}

/* The first position at or after `from` where a tick belongs. */
static F64 next_tick(const Chart *chart, TickStep step, F64 from)
{
    if (!chart->has_times || step.seconds < 1)
        return ceil(from / step.seconds - 1e-6) * step.seconds;
    StepUnit unit = step.months ? STEP_OF_MONTHS : step.seconds >= WEEK ? STEP_OF_WEEKS : STEP_OF_SECONDS;
    I64 time = chart->origin + (I64)ceil(from), size = step.months ? step.months : (I64)step.seconds;
    if (step.months > 12) { /* such years are round when counted from the year 0, not from 1970 */
        time = zone_ceil(zone_table(chart->zone), time, unit, 12);
        while (moment_at(chart, (F64)(time - chart->origin)).date.year % (step.months / 12))
            time = zone_ceil(zone_table(chart->zone), time + 1, unit, 12);
        return (F64)(time - chart->origin);
    }
    return (F64)(zone_ceil(zone_table(chart->zone), time, unit, size) - chart->origin);
}

size_t axis_ticks(const Chart *chart, size_t width, Tick ticks[MOST_TICKS])
{
    enum { LEAST_GAP = 4, LEAST_ROOM = 9 }; /* in characters: between two labels, and from one tick to the next */
    Range axis = bins_range(&chart->bins, 0);
    F64 span = axis.high - axis.low;
    size_t count = 0;
    for (int index = 0; span > 0; index++) {
        TickStep step = tick_step(chart, index);
        F64 room = step.seconds / span * (F64)width;
        if (room < LEAST_ROOM || span / step.seconds > MOST_TICKS / 2.0 ||
            room < (F64)(strlen(tick_at(chart, axis, step, axis.high).text) + LEAST_GAP))
            continue;
        for (F64 at = next_tick(chart, step, axis.low); at <= axis.high + step.seconds * 1e-9 && count < MOST_TICKS;
             at = next_tick(chart, step, at + step.seconds / 4))
            ticks[count++] = tick_at(chart, axis, step, at);
        break;
    }
    if (!count) { /* no round position lies on the axis */
        ticks[count] = (Tick){.fraction = axis_fraction(axis, axis.low)};
        snprintf(ticks[count++].text, sizeof ticks->text, "%.30s",
                 chart->has_times ? end_label(chart, axis, axis.low).text : "0");
    }
    for (size_t i = count - 1; i > 0; i--)
        if (strcmp(ticks[i].context, ticks[i - 1].context) == 0)
            ticks[i].context[0] = '\0';
    return count;
}

Label chart_summary(const Chart *chart)
{
    Label label = count_label(chart->rows, "row");
    Range axis = bins_range(&chart->bins, 0);
    if (chart->has_times && axis.low < axis.high)
        sprintf(strchr(label.text, '\0'), ", %.32s to %.32s", end_label(chart, axis, axis.low).text,
                end_label(chart, axis, axis.high).text);
    return label;
}

Label panel_summary(const Chart *chart, size_t panel)
{
    if (chart->panels[panel].is_flag)
        return count_label(chart->panels[panel].marks, "mark");
    Range range = bins_range(&chart->bins, 1 + panel);
    int digits = USUAL_DIGITS;
    while (range.low < range.high &&
           strcmp(number_label(range.low, digits).text, number_label(range.high, digits).text) == 0)
        digits++;
    Label label = {"no numbers"};
    if (range.low < range.high)
        sprintf(label.text, "%.32s to %.32s", number_label(range.low, digits).text,
                number_label(range.high, digits).text);
    else if (range.low == range.high)
        sprintf(label.text, "only %.32s", number_label(range.low, digits).text);
    if (range.has_minus_inf || range.has_plus_inf)
        sprintf(range_has_finite(range) ? strchr(label.text, '\0') : label.text, "%s %s",
                range_has_finite(range) ? ", and" : "only",
                !range.has_plus_inf   ? "-inf"
                : range.has_minus_inf ? "±inf"
                                      : "inf");
    return label;
}

static size_t shown_width(ShownCharacter shown)
{
    uint32_t code;
    utf8_read((const uint8_t *)shown.text, shown.length, &code);
    return shown.is_escape ? shown.length : (size_t)abs(wcwidth((wchar_t)code));
}

size_t show_text(const char *text, size_t width, int (*put)(const char *character, FILE *out), FILE *out)
{
    locale_t own = uselocale(utf8_locale());
    size_t used = 0;
    for (size_t at = 0, size = strlen(text); at < size && width;) {
        ShownCharacter shown = utf8_show((const uint8_t *)text + at, size - at);
        at += shown.taken;
        if (used + shown_width(shown) + (at < size) > width) {
            put("…", out);
            used++;
            break;
        }
        put(shown.text, out);
        used += shown_width(shown);
    }
    uselocale(own);
    return used;
}
