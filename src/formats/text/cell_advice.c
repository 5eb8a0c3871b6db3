#include "formats/text/cell_advice.h"

#include "kernels/text/cell_text.h"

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

/* What keeps a cell from being a number; NULL if the cell has no digits. */
static const char *number_advice(const char *text, size_t length)
{
    STRING bare = without_blanks(text_between(text, text + length));
    text = (const char *)bare.bytes;
    length = bare.length;
    size_t digits = 0;
    for (size_t at = 0; at < length; at++)
        digits += is_digit_at(text, at);
    if (!digits || *text == '#') /* a spreadsheet's error, such as #DIV/0! */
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
    } else if (cell_looks_like_time(text, length)) {
        error_append(err, ", or");
        cell_name_time_format(format, err);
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
        cell_name_time_format(style.times, err);
    if (cell_parse(style.numbers, TYPE_I64, text, length, &(I64){0}) == PARSE_OK)
        error_append(err, "; if it counts from 1970, declare the column timestamp(s) or timestamp(ms) with -t");
    else
        error_append(err, "; to compare the column as text, declare it string with -t");
}
