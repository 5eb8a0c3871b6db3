#include "formats/text/cell_forms.h"

#include "kernels/text/cell_text.h"
#include "kernels/text/parse_time.h"
#include "kernels/value/number_functions.h"

#include <ctype.h>

/* The bytes of the minus sign or dash at `at`, or 0. */
static size_t minus_length(const char *at, const char *end)
{
    static const char *const dashes[] = {"\u2212", "\u2010", "\u2011", "\u2012",
                                         "\u2013", "\u2014", "\uFE63", "\uFF0D"};
    enum { DASH_BYTES = 3 };
    for (size_t i = 0; end - at >= DASH_BYTES && !isascii(*at) && i < COUNT_OF(dashes); i++)
        if (memcmp(at, dashes[i], DASH_BYTES) == 0)
            return DASH_BYTES;
    return at < end && *at == '-';
}

static bool is_letter(char byte)
{
    return isalpha((unsigned char)byte);
}

static bool is_point(char byte)
{
    return byte == '.' || byte == ',';
}

/* A cell, and the number in it. */
typedef struct {
    const char *start, *number, *number_end, *end;
} Amount;

/* Counts the dashes that are minus signs. Those of "T-shirt 5", "5-day" and the price "12.-" are not. */
static size_t count_minuses(Amount amount)
{
    size_t count = 0;
    for (const char *at = amount.start; at < amount.end; at = at + 1 == amount.number ? amount.number_end : at + 1) {
        size_t length = minus_length(at, amount.end);
        bool starts_word = at + length < amount.end && is_letter(at[length]);
        if (at < amount.number)
            count += length && !(starts_word && at > amount.start && is_letter(at[-1]));
        else if (at >= amount.number_end)
            count += length && !starts_word && !(at == amount.number_end + 1 && is_point(at[-1]));
    }
    return count;
}

/* Whether the number stands in parentheses, as a loss does in accounts. */
static bool is_in_parentheses(Amount amount)
{
    const char *open = memrchr(amount.start, '(', (size_t)(amount.number - amount.start));
    return open && !memchr(open, ')', (size_t)(amount.number - open)) &&
           memchr(amount.number_end, ')', (size_t)(amount.end - amount.number_end));
}

ParseResult cell_parse_amount(NumberStyle style, const char *text, size_t length, NUMBER *number)
{
    ParseResult result = cell_parse(style, TYPE_NUMBER, text, length, number);
    if (result != PARSE_SYNTAX)
        return result;
    Amount amount = {text, text, text + length, text + length};
    while (amount.number < amount.end && !isdigit((unsigned char)*amount.number))
        amount.number++;
    while (amount.number_end > amount.number && !isdigit((unsigned char)amount.number_end[-1]))
        amount.number_end--;
    if (amount.number == amount.end || (*text == '#' && amount.end[-1] == '!')) /* a spreadsheet's #DIV/0! */
        return PARSE_SYNTAX;
    if (amount.number > text && is_point(amount.number[-1])) {
        amount.number--;
        if (amount.number > text && is_letter(amount.number[-1])) /* "Rs.500" may be 500 or 0.5 */
            return PARSE_SYNTAX;
    }
    size_t minuses = count_minuses(amount);
    result = minuses > 1
                 ? PARSE_SYNTAX
                 : cell_parse(style, TYPE_NUMBER, amount.number, (size_t)(amount.number_end - amount.number), number);
    if (result != PARSE_OK || !(minuses || is_in_parentheses(amount)))
        return result;
    NUMBER negated = number_negated(*number);
    *number = negated.tag == NUMBER_LOST ? number_from_f64(-number_to_f64(*number)) : negated;
    return PARSE_OK;
}

/* Reads the hours, which may have thousands marks, and the colon after them. */
static ParseResult take_hours(NumberStyle style, TimeCursor *cursor, I64 *hours)
{
    const char *start = cursor->at, *colon = memchr(start, ':', (size_t)(cursor->end - start));
    if (!colon || !at_digit(cursor))
        return PARSE_SYNTAX;
    for (; cursor->at < colon; cursor->at++)
        if (is_letter(*cursor->at) || *cursor->at == (style.decimal_comma ? ',' : '.'))
            return PARSE_SYNTAX;
    cursor->at++;
    return cell_parse(style, TYPE_I64, start, (size_t)(colon - start), hours);
}

ParseResult cell_parse_elapsed(NumberStyle style, const char *text, size_t length, NUMBER *seconds)
{
    STRING bare = without_blanks(text_between(text, text + length));
    TimeCursor cursor = {(const char *)bare.bytes, (const char *)bare.bytes + bare.length};
    size_t minus = minus_length(cursor.at, cursor.end);
    cursor.at += minus;
    if (!minus)
        take_byte(&cursor, '+');
    I64 hours;
    int minute, second = 0;
    Instant span = {0};
    ParseResult result = take_hours(style, &cursor, &hours);
    if (result == PARSE_SYNTAX || !take_number(&cursor, 2, 59, &minute))
        return PARSE_SYNTAX;
    if (take_byte(&cursor, ':') &&
        (!take_number(&cursor, 2, 59, &second) ||
         ((take_byte(&cursor, '.') || take_byte(&cursor, ',')) && !take_fraction(&cursor, &span))))
        return PARSE_SYNTAX;
    if (cursor.at != cursor.end)
        return PARSE_SYNTAX;
    if (result != PARSE_OK || hours >= INT64_MAX / 3600)
        return PARSE_RANGE;
    span.seconds = hours * 3600 + (minute * 60 + second);
    result = seconds_of_instant(span, seconds);
    if (result == PARSE_OK && minus)
        seconds->bits = -seconds->bits;
    return result;
}
