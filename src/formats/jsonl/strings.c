#include "formats/jsonl/strings.h"

#include "base/utf8.h"

#include <ctype.h>

/* The bytes that have a short escape, and its letters. */
static const char ESCAPED[] = "\"\\\b\f\n\r\t/", LETTERS[] = "\"\\bfnrt/";

static char *put_escape(char *out, uint8_t byte)
{
    const char *found = memchr(ESCAPED, byte, sizeof ESCAPED - 1);
    if (!found)
        return out + sprintf(out, "\\u%04x", byte);
    out[0] = '\\';
    out[1] = LETTERS[found - ESCAPED];
    return out + 2;
}

char *json_put_characters(char *out, const uint8_t *at, const uint8_t *end, int doubled)
{
    while (at < end) {
        at += *at == doubled;
        uint32_t code;
        size_t length = utf8_read(at, (size_t)(end - at), &code);
        if (!length)
            return NULL;
        if (code < ' ' || code == '"' || code == '\\')
            out = put_escape(out, *at++);
        else
            while (length--)
                *out++ = (char)*at++;
    }
    *out = '"';
    return out + 1;
}

size_t json_escape_length(const uint8_t *at)
{
    if (at[1] != 'u')
        return memchr(LETTERS, at[1], sizeof LETTERS - 1) ? 2 : 0;
    return isxdigit(at[2]) && isxdigit(at[3]) && isxdigit(at[4]) && isxdigit(at[5]) ? LONGEST_ESCAPE : 0;
}

static uint32_t code_of_escape(const uint8_t *at)
{
    uint32_t code = 0;
    for (size_t i = 2; i < LONGEST_ESCAPE; i++)
        code = 16 * code + (at[i] <= '9' ? at[i] - '0' : (at[i] | ' ') - 'a' + 10);
    return code;
}

STRING json_unescape(STRING string, uint8_t *out)
{
    enum { HIGH_HALF = 0xD800, LOW_HALF = 0xDC00, HALF_BITS = 10 };
    const uint8_t *start = out, *at = string.bytes, *end = at + string.length;
    for (const uint8_t *escape; (escape = memchr(at, '\\', (size_t)(end - at)));) {
        out = mempcpy(out, at, (size_t)(escape - at));
        if (escape[1] != 'u') {
            *out++ = (uint8_t)ESCAPED[strchr(LETTERS, escape[1]) - LETTERS];
            at = escape + 2;
            continue;
        }
        uint32_t code = code_of_escape(escape);
        at = escape + LONGEST_ESCAPE;
        if (code >> HALF_BITS == HIGH_HALF >> HALF_BITS && at < end && at[0] == '\\' && at[1] == 'u' &&
            code_of_escape(at) >> HALF_BITS == LOW_HALF >> HALF_BITS) {
            code = 0x10000 + ((code - HIGH_HALF) << HALF_BITS) + (code_of_escape(at) - LOW_HALF);
            at += LONGEST_ESCAPE;
        }
        out = utf8_write(out, code);
    }
    out = mempcpy(out, at, (size_t)(end - at));
    return (STRING){start, (size_t)(out - start)};
}
