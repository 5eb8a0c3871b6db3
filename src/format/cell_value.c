#include "format/cell_value.h"

#include "base/arena.h"
#include "number/iso_time.h"

#include <ctype.h>

/* Marks are taken out in a copy. No number that people write with them is longer. */
enum { MAX_STYLED_BYTES = 512 };

static void trim(const char **text, size_t *length)
{
    for (; *length && isblank((unsigned char)**text); --*length)
        ++*text;
    while (*length && isblank((unsigned char)(*text)[*length - 1]))
        --*length;
}

static size_t count_digits(const char *text, size_t length)
{
    size_t digits = 0;
    while (digits < length && isdigit((unsigned char)text[digits]))
        digits++;
    return digits;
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
    while (may_group && at < length && (uint8_t)text[at] == style.thousands &&
           count_digits(text + at + 1, length - at - 1) == 3) {
        memcpy(plain + used, text + at + 1, 3);
        used += 3;
        at += 4;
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

ParseResult cell_parse_time(const char *text, size_t length, NUMBER *seconds)
{
    trim(&text, &length);
    return parse_iso_time(text, length, seconds);
}

bool cell_parse_timestamp(const char *text, size_t length, TimeUnit unit, void *count, Error *err)
{
    trim(&text, &length);
    I64 parsed = 0;
    ParseResult result = parse_timestamp(text, length, unit, &parsed);
    memcpy(count, &parsed, sizeof parsed);
    if (result == PARSE_SYNTAX)
        return fail(err, ERROR_DATA, "%s is neither an ISO 8601 time nor an integer", excerpt(text, length).text);
    return result == PARSE_OK ||
           fail(err, ERROR_DATA, "%s %s timestamp(%s); declare another unit with -t", excerpt(text, length).text,
                result == PARSE_RANGE ? "does not fit" : "is too fine for", unit_name(unit));
}

bool cell_parse_given(const Leaf *leaf, const char *text, void *value, Error *err)
{
    if (leaf->unit)
        return cell_parse_timestamp(text, strlen(text), leaf->unit, value, err);
    return cell_parse((NumberStyle){0}, leaf->type, text, strlen(text), value) == PARSE_OK ||
           fail(err, ERROR_USAGE, "%s is not a value of type %s", quoted(text).text, type_name(leaf->type));
}

static bool is_word(const char *text, size_t length, const char *word)
{
    return strlen(word) == length && memcmp(word, text, length) == 0;
}

bool cell_is_among(const char *text, size_t length, const char *const *words, size_t count)
{
    const char *bare = text;
    size_t bare_length = length;
    trim(&bare, &bare_length);
    for (size_t i = 0; i < count; i++)
        if (is_word(text, length, words[i]) || is_word(bare, bare_length, words[i]))
            return true;
    return false;
}

bool cell_means_missing(const char *text, size_t length)
{
    static const char *const words[] = {"", "NA", "N/A", "null", "NULL"};
    return cell_is_among(text, length, words, COUNT_OF(words));
}

/* As 03/01/2024 and 2024-13-01 do. */
static bool looks_like_date(const char *text, size_t length)
{
    size_t digits = count_digits(text, length);
    return digits && digits + 1 < length && strchr("-/.:", text[digits]) && isdigit((unsigned char)text[digits + 1]);
}

static void suggest_style(const char *text, size_t length, Error *err)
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
    if (cell_parse_time(text, length, &parsed) == PARSE_OK)
        error_append(err, "; it is a time, which cannot be used so");
    else if (!found && looks_like_date(text, length))
        error_append(err, ", or an ISO 8601 time such as 2024-03-01T12:00:00Z");
    else if (!found && cell_parse((NumberStyle){0}, TYPE_BOOL, text, length, &parsed) == PARSE_OK)
        error_append(err, "; to read it as 0 or 1, declare the column bool with -t");
    else if (!found)
        error_append(err, "; if it stands for a missing value, use --null");
}

void cell_explain(NumberStyle style, ScalarType type, const char *text, size_t length, ParseResult result, Error *err)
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
        if (cell_parse(style, TYPE_NUMBER, text, length, &number) == PARSE_SYNTAX)
            suggest_style(text, length, err);
    }
}

bool cell_fits_char(const char *text, size_t length, size_t size, Error *err)
{
    return length <= size ||
           fail(err, ERROR_DATA, "%s has %zu bytes, too many for char[%zu]", excerpt(text, length).text, length, size);
}
