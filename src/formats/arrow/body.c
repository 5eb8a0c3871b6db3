#include "formats/arrow/body.h"

#include "formats/arrow/bits.h"

#include <sys/param.h>

size_t chunk_length(const OutputChunk *chunk)
{
    size_t length = 0;
    for (size_t i = 0; i < chunk->array_count; i++)
        length += chunk->arrays[i].length;
    return length;
}

static bool add_part(OutputChunk *chunk, BodyPart part, Error *err)
{
    return buffer_append(&chunk->facts, &part, sizeof part, err);
}

static bool end_buffer(OutputChunk *chunk, Error *err)
{
    return add_part(chunk, (BodyPart){.kind = PART_BUFFER_END}, err);
}

/* Aligned room at the end of the chunk's bytes, which `keep_room` then adds to the current buffer. NULL on failure. */
static uint8_t *make_room(OutputChunk *chunk, size_t size, Error *err)
{
    if (!buffer_reserve(&chunk->bytes, size + ARROW_ALIGN, err))
        return NULL;
    chunk->bytes.size = roundup(chunk->bytes.size, ARROW_ALIGN);
    return chunk->bytes.data + chunk->bytes.size;
}

static bool keep_room(OutputChunk *chunk, size_t size, Error *err)
{
    chunk->bytes.size += size;
    return add_part(chunk, (BodyPart){PART_BYTES, .offset = chunk->bytes.size - size, .size = size}, err);
}

uint8_t *body_add_buffer(OutputChunk *chunk, size_t size, Error *err)
{
    uint8_t *room = make_room(chunk, size, err);
    return room && keep_room(chunk, size, err) && end_buffer(chunk, err) ? room : NULL;
}

/* Adds the node that is `height` levels up, counting the leaf as 1, and has `repeat` of the leaf's values in each of
 * its own. */
static bool add_node(const ColumnType *type, size_t height, size_t repeat, OutputChunk *chunk, Error *err)
{
    size_t length = chunk_length(chunk) / repeat, present = length;
    if (type->kind == COLUMN_NULL && !type->dictionary.is_used)
        return add_part(chunk, (BodyPart){PART_NODE, .node = {(I64)length, (I64)length}}, err);
    bool has_nulls = false;
    for (size_t i = 0; i < chunk->array_count; i++)
        has_nulls |= chunk->arrays[i].nulls && (type->is_nullable || type->dictionary.is_used);
    uint8_t *flags = has_nulls ? make_room(chunk, length, err) : NULL, *out = flags;
    if (has_nulls && !flags)
        return false;
    for (const Array *array = chunk->arrays; has_nulls && array < chunk->arrays + chunk->array_count; array++) {
        const uint8_t *nulls = array->nulls;
        size_t count = array->length / repeat;
        if (!nulls)
            memset(out, true, count);
        for (size_t i = 0; nulls && i < count; i++)
            out[i] = nulls[i * repeat] < height;
        out += count;
    }
    present = has_nulls ? bits_from_flags(flags, length, flags) : present;
    return add_part(chunk, (BodyPart){PART_NODE, .node = {(I64)length, (I64)(length - present)}}, err) &&
           (present == length || keep_room(chunk, howmany(length, 8), err)) && end_buffer(chunk, err);
}

bool body_add_nodes(const SchemaColumn *column, const SchemaColumn *earlier, OutputChunk *chunk, Error *err)
{
    for (size_t level = 0, repeat = column->values_per_row; level < column->depth; level++) {
        const ColumnType *type = column->path[level];
        bool is_added = earlier && level < earlier->depth && earlier->path[level] == type;
        if (!is_added && !add_node(type, column->depth - level, repeat, chunk, err))
            return false;
        repeat /= MAX(type->list_size, 1);
    }
    return true;
}

static STRING value_bytes(const ColumnType *type, const Array *array)
{
    return array->offsets ? (STRING){array->values + array->offsets[0], array_text_size(array)}
                          : (STRING){array->values, array->length * type->size};
}

/* Adds a buffer of the arrays' values. They are copied unless `outlast_chunk`. */
static bool add_bytes(const ColumnType *type, const Array *arrays, size_t count, bool outlast_chunk, OutputChunk *chunk,
                      Error *err)
{
    for (size_t i = 0; i < count; i++) {
        STRING own = value_bytes(type, &arrays[i]);
        uint8_t *room = outlast_chunk ? NULL : make_room(chunk, own.length, err);
        if (room)
            memcpy(room, own.bytes, own.length);
        if (outlast_chunk ? !add_part(chunk, (BodyPart){PART_BYTES, .bytes = own.bytes, .size = own.length}, err)
                          : !room || !keep_room(chunk, own.length, err))
            return false;
    }
    return end_buffer(chunk, err);
}

static bool add_bools(const Array *arrays, size_t count, OutputChunk *chunk, Error *err)
{
    size_t length = chunk_length(chunk);
    uint8_t *flags = make_room(chunk, length, err), *out = flags;
    if (!flags)
        return false;
    for (const Array *array = arrays; array < arrays + count; out += array++->length)
        for (size_t i = 0; i < array->length; i++)
            out[i] = array->values[i] & 1; /* a null may hold any byte */
    bits_from_flags(flags, length, flags);
    return keep_room(chunk, howmany(length, 8), err) && end_buffer(chunk, err);
}

static bool add_offsets(bool are_large, const Array *arrays, size_t count, OutputChunk *chunk, Error *err)
{
    size_t size = are_large ? sizeof(U64) : sizeof(U32);
    uint8_t *out = body_add_buffer(chunk, (chunk_length(chunk) + 1) * size, err);
    if (!out)
        return false;
    U64 start = 0;
    memset(out, 0, size);
    for (const Array *array = arrays; array < arrays + count; out += size * array++->length) {
        const uint32_t *offsets = array->offsets;
        U64 shift = start - offsets[0];
        size_t length = array->length;
        for (size_t i = 1; are_large && i <= length; i++)
            ((U64 *)out)[i] = offsets[i] + shift;
        for (size_t i = 1; !are_large && i <= length; i++)
            ((U32 *)out)[i] = offsets[i] + (U32)shift;
        start = offsets[length] + shift;
    }
    return true;
}

/* The long strings lie in one buffer, which has the short ones too. Sets `has_long` if that is needed. */
static bool add_views(const Array *arrays, size_t count, bool *has_long, OutputChunk *chunk, Error *err)
{
    View *view = (View *)body_add_buffer(chunk, chunk_length(chunk) * sizeof(View), err);
    if (!view)
        return false;
    static const uint8_t ones_then_zeros[2 * sizeof(View)] = {[0 ... sizeof(View) - 1] = UINT8_MAX};
    U32 start = 0;
    bool is_needed = false;
    for (const Array *array = arrays; array < arrays + count; array++) {
        const uint32_t *offsets = array->offsets;
        const uint8_t *values = array->values;
        for (size_t i = 0, rows = array->length; i < rows; i++, view++) {
            U32 length = offsets[i + 1] - offsets[i], last;
            U64 first;
            memcpy(&first, values + offsets[i], sizeof first);
            memcpy(&last, values + offsets[i] + sizeof first, sizeof last);
            U64 words[] = {first << 32 | length, first >> 32 | (U64)last << 32};
            if (length > MAX_INLINE_BYTES) {
                words[1] = (U64)start << 32;
                is_needed = true;
            } else { /* the bytes after a short string must be zeros */
                U64 masks[2];
                memcpy(masks, ones_then_zeros + MAX_INLINE_BYTES - length, sizeof masks);
                words[0] &= masks[0];
                words[1] &= masks[1];
            }
            memcpy(view, words, sizeof words);
            start += length;
        }
    }
    *has_long = is_needed;
    return add_part(chunk, (BodyPart){PART_VIEW_BUFFERS, .size = *has_long}, err);
}

static bool add_plain(const ColumnType *type, const Array *arrays, size_t count, OutputChunk *chunk, Error *err)
{
    if (type->kind == COLUMN_SCALAR && type->scalar == TYPE_BOOL)
        return add_bools(arrays, count, chunk, err);
    uint64_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += value_bytes(type, &arrays[i]).length;
    bool is_view = type->text_form == ARROW_TEXT_VIEW, is_large = type->text_form == ARROW_TEXT_LARGE, has_long = false;
    if (column_type_varies(type) && size > INT32_MAX && !is_large)
        return fail(err, ERROR_DATA, "one batch holds more than 2 GiB of text; use a smaller --batch-rows");
    if (column_type_varies(type) &&
        !(is_view ? add_views(arrays, count, &has_long, chunk, err) : add_offsets(is_large, arrays, count, chunk, err)))
        return false;
    return (is_view && !has_long) || add_bytes(type, arrays, count, arrays == chunk->arrays, chunk, err);
}

bool body_add_values(const ColumnType *type, OutputChunk *chunk, Error *err)
{
    bool has_dictionary = false;
    for (size_t i = 0; i < chunk->array_count; i++)
        has_dictionary |= chunk->arrays[i].dictionary != NULL;
    if (type->kind == COLUMN_NULL || !has_dictionary)
        return type->kind == COLUMN_NULL || add_plain(type, chunk->arrays, chunk->array_count, chunk, err);
    Array joined = {0};
    bool ok =
        array_join(type, chunk->arrays, chunk->array_count, &joined, err) && add_plain(type, &joined, 1, chunk, err);
    array_release(&joined);
    return ok;
}
