#include "base/utf8.h"

#include <pthread.h>
#include <string.h>

size_t utf8_printable_length(const uint8_t *text, size_t available)
{
    uint32_t code;
    size_t length = utf8_read(text, available, &code);
    return code < ' ' || (code >= 0x7F && code <= 0x9F) ? 0 : length;
}

bool utf8_is_valid(const char *string)
{
    size_t size = strlen(string), length = 1;
    for (size_t at = 0; length && at < size; at += length)
        length = utf8_read((const uint8_t *)string + at, size - at, &(uint32_t){0});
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
