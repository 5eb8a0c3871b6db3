#include "format/cell_value.h"

#include "cell_text.h"
#include "number/iso_time.h"

#include <ctype.h>

/* Marks are taken out in a copy. No number that people write with them is longer. */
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
    if (!styled && parse_value(type, text, length, value) == PARSE_OK)
        return PARSE_OK;
    trim(&text, &length);
    return styled ? parse_styled(style, type, text, length, value) : parse_value(type, text, length, value);
}

ParseResult cell_parse_time_in(const TimeFormat *format, const char *text, size_t length, NUMBER *seconds)
{
    trim(&text, &length);
    return format ? time_format_parse(format, text, length, UNIT_NONE, seconds) : parse_iso_time(text, length, seconds);
}

bool cell_prefers_time(const TimeFormat *format, const char *text, size_t length)
{
    if (!format || !format->number_length)
        return false;
    trim(&text, &length);
    return (length == format->number_length && count_digits(text, length) == length) ||
           time_format_parse(format, text, length, UNIT_NONE, &(NUMBER){0}) != PARSE_SYNTAX;
}

/* Ends a message that stops at `"03/01/2024" is not`. */
static void name_time_format(const TimeFormat *format, Error *err)
{
    if (format)
        error_append(err, " a valid time in --time-format %s", quoted(format->text).text);
    else
        error_append(
            err, " an ISO 8601 time such as 2024-03-01T12:00:00Z; cells in another form need --time-format, such as "
                 "'%%d/%%m/%%Y %%H:%%M'");
}

bool cell_parse_timestamp(const TimeFormat *format, const char *text, size_t length, TimeUnit unit, void *count,
                          Error *err)
{
    trim(&text, &length);
    I64 parsed = 0;
    ParseResult result =
        format ? time_format_parse(format, text, length, unit, &parsed) : parse_timestamp(text, length, unit, &parsed);
    bool takes_integers = !format || !format->number_length;
    if (format && result == PARSE_SYNTAX && takes_integers)
        result = parse_value(TYPE_I64, text, length, &parsed);
    memcpy(count, &parsed, sizeof parsed);
    if (result != PARSE_SYNTAX)
        return result == PARSE_OK ||
               fail(err, ERROR_DATA, "%s %s timestamp(%s); declare another unit with -t", excerpt(text, length).text,
                    result == PARSE_RANGE ? "does not fit" : "is too fine for", unit_name(unit));
    error_set(err, ERROR_DATA, "%s is not%s", excerpt(text, length).text, takes_integers ? " an integer, or" : "");
    name_time_format(format, err);
    return false;
}

bool cell_parse_given(const Leaf *leaf, const char *text, void *value, Error *err)
{
    if (leaf->unit)
        return cell_parse_timestamp(NULL, text, strlen(text), leaf->unit, value, err);
    return cell_parse((NumberStyle){0}, leaf->type, text, strlen(text), value) == PARSE_OK ||
           fail(err, ERROR_USAGE, "%s is not a value of type %s", quoted(text).text, type_name(leaf->type));
}

bool cell_means_missing(const char *text, size_t length)
{
    return means_missing(without_blanks(text_between(text, text + length)));
}

static bool names_month(const char *text, size_t length)
{
    static const char months[][4] = {"jan", "feb", "mar", "apr", "may", "jun",
                                     "jul", "aug", "sep", "oct", "nov", "dec"};
    for (size_t at = 0; at + 3 <= length; at++)
        for (size_t i = 0; i < COUNT_OF(months); i++)
            if (text_spells(text + at, text + at + 3, months[i]))
                return true;
    return false;
}

/* As 03/01/2024, 1.10.2024, 09:30 and "Mar 1" do, but not "1.5 kg". */
static bool looks_like_time(const char *text, size_t length)
{
    size_t digits = 0, points = 0, other_marks = 0;
    for (size_t at = 0; at < length; at++) {
        bool is_between_digits =
            at && count_digits(text + at - 1, 1) && at + 1 < length && count_digits(text + at + 1, 1);
        digits += count_digits(text + at, 1);
        points += is_between_digits && text[at] == '.';
        other_marks += is_between_digits && (text[at] == '-' || text[at] == '/' || text[at] == ':');
    }
    return other_marks || points > 1 || (digits && names_month(text, length));
}

/* What keeps a cell with digits from being a number; NULL if it has none. */
static const char *number_advice(const char *text, size_t length)
{
    trim(&text, &length);
    size_t digits = 0;
    for (size_t at = 0; at < length; at++)
        digits += count_digits(text + at, 1);
    if (!digits || *text == '#') /* as #DIV/0! is */
        return NULL;
    if (memmem(text, length, "\u2212", strlen("\u2212")))
        return "its minus sign is U+2212, and must be -";
    if (text[length - 1] == '-' || (*text == '(' && text[length - 1] == ')'))
        return "a negative one must start with -";
    return "a unit, a currency sign or other text must be taken out, or the cell named by --null";
}

/* Ends a message that stops at `"1,5" is not a number`. */
static void suggest_style(const TimeFormat *format, const char *text, size_t length, Error *err)
{
    static const struct {
        NumberStyle style;
        const char *options;
    } styles[] = {
        {{false, 0}, "neither --decimal-comma nor --thousands"},
        {{true, 0}, "--decimal-comma"},
        {{false, ','}, "--thousands ,"},
        {{true, '.'}, "--decimal-comma --thousands ."},
        {{false, ' '}, "--thousands ' '"},
        {{true, ' '}, "--decimal-comma --thousands ' '"},
        {{false, '\''}, "--thousands \"'\""},
    };
    size_t found = 0;
    for (size_t i = 0; i < COUNT_OF(styles) && found < 2; i++) {
        NUMBER number;
        if (cell_parse(styles[i].style, TYPE_NUMBER, text, length, &number) == PARSE_OK)
            error_append(err, "%s%s", found++ ? " or with " : "; it is one with ", styles[i].options);
    }
    NUMBER parsed;
    if (found)
        return;
    if (cell_parse_time_in(format, text, length, &parsed) == PARSE_OK) {
        error_append(err, "; it is a time, which cannot be used so");
    } else if (looks_like_time(text, length)) {
        error_append(err, ", or");
        name_time_format(format, err);
    } else if (cell_parse((NumberStyle){0}, TYPE_BOOL, text, length, &parsed) == PARSE_OK) {
        error_append(err, "; to read it as 0 or 1, declare the column bool with -t");
    } else {
        const char *advice = number_advice(text, length);
        error_append(err, "; %s", advice ? advice : "if it stands for a missing value, use --null");
    }
}

void cell_explain(CellStyle style, ScalarType type, const char *text, size_t length, ParseResult result, Error *err)
{
    Excerpt cell = excerpt(text, length);
    NUMBER number;
    if (type == TYPE_BOOL) {
        error_set(err, ERROR_DATA, "%s is not a bool (0, 1, true or false)", cell.text);
    } else if (result == PARSE_FRACTION) {
        error_set(err, ERROR_DATA, "%s is not an integer, as %s needs; see -t", cell.text, type_name(type));
    } else if (result == PARSE_RANGE) {
        error_set(err, ERROR_DATA, "%s does not fit %s; see -t", cell.text,
                  type_name(type == TYPE_NUMBER ? TYPE_F64 : type));
    } else {
        error_set(err, ERROR_DATA, "%s is not a number", cell.text);
        if (cell_parse(style.numbers, TYPE_NUMBER, text, length, &number) == PARSE_SYNTAX)
            suggest_style(style.times, text, length, err);
    }
}

void cell_explain_time(CellStyle style, const char *text, size_t length, ParseResult result, Error *err)
{
    error_set(err, ERROR_DATA, "%s is %s", excerpt(text, length).text,
              result == PARSE_RANGE ? "too fine a time to hold exactly" : "not");
    if (result != PARSE_RANGE)
        name_time_format(style.times, err);
    if (cell_prefers_time(style.times, text, length))
        error_append(err, "; if the column holds numbers, declare its type with -t");
    else if (cell_parse(style.numbers, TYPE_I64, text, length, &(I64){0}) == PARSE_OK)
        error_append(err, "; if it counts from 1970, declare the column timestamp(s) or timestamp(ms) with -t");
    else
        error_append(err, "; to compare the column as text, declare it string with -t");
}

bool cell_fits_char(const char *text, size_t length, size_t size, Error *err)
{
    return length <= size ||
           fail(err, ERROR_DATA, "%s has %zu bytes, too many for char[%zu]", excerpt(text, length).text, length, size);
}
