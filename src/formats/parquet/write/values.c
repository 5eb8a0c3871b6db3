#include "formats/parquet/write/values.h"

#include "base/inline.h"
#include "formats/parquet/encodings/plain.h"

#include <inttypes.h>

Array value_range_next(const ColumnType *type, ValueRange *range)
{
    size_t length = MIN(range->length, range->array->length - range->first);
    Array slice = array_slice(type, *range->array, range->first, length);
    range->length -= length;
    range->first += length;
    if (range->first == range->array->length) {
        range->array++;
        range->first = 0;
    }
    return slice;
}

ALWAYS_INLINE uint64_t load_number(const uint8_t *at, size_t size, bool is_signed)
{
    uint64_t number = 0;
    unsigned spare = 64 - 8 * (unsigned)size;
    memcpy(&number, at, size);
    return is_signed ? (uint64_t)((int64_t)(number << spare) >> spare) : number;
}

/* Returns how many it has taken. */
ALWAYS_INLINE size_t take_sized(const Array *array, size_t size, bool is_signed, uint64_t *restrict out)
{
    const uint8_t *values = array->values, *nulls = array->nulls;
    size_t count = 0, length = array->length;
    if (array->dictionary) {
        const uint8_t *entries = array->dictionary->values;
        for (size_t i = 0; i < length; i++)
            if (!nulls || !nulls[i])
                out[count++] = load_number(entries + ((const uint32_t *)values)[i] * size, size, is_signed);
    } else if (nulls) {
        for (size_t i = 0; i < length; count += !nulls[i++])
            out[count] = load_number(values + i * size, size, is_signed);
    } else {
        for (; count < length; count++)
            out[count] = load_number(values + count * size, size, is_signed);
    }
    return count;
}

static size_t take_numbers(const Array *array, size_t size, bool is_signed, uint64_t *out)
{
    switch (size) {
    case 1:
        return take_sized(array, 1, is_signed, out);
    case 2:
        return take_sized(array, 2, is_signed, out);
    case 4:
        return take_sized(array, 4, is_signed, out);
    default:
        return take_sized(array, 8, false, out);
    }
}

static bool fail_precision(const ColumnType *type, Error *err)
{
    return fail(err, ERROR_DATA, "a decimal does not fit its precision of %d", type->precision);
}

static bool take_small_decimals(StoredValues *values, const StoredColumn *column, const Array *array, Error *err)
{
    const ColumnType *type = column->column->type;
    for (size_t i = 0; i < array->length; i++) {
        int64_t number;
        if (array_is_null(array, i))
            continue;
        if (!resize_integer(array_value(type, array, i), false, sizeof number, (uint8_t *)&number) ||
            (column->size == sizeof(int32_t) && number != (int32_t)number))
            return fail_precision(type, err);
        stored_numbers(values)[values->count++] = (uint64_t)number;
    }
    return true;
}

/* Parquet counts dates in days, and has no unit of seconds. */
static bool convert_units(StoredValues *values, const StoredColumn *column, Error *err)
{
    enum { THOUSAND = 1000, DAY_MILLISECONDS = DAY_SECONDS * THOUSAND };
    const ColumnType *type = column->column->type;
    bool is_date = type->kind == COLUMN_DATE;
    if (is_date ? type->unit == UNIT_D : type->unit != UNIT_S || type->kind == COLUMN_DURATION)
        return true;
    int64_t *times = (int64_t *)values->items.data;
    for (size_t i = 0; i < values->count; i++) {
        int64_t time = times[i];
        if (is_date)
            times[i] = time / DAY_MILLISECONDS;
        if ((is_date ? time % DAY_MILLISECONDS != 0 : __builtin_mul_overflow(time, THOUSAND, &times[i])) ||
            (column->size == sizeof(int32_t) && times[i] != (int32_t)times[i]))
            return fail(err, ERROR_DATA, "%" PRId64 " %s cannot be stored in Parquet's %s; write Arrow instead", time,
                        unit_name(type->unit), is_date ? "whole days" : "milliseconds");
    }
    return true;
}

static void take_strings(StoredValues *values, const ColumnType *type, const Array *array)
{
    STRING *out = stored_strings(values) + values->count;
    Array own = *array; /* which the stores cannot change */
    for (size_t i = 0; i < own.length; i++)
        if (!array_is_null(&own, i))
            *out++ = array_value(type, &own, i);
    values->count = (size_t)(out - stored_strings(values));
}

static void store_int96(STRING value, uint8_t *out)
{
    int64_t time;
    memcpy(&time, value.bytes, sizeof time);
    int64_t within = time % DAY_NANOSECONDS;
    int32_t day = (int32_t)(time / DAY_NANOSECONDS) - (within < 0) + JULIAN_DAY_OF_1970;
    within += within < 0 ? DAY_NANOSECONDS : 0;
    memcpy(mempcpy(out, &within, sizeof within), &day, sizeof day);
}

static bool store_big_endian(STRING value, size_t size, uint8_t *out)
{
    bool fits = resize_integer(value, false, size, out);
    for (size_t low = 0, high = size - 1; low < high; low++, high--) {
        uint8_t byte = out[low];
        out[low] = out[high];
        out[high] = byte;
    }
    return fits;
}

/* Replaces wide decimals, and times that are stored as INT96, by their stored bytes. */
static bool convert_strings(StoredValues *values, const StoredColumn *column, Error *err)
{
    const ColumnType *type = column->column->type;
    if (type->kind != COLUMN_DECIMAL && type->kind != COLUMN_TIMESTAMP)
        return true;
    if (!buffer_reset(&values->made, values->count * column->size, err))
        return false;
    for (size_t i = 0; i < values->count; i++) {
        STRING *value = &stored_strings(values)[i];
        uint8_t *out = values->made.data + i * column->size;
        if (type->kind == COLUMN_TIMESTAMP)
            store_int96(*value, out);
        else if (!store_big_endian(*value, column->size, out))
            return fail_precision(type, err);
        *value = (STRING){out, column->size};
    }
    return true;
}

bool stored_values_fill(StoredValues *values, const StoredColumn *column, ValueRange range, Error *err)
{
    const ColumnType *type = column->column->type;
    values->count = 0;
    if (!buffer_reset(&values->items, range.length * (column->is_number ? sizeof(uint64_t) : sizeof(STRING)), err))
        return false;
    while (range.length && type->kind != COLUMN_NULL) {
        Array array = value_range_next(type, &range);
        if (!column->is_number)
            take_strings(values, type, &array);
        else if (type->kind != COLUMN_DECIMAL)
            values->count +=
                take_numbers(&array, type->size, column->order == SORT_SIGNED, stored_numbers(values) + values->count);
        else if (!take_small_decimals(values, column, &array, err))
            return false;
    }
    return column->is_number ? convert_units(values, column, err) : convert_strings(values, column, err);
}

static bool write_bools(const StoredValues *values, Buffer *out, Error *err)
{
    size_t size = howmany(values->count, 8);
    if (!buffer_reserve(out, size, err))
        return false;
    for (size_t first = 0; first < values->count; first += 8) {
        unsigned byte = 0;
        for (size_t bit = 0; bit < MIN(8, values->count - first); bit++)
            byte |= (unsigned)stored_numbers(values)[first + bit] << bit;
        out->data[out->size++] = (uint8_t)byte;
    }
    return true;
}

static bool write_numbers(const StoredValues *values, size_t size, Buffer *out, Error *err)
{
    const uint64_t *numbers = stored_numbers(values);
    if (size == sizeof *numbers)
        return buffer_append(out, numbers, values->count * size, err);
    if (!buffer_reserve(out, values->count * size, err))
        return false;
    uint8_t *next = out->data + out->size;
    for (size_t i = 0, count = values->count; i < count; i++)
        memcpy(next + i * size, &numbers[i], sizeof(uint32_t));
    out->size += values->count * size;
    return true;
}

static bool write_strings(const StoredValues *values, bool has_lengths, Buffer *out, Error *err)
{
    const STRING *strings = stored_strings(values);
    size_t count = values->count, length_bytes = has_lengths ? sizeof(uint32_t) : 0, size = count * length_bytes;
    for (size_t i = 0; i < count; i++)
        size += strings[i].length;
    if (!buffer_reserve(out, size, err))
        return false;
    uint8_t *next = out->data + out->size;
    for (size_t i = 0; i < count; i++) {
        STRING value = strings[i];
        memcpy(next, &(uint32_t){(uint32_t)value.length}, sizeof(uint32_t));
        copy_text(next + length_bytes, value.bytes, value.length);
        next += length_bytes + value.length;
    }
    out->size += size;
    return true;
}

bool stored_values_write(const StoredValues *values, const StoredColumn *column, Buffer *out, Error *err)
{
    return column->element.type == PHYSICAL_BOOLEAN ? write_bools(values, out, err)
           : column->is_number                      ? write_numbers(values, column->size, out, err)
                                                    : write_strings(values, !column->size, out, err);
}

void stored_values_free(StoredValues *values)
{
    buffer_free(&values->items);
    buffer_free(&values->made);
}
