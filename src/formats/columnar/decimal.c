#include "formats/columnar/decimal.h"

#include "kernels/value/number_math.h"

enum { WORDS = 4, WORD_BITS = 64 };

static const U64 NINETEEN_DIGITS = 1000000000000000000; /* the least number with that many */

/* A sign and 256 bits, the least significant word first. */
typedef struct {
    U64 words[WORDS];
    bool is_negative;
} Wide;

static void negate(U64 *words)
{
    bool carries = true;
    for (size_t i = 0; i < WORDS; i++) {
        words[i] = ~words[i] + carries;
        carries &= !words[i];
    }
}

static Wide wide_load(const uint8_t *value, size_t size)
{
    Wide wide = {.is_negative = value[size - 1] >> 7};
    memset(wide.words, -wide.is_negative, sizeof wide.words);
    memcpy(wide.words, value, size);
    if (wide.is_negative)
        negate(wide.words);
    return wide;
}

static void wide_store(Wide wide, uint8_t *value, size_t size)
{
    if (wide.is_negative)
        negate(wide.words);
    memcpy(value, wide.words, size);
}

static bool is_one_word(const Wide *wide)
{
    return !(wide->words[1] | wide->words[2] | wide->words[3]);
}

/* Divides by ten, and returns the remainder. */
static unsigned drop_digit(Wide *wide)
{
    unsigned __int128 rest = 0;
    for (size_t i = WORDS; i--;) {
        rest = rest << WORD_BITS | wide->words[i];
        wide->words[i] = (U64)(rest >> WORD_BITS ? rest / 10 : (U64)rest / 10);
        rest -= (unsigned __int128)wide->words[i] * 10;
    }
    return (unsigned)rest;
}

static void add_digit(Wide *wide, unsigned digit)
{
    unsigned __int128 carry = digit;
    for (size_t i = 0; i < WORDS; i++, carry >>= WORD_BITS) {
        carry += (unsigned __int128)wide->words[i] * 10;
        wide->words[i] = (U64)carry;
    }
}

static bool is_short(const Wide *wide)
{
    return is_one_word(wide) && wide->words[0] < NINETEEN_DIGITS;
}

bool decimal_to_number(const ColumnType *type, const uint8_t *value, NUMBER *number)
{
    Wide wide = wide_load(value, type->size);
    int scale = type->scale;
    for (; scale > NUMBER_MAX_DECIMALS || (scale > 0 && !is_short(&wide)); scale--)
        if (drop_digit(&wide))
            return false;
    for (; scale < 0 && is_short(&wide); scale++)
        add_digit(&wide, 0);
    *number = number_make(wide.is_negative ? -wide.words[0] : wide.words[0], (U64)scale);
    return is_short(&wide);
}

bool decimal_from_number(const ColumnType *type, NUMBER number, uint8_t *value)
{
    if (!number_is_exact(number))
        return false;
    bool is_negative = !number_is_unsigned(number) && (I64)number.bits < 0;
    Wide wide = {{is_negative ? -number.bits : number.bits}, is_negative};
    int scale = (int)number_stored_decimals(number), digits = 0;
    for (U64 rest = wide.words[0]; rest; rest /= 10)
        digits++;
    if (digits && digits - scale > type->precision - type->scale)
        return false;
    for (; scale > type->scale; scale--)
        if (drop_digit(&wide))
            return false;
    for (; scale < type->scale; scale++)
        add_digit(&wide, 0);
    wide_store(wide, value, type->size);
    return true;
}

char *decimal_print(const ColumnType *type, const uint8_t *value, char *out)
{
    Wide wide = wide_load(value, type->size);
    char text[DECIMAL_TEXT_MAX], *end = text + sizeof text, *start = end;
    for (int scale = type->scale; scale < 0 && (wide.words[0] || !is_one_word(&wide)); scale++)
        *--start = '0';
    for (int scale = type->scale; scale > 0; scale--) {
        unsigned digit = drop_digit(&wide);
        if (digit || start < end)
            *--start = (char)('0' + digit);
    }
    if (type->scale > 0 && start < end)
        *--start = '.';
    do
        *--start = (char)('0' + drop_digit(&wide));
    while (wide.words[0] || !is_one_word(&wide));
    if (wide.is_negative)
        *--start = '-';
    return mempcpy(out, start, (size_t)(end - start));
}

void decimal_parse(const ColumnType *type, STRING text, uint8_t *value)
{
    Wide wide = {.is_negative = *text.bytes == '-'};
    int scale = 0;
    size_t length = text.length;
    for (; scale > type->scale && length > 1; scale--) /* these zeros were added in printing */
        length--;
    for (size_t at = wide.is_negative; at < length; at++) {
        if (text.bytes[at] == '.')
            scale = (int)(length - at - 1);
        else
            add_digit(&wide, text.bytes[at] - '0');
    }
    for (; scale < type->scale; scale++)
        add_digit(&wide, 0);
    wide_store(wide, value, type->size);
}
