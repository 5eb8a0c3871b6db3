/* Times, against a regular expression and timegm. */
#include "fuzz.h"

#include "number/iso_time.h"

#include <regex.h>
#include <time.h>

static const char grammar[] = "^([0-9]{4})([-/])([0-9]{1,2})([-/])([0-9]{1,2})"
                              "([Tt ]([01]?[0-9]|2[0-3]):([0-5][0-9])(:([0-5][0-9]|60)([.,]([0-9]+))?)?"
                              "([Zz]|([-+])([01][0-9]|2[0-3])(:?([0-5][0-9]))?)?)?$";

/* The places of the grammar's groups. */
enum { YEAR = 1, MARK, MONTH, SECOND_MARK, DAY, HOUR = 7, MINUTE, SECOND = 10, FRACTION = 12 };
enum { ZONE_SIGN = 14, ZONE_HOURS, ZONE_MINUTES = 17, GROUP_COUNT };

typedef struct {
    I64 seconds;
    const char *fraction;
    size_t places; /* without trailing zeros */
} Expected;

static I64 digits_value(const char *digits, size_t count)
{
    I64 value = 0;
    while (count--)
        value = value * 10 + (*digits++ - '0');
    return value;
}

static int group_value(const char *text, regmatch_t group)
{
    return group.rm_so < 0 ? 0 : (int)digits_value(text + group.rm_so, (size_t)(group.rm_eo - group.rm_so));
}

static bool read_expected(const char *text, size_t size, Expected *expected)
{
    static regex_t compiled;
    if (!compiled.re_nsub)
        REQUIRE(regcomp(&compiled, grammar, REG_EXTENDED) == 0);
    regmatch_t at[GROUP_COUNT];
    if (strlen(text) < size || regexec(&compiled, text, GROUP_COUNT, at, 0) != 0 ||
        text[at[MARK].rm_so] != text[at[SECOND_MARK].rm_so])
        return false;
    bool is_padded = at[DAY].rm_eo == (regoff_t)strlen("2024-03-01") && at[HOUR].rm_eo - at[HOUR].rm_so != 1;
    if (text[at[MARK].rm_so] == '-' && !is_padded)
        return false;
    int month = group_value(text, at[MONTH]) - 1, day = group_value(text, at[DAY]);
    struct tm date = {.tm_year = group_value(text, at[YEAR]) - 1900, .tm_mon = month, .tm_mday = day};
    int ahead = 60 * group_value(text, at[ZONE_HOURS]) + group_value(text, at[ZONE_MINUTES]);
    if (ahead && text[at[ZONE_SIGN].rm_so] == '-')
        ahead = -ahead;
    int minutes = 60 * group_value(text, at[HOUR]) + group_value(text, at[MINUTE]) - ahead;
    *expected = (Expected){timegm(&date) + 60 * minutes + group_value(text, at[SECOND]),
                           at[FRACTION].rm_so < 0 ? "" : text + at[FRACTION].rm_so,
                           (size_t)(at[FRACTION].rm_eo - at[FRACTION].rm_so)};
    while (expected->places && expected->fraction[expected->places - 1] == '0')
        expected->places--;
    return date.tm_mon == month && date.tm_mday == day; /* timegm moves a day that does not exist */
}

/* False if that does not fit, or would drop digits. */
static bool count_in_places(Expected expected, size_t places, I64 *count)
{
    if (expected.places > places || places > NUMBER_MAX_DECIMALS)
        return false;
    I128 wide = expected.seconds;
    for (size_t i = 0; i < places; i++)
        wide = wide * 10 + (i < expected.places ? expected.fraction[i] - '0' : 0);
    *count = (I64)wide;
    return *count == wide;
}

/* What is printed for a count reads back as that count. */
static void check_unit(const char *bare, size_t size, Expected expected, TimeUnit unit)
{
    I64 count, read;
    bool fits = count_in_places(expected, unit_decimals(unit), &count) && (unit != UNIT_D || count % DAY_SECONDS == 0);
    REQUIRE(fits == (parse_timestamp(bare, size, unit, &read) == PARSE_OK));
    if (!fits)
        return;
    count /= unit == UNIT_D ? DAY_SECONDS : 1;
    REQUIRE(read == count);
    char printed[VALUE_TEXT_MAX];
    size_t length = (size_t)(print_timestamp(printed, count, unit) - printed);
    REQUIRE(parse_timestamp(printed, length, unit, &read) == PARSE_OK && read == count);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = {.exhausted = abort};
    const char *bare = (const char *)data; /* reading past it is caught */
    Expected expected;
    NUMBER seconds;
    I64 count;
    ParseResult result = parse_iso_time(bare, size, &seconds);
    if (!read_expected(fuzz_string(&arena, data, size), size, &expected)) {
        REQUIRE(result == PARSE_SYNTAX);
    } else {
        if (count_in_places(expected, expected.places, &count))
            REQUIRE(result == PARSE_OK && (I64)seconds.bits == count && seconds.tag == expected.places);
        else
            REQUIRE(result == PARSE_RANGE);
        for (TimeUnit unit = UNIT_D; unit < UNIT_COUNT; unit++)
            check_unit(bare, size, expected, unit);
    }
    arena_free(&arena);
    return 0;
}
