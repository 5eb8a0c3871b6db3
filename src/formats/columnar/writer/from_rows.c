/* Turns one column of records or results into an array. */
#include "formats/columnar/writer/sources.h"

#include "base/inline.h"
#include "base/utf8.h"
#include "formats/columnar/decimal.h"
#include "formats/columnar/uuid.h"
#include "formats/text/cell_value.h"
#include "kernels/text/powers_of_ten.h"
#include "kernels/value/number_math.h"
#include "number/iso_time.h"

typedef struct {
    const ColumnType *type;
    const OutputColumn *from;
    const Rows *rows;
    size_t count; /* lowered to the first row that fails */
    ArrayMemory *memory;
} Conversion;

static bool is_null(const Conversion *in, size_t index)
{
    return in->memory->nulls.size && in->memory->nulls.data[index];
}

static bool find_nulls(const Conversion *in, Error *err)
{
    Buffer *nulls = &in->memory->nulls;
    if (in->from->presence.table == TABLE_NONE)
        return true;
    Column presence = rows_column(in->rows, in->from->presence, sizeof(BOOL), false);
    if (!buffer_reset(nulls, in->count, err))
        return false;
    column_copy(&presence, in->rows->kept, in->count, nulls->data, sizeof(BOOL));
    if (!memchr(nulls->data, false, in->count))
        nulls->size = 0;
    uint8_t *flags = nulls->data;
    for (size_t i = 0, size = nulls->size; i < size; i++)
        flags[i] = !flags[i];
    return true;
}

static bool fail_misfit(const Conversion *in, const char *value, Error *err)
{
    return fail(err, ERROR_DATA, "%s does not fit %s, which %s; declare the type %swith -t", value,
                column_type_title(in->type).text,
                in->type->kind == COLUMN_DECIMAL ? "the input's types chose" : "the first rows chose",
                in->from->is_result ? "of the column that it comes from " : "");
}

/* Appends the text of the rows, and sets the offsets after the first. Spans point into a buffer, and so have slack. */
ALWAYS_INLINE bool append_texts(Conversion *in, bool has_spans, Error *err)
{
    enum { SHORT_TEXT = 16, LOOKAHEAD = 16 };
    const Rows rows = *in->rows;
    const Column spans = rows_column(&rows, in->from->value, sizeof(Span), false);
    const uint8_t *nulls = in->memory->nulls.size ? in->memory->nulls.data : NULL;
    Buffer *text = &in->memory->values;
    uint32_t *ends = (uint32_t *)in->memory->offsets.data + 1;
    for (size_t i = 0, count = in->count; i < count; ends[i++] = (uint32_t)text->size) {
        if (has_spans && i + LOOKAHEAD < count)
            __builtin_prefetch(span_text(column_at(&spans, rows_kept_at(&rows, i + LOOKAHEAD)), rows.text).bytes);
        if (nulls && nulls[i])
            continue;
        size_t row = rows_kept_at(&rows, i), size = text->size;
        STRING value = has_spans ? span_text(column_at(&spans, row), rows.text) : rows_text(in->rows, in->from, row);
        if (size + value.length > INT32_MAX) {
            in->count = i;
            return fail(err, ERROR_DATA, "one batch holds too much text; use a smaller --batch-rows");
        }
        if (!value.length)
            continue;
        if (!buffer_reserve(text, value.length, err))
            return false;
        if (has_spans && value.length <= SHORT_TEXT)
            memcpy(text->data + size, value.bytes, SHORT_TEXT);
        else
            memcpy(text->data + size, value.bytes, value.length);
        text->size = size + value.length;
    }
    return true;
}

static bool make_text(Conversion *in, Error *err)
{
    Buffer *text = &in->memory->values;
    if (!buffer_reset(&in->memory->offsets, (in->count + 1) * sizeof(uint32_t), err) || !buffer_reserve(text, 0, err))
        return false;
    uint32_t *offsets = (uint32_t *)in->memory->offsets.data;
    offsets[0] = 0;
    if (!(in->from->type == TYPE_STRING && !in->from->is_result ? append_texts(in, true, err)
                                                                : append_texts(in, false, err)))
        return false;
    bool is_checked = in->type->kind == COLUMN_BYTES || utf8_is_ascii(text->data, text->size);
    for (size_t i = 0; !is_checked && i < in->count; i++) {
        if (!utf8_bytes_are_valid(text->data + offsets[i], offsets[i + 1] - offsets[i])) {
            in->count = i;
            return fail(err, ERROR_DATA,
                        "%s is not UTF-8, as text in this format must be; name the encoding of CSV with --encoding, or "
                        "leave the column out with --select",
                        excerpt((const char *)text->data + offsets[i], offsets[i + 1] - offsets[i]).text);
        }
    }
    return true;
}

/* Stores text as a bool, a decimal or fixed bytes. */
static bool put_parsed(const Conversion *in, size_t index, uint8_t *out, Error *err)
{
    STRING text = rows_text(in->rows, in->from, rows_kept_at(in->rows, index));
    const char *bytes = (const char *)text.bytes;
    if (in->type->kind == COLUMN_DECIMAL)
        decimal_parse(in->type, text, out);
    else if (in->type->kind == COLUMN_FIXED_BYTES && text.length == in->type->size)
        memcpy(out, bytes, text.length);
    else if (in->type->kind == COLUMN_FIXED_BYTES && in->type->size == UUID_BYTES && text.length == UUID_TEXT)
        uuid_parse(text.bytes, out);
    else if (in->type->kind == COLUMN_SCALAR && cell_means_missing(bytes, text.length))
        in->memory->nulls.data[index] = true;
    else if (in->type->kind != COLUMN_SCALAR ||
             cell_parse((NumberStyle){0}, TYPE_BOOL, bytes, text.length, out) != PARSE_OK)
        return fail_misfit(in, excerpt(bytes, text.length).text, err);
    return true;
}

/* Stores a count of a date's days, or of another type's unit. False if it does not fit. */
static bool put_count(const ColumnType *type, I64 count, uint8_t *out)
{
    if (type->kind == COLUMN_DATE && type->unit == UNIT_MS && __builtin_mul_overflow(count, 1000 * DAY_SECONDS, &count))
        return false;
    memcpy(out, &count, type->size == sizeof(I32) ? sizeof(I32) : sizeof(I64));
    return type->size == sizeof(I64) || count == (I32)count;
}

static bool put_seconds(const ColumnType *type, NUMBER seconds, uint8_t *out)
{
    U64 decimals = type->kind == COLUMN_DATE ? 0 : unit_decimals(type->unit);
    seconds = seconds.tag > decimals ? number_trimmed(seconds) : seconds;
    I64 count;
    if (seconds.tag > decimals ||
        __builtin_mul_overflow((I64)seconds.bits, (I64)SMALL_POWERS[decimals - seconds.tag], &count))
        return false;
    return type->kind == COLUMN_DATE ? count % DAY_SECONDS == 0 && put_count(type, count / DAY_SECONDS, out)
                                     : put_count(type, count, out);
}

static inline bool put_scalar(ScalarType type, NUMBER number, uint8_t *out)
{
    bool fits = true;
    if (type != TYPE_F64) {
        number = number.tag ? number_whole(number) : number;
        fits = number.tag == (type == TYPE_U64 && (I64)number.bits < 0 ? NUMBER_UNSIGNED : 0);
    } else {
        fits = !number_refuses_f64(number);
        number.bits = f64_bits(number_to_f64(number));
    }
    memcpy(out, &number.bits, sizeof number.bits);
    return fits;
}

static bool make_from_numbers(Conversion *in, Error *err)
{
    const ColumnType *type = in->type;
    const uint8_t *nulls = in->memory->nulls.size ? in->memory->nulls.data : NULL;
    const uint32_t *kept = in->rows->kept;
    bool holds_times = type->kind == COLUMN_TIMESTAMP || type->kind == COLUMN_DATE, has_times = in->from->has_times;
    Column numbers = rows_column(in->rows, in->from->value, sizeof(NUMBER), false),
           times = has_times ? rows_column(in->rows, in->from->is_time, sizeof(BOOL), false) : numbers;
    ColumnKind kind = type->kind;
    ScalarType scalar = type->scalar;
    uint8_t *out = in->memory->values.data;
    for (size_t i = 0, count = in->count, size = type->size; i < count; i++, out += size) {
        if (nulls && nulls[i]) {
            memset(out, 0, size);
            continue;
        }
        size_t row = kept ? kept[i] : i;
        NUMBER number;
        memcpy(&number, column_at(&numbers, row), sizeof number);
        bool is_time = has_times && *column_at(&times, row);
        if (is_time == holds_times &&
            (kind == COLUMN_SCALAR    ? put_scalar(scalar, number, out)
             : kind == COLUMN_DECIMAL ? decimal_from_number(type, number, out)
                                      : kind != COLUMN_NULL && put_seconds(type, number, out)))
            continue;
        in->count = i;
        return fail_misfit(in, (is_time ? time_text(number) : value_text(TYPE_NUMBER, &number)).text, err);
    }
    return true;
}

/* For text that becomes a value of fixed size, and for scalars that change their size. */
static bool make_one_by_one(Conversion *in, Error *err)
{
    const OutputColumn *from = in->from;
    Buffer *nulls = &in->memory->nulls;
    if (!nulls->size && type_is_text(from->type)) {
        if (!buffer_reset(nulls, in->count, err))
            return false;
        memset(nulls->data, 0, nulls->size);
    }
    uint8_t *out = memset(in->memory->values.data, 0, in->memory->values.size);
    Column values = rows_column(in->rows, from->value, from->size, from->big_endian);
    for (size_t i = 0; i < in->count; i++, out += in->type->size) {
        if (is_null(in, i))
            continue;
        I64 value = 0;
        if (!type_is_text(from->type))
            column_copy(&values, &(uint32_t){(uint32_t)rows_kept_at(in->rows, i)}, 1, &value, sizeof value);
        bool ok = true;
        if (type_is_text(from->type))
            ok = put_parsed(in, i, out, err);
        else if (from->type == TYPE_BF16) /* the upper half of an f32 */
            memcpy(out + sizeof(BF16), &value, sizeof(BF16));
        else if (!put_count(in->type, value, out))
            ok = fail(err, ERROR_DATA, "day %s is too far from 1970 for a date", value_text(TYPE_I64, &value).text);
        if (!ok) {
            in->count = i;
            return false;
        }
    }
    return true;
}

static bool make_values(Conversion *in, Error *err)
{
    const OutputColumn *from = in->from;
    const ColumnType *type = in->type;
    if (column_type_varies(type))
        return make_text(in, err);
    if (!buffer_reset(&in->memory->values, in->count * type->size, err))
        return false;
    if (from->type == TYPE_NUMBER)
        return make_from_numbers(in, err);
    if (type_is_text(from->type) || from->type == TYPE_BF16 || type->kind == COLUMN_DATE)
        return make_one_by_one(in, err);
    uint8_t *out = in->memory->values.data;
    Column values = rows_column(in->rows, from->value, type->size, from->big_endian);
    column_copy(&values, in->rows->kept, in->count, out, type->size);
    for (size_t i = 0, count = from->type == TYPE_BOOL ? in->count : 0; i < count; i++)
        out[i] = out[i] != 0;
    return true;
}

bool array_from_rows(const ColumnType *type, const OutputColumn *from, const Rows *rows, size_t *count, Array *array,
                     Error *err)
{
    Conversion in = {type, from, rows, *count, array_memory_new(err)};
    bool ok = in.memory && find_nulls(&in, err) && make_values(&in, err);
    if (!ok && err->kind == ERROR_DATA)
        error_in_column(err, from->name);
    *count = ok || err->kind == ERROR_DATA ? in.count : 0;
    *array = in.memory ? array_of(in.memory, *count) : (Array){0};
    return ok;
}
