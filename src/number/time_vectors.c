/* Each field is a loop of its own over the cells, so a field that the shape lacks costs nothing. */
#include "number/time_shape.h"

#include "base/inline.h"
#include "base/simd/lanes.h"

#if HAS_LANES

#include "kernels/value/calendar.h"
#include "number/digit_lanes.h"

enum { VECTORS = SHAPED_ROWS / LANE_COUNT, SHAPE_WORDS = SHAPE_BYTES / sizeof(U64) };

typedef struct {
    const TimeShape *shape;
    size_t vectors;
    Lanes words[SHAPE_WORDS][VECTORS]; /* the cells' bytes XOR the pattern, so digits are 0 to 9 */
    Lanes faults[VECTORS];             /* 0 for a cell that is a time of the shape */
} Cells;

static void load_cells(Cells *in, const uint8_t *text, const Span *spans)
{
    const size_t words = (in->shape->length + sizeof(U64) - 1) / sizeof(U64);
    U64 patterns[SHAPE_WORDS], slacks[SHAPE_WORDS];
    memcpy(patterns, in->shape->pattern, sizeof patterns);
    memcpy(slacks, in->shape->slack, sizeof slacks);
    for (size_t i = 0; i < in->vectors; i++, spans += LANE_COUNT) {
        U32 offsets[LANE_COUNT];
#pragma GCC unroll 4
        for (size_t lane = 0; lane < LANE_COUNT; lane++)
            offsets[lane] = spans[lane].offset;
        Lanes faults = load_lanes(spans) >> 32 ^ WORDS(in->shape->length);
        for (size_t word = 0; word < words; word++) {
            Lanes bytes = load_words(text + word * sizeof(U64), offsets) ^ WORDS(patterns[word]);
            faults |= excess_bytes(bytes, WORDS(slacks[word]));
            in->words[word][i] = bytes;
        }
        in->faults[i] = faults;
    }
}

/* Up to 8 bytes of the cells, as the top bytes of a word. */
ALWAYS_INLINE Lanes field_bytes(const Cells *in, size_t vector, FieldPlace place)
{
    U64 last = place.start + place.length - 1u, above = 8 * (7 - last % 8);
    Lanes top = shift_up(in->words[last / 8][vector], WORDS(above));
    Lanes below = shift_down(in->words[place.start / 8][vector], WORDS(64 - above));
    return (top | below) & WORDS(~0ull << 8 * (8 - place.length));
}

/* Reads a field of up to four digits, which must be from `least` to `most`. It is `absent` if the shape lacks it. */
static void read_number(Cells *in, TimeField field, U64 least, U64 most, U64 absent, Lanes *restrict values)
{
    const FieldPlace place = in->shape->fields[field];
    const size_t vectors = in->vectors;
    for (size_t i = 0; !place.length && i < vectors; i++)
        values[i] = WORDS(absent);
    for (size_t i = 0; place.length && i < vectors; i++) {
        values[i] = four_digit_values(field_bytes(in, i, place)) >> 32;
        in->faults[i] |= small_min(small_max(values[i], WORDS(least)), WORDS(most)) ^ values[i];
    }
}

/* Finds which of the names, counting from 1, starts with the field's letters. */
ALWAYS_INLINE void read_name(Cells *in, TimeField field, const char *const *names, size_t count,
                             Lanes *restrict numbers)
{
    const FieldPlace place = in->shape->fields[field];
    const unsigned unused = 8 * (8 - place.length);
    Lanes wanted[COUNT_OF(MONTH_NAMES)];
    for (size_t name = 0; name < count; name++)
        wanted[name] = WORDS((U64)((U8)names[name][0] | (U8)names[name][1] << 8 | (U8)names[name][2] << 16) << unused);
    for (size_t i = 0; i < in->vectors; i++) {
        Lanes letters = ((field_bytes(in, i, place) ^ BYTES('0')) | BYTES('a' ^ 'A')) & WORDS(~0ull << unused);
        Lanes is_found = WORDS(0), later = WORDS(0);
#pragma GCC unroll 12
        for (size_t name = 0; name < count; name++) {
            is_found |= is_equal(letters, wanted[name]);
            later -= is_found;
        }
        numbers[i] = count + 1 - later;
        in->faults[i] |= ~is_found;
    }
}

static inline Lanes hundredths(Lanes years)
{
    return high_products(years, 5243) >> 3;
}

/* Sets `seconds` to the start of each date. Years start in March here, as in calendar.h. */
static void read_dates(Cells *in, Lanes *restrict seconds)
{
    enum { LEAST_YEAR = 1000, FIRST_SHORT_YEAR = 69, DAYS_PAST_28 = 0x3BBEECC /* two bits for each month */ };
    const TimeShape *shape = in->shape;
    Lanes years[VECTORS], months[VECTORS], days[VECTORS];
    if (shape->fields[FIELD_WEEKDAY_NAME].length)
        read_name(in, FIELD_WEEKDAY_NAME, WEEKDAY_NAMES, COUNT_OF(WEEKDAY_NAMES), days);
    if (shape->fields[FIELD_MONTH_NAME].length)
        read_name(in, FIELD_MONTH_NAME, MONTH_NAMES, COUNT_OF(MONTH_NAMES), months);
    else
        read_number(in, FIELD_MONTH, 1, 12, shape->month, months);
    read_number(in, FIELD_DAY, 1, 31, 1, days);
    read_number(in, FIELD_YEAR, shape->has_short_year ? 0 : LEAST_YEAR, 9999, 1970, years);
    for (size_t i = 0; shape->has_short_year && i < in->vectors; i++)
        years[i] += 1900 + (is_greater(WORDS(FIRST_SHORT_YEAR), years[i]) & 100);
    for (size_t i = 0; i < in->vectors; i++) {
        Lanes year = years[i], month = months[i], century = hundredths(year);
        Lanes is_leap = is_zero(choose_bytes(is_equal(low_products(century, WORDS(100)), year), century, year) & 3);
        Lanes last_day =
            28 + (shift_down(WORDS(DAYS_PAST_28), month + month) & 3) - (is_leap & is_equal(month, WORDS(2)));
        in->faults[i] |= is_greater(days[i], last_day);

        Lanes is_early = is_greater(WORDS(3), month);
        year += is_early;
        century = hundredths(year);
        Lanes day_of_year = ((low_products(month - 3 + (is_early & 12), WORDS(979)) + 15) >> 5) + days[i];
        Lanes day = (low_products(year, WORDS(FOUR_YEARS)) >> 2) - century + (century >> 2) + day_of_year;
        seconds[i] =
            low_products(day, WORDS(DAY_SECONDS)) - (U64)(DAYS_BEFORE_1970 - JANUARY_AND_FEBRUARY + 1) * DAY_SECONDS;
    }
}

static inline Lanes seconds_of(Lanes hours, Lanes minutes)
{
    return low_products(hours, WORDS(3600)) + low_products(minutes, WORDS(60));
}

static void add_clocks(Cells *in, Lanes *restrict instants)
{
    const bool has_am_or_pm = in->shape->fields[FIELD_AM_OR_PM].length;
    Lanes hours[VECTORS], minutes[VECTORS], seconds[VECTORS], halves[VECTORS];
    read_number(in, FIELD_HOUR, has_am_or_pm, has_am_or_pm ? 12 : 23, 0, hours);
    read_number(in, FIELD_MINUTE, 0, 59, 0, minutes);
    read_number(in, FIELD_SECOND, 0, 59, 0, seconds);
    if (has_am_or_pm) {
        read_name(in, FIELD_AM_OR_PM, AM_AND_PM, COUNT_OF(AM_AND_PM), halves);
        for (size_t i = 0; i < in->vectors; i++)
            hours[i] = (hours[i] & ~is_equal(hours[i], WORDS(12))) + (is_equal(halves[i], WORDS(2)) & 12);
    }
    for (size_t i = 0; i < in->vectors; i++)
        instants[i] += seconds_of(hours[i], minutes[i]) + seconds[i];
}

static void subtract_offsets(Cells *in, Lanes *restrict instants)
{
    const FieldPlace place = in->shape->fields[FIELD_OFFSET_SIGN];
    Lanes hours[VECTORS], minutes[VECTORS];
    read_number(in, FIELD_OFFSET_HOURS, 0, 23, 0, hours);
    read_number(in, FIELD_OFFSET_MINUTES, 0, 59, 0, minutes);
    for (size_t i = 0; i < in->vectors; i++) {
        Lanes sign = field_bytes(in, i, place) >> 56, is_minus = is_equal(sign, WORDS('-' ^ '0'));
        in->faults[i] |= ~(is_minus | is_equal(sign, WORDS('+' ^ '0')));
        instants[i] -= (seconds_of(hours[i], minutes[i]) ^ is_minus) - is_minus;
    }
}

/* Trailing zeros are dropped. A word holds all digits but the first of nine. */
static void read_fractions(const Cells *in, ShapedTimes *times)
{
    const FieldPlace all = in->shape->fields[FIELD_FRACTION];
    const U8 has_ninth = all.length == MOST_SHAPE_DECIMALS;
    const FieldPlace last = {(U8)(all.start + has_ninth), (U8)(all.length - has_ninth)};
    for (size_t i = 0; i < in->vectors; i++) {
        Lanes digits = field_bytes(in, i, last), zeros = trailing_zeros(digits);
        Lanes fractions = to_integers(shift_up(digits, zeros << 3));
        if (has_ninth) {
            Lanes power = choose_bytes(is_zero(zeros), WORDS(100000000), small_powers(8 - zeros));
            fractions += low_products(field_bytes(in, i, (FieldPlace){all.start, 1}) >> 56, power);
        }
        store_lanes(fractions, times->fractions + i * LANE_COUNT);
        store_lanes((all.length - zeros) & ~is_zero(fractions), times->decimals + i * LANE_COUNT);
    }
}

U64 time_shape_read(const TimeShape *shape, const uint8_t *text, const Span *cells, size_t count, ShapedTimes *times)
{
    Cells in;
    in.shape = shape;
    in.vectors = (count + LANE_COUNT - 1) / LANE_COUNT;
    Lanes seconds[VECTORS];
    load_cells(&in, text, cells);
    read_dates(&in, seconds);
    if (time_shape_has_clock(shape))
        add_clocks(&in, seconds);
    if (shape->fields[FIELD_OFFSET_SIGN].length)
        subtract_offsets(&in, seconds);
    if (shape->fields[FIELD_FRACTION].length)
        read_fractions(&in, times);
    U64 is_read = 0;
    for (size_t i = 0; i < in.vectors; i++) {
        store_lanes(seconds[i], times->seconds + i * LANE_COUNT);
        is_read |= (U64)lane_bits(is_zero(in.faults[i])) << i * LANE_COUNT;
    }
    return count < SHAPED_ROWS ? is_read & ((1ull << count) - 1) : is_read;
}

#else

U64 time_shape_read(const TimeShape *shape, const uint8_t *text, const Span *cells, size_t count, ShapedTimes *times)
{
    (void)shape, (void)text, (void)cells, (void)count, (void)times;
    return 0;
}

#endif
