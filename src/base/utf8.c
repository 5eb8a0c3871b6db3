#include "base/utf8.h"

#include <pthread.h>
#include <string.h>
#include <wctype.h>

bool utf8_is_printable(uint32_t code)
{
    if (utf8_is_control(code))
        return false;
    return code < 0x80 || !utf8_locale() || iswprint_l(code, utf8_locale());
}

ShownCharacter utf8_show(const uint8_t *text, size_t available)
{
    static const char special[] = "\n\r\t", letters[] = "nrt";
    ShownCharacter shown = {0};
    uint32_t code;
    size_t length = utf8_read(text, available, &code);
    shown.taken = shown.length = length ? (uint8_t)length : 1;
    shown.is_escape = !length || !utf8_is_printable(code);
    if (!shown.is_escape) {
        memcpy(shown.text, text, length);
        return shown;
    }
    const char *found = memchr(special, *text, sizeof special - 1);
    shown.length = (uint8_t)(found        ? snprintf(shown.text, sizeof shown.text, "\\%c", letters[found - special])
                             : length > 1 ? snprintf(shown.text, sizeof shown.text, "\\u{%X}", code)
                                          : snprintf(shown.text, sizeof shown.text, "\\x%02X", *text));
    return shown;
}

void utf8_print(const char *string, FILE *out)
{
    for (size_t at = 0, size = strlen(string); at < size;) {
        ShownCharacter shown = utf8_show((const uint8_t *)string + at, size - at);
        if (shown.is_escape && shown.taken == 1)
            fprintf(out, "\\x%02X", (uint8_t)string[at]);
        else
            fputs(shown.text, out);
        at += shown.taken;
    }
}

uint8_t *utf8_write(uint8_t *out, uint32_t code)
{
    static const uint8_t first_bits[] = {0, 0xC0, 0xE0, 0xF0};
    unsigned more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *out++ = (uint8_t)(first_bits[more] | code >> 6 * more);
    while (more--)
        *out++ = 0x80 | (code >> 6 * more & 0x3F);
    return out;
}

bool utf8_is_ascii(const uint8_t *bytes, size_t size)
{
    uint64_t seen = 0;
    size_t at = 0;
    for (uint64_t word; at + sizeof word <= size; at += sizeof word) {
        memcpy(&word, bytes + at, sizeof word);
        seen |= word;
    }
    while (at < size)
        seen |= bytes[at++];
    return !(seen & UINT64_C(0x8080808080808080));
}

bool utf8_is_valid(const char *string)
{
    return utf8_bytes_are_valid((const uint8_t *)string, strlen(string));
}

bool utf8_bytes_are_valid(const uint8_t *bytes, size_t size)
{
    size_t length = 1;
    for (size_t at = 0; length && at < size; at += length)
        length = utf8_read(bytes + at, size - at, &(uint32_t){0});
    return length;
}

static locale_t loaded;

static void load_locale(void)
{
    loaded = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

locale_t utf8_locale(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_locale);
    return loaded;
}
