/* formats/columnar/decimal.h: values of COLUMN_DECIMAL, to and from NUMBERs and text. They may be unaligned. */
#pragma once

#include "formats/columnar/type.h"

enum {
    MAX_DECIMAL_SCALE = 76, /* either way; a format must refuse a larger one */
    DECIMAL_TEXT_MAX = 160,
};

/* Whether every value of the type is a NUMBER. */
static inline bool decimal_fits_number(const ColumnType *type)
{
    return type->scale >= 0 && type->scale <= NUMBER_MAX_DECIMALS && type->precision <= NUMBER_MAX_DECIMALS;
}

/* False if the value has more than 18 digits, not counting the zeros that end its fraction. */
bool decimal_to_number(const ColumnType *type, const uint8_t *value, NUMBER *number);

/* False if the type cannot hold `number` exactly. */
bool decimal_from_number(const ColumnType *type, NUMBER number, uint8_t *value);

/* Prints as an exact NUMBER prints, in at most DECIMAL_TEXT_MAX bytes, and returns the end of the text. */
char *decimal_print(const ColumnType *type, const uint8_t *value, char *out);

/* Reads what `decimal_print` has printed for a value of this type. */
void decimal_parse(const ColumnType *type, STRING text, uint8_t *value);
