#include "record/python_string.h"

#include <stdint.h>
#include <string.h>

enum { LAST_CHARACTER = 0x10FFFF, SURROGATES = 0xD800, SURROGATES_END = 0xE000, STRAY_BYTES = 0xDC00 };

/* The first character that takes 2, 3 and 4 bytes. */
static const uint32_t first_of_length[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};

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
    if (code < first_of_length[2] || is_stray_byte(code)) {
        *out = (char)code;
        return out + 1;
    }
    int length = code < first_of_length[3] ? 2 : code < first_of_length[4] ? 3 : 4;
    for (int i = length - 1; i; i--, code >>= 6)
        out[i] = (char)(0x80 | (code & 0x3F));
    *out = (char)(0xFF00 >> length | code);
    return out + length;
}

static uint32_t take_utf8(const uint8_t **text)
{
    const uint8_t *bytes = (*text)++;
    if (*bytes < 0x80)
        return *bytes;
    int length = __builtin_clz(~((uint32_t)*bytes << 24)), taken = 1;
    uint32_t code = *bytes & (0x7F >> length);
    for (; taken < length && (bytes[taken] & 0xC0) == 0x80; taken++)
        code = code << 6 | (bytes[taken] & 0x3F);
    if (length < 2 || length > 4 || taken < length || code < first_of_length[length] || !is_character(code))
        return STRAY_BYTES + *bytes;
    *text = bytes + length;
    return code;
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
            code += STRAY_BYTES; /* so that it is copied */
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
    for (const uint8_t *at = (const uint8_t *)text; *at;) {
        uint32_t code = take_utf8(&at);
        if (code == '\\' || code == '\'')
            fprintf(out, "\\%c", code);
        else if (code >= ' ' && code < 0x7F)
            fputc((int)code, out);
        else
            fprintf(out, code <= 0xFF ? "\\x%02x" : code <= 0xFFFF ? "\\u%04x" : "\\U%08x", code);
    }
    fputc('\'', out);
}
