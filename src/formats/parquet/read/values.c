/* Values are decoded in their physical type, and then converted if the column's type has another form. */
#include "formats/parquet/read/values.h"

#include "base/inline.h"
#include "formats/parquet/encodings/delta.h"
#include "formats/parquet/encodings/hybrid.h"
#include "formats/parquet/encodings/plain.h"
#include "formats/parquet/read/schema.h"

#include <inttypes.h>
#include <sys/param.h>

static bool fail_short(size_t count, Error *err)
{
    return fail(err, ERROR_DATA, "it is too short for its %zu values", count);
}

static bool decode_plain_bools(STRING data, size_t count, Buffer *out, Error *err)
{
    if (data.length < howmany(count, 8))
        return fail_short(count, err);
    if (!buffer_reset(out, count, err))
        return false;
    uint8_t *bools = out->data;
    for (size_t i = 0; i < count; i++)
        bools[i] = data.bytes[i / 8] >> i % 8 & 1;
    return true;
}

static bool decode_rle_bools(STRING data, size_t count, Buffer *out, Error *err)
{
    ByteCursor cursor = cursor_on(data);
    if (!cursor_take_sized(&cursor, &data))
        return fail_short(count, err);
    if (!hybrid_decode_8(data, 1, count, out, err))
        return false;
    uint8_t all = 0;
    for (size_t i = 0; i < count; i++)
        all |= out->data[i];
    return all <= 1 || fail(err, ERROR_DATA, "it has a boolean that is neither true nor false");
}

static bool decode_plain_strings(STRING data, size_t count, ArrayMemory *memory, Error *err)
{
    if (data.length / sizeof(uint32_t) < count)
        return fail_short(count, err);
    if (!buffer_reset(&memory->offsets, (count + 1) * sizeof(uint32_t), err) ||
        !buffer_reserve(&memory->values, data.length, err))
        return false;
    ByteCursor cursor = cursor_on(data);
    uint32_t *offsets = (uint32_t *)memory->offsets.data, end = offsets[0] = 0;
    uint8_t *text = memory->values.data;
    for (size_t i = 0; i < count; i++) {
        STRING value;
        if (!cursor_take_sized(&cursor, &value))
            return fail_short(count, err);
        copy_text(text + end, value.bytes, value.length);
        offsets[i + 1] = end += (uint32_t)value.length;
    }
    memory->values.size = end;
    return true;
}

/* Reads the lengths of `count` strings as `offsets`, and takes their bytes. */
static bool take_delta_strings(ByteCursor *cursor, size_t count, Buffer *offsets, STRING *text, Error *err)
{
    if (!buffer_append(offsets, &(uint32_t){0}, sizeof(uint32_t), err) ||
        !delta_decode(cursor, sizeof(uint32_t), count, offsets, err))
        return false;
    uint32_t *ends = (uint32_t *)offsets->data + 1;
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++)
        ends[i] = (uint32_t)(total += ends[i]);
    return cursor_take(cursor, total, text) || fail_short(count, err);
}

/* Each string is a prefix of the one before it, and then a suffix. `offsets` become those of the whole strings. */
static bool join_prefixes(const uint32_t *prefixes, STRING suffixes, size_t count, ArrayMemory *memory, Error *err)
{
    uint32_t *offsets = (uint32_t *)memory->offsets.data;
    uint64_t total = 0;
    for (size_t i = 0, length = 0; i < count; i++) {
        if (prefixes[i] > length)
            return fail(err, ERROR_DATA, "it has a prefix that is longer than the string before it");
        total += length = (size_t)prefixes[i] + (offsets[i + 1] - offsets[i]);
    }
    if (total > UINT32_MAX)
        return fail(err, ERROR_DATA, "it holds more than 4 GiB of text");
    if (!buffer_reset(&memory->values, total, err))
        return false;
    uint8_t *text = memory->values.data;
    for (size_t i = 0, taken = 0; i < count; i++) {
        size_t suffix = offsets[i + 1] - taken;
        memcpy(text + offsets[i], text + offsets[i ? i - 1 : 0], prefixes[i]);
        copy_text(text + offsets[i] + prefixes[i], suffixes.bytes + taken, suffix);
        taken += suffix;
        offsets[i + 1] = offsets[i] + prefixes[i] + (uint32_t)suffix;
    }
    return true;
}

/* `size` is that of every string, or 0 if they vary. */
static bool decode_prefixed_strings(STRING data, size_t count, size_t size, ArrayMemory *memory, Error *err)
{
    ByteCursor cursor = cursor_on(data);
    Buffer prefixes = {0};
    STRING suffixes;
    bool ok = delta_decode(&cursor, sizeof(uint32_t), count, &prefixes, err) &&
              take_delta_strings(&cursor, count, &memory->offsets, &suffixes, err) &&
              join_prefixes((const uint32_t *)prefixes.data, suffixes, count, memory, err);
    buffer_free(&prefixes);
    if (!ok || !size)
        return ok;
    for (size_t i = 0; i <= count; i++)
        if (((const uint32_t *)memory->offsets.data)[i] != i * size)
            return fail(err, ERROR_DATA, "it has a value of other than the %zu bytes that the schema gives", size);
    buffer_free(&memory->offsets);
    return true;
}

ALWAYS_INLINE void interleave(const uint8_t *restrict streams, size_t count, size_t size, uint8_t *restrict out)
{
    for (size_t i = 0; i < count; i++)
        for (size_t byte = 0; byte < size; byte++)
            out[i * size + byte] = streams[byte * count + i];
}

/* The first bytes of all values come first, then the second bytes, and so on. */
static bool decode_byte_streams(STRING data, size_t count, size_t size, Buffer *out, Error *err)
{
    if (data.length != count * size)
        return fail(err, ERROR_DATA, "its %zu values have %" PRIu64 " bytes", count, (uint64_t)data.length);
    if (!buffer_reset(out, data.length, err))
        return false;
    if (size == sizeof(float))
        interleave(data.bytes, count, sizeof(float), out->data);
    else if (size == sizeof(double))
        interleave(data.bytes, count, sizeof(double), out->data);
    else
        interleave(data.bytes, count, size, out->data);
    return true;
}

static bool decode_physical(const SchemaElement *element, int32_t encoding, STRING data, size_t count,
                            ArrayMemory *memory, Error *err)
{
    int physical = element->type;
    size_t size = physical_size(element);
    ByteCursor cursor = cursor_on(data);
    Buffer *values = &memory->values;
    if (encoding == ENCODING_PLAIN && physical == PHYSICAL_BOOLEAN)
        return decode_plain_bools(data, count, values, err);
    if (encoding == ENCODING_PLAIN && physical == PHYSICAL_BYTE_ARRAY)
        return decode_plain_strings(data, count, memory, err);
    if (encoding == ENCODING_PLAIN)
        return count * size <= data.length ? buffer_append(values, data.bytes, count * size, err)
                                           : fail_short(count, err);
    if (encoding == ENCODING_RLE && physical == PHYSICAL_BOOLEAN)
        return decode_rle_bools(data, count, values, err);
    if (encoding == ENCODING_DELTA_BINARY_PACKED && (physical == PHYSICAL_INT32 || physical == PHYSICAL_INT64))
        return delta_decode(&cursor, size, count, values, err);
    if (encoding == ENCODING_DELTA_LENGTH_BYTE_ARRAY && physical == PHYSICAL_BYTE_ARRAY)
        return take_delta_strings(&cursor, count, &memory->offsets, &data, err) &&
               buffer_append(values, data.bytes, data.length, err);
    if (encoding == ENCODING_DELTA_BYTE_ARRAY && physical >= PHYSICAL_BYTE_ARRAY)
        return decode_prefixed_strings(data, count, size, memory, err);
    if (encoding == ENCODING_BYTE_STREAM_SPLIT && physical != PHYSICAL_BOOLEAN && size)
        return decode_byte_streams(data, count, size, values, err);
    return fail(err, ERROR_DATA, "it has encoding %" PRId32 ", which seam does not read for its type; " REWRITE_ADVICE,
                encoding);
}

/* Integers of 8 and 16 bits are stored in 32. */
static bool narrow_integers(const ColumnType *type, size_t count, Buffer *values, Error *err)
{
    int32_t range = 1 << 8 * type->size, least = type_is_signed(type->scalar) ? -range / 2 : 0;
    uint8_t *bytes = values->data;
    for (size_t i = 0, size = type->size; i < count; i++) {
        int32_t value;
        memcpy(&value, bytes + i * sizeof value, sizeof value);
        if (value < least || value >= least + range)
            return fail(err, ERROR_DATA, "it holds %" PRId32 ", which is no %s", value, type_name(type->scalar));
        memcpy(bytes + i * size, &value, sizeof(uint16_t));
    }
    values->size = count * type->size;
    return true;
}

static bool convert_int96(size_t count, Buffer *values, Error *err)
{
    for (size_t i = 0; i < count; i++) {
        int64_t nanoseconds;
        int32_t day;
        const uint8_t *stored = values->data + i * (sizeof nanoseconds + sizeof day);
        memcpy(&nanoseconds, stored, sizeof nanoseconds);
        memcpy(&day, stored + sizeof nanoseconds, sizeof day);
        __int128 time = ((__int128)day - JULIAN_DAY_OF_1970) * DAY_NANOSECONDS + nanoseconds;
        if (time != (int64_t)time)
            return fail(
                err, ERROR_DATA,
                "it has an INT96 time outside the years 1677 to 2262, which nanoseconds cover; " REWRITE_ADVICE);
        ((int64_t *)values->data)[i] = (int64_t)time;
    }
    values->size = count * sizeof(int64_t);
    return true;
}

static bool convert_decimals(const ColumnType *type, const SchemaElement *element, size_t count, ArrayMemory *memory,
                             Error *err)
{
    ColumnType stored_type = {.size = (uint32_t)physical_size(element)};
    Array stored = array_of(memory, count);
    Buffer decimals = {0};
    bool ok = buffer_reset(&decimals, count * type->size, err);
    for (size_t i = 0; ok && i < count; i++)
        ok = resize_integer(array_value(&stored_type, &stored, i), element->type >= PHYSICAL_BYTE_ARRAY, type->size,
                            decimals.data + i * type->size) ||
             fail(err, ERROR_DATA, "it has a decimal that does not fit its precision of %d", type->precision);
    buffer_free(&memory->values);
    buffer_free(&memory->offsets);
    memory->values = decimals;
    return ok;
}

bool plain_values_are_final(const ColumnType *type)
{
    const SchemaElement *element = &((const ParquetColumn *)type->native)->element;
    return type->size && type->size == physical_size(element) && element->type != PHYSICAL_BOOLEAN &&
           type->kind != COLUMN_DECIMAL;
}

bool values_decode(const ColumnType *type, int32_t encoding, STRING data, size_t count, ArrayMemory *memory, Error *err)
{
    const SchemaElement *element = &((const ParquetColumn *)type->native)->element;
    if (!decode_physical(element, encoding, data, count, memory, err))
        return false;
    if (type->kind == COLUMN_DECIMAL)
        return convert_decimals(type, element, count, memory, err);
    if (element->type == PHYSICAL_INT96 && type->kind == COLUMN_TIMESTAMP)
        return convert_int96(count, &memory->values, err);
    if (element->type == PHYSICAL_INT32 && type->kind == COLUMN_SCALAR && type->size < sizeof(int32_t))
        return narrow_integers(type, count, &memory->values, err);
    return true;
}
