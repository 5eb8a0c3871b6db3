/* base/utf8.h: characters of UTF-8 as RFC 3629 has it. mbrtowc is laxer: it takes codes past U+10FFFF. */
#pragma once

#include <locale.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define UTF8_BOM "\xEF\xBB\xBF"

static inline bool utf8_continues(int byte)
{
    return (byte & 0xC0) == 0x80;
}

/* Reads the character that starts `text`, which is not empty. Returns its length, or 0 if those bytes are not one. */
static inline size_t utf8_read(const uint8_t *text, size_t available, uint32_t *code)
{
    /* by length; a smaller code would be an overlong form */
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    *code = text[0];
    if (*code < 0x80)
        return 1;
    size_t length = *code < 0xE0 ? 2 : *code < 0xF0 ? 3 : 4;
    if (*code < 0xC0 || *code >= 0xF8 || length > available)
        return 0;
    *code &= 0x7Fu >> length;
    for (size_t i = 1; i < length; i++) {
        if (!utf8_continues(text[i]))
            return 0;
        *code = *code << 6 | (text[i] & 0x3F);
    }
    return *code >= least[length] && *code <= 0x10FFFF && (*code < 0xD800 || *code > 0xDFFF) ? length : 0;
}

/* Whether a character acts on a terminal or on the text around it: the C0 and C1 controls, the separators of lines and
 * paragraphs, and the marks that set the direction of text. */
static inline bool utf8_is_control(uint32_t code)
{
    return code < ' ' || (code >= 0x7F && code <= 0x9F) || code == 0x61C || code == 0x200E || code == 0x200F ||
           (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
}

/* Whether a character may reach a terminal as it is: it is no control, and Unicode has assigned it. */
bool utf8_is_printable(uint32_t code);

enum { UTF8_SHOWN_PER_BYTE = sizeof "\\xFF" - 1 }; /* the most bytes that `utf8_show` makes of one */

/* A character, or a byte that is no part of one, in the form in which it is shown to people. */
typedef struct {
    char text[sizeof "\\u{10FFFF}"]; /* the character itself, or an escape: \n, \r, \t, \x1B, \u{202E} */
    uint8_t length;                  /* of `text`, which also ends in a NUL */
    uint8_t taken;                   /* bytes of the original */
    bool is_escape;
} ShownCharacter;

/* Shows the character that starts `text`, which is not empty. */
ShownCharacter utf8_show(const uint8_t *text, size_t available);

/* Prints `string` as `utf8_show` shows it, but with every single byte's escape in hex: \x0A for \n. */
void utf8_print(const char *string, FILE *out);

/* Writes the 1 to 4 bytes of `code`, and returns their end. */
uint8_t *utf8_write(uint8_t *out, uint32_t code);

bool utf8_is_valid(const char *string);
bool utf8_bytes_are_valid(const uint8_t *bytes, size_t size);
bool utf8_is_ascii(const uint8_t *bytes, size_t size);

/* A UTF-8 locale for the case and width of characters, whatever the user's locale is. 0 if the system has none. */
locale_t utf8_locale(void);
