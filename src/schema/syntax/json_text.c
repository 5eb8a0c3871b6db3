#include "schema/syntax/json_text.h"

#include "base/arena.h"
#include "base/utf8.h"
#include "schema/layout.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

/* Enough for MAX_LEAVES leaves with every key. A limit is needed since 2 bytes of JSON can take over 60 bytes in
 * cJSON. */
enum { MAX_VALUES = 8 * MAX_LEAVES };

static const char blanks[] = " \t\r\n";

#define fail_at(text, at, err, ...) (error_set(err, ERROR_USAGE, __VA_ARGS__), prepend_position(text, at, err), false)

/* Columns count characters, as editors do. */
static void prepend_position(const char *text, const char *at, Error *err)
{
    size_t line = 1, column = 1;
    for (; text < at; text++) {
        if (*text == '\n') {
            line++;
            column = 1;
        } else if (!utf8_continues(*text)) {
            column++;
        }
    }
    error_prepend(err, "line %zu, column %zu: ", line, column);
}

static bool is_control(char byte)
{
    return (unsigned char)byte < ' ';
}

/* Moves `*cursor` from a string's opening quote to its closing one. */
static bool check_string(const char *text, const char **cursor, Error *err)
{
    const char *at = *cursor + 1;
    for (; *at != '"'; at++) {
        if (!*at || *at == '\n' || *at == '\r')
            return fail_at(text, *cursor, err, "this quote is not closed on its line");
        if (is_control(*at))
            return fail_at(text, at, err, "the character %s must be escaped in JSON", excerpt(at, 1).text);
        if (*at != '\\')
            continue;
        /* cJSON reads a \u with bad digits as \u0000, which would silently cut the string short. */
        if (at[1] == 'u') {
            for (int i = 2; i < 6; i++)
                if (!at[i] || !strchr("0123456789abcdefABCDEF", at[i]))
                    return fail_at(text, at, err, "\\u needs four hexadecimal digits");
            if (strncmp(at, "\\u0000", 6) == 0)
                return fail_at(text, at, err, "text in a schema cannot hold \\u0000");
        }
        at += at[1] == '"' || at[1] == '\\';
    }
    *cursor = at;
    return true;
}

/* Refuses what cJSON would let through, explain badly, or spend gigabytes on. */
static bool check_before_parsing(const char *text, Error *err)
{
    size_t values = 0;
    int depth = 0;
    const char *previous = text; /* the latest byte that is not blank */
    for (const char *at = text; *(at += strspn(at, blanks)); previous = at++) {
        bool opens = *at == '{' || *at == '[', closes = *at == '}' || *at == ']';
        if (*at == '"' && !check_string(text, &at, err))
            return false;
        if (is_control(*at))
            return fail_at(text, at, err, "not valid JSON at %s", excerpt(at, 1).text);
        if (closes && *previous == ',')
            return fail_at(text, previous, err, "JSON allows no comma before %c", *at);
        depth += opens - closes;
        if (depth > CJSON_NESTING_LIMIT)
            return fail_at(text, at, err, "the JSON is nested too deeply: past the limit of %d levels",
                           CJSON_NESTING_LIMIT);
        values += opens || *at == ',';
        if (values > MAX_VALUES)
            return fail_at(text, at, err, "the schema passes the limit of %d JSON values", MAX_VALUES);
    }
    return true;
}

static Excerpt rest_of_line(const char *at)
{
    return excerpt(at, strcspn(at, "\r\n"));
}

static bool fail_syntax(const char *text, const char *at, Error *err)
{
    /* Where a key should be, cJSON stops one byte late. */
    while (at > text && !strchr(" \t\r\n{}[],:\"", at[-1]))
        at--;
    if (!*at)
        return fail_at(text, at, err, "the JSON ends too early");
    return fail_at(text, at, err, "not valid JSON at %s", rest_of_line(at).text);
}

bool json_text_parse(const char *text, size_t length, cJSON **root, Error *err)
{
    const char *end = text + length;
    if (strncmp(text, UTF8_BOM, strlen(UTF8_BOM)) == 0)
        text += strlen(UTF8_BOM);
    const char *stop = text + strlen(text);
    if (stop < end)
        return fail_at(text, stop, err, "a NUL byte; a schema is JSON text in UTF-8");
    if (!check_before_parsing(text, err))
        return false;

    errno = 0;
    *root = cJSON_ParseWithOpts(text, &stop, false);
    if (!*root)
        return errno == ENOMEM ? fail_no_memory(err) : fail_syntax(text, stop, err);
    stop += strspn(stop, blanks);
    if (stop == end)
        return true;
    cJSON_Delete(*root);
    return fail_at(text, stop, err, "unexpected %s after the JSON", rest_of_line(stop).text);
}

bool json_check_type(const cJSON *value, int json_types, Error *err)
{
    /* In the order of cJSON's type bits. */
    static const char *const kinds[] = {"false", "true", "null", "a number", "a string", "an array", "an object"};
    if (value->type & json_types)
        return true;
    const char *separator = "";
    error_set(err, ERROR_USAGE, "expected ");
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        size_t kind = i < 2 ? 1 - i : i; /* "true or false" */
        if (json_types >> kind & 1) {
            error_append(err, "%s%s", separator, kinds[kind]);
            separator = " or ";
        }
    }
    error_append(err, ", not %s", kinds[__builtin_ctz(value->type)]);
    return false;
}

bool json_check_integer(const cJSON *value, int64_t least, int64_t most, Error *err)
{
    double number = value->valuedouble;
    return (number >= (double)least && number <= (double)most && number == (double)(int64_t)number) ||
           fail(err, ERROR_USAGE, "%.16g is not a whole number from %" PRId64 " to %" PRId64, number, least, most);
}

bool json_read_endian(const cJSON *value, bool *big_endian, Error *err)
{
    *big_endian = strcmp(value->valuestring, "big") == 0;
    return *big_endian || strcmp(value->valuestring, "little") == 0 ||
           fail(err, ERROR_USAGE, "%s is neither \"big\" nor \"little\"", quoted(value->valuestring).text);
}
