#include "formats/arrow/dictionary.h"

#include <sys/param.h>

/* Appends to `numbers` the number of each of the array's values. A null gets 0. */
static bool number_values(OutputDictionary *dictionary, const ColumnType *type, const Array *array, Buffer *numbers,
                          Error *err)
{
    enum { STEP = 256 };
    if (!buffer_reserve(numbers, array->length * sizeof(uint32_t), err))
        return false;
    uint32_t *out = (uint32_t *)(numbers->data + numbers->size), found[STEP];
    numbers->size += array->length * sizeof(uint32_t);
    STRING keys[STEP];
    for (size_t first = 0; first < array->length; first += STEP) {
        size_t end = MIN(first + STEP, array->length), count = 0;
        for (size_t i = first; i < end; i++)
            if (!array_is_null(array, i))
                keys[count++] = array_value(type, array, i);
        if (count && !key_table_number(&dictionary->values, keys, count, found, err))
            return false;
        for (size_t i = first, next = 0; i < end; i++)
            out[i] = array_is_null(array, i) ? 0 : found[next++];
    }
    return true;
}

/* Whether the array's dictionary is the latest one, perhaps with more values. */
static bool has_latest(const OutputDictionary *dictionary, const Array *array)
{
    return array->dictionary && array_starts_with(array->dictionary, &dictionary->latest);
}

/* Makes the array's dictionary the latest one, and numbers those of its values that are new. */
static bool set_latest(OutputDictionary *dictionary, const ColumnType *type, const Array *array, Error *err)
{
    size_t known = has_latest(dictionary, array) ? dictionary->latest.length : 0;
    array_release(&dictionary->latest);
    dictionary->latest = array_retain(*array->dictionary);
    dictionary->numbers.size = known * sizeof(uint32_t);
    Array rest = array_slice(type, dictionary->latest, known, dictionary->latest.length - known);
    return number_values(dictionary, type, &rest, &dictionary->numbers, err);
}

static void put_indexes(const Array *array, const uint32_t *numbers, size_t size, uint8_t *out)
{
    const uint32_t *own = array->dictionary ? (const uint32_t *)array->values : NULL;
    for (size_t i = 0; i < array->length; i++) {
        uint32_t number = array_is_null(array, i) ? 0 : numbers[own ? own[i] : i];
        if (size == sizeof(U32))
            ((U32 *)out)[i] = number;
        else if (size == sizeof(U64))
            ((U64 *)out)[i] = number;
        else if (size == sizeof(U16))
            ((U16 *)out)[i] = (U16)number;
        else
            out[i] = (U8)number;
    }
}

bool dictionary_add_indexes(OutputDictionary *dictionary, const ColumnType *type, bool may_replace, OutputChunk *chunk,
                            Error *err)
{
    ScalarType index = type->dictionary.index;
    size_t size = type_size(index);
    if (may_replace && !has_latest(dictionary, chunk->arrays)) {
        key_table_clear(&dictionary->values);
        array_release(&dictionary->latest);
        dictionary->written = 0;
    }
    uint8_t *out = body_add_buffer(chunk, chunk_length(chunk) * size, err);
    Buffer plain = {0};
    bool ok = out;
    for (const Array *array = chunk->arrays; ok && array < chunk->arrays + chunk->array_count;
         out += size * array++->length) {
        plain.size = 0;
        ok = array->dictionary ? set_latest(dictionary, type, array, err)
                               : number_values(dictionary, type, array, &plain, err);
        if (ok)
            put_indexes(array, (const uint32_t *)(array->dictionary ? &dictionary->numbers : &plain)->data, size, out);
    }
    buffer_free(&plain);
    return ok && (size >= sizeof(U32) || dictionary->values.count <= (size_t)1 << (8 * size - type_is_signed(index)) ||
                  fail(err, ERROR_DATA,
                       "its batches have more values together than its index of type %s can number; to write its "
                       "plain values, declare its type with -t, as in -t NAME:string",
                       type_name(index)));
}

bool dictionary_values(const OutputDictionary *dictionary, const ColumnType *type, size_t first, Array *values,
                       Error *err)
{
    ArrayMemory *memory = array_memory_new(err);
    bool varies = column_type_varies(type),
         ok = memory && (!varies || buffer_append(&memory->offsets, &(U32){0}, sizeof(U32), err));
    for (size_t i = first; ok && i < dictionary->values.count; i++) {
        STRING value = key_table_key(&dictionary->values, i);
        ok = (memory->values.size + value.length <= INT32_MAX ||
              fail(err, ERROR_DATA, "its dictionary has more than 2 GiB")) &&
             buffer_append(&memory->values, value.bytes, value.length, err) &&
             (!varies || buffer_append(&memory->offsets, &(U32){(U32)memory->values.size}, sizeof(U32), err));
    }
    *values = memory ? array_of(memory, dictionary->values.count - first) : (Array){0};
    return ok;
}

void dictionary_free(OutputDictionary *dictionary)
{
    key_table_free(&dictionary->values);
    array_release(&dictionary->latest);
    buffer_free(&dictionary->numbers);
}
