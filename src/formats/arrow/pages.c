/* Makes arrays of a record batch's buffers. Arrow has no pages, so a column is cut into pages of a fixed number of
 * rows. Values of a fixed size, and the bytes of plain text, are not copied. */
#include "formats/arrow/record_batch.h"

#include "formats/arrow/bits.h"

#include <inttypes.h>
#include <sys/param.h>

enum { PAGE_VALUES = 1 << 15 };

/* A multiple of 8, so that each page starts at a whole byte of each bitmap. */
static uint64_t rows_per_page(const SchemaColumn *column)
{
    return roundup(howmany(PAGE_VALUES, column->values_per_row), 8);
}

/* Sets `part` to `size` of the bytes from `offset` on, in memory and aligned. Release its `memory`. */
static bool load(const RecordBatch *batch, const BodyBytes *whole, uint64_t offset, uint64_t size, size_t align,
                 BodyBytes *part, Error *err)
{
    if (offset > whole->size || size > whole->size - offset)
        return fail(err, ERROR_DATA, "a buffer has %" PRIu64 " bytes, too few for the values that it should hold",
                    whole->size);
    if (whole->bytes && (uintptr_t)(whole->bytes + offset) % align == 0) {
        *part = (BodyBytes){whole->bytes + offset, 0, size, array_memory_retain(whole->memory)};
        return true;
    }
    ArrayMemory *memory = array_memory_new(err);
    bool ok = memory && buffer_reset(&memory->values, size, err);
    if (ok && whole->bytes)
        memcpy(memory->values.data, whole->bytes + offset, size);
    else if (ok && size)
        ok = source_read_range(batch->source, batch->file, batch->fd, whole->position + offset, size,
                               memory->values.data, err);
    if (ok)
        *part = (BodyBytes){memory->values.data, 0, size, memory};
    else
        array_memory_release(memory);
    return ok;
}

/* A compressed buffer starts with its full size, or with -1 if it was left as it is. */
static bool decompress(const RecordBatch *batch, BodyBytes *buffer, Error *err)
{
    I64 size;
    if (buffer->size < sizeof size)
        return fail(err, ERROR_DATA, "a compressed buffer is too short to give its size");
    memcpy(&size, buffer->bytes, sizeof size);
    buffer->bytes += sizeof size;
    buffer->size -= sizeof size;
    if (size == -1)
        return true;
    ArrayMemory *memory = array_memory_new(err);
    bool ok =
        memory && buffer_reserve(&memory->values, 0, err) &&
        (!size || block_decompress(batch->codec, buffer->bytes, buffer->size, (uint64_t)size, &memory->values, err));
    array_memory_release(buffer->memory);
    *buffer = (BodyBytes){ok ? memory->values.data : NULL, 0, (uint64_t)size, memory};
    return ok;
}

/* Adds a buffer to the column. It stays in the file unless it is compressed, or `is_needed_whole`. */
static bool add_buffer(const RecordBatch *batch, BatchColumn *column, BodyRange range, bool is_needed_whole, Error *err)
{
    BodyBytes stored = {batch->body ? batch->body->values.data + range.offset : NULL,
                        batch->body_position + range.offset, (uint64_t)range.length, batch->body};
    BodyBytes *buffer = &column->buffers[column->buffer_count];
    if (!batch->body && !batch->codec && !is_needed_whole)
        *buffer = stored;
    else if (!load(batch, &stored, 0, stored.size, 1, buffer, err))
        return false;
    column->buffer_count++;
    return !batch->codec || !buffer->size || decompress(batch, buffer, err);
}

bool arrow_list_pages(RowGroup *self, size_t index, Buffer *page_rows, Error *err)
{
    RecordBatch *batch = (RecordBatch *)self;
    const SchemaColumn *described = &batch->schema->columns[index];
    BatchColumn *column = &batch->columns[index];
    bool has_views = described->type->arrow_parts.views;
    for (size_t level = 0; level < described->depth; level++) {
        const PlacedNode *placed = &batch->nodes[column->nodes[level]];
        for (size_t i = 0; i < placed->range_count; i++)
            if (!add_buffer(batch, column, i || placed->node.null_count ? placed->ranges[i] : (BodyRange){0},
                            has_views && i > 1, err))
                return false;
    }
    for (uint64_t done = 0, step = rows_per_page(described); done < self->rows; done += step)
        if (!buffer_append(page_rows, &(uint64_t){MIN(step, self->rows - done)}, sizeof(uint64_t), err))
            return false;
    return true;
}

/* A page on its way to being an Array. */
typedef struct {
    const RecordBatch *batch;
    const SchemaColumn *described;
    const BatchColumn *column;
    const BodyBytes *buffers; /* the leaf's, after its bitmap */
    uint64_t first;           /* of the leaf's values */
    size_t count;
    ArrayMemory *memory;
    const uint8_t *values; /* if they are borrowed */
    Error *err;
} PageDecoder;

/* Fills `flags` from the bits of `count` values from `first` on. */
static bool unpack(const PageDecoder *in, const BodyBytes *bitmap, uint64_t first, size_t count, bool wanted,
                   Buffer *flags)
{
    BodyBytes bits;
    if (!load(in->batch, bitmap, first / 8, howmany(count, 8), 1, &bits, in->err))
        return false;
    bool ok = buffer_reset(flags, count, in->err);
    if (ok)
        flags_from_bits(bits.bytes, count, wanted, flags->data);
    array_memory_release(bits.memory);
    return ok;
}

static bool start_nulls(const PageDecoder *in, uint8_t value)
{
    Buffer *nulls = &in->memory->nulls;
    if (nulls->size)
        return true;
    if (!buffer_reset(nulls, in->count, in->err))
        return false;
    memset(nulls->data, value, in->count);
    return true;
}

/* Goes from the leaf outwards, so that the outermost null counts. */
static bool find_nulls(const PageDecoder *in)
{
    const SchemaColumn *described = in->described;
    Buffer flags = {0}, *nulls = &in->memory->nulls;
    bool ok = true;
    size_t repeat = 1; /* the leaf's values for each value of this level */
    for (size_t level = described->depth, height = 1; ok && level--; height++) {
        const ColumnType *type = described->path[level];
        repeat *= MAX(type->list_size, 1);
        if (type->kind == COLUMN_NULL && !type->dictionary.is_used)
            ok = start_nulls(in, 1);
        else if (in->batch->nodes[in->column->nodes[level]].node.null_count)
            ok = unpack(in, &in->column->buffers[level], in->first / repeat, in->count / repeat, false,
                        height == 1 ? nulls : &flags) &&
                 start_nulls(in, 0);
        for (size_t i = 0; ok && i < flags.size; i++)
            if (flags.data[i])
                memset(nulls->data + i * repeat, (int)height, repeat);
        flags.size = 0;
    }
    buffer_free(&flags);
    return ok;
}

static bool is_null(const PageDecoder *in, size_t index)
{
    return in->memory->nulls.size && in->memory->nulls.data[index];
}

/* Refuses a null that the schema does not allow, since a writer would have no way to mark it. */
static bool check_nulls(const PageDecoder *in)
{
    const SchemaColumn *described = in->described;
    const Buffer *nulls = &in->memory->nulls;
    for (size_t level = 0; nulls->size && level < described->depth; level++)
        if (!described->path[level]->is_nullable && memchr(nulls->data, (int)(described->depth - level), nulls->size))
            return fail(in->err, ERROR_DATA, "it has a null, though the schema says that it has none");
    return true;
}

/* Makes the array's values those bytes of a buffer. */
static bool borrow_values(PageDecoder *in, const BodyBytes *buffer, uint64_t offset, uint64_t size, size_t align)
{
    BodyBytes part;
    if (!load(in->batch, buffer, offset, size, align, &part, in->err))
        return false;
    in->memory->borrowed = part.memory;
    in->values = part.bytes;
    return true;
}

static inline uint64_t unsigned_at(const uint8_t *items, size_t size, size_t index)
{
    return size == sizeof(U32)   ? ((const U32 *)items)[index]
           : size == sizeof(U64) ? ((const U64 *)items)[index]
           : size == sizeof(U16) ? ((const U16 *)items)[index]
                                 : items[index];
}

static bool decode_indexes(PageDecoder *in)
{
    const Array *dictionary = &in->column->dictionary;
    ScalarType type = in->described->type->dictionary.index;
    size_t size = type_size(type);
    uint64_t limit = type_is_signed(type) ? MIN(dictionary->length, UINT64_C(1) << (8 * size - 1)) : dictionary->length;
    BodyBytes stored;
    if (!load(in->batch, in->buffers, in->first * size, in->count * size, size, &stored, in->err))
        return false;
    bool ok = buffer_reset(&in->memory->values, in->count * sizeof(U32), in->err) &&
              (!dictionary->nulls || start_nulls(in, 0));
    U32 *indexes = (U32 *)in->memory->values.data;
    for (size_t i = 0; ok && i < in->count; i++) {
        uint64_t index = is_null(in, i) ? 0 : unsigned_at(stored.bytes, size, i);
        indexes[i] = (U32)index;
        if (index >= limit && !is_null(in, i))
            ok = fail(in->err, ERROR_DATA, "an index lies outside its dictionary of %zu values", dictionary->length);
        else if (dictionary->nulls && !is_null(in, i))
            in->memory->nulls.data[i] = dictionary->nulls[index];
    }
    array_memory_release(stored.memory);
    in->memory->dictionary = array_retain(*dictionary);
    in->memory->dictionary.nulls = NULL;
    return ok;
}

static bool fail_too_much_text(const PageDecoder *in)
{
    return fail(in->err, ERROR_DATA, "%zu of its values hold more than 4 GiB; write the file in smaller batches",
                in->count);
}

static bool decode_offsets(PageDecoder *in)
{
    size_t size = in->described->type->text_form == ARROW_TEXT_LARGE ? sizeof(U64) : sizeof(U32), count = in->count;
    BodyBytes stored;
    if (!load(in->batch, in->buffers, in->first * size, (count + 1) * size, size, &stored, in->err))
        return false;
    bool ok = buffer_reset(&in->memory->offsets, (count + 1) * sizeof(U32), in->err), falls = false;
    uint64_t start = unsigned_at(stored.bytes, size, 0), end = unsigned_at(stored.bytes, size, count);
    U32 *offsets = (U32 *)in->memory->offsets.data;
    if (ok && size == sizeof(U32)) {
        const U32 *given = (const U32 *)stored.bytes;
        for (size_t i = 0; i < count; i++) {
            offsets[i] = given[i] - (U32)start;
            falls |= given[i] > given[i + 1];
        }
    } else if (ok) {
        const U64 *given = (const U64 *)stored.bytes;
        for (size_t i = 0; i < count; i++) {
            offsets[i] = (U32)(given[i] - start);
            falls |= given[i] > given[i + 1];
        }
    }
    array_memory_release(stored.memory);
    if (!ok || falls)
        return ok && fail(in->err, ERROR_DATA, "the offsets of its text go backwards");
    offsets[count] = (U32)(end - start);
    if (end - start > UINT32_MAX && end <= in->buffers[1].size)
        return fail_too_much_text(in);
    return borrow_values(in, &in->buffers[1], start, end - start, 1);
}

static bool copy_views(PageDecoder *in, const View *views)
{
    const BodyBytes *texts = in->buffers + 1;
    size_t text_count = (size_t)(in->column->buffers + in->column->buffer_count - texts), count = in->count;
    const uint8_t *nulls = in->memory->nulls.size ? in->memory->nulls.data : NULL;
    U32 *offsets = (U32 *)in->memory->offsets.data;
    uint64_t size = offsets[0] = 0;
    for (size_t i = 0; i < count; i++) {
        U32 length = nulls && nulls[i] ? 0 : (U32)views[i].length;
        if (length > MAX_INLINE_BYTES && ((U32)views[i].buffer >= text_count ||
                                          (uint64_t)(U32)views[i].offset + length > texts[views[i].buffer].size))
            return fail(in->err, ERROR_DATA, "a view lies outside its buffers");
        offsets[i + 1] = (U32)(size += length);
    }
    if (size > UINT32_MAX)
        return fail_too_much_text(in);
    if (!buffer_reset(&in->memory->values, size, in->err))
        return false;
    uint8_t *text = in->memory->values.data;
    for (size_t i = 0; i < count; i++) {
        U32 length = offsets[i + 1] - offsets[i];
        if (length <= MAX_INLINE_BYTES)
            memcpy(text + offsets[i], (const uint8_t *)&views[i] + offsetof(View, prefix), MAX_INLINE_BYTES);
        else
            memcpy(text + offsets[i], texts[views[i].buffer].bytes + (U32)views[i].offset, length);
    }
    return true;
}

static bool decode_views(PageDecoder *in)
{
    BodyBytes stored;
    if (!load(in->batch, in->buffers, in->first * sizeof(View), in->count * sizeof(View), sizeof(I32), &stored,
              in->err))
        return false;
    bool ok = buffer_reset(&in->memory->offsets, (in->count + 1) * sizeof(U32), in->err) &&
              copy_views(in, (const View *)stored.bytes);
    array_memory_release(stored.memory);
    return ok;
}

static bool decode_values(PageDecoder *in)
{
    const ColumnType *type = in->described->type;
    if (type->dictionary.is_used)
        return decode_indexes(in);
    if (column_type_varies(type))
        return type->text_form == ARROW_TEXT_VIEW ? decode_views(in) : decode_offsets(in);
    if (type->kind == COLUMN_SCALAR && type->scalar == TYPE_BOOL)
        return unpack(in, in->buffers, in->first, in->count, true, &in->memory->values);
    uint64_t offset;
    if (__builtin_mul_overflow(in->first, type->size, &offset))
        offset = UINT64_MAX;
    size_t align = type->kind == COLUMN_FIXED_BYTES ? 1 : MIN(type->size, ARROW_ALIGN);
    return type->kind == COLUMN_NULL || borrow_values(in, in->buffers, offset, (uint64_t)in->count * type->size, align);
}

bool arrow_decode_page(RowGroup *self, size_t index, size_t page, Array *values, Error *err)
{
    const RecordBatch *batch = (const RecordBatch *)self;
    const SchemaColumn *described = &batch->schema->columns[index];
    const BatchColumn *column = &batch->columns[index];
    uint64_t first = page * rows_per_page(described), rows = MIN(rows_per_page(described), self->rows - first);
    PageDecoder in = {batch,
                      described,
                      column,
                      column->buffers + described->depth,
                      first * described->values_per_row,
                      rows * described->values_per_row,
                      array_memory_new(err),
                      .err = err};
    if (!in.memory || !find_nulls(&in) || !decode_values(&in) || !check_nulls(&in)) {
        array_memory_release(in.memory);
        return false;
    }
    *values = array_of(in.memory, in.count);
    values->values = in.values ? in.values : values->values;
    return true;
}
