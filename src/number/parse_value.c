#include "number/number_text.h"

#include "parse_number.h"

static ParseResult result_of(DecimalFit fit)
{
    return fit == DECIMAL_FITS ? PARSE_OK : fit == DECIMAL_NOT_WHOLE ? PARSE_FRACTION : PARSE_RANGE;
}

static ParseResult store_integer(const Decimal *decimal, I64 least, U64 most, void *value, size_t size)
{
    U64 bits;
    DecimalFit fit = decimal_to_integer(decimal, least, most, &bits);
    if (fit == DECIMAL_FITS)
        memcpy(value, &bits, size);
    return result_of(fit);
}

static ParseResult store_float(const Decimal *decimal, FloatFormat format, void *value, size_t size)
{
    U64 bits;
    DecimalFit fit = decimal_to_float(decimal, format, &bits);
    memcpy(value, &bits, size);
    return result_of(fit);
}

static ParseResult store_number(const Decimal *decimal, void *value)
{
    NUMBER number;
    DecimalFit fit = decimal_to_number(decimal, &number);
    memcpy(value, &number, sizeof number);
    return result_of(fit);
}

static ParseResult parse_truth_word(const char *text, size_t length, BOOL *value)
{
    bool is_true = text_spells(text, text + length, "true");
    if (!is_true && !text_spells(text, text + length, "false"))
        return PARSE_SYNTAX;
    *value = is_true;
    return PARSE_OK;
}

/* Flattened, so that each type's limits and format are constants in its own copy of the code. */
__attribute__((flatten)) ParseResult parse_value(ScalarType type, const char *text, size_t length, void *value)
{
    Decimal decimal;
    if (!scan_decimal(text, length, &decimal))
        return type == TYPE_BOOL && length > 0 ? parse_truth_word(text, length, value) : PARSE_SYNTAX;

    switch (type) {
    case TYPE_BOOL:
        return store_integer(&decimal, 0, 1, value, sizeof(BOOL));
    case TYPE_U8:
        return store_integer(&decimal, 0, UINT8_MAX, value, sizeof(U8));
    case TYPE_U16:
        return store_integer(&decimal, 0, UINT16_MAX, value, sizeof(U16));
    case TYPE_U32:
        return store_integer(&decimal, 0, UINT32_MAX, value, sizeof(U32));
    case TYPE_U64:
        return store_integer(&decimal, 0, UINT64_MAX, value, sizeof(U64));
    case TYPE_I8:
        return store_integer(&decimal, INT8_MIN, INT8_MAX, value, sizeof(I8));
    case TYPE_I16:
        return store_integer(&decimal, INT16_MIN, INT16_MAX, value, sizeof(I16));
    case TYPE_I32:
        return store_integer(&decimal, INT32_MIN, INT32_MAX, value, sizeof(I32));
    case TYPE_I64:
        return store_integer(&decimal, INT64_MIN, INT64_MAX, value, sizeof(I64));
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
