#include "formats/text/cell_value.h"

#include "kernels/text/cell_text.h"

#include <ctype.h>

/* The size of the copy that thousands marks are taken out of. No number that people write with them is longer. */
enum { MAX_STYLED_BYTES = 512 };

static void trim(const char **text, size_t *length)
{
    STRING bare = without_blanks(text_between(*text, *text + *length));
    *text = (const char *)bare.bytes;
    *length = bare.length;
}

static size_t count_digits(const char *text, size_t length)
{
    size_t digits = 0;
    while (digits < length && isdigit((unsigned char)text[digits]))
        digits++;
    return digits;
}

/* The bytes of the thousands mark that starts `text`, or 0. Spreadsheets write a blank or an apostrophe in typographic
 * forms, which one byte could not name. */
static size_t mark_length(int mark, const char *text, size_t length)
{
    static const struct {
        int mark;
        const char *form;
    } forms[] = {{' ', "\u00A0"}, {' ', "\u202F"}, {' ', "\u2009"}, {'\'', "\u2019"}};
    if (!length || (uint8_t)*text == mark)
        return length > 0;
    for (size_t i = 0; (uint8_t)*text >= 0x80 && i < COUNT_OF(forms); i++) {
        size_t size = strlen(forms[i].form);
        if (forms[i].mark == mark && size <= length && memcmp(text, forms[i].form, size) == 0)
            return size;
    }
    return 0;
}

/* A thousands mark must stand where one belongs, or "1.5" under --thousands . would be read as 15. */
static ParseResult parse_styled(NumberStyle style, ScalarType type, const char *text, size_t length, void *value)
{
    char plain[MAX_STYLED_BYTES];
    if (length > sizeof plain)
        return PARSE_SYNTAX;
    size_t sign = length && (text[0] == '-' || text[0] == '+');
    size_t leading = count_digits(text + sign, length - sign), at = sign + leading, used = at;
    memcpy(plain, text, used);
    bool may_group = style.thousands && leading >= 1 && leading <= 3 && text[sign] != '0';
    for (size_t mark; may_group && (mark = mark_length(style.thousands, text + at, length - at)) &&
                      count_digits(text + at + mark, length - at - mark) == 3;
         at += mark + 3) {
        memcpy(plain + used, text + at + mark, 3);
        used += 3;
    }
    for (; at < length; at++) {
        if (style.decimal_comma && text[at] == '.')
            return PARSE_SYNTAX;
        plain[used++] = style.decimal_comma && text[at] == ',' ? '.' : text[at];
    }
    return parse_value(type, plain, used, value);
}

ParseResult cell_parse(NumberStyle style, ScalarType type, const char *text, size_t length, void *value)
{
    bool styled = style.decimal_comma || style.thousands;
    ParseResult result = styled ? PARSE_SYNTAX : parse_value(type, text, length, value);
    if (result == PARSE_OK)
        return result;
    size_t with_blanks = length;
    trim(&text, &length);
    if (styled)
        return parse_styled(style, type, text, length, value);
    return length < with_blanks ? parse_value(type, text, length, value) : result;
}

ParseResult cell_parse_local_time(TimeStyle style, const char *text, size_t length, NUMBER *seconds,
                                  BOOL *is_near_repeat)
{
    trim(&text, &length);
    return parse_local_time(style, text, length, UNIT_NONE, seconds, is_near_repeat);
}

ParseResult cell_parse_time_in(const TimeFormat *format, const char *text, size_t length, NUMBER *seconds)
{
    return cell_parse_local_time((TimeStyle){.format = format}, text, length, seconds, &(BOOL){0});
}

void cell_name_time_format(const TimeFormat *format, Error *err)
{
    if (format)
        error_append(err, " a valid time in --time-format %s", quoted(format->text).text);
    else
        error_append(
            err, " an ISO 8601 time such as 2024-03-01T12:00:00Z; cells in another form need --time-format, such as "
                 "'%%d/%%m/%%Y %%H:%%M', or time() if the time has several cells");
}

bool cell_parse_timestamp(TimeStyle style, const char *text, size_t length, TimeUnit unit, void *count,
                          BOOL *is_near_repeat, Error *err)
{
    const TimeFormat *format = style.format;
    trim(&text, &length);
    I64 parsed = 0;
    ParseResult result = parse_local_time(style, text, length, unit, &parsed, is_near_repeat);
    bool takes_integers = !format || !format->number_length;
    if (result == PARSE_SYNTAX && takes_integers)
        result = parse_value(TYPE_I64, text, length, &parsed);
    memcpy(count, &parsed, sizeof parsed);
    if (result == PARSE_OK || !err)
        return result == PARSE_OK;
    if (result == PARSE_SKIPPED_TIME)
        return fail_skipped_time(style.zone, text, length, err);
    if (result != PARSE_SYNTAX)
        return fail(err, ERROR_DATA, "%s %s timestamp(%s); declare another unit with -t", excerpt(text, length).text,
                    result == PARSE_RANGE ? "does not fit" : "is too fine for", unit_name(unit));
    error_set(err, ERROR_DATA, "%s is not%s", excerpt(text, length).text, takes_integers ? " an integer, or" : "");
    cell_name_time_format(format, err);
    return false;
}

bool cell_parse_argument(const Leaf *leaf, const Zone *zone, const char *text, void *value, Error *err)
{
    if (leaf->unit)
        return cell_parse_timestamp((TimeStyle){.zone = zone}, text, strlen(text), leaf->unit, value, &(BOOL){0}, err);
    return cell_parse((NumberStyle){0}, leaf->type, text, strlen(text), value) == PARSE_OK ||
           fail(err, ERROR_USAGE, "%s is not a value of type %s", quoted(text).text, type_name(leaf->type));
}

bool cell_means_missing(const char *text, size_t length)
{
    return means_missing(without_blanks(text_between(text, text + length)));
}

bool cell_fits_char(const char *text, size_t length, size_t size, Error *err)
{
    if (length > size && err)
        error_set(err, ERROR_DATA, "%s has %zu bytes, too many for char[%zu]", excerpt(text, length).text, length,
                  size);
    return length <= size;
}
