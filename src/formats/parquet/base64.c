#include "formats/parquet/base64.h"

#include <string.h>
#include <sys/param.h>

static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
enum { DIGIT_BITS = 6, DIGIT_COUNT = 1 << DIGIT_BITS };

STRING base64_encode(Arena *arena, STRING bytes)
{
    size_t used = howmany(bytes.length * 8, DIGIT_BITS), length = roundup(used, 4);
    uint8_t *text = memset(ARENA_NEW(arena, uint8_t, length), '=', length);
    for (size_t i = 0; i < used; i++) {
        size_t at = i * DIGIT_BITS / 8;
        unsigned pair = (unsigned)bytes.bytes[at] << 8 | (at + 1 < bytes.length ? bytes.bytes[at + 1] : 0);
        text[i] = (uint8_t)digits[(pair >> (16 - DIGIT_BITS - i * DIGIT_BITS % 8)) % DIGIT_COUNT];
    }
    return (STRING){text, length};
}

bool base64_decode(Arena *arena, STRING text, STRING *bytes)
{
    uint8_t *out = ARENA_NEW(arena, uint8_t, text.length);
    *bytes = (STRING){out, 0};
    unsigned pending = 0, bits = 0;
    for (size_t i = 0; i < text.length && text.bytes[i] != '='; i++) {
        const char *digit = memchr(digits, text.bytes[i], DIGIT_COUNT);
        if (!digit)
            return false;
        pending = pending << DIGIT_BITS | (unsigned)(digit - digits);
        bits += DIGIT_BITS;
        if (bits >= 8) {
            bits -= 8;
            out[bytes->length++] = (uint8_t)(pending >> bits);
        }
    }
    return true;
}
