#include "formats/columnar/array.h"

#include "batch/column.h"

#include <malloc.h>
#include <stdlib.h>

/* Arrays are freed and allocated all the time. By default, malloc would hand their pages back to the system at once,
 * and clearing new ones would take longer than decoding. */
void array_memory_prepare(void)
{
    enum { KEPT_BYTES = 32 << 20 };
    mallopt(M_MMAP_THRESHOLD, KEPT_BYTES / 2);
    mallopt(M_TRIM_THRESHOLD, KEPT_BYTES);
}

ArrayMemory *array_memory_new(Error *err)
{
    ArrayMemory *memory = calloc(1, sizeof *memory);
    if (memory)
        atomic_init(&memory->references, 1);
    else
        (void)fail_no_memory(err);
    return memory;
}

ArrayMemory *array_memory_retain(ArrayMemory *memory)
{
    if (memory)
        memory->references++;
    return memory;
}

void array_memory_release(ArrayMemory *memory)
{
    if (!memory || --memory->references)
        return;
    array_release(&memory->dictionary);
    array_memory_release(memory->borrowed);
    buffer_free(&memory->values);
    buffer_free(&memory->offsets);
    buffer_free(&memory->nulls);
    free(memory);
}

Array array_of(ArrayMemory *memory, size_t length)
{
    static _Alignas(uint64_t) const uint8_t nothing[BUFFER_SLACK];
    return (Array){.length = length,
                   .values = memory->values.data ? memory->values.data : nothing,
                   .offsets = memory->offsets.size ? (const uint32_t *)memory->offsets.data : NULL,
                   .nulls = memory->nulls.size ? memory->nulls.data : NULL,
                   .dictionary = memory->dictionary.memory ? &memory->dictionary : NULL,
                   .memory = memory};
}

/* The bytes of each item of `values`, for an array with no offsets. */
static size_t item_size(const ColumnType *type, const Array *array)
{
    return array->dictionary ? sizeof(uint32_t) : type->size;
}

Array array_slice(const ColumnType *type, Array array, size_t first, size_t length)
{
    array.length = length;
    if (array.offsets)
        array.offsets += first;
    else if (first)
        array.values += first * item_size(type, &array);
    if (array.nulls)
        array.nulls += first;
    return array;
}

/* Gives the array that is in `memory`, or else releases that. */
static bool complete(bool ok, ArrayMemory *memory, size_t length, Array *array)
{
    if (ok)
        *array = array_of(memory, length);
    else
        array_memory_release(memory);
    return ok;
}

static bool reserve_text(ArrayMemory *memory, uint64_t bytes, Error *err)
{
    return (memory->values.size + bytes <= UINT32_MAX ||
            fail(err, ERROR_DATA, "the rows of one batch hold more than 4 GiB of text")) &&
           buffer_reserve(&memory->values, bytes, err);
}

/* Appends the text of the values at `indexes`, or of the first `count` if that is NULL. It sets `ends` to their ends.
 */
static bool append_text(const ColumnType *type, const Array *array, const uint32_t *indexes, size_t count,
                        ArrayMemory *memory, uint32_t *ends, Error *err)
{
    enum { SHORT_TEXT = 16 };
    Buffer *text = &memory->values;
    for (size_t i = 0; i < count; i++) {
        size_t index = indexes ? indexes[i] : i;
        if (!array_is_null(array, index)) {
            STRING value = array_value(type, array, index);
            if (!reserve_text(memory, value.length, err))
                return false;
            if (value.length <= SHORT_TEXT)
                memcpy(text->data + text->size, value.bytes, SHORT_TEXT);
            else
                memcpy(text->data + text->size, value.bytes, value.length);
            text->size += value.length;
        }
        ends[i] = (uint32_t)text->size;
    }
    return true;
}

static bool append_all_text(const ColumnType *type, const Array *array, ArrayMemory *memory, uint32_t *ends, Error *err)
{
    if (array->dictionary)
        return append_text(type, array, NULL, array->length, memory, ends, err);
    uint32_t start = array->offsets[0], size = array_text_size(array);
    for (size_t i = 0, shift = memory->values.size - start; i < array->length; i++)
        ends[i] = (uint32_t)(array->offsets[i + 1] + shift);
    return reserve_text(memory, size, err) && buffer_append(&memory->values, array->values + start, size, err);
}

static void copy_fixed(const ColumnType *type, const Array *array, uint8_t *out)
{
    if (array->dictionary && array->nulls) {
        memset(out, 0, array->length * type->size);
        for (size_t i = 0; i < array->length; i++)
            if (!array->nulls[i])
                memcpy(out + i * type->size, array_value(type, array, i).bytes, type->size);
        return;
    }
    Column column = {(array->dictionary ? array->dictionary : array)->values, type->size, type->size, false};
    column_copy(&column, array->dictionary ? (const uint32_t *)array->values : NULL, array->length, out, type->size);
}

static bool start_offsets(ArrayMemory *memory, size_t length, Error *err)
{
    if (!buffer_reset(&memory->offsets, (length + 1) * sizeof(uint32_t), err))
        return false;
    *(uint32_t *)memory->offsets.data = 0;
    return true;
}

/* Copies `array` to `memory`, after the `done` values there. All its buffers have room, except perhaps for text. */
static bool put_array(const ColumnType *type, const Array *array, size_t done, ArrayMemory *memory, Error *err)
{
    if (!array->length)
        return true;
    if (array->nulls)
        memcpy(memory->nulls.data + done, array->nulls, array->length);
    else if (memory->nulls.size)
        memset(memory->nulls.data + done, 0, array->length);
    if (column_type_varies(type))
        return append_all_text(type, array, memory, (uint32_t *)memory->offsets.data + done + 1, err);
    if (type->size)
        copy_fixed(type, array, memory->values.data + done * type->size);
    return true;
}

/* Joins the arrays in new memory, with room for `room` times as many values. */
static bool join(const ColumnType *type, const Array *arrays, size_t count, size_t room, Array *joined, Error *err)
{
    size_t length = 0;
    bool has_nulls = false, varies = column_type_varies(type);
    for (size_t i = 0; i < count; i++) {
        length += arrays[i].length;
        has_nulls |= arrays[i].nulls != NULL;
    }
    size_t most = room * length;
    ArrayMemory *memory = array_memory_new(err);
    bool ok = memory && (!has_nulls || buffer_reset(&memory->nulls, most, err)) &&
              (varies ? start_offsets(memory, most, err) : buffer_reset(&memory->values, most * type->size, err));
    for (size_t i = 0, done = 0; ok && i < count; done += arrays[i++].length)
        ok = put_array(type, &arrays[i], done, memory, err);
    ok = ok && (!varies || buffer_reserve(&memory->values, (room - 1) * memory->values.size, err));
    if (ok)
        memory->spare_length = most - length;
    return complete(ok, memory, length, joined);
}

bool array_join(const ColumnType *type, const Array *arrays, size_t count, Array *joined, Error *err)
{
    if (count != 1 || arrays->dictionary)
        return join(type, arrays, count, 1, joined, err);
    *joined = array_retain(*arrays);
    return true;
}

/* Whether `more` can follow `array` without moving any of its buffers. */
static bool has_room(const Array *array, const Array *more)
{
    const Buffer *text = &array->memory->values;
    return more->length <= array->memory->spare_length && (array->nulls || !more->nulls) &&
           (!more->offsets || text->size + array_text_size(more) < text->capacity);
}

bool array_extend(const ColumnType *type, Array *array, const Array *more, Error *err)
{
    if (has_room(array, more)) {
        if (!put_array(type, more, array->length, array->memory, err))
            return false;
        array->memory->spare_length -= more->length;
        array->length += more->length;
        return true;
    }
    Array joined;
    if (!join(type, (Array[]){*array, *more}, 2, 2, &joined, err))
        return false;
    array_release(array);
    *array = joined;
    return true;
}

static bool take_items(const uint8_t *items, size_t size, const uint32_t *indexes, size_t count, Buffer *out,
                       Error *err)
{
    if (!buffer_reset(out, count * size, err))
        return false;
    if (size)
        column_copy(&(Column){items, size, size, false}, indexes, count, out->data, size);
    return true;
}

bool array_take(const ColumnType *type, const Array *array, const uint32_t *indexes, size_t count, Array *taken,
                Error *err)
{
    ArrayMemory *memory = array_memory_new(err);
    if (!memory)
        return false;
    if (array->dictionary)
        memory->dictionary = array_retain(*array->dictionary);
    bool ok = (!array->nulls || take_items(array->nulls, 1, indexes, count, &memory->nulls, err)) &&
              (array->offsets
                   ? start_offsets(memory, count, err) &&
                         append_text(type, array, indexes, count, memory, (uint32_t *)memory->offsets.data + 1, err)
                   : take_items(array->values, item_size(type, array), indexes, count, &memory->values, err));
    return complete(ok, memory, count, taken);
}

bool arrays_add(Buffer *arrays, Array array, Error *err)
{
    bool ok = !array.length || buffer_append(arrays, &array, sizeof array, err);
    if (!ok || !array.length)
        array_release(&array);
    return ok;
}

void arrays_clear(Buffer *arrays)
{
    for (size_t i = 0; i < array_count(arrays); i++)
        array_release(&arrays_in(arrays)[i]);
    arrays->size = 0;
}
