#include "schema/syntax/python_string.h"

#include "base/utf8.h"

#include <string.h>

enum { LAST_CHARACTER = 0x10FFFF, SURROGATES = 0xD800, SURROGATES_END = 0xE000, STRAY_BYTES = 0xDC00 };

static bool is_character(uint32_t code)
{
    return code && code <= LAST_CHARACTER && (code < SURROGATES || code >= SURROGATES_END);
}

static bool is_stray_byte(uint32_t code)
{
    return code >= STRAY_BYTES + 0x80 && code <= STRAY_BYTES + 0xFF;
}

static char *put_utf8(char *out, uint32_t code)
{
    if (!is_stray_byte(code))
        return (char *)utf8_write((uint8_t *)out, code);
    *out = (char)code;
    return out + 1;
}

/* Reads what follows a backslash, if it is an escape that `repr` writes; else gives 0. */
static uint32_t take_escape(const char **at, const char *end)
{
    static const char letters[] = "\\'\"nrt", meanings[] = "\\'\"\n\r\t", hex[] = "0123456789abcdefABCDEF";
    char letter = *(*at)++;
    int digits = letter == 'x' ? 2 : letter == 'u' ? 4 : letter == 'U' ? 8 : 0;
    const char *found = memchr(letters, letter, sizeof letters - 1);
    uint32_t code = found ? (uint32_t)meanings[found - letters] : 0;
    for (; digits; digits--) {
        if (*at == end || !(found = memchr(hex, *(*at)++, sizeof hex - 1)))
            return 0;
        code = code << 4 | (uint32_t)(found - hex < 16 ? found - hex : found - hex - 6);
    }
    return code;
}

const char *python_string_read(Arena *arena, const char **cursor, const char *end, bool is_utf8)
{
    const char *at = *cursor + 1, *close = at;
    while (close < end && *close != **cursor)
        close += *close == '\\' && close + 1 < end ? 2 : 1;
    if (close == end)
        return NULL;
    char *text = ARENA_NEW(arena, char, 2 * (close - at) + 1), *out = text;
    while (at < close) {
        uint32_t code = (uint8_t)*at++;
        if (code == '\\')
            code = take_escape(&at, close);
        else if (is_utf8 && code >= 0x80)
            code += STRAY_BYTES; /* so that put_utf8 copies the byte unchanged */
        if (!is_character(code) && !is_stray_byte(code))
            return NULL;
        out = put_utf8(out, code);
    }
    *cursor = close + 1;
    return text;
}

void python_string_print(const char *text, FILE *out)
{
    fputc('\'', out);
    for (const uint8_t *at = (const uint8_t *)text, *end = at + strlen(text); at < end;) {
        uint32_t code;
        size_t length = utf8_read(at, (size_t)(end - at), &code);
        code = length ? code : STRAY_BYTES + (uint32_t)*at;
        at += length ? length : 1;
        if (code == '\\' || code == '\'')
            fprintf(out, "\\%c", code);
        else if (code >= ' ' && code < 0x7F)
            fputc((int)code, out);
        else
            fprintf(out, code <= 0xFF ? "\\x%02x" : code <= 0xFFFF ? "\\u%04x" : "\\U%08x", code);
    }
    fputc('\'', out);
}
