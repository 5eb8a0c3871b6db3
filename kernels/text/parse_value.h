/* kernels/text/parse_value.h: bare text as a value of any type. src/number/number_text.h has the rules. */
#pragma once

#include "kernels/text/parse_number.h"
#include "kernels/value/scalar_types.h"

PORTABLE ParseResult result_of_fit(DecimalFit fit)
{
    return fit == DECIMAL_FITS ? PARSE_OK : fit == DECIMAL_NOT_WHOLE ? PARSE_FRACTION : PARSE_RANGE;
}

PORTABLE ParseResult store_integer(const Decimal *decimal, bool is_signed, int width, void *value)
{
    U64 most = ~0ull >> (64 - width + is_signed), bits;
    I64 least = is_signed ? (I64)~most : 0;
    DecimalFit fit = decimal_to_integer(decimal, least, most, &bits);
    if (fit == DECIMAL_FITS)
        memcpy(value, &bits, (width + 7) / 8);
    return result_of_fit(fit);
}

PORTABLE ParseResult store_float(const Decimal *decimal, FloatFormat format, void *value, U64 size)
{
    U64 bits;
    DecimalFit fit = decimal_to_float(decimal, format, &bits);
    memcpy(value, &bits, size);
    return result_of_fit(fit);
}

PORTABLE ParseResult store_number(const Decimal *decimal, void *value)
{
    NUMBER number;
    DecimalFit fit = decimal_to_number(decimal, &number);
    memcpy(value, &number, sizeof number);
    return result_of_fit(fit);
}

PORTABLE ParseResult parse_truth_word(const char *text, U64 length, BOOL *value)
{
    bool is_true = text_equals_word(text, text + length, "true");
    if (!is_true && !text_equals_word(text, text + length, "false"))
        return PARSE_SYNTAX;
    *value = is_true;
    return PARSE_OK;
}

PORTABLE ParseResult value_from_text(ScalarType type, const char *text, U64 length, void *value)
{
    Decimal decimal;
    if (!scan_decimal(text, length, &decimal))
        return type == TYPE_BOOL && length > 0 ? parse_truth_word(text, length, (BOOL *)value) : PARSE_SYNTAX;

    switch (type) {
    case TYPE_BOOL:
        return store_integer(&decimal, false, 1, value);
    case TYPE_U8:
        return store_integer(&decimal, false, 8, value);
    case TYPE_U16:
        return store_integer(&decimal, false, 16, value);
    case TYPE_U32:
        return store_integer(&decimal, false, 32, value);
    case TYPE_U64:
        return store_integer(&decimal, false, 64, value);
    case TYPE_I8:
        return store_integer(&decimal, true, 8, value);
    case TYPE_I16:
        return store_integer(&decimal, true, 16, value);
    case TYPE_I32:
        return store_integer(&decimal, true, 32, value);
    case TYPE_I64:
        return store_integer(&decimal, true, 64, value);
    case TYPE_F16:
        return store_float(&decimal, F16_FORMAT, value, sizeof(F16));
    case TYPE_BF16:
        return store_float(&decimal, BF16_FORMAT, value, sizeof(BF16));
    case TYPE_F32:
        return store_float(&decimal, F32_FORMAT, value, sizeof(F32));
    case TYPE_F64:
        return store_float(&decimal, F64_FORMAT, value, sizeof(F64));
    case TYPE_NUMBER:
        return store_number(&decimal, value);
    default:
        return PARSE_SYNTAX;
    }
}
