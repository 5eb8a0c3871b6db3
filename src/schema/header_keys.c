#include "schema/header_keys.h"

#include <inttypes.h>
#include <stdio.h>

uint64_t header_number_get(const HeaderNumber *number, const uint8_t *header)
{
    size_t size = type_size(number->type);
    const uint8_t *bytes = header + number->offset;
    bool is_negative = type_is_signed(number->type) && bytes[number->big_endian ? 0 : size - 1] > INT8_MAX;
    uint64_t value = is_negative ? UINT64_MAX : 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[number->big_endian ? i : size - 1 - i];
    return value;
}

void header_number_encode(const HeaderNumber *number, uint64_t value, uint8_t *out)
{
    size_t size = type_size(number->type);
    for (size_t i = 0; i < size; i++)
        out[number->big_endian ? size - 1 - i : i] = (uint8_t)(value >> 8 * i);
}

HeaderText header_number_place(const HeaderNumber *number)
{
    HeaderText place;
    snprintf(place.text, sizeof place.text, "%s%s at byte %" PRIu32, number->big_endian ? "big-endian " : "",
             type_name(number->type), number->offset);
    return place;
}

HeaderText header_number_text(const HeaderNumber *number, uint64_t value)
{
    HeaderText decimal;
    bool is_negative = type_is_signed(number->type) && value > INT64_MAX;
    snprintf(decimal.text, sizeof decimal.text, "%s%" PRIu64, is_negative ? "-" : "", is_negative ? -value : value);
    return decimal;
}
