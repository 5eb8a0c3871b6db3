#include "formats/columnar/uuid.h"

/* Where each byte's two digits are in the text. */
static const uint8_t PLACES[UUID_BYTES] = {0, 2, 4, 6, 9, 11, 14, 16, 19, 21, 24, 26, 28, 30, 32, 34};

char *uuid_print(const uint8_t *bytes, char *out)
{
    static const char digits[] = "0123456789abcdef";
    memset(out, '-', UUID_TEXT);
    for (size_t i = 0; i < UUID_BYTES; i++) {
        out[PLACES[i]] = digits[bytes[i] >> 4];
        out[PLACES[i] + 1] = digits[bytes[i] & 15];
    }
    return out + UUID_TEXT;
}

static unsigned digit_value(uint8_t digit)
{
    return digit <= '9' ? digit - '0' : digit - 'a' + 10;
}

void uuid_parse(const uint8_t *text, uint8_t *bytes)
{
    for (size_t i = 0; i < UUID_BYTES; i++)
        bytes[i] = (uint8_t)(digit_value(text[PLACES[i]]) << 4 | digit_value(text[PLACES[i] + 1]));
}
