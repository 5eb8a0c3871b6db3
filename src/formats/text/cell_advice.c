#include "formats/text/cell_advice.h"

#include "formats/text/cell_forms.h"
#include "kernels/text/cell_text.h"
#include "kernels/value/number_math.h"

#include <ctype.h>

static bool is_digit_at(const char *text, size_t at)
{
    return isdigit((unsigned char)text[at]);
}

static bool names_month(const char *text, size_t length)
{
    static const char months[][4] = {"jan", "feb", "mar", "apr", "may", "jun",
                                     "jul", "aug", "sep", "oct", "nov", "dec"};
    for (size_t at = 0; at + 3 <= length; at++)
        for (size_t i = 0; i < COUNT_OF(months); i++)
            if (text_equals_word(text + at, text + at + 3, months[i]))
                return true;
    return false;
}

bool cell_looks_like_time(const char *text, size_t length)
{
    size_t digits = 0, points = 0, other_marks = 0;
    for (size_t at = 0; at < length; at++) {
        bool is_between_digits = at && is_digit_at(text, at - 1) && at + 1 < length && is_digit_at(text, at + 1);
        digits += is_digit_at(text, at);
        points += is_between_digits && text[at] == '.';
        other_marks += is_between_digits && (text[at] == '-' || text[at] == '/' || text[at] == ':');
    }
    return other_marks || points > 1 || (digits && names_month(text, length));
}

/* Reads a cell as a number in some way. */
typedef ParseResult NumberParser(NumberStyle style, const char *text, size_t length, NUMBER *number);

static ParseResult parse_plain(NumberStyle style, const char *text, size_t length, NUMBER *number)
{
    return cell_parse(style, TYPE_NUMBER, text, length, number);
}

/* Appends `lead` and up to two sets of options under which `parse` takes the cell. False if there are none. */
static bool name_styles(NumberParser *parse, const char *text, size_t length, const char *lead, Error *err)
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
    for (size_t i = 0; i < COUNT_OF(styles) && found < 2; i++)
        if (parse(styles[i].style, text, length, &(NUMBER){0}) == PARSE_OK)
            error_append(err, "%s%s", found++ ? " or with " : lead, styles[i].options);
    return found;
}

static bool suggest_seconds(NumberStyle style, const char *text, size_t length, Error *err)
{
    if (cell_parse_elapsed(style, text, length, &(NUMBER){0}) != PARSE_OK)
        return false;
    error_append(err, "; seconds() reads hours and minutes, as in -e 'x=seconds(COLUMN)'");
    return true;
}

/* What keeps a cell that holds one number from being one. */
static const char *what_surrounds(const char *text, size_t length)
{
    STRING bare = without_blanks(text_between(text, text + length));
    U8 last = bare.bytes[bare.length - 1];
    if (memmem(text, length, "\u2212", strlen("\u2212")))
        return "its minus sign is U+2212";
    if (last == '-' || (*bare.bytes == '(' && last == ')'))
        return "a negative one must start with -";
    return "it has a unit, a currency sign or other text";
}

/* Ends a message that stops at `"1,5" is not a number`. */
static void suggest_reading(CellStyle style, const char *text, size_t length, Error *err)
{
    static const char use_number[] = "; number() reads such cells, as in -e 'x=number(COLUMN)'";
    NUMBER parsed;
    if (name_styles(parse_plain, text, length, "; it is one with ", err))
        return;
    if (cell_parse_time_in(style.times, text, length, &parsed) == PARSE_OK) {
        error_append(err, "; it is a time, which cannot be used so");
    } else if (cell_looks_like_time(text, length)) {
        bool is_elapsed = cell_parse_elapsed(style.numbers, text, length, &parsed) == PARSE_OK;
        if (style.times || !is_elapsed) {
            error_append(err, ", or");
            cell_name_time_format(style.times, err);
        }
        suggest_seconds(style.numbers, text, length, err);
        if (is_elapsed && !style.times && number_to_f64(parsed) >= 0 && number_to_f64(parsed) <= DAY_SECONDS)
            error_append(err, "; if no cell passes 24:00, so does --time-format");
    } else if (cell_parse((NumberStyle){0}, TYPE_BOOL, text, length, &parsed) == PARSE_OK) {
        error_append(err, "; to read it as 0 or 1, declare the column bool with -t");
    } else if (cell_parse_amount(style.numbers, text, length, &parsed) == PARSE_OK) {
        error_append(err, "; %s%s", what_surrounds(text, length), use_number);
    } else if (name_styles(cell_parse_amount, text, length, "; it holds one with ", err)) {
        error_append(err, "%s", use_number);
    } else {
        error_append(err, "; if it stands for a missing value, use --null");
    }
}

void cell_explain_reading(const CellReading *reading, NumberStyle style, const char *text, size_t length,
                          ParseResult result, Error *err)
{
    error_set(err, ERROR_DATA, "%s ", excerpt(text, length).text);
    if (result == PARSE_RANGE) {
        error_append(err, "has too many digits to hold");
    } else if (reading->kind == READING_NUMBER) {
        error_append(err, "does not hold exactly one number");
        if (!name_styles(cell_parse_amount, text, length, "; it does with ", err))
            error_append(err, "; if it stands for a missing value, use --null");
    } else if (reading->kind == READING_SECONDS) {
        error_append(err, "is not h:mm or h:mm:ss; if it stands for a missing value, use --null");
    } else {
        if (reading->format)
            error_append(err, "is not a valid time in the format %s", quoted(reading->format->text).text);
        else
            error_append(err, "is not an ISO 8601 time; for another form, end time() with a format such as "
                              "\"%%d/%%m/%%Y %%H:%%M\"");
        suggest_seconds(style, text, length, err);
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
            suggest_reading(style, text, length, err);
    }
}

void cell_explain_time(CellStyle style, const char *text, size_t length, ParseResult result, Error *err)
{
    error_set(err, ERROR_DATA, "%s is %s", excerpt(text, length).text,
              result == PARSE_RANGE ? "too fine a time to hold exactly" : "not");
    if (result != PARSE_RANGE)
        cell_name_time_format(style.times, err);
    if (cell_parse(style.numbers, TYPE_I64, text, length, &(I64){0}) == PARSE_OK)
        error_append(err, "; if it counts from 1970, declare the column timestamp(s) or timestamp(ms) with -t");
    else if (!suggest_seconds(style.numbers, text, length, err))
        error_append(err, "; to compare the column as text, declare it string with -t");
}
