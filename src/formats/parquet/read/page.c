/* A data page holds repetition levels, definition levels, and then the values that are not null. In version 1 all three
 * are compressed together, and each list of levels follows its length. In version 2 only the values are compressed. */
#include "formats/parquet/read/page.h"

#include "base/inline.h"
#include "formats/parquet/encodings/bit_packing.h"
#include "formats/parquet/encodings/hybrid.h"
#include "formats/parquet/levels.h"
#include "formats/parquet/read/values.h"
#include "io/block_codec.h"

#include <inttypes.h>
#include <sys/param.h>

typedef struct {
    const StoredChunk *chunk;
    const StoredPage *page;
    Buffer stored, plain;
    STRING repetitions, definitions, values; /* in those two */
    Buffer scratch;
    ArrayMemory *memory;
    size_t values_start; /* in the `values` of `memory` */
} PageDecoder;

static bool find_codec(int32_t number, BlockCodec *codec, Error *err)
{
    static const BlockCodec codecs[] = {[PARQUET_SNAPPY] = CODEC_SNAPPY,
                                        [PARQUET_GZIP] = CODEC_GZIP,
                                        [PARQUET_LZ4] = CODEC_LZ4_HADOOP,
                                        [PARQUET_ZSTD] = CODEC_ZSTD,
                                        [PARQUET_LZ4_RAW] = CODEC_LZ4_RAW};
    *codec = (size_t)number < COUNT_OF(codecs) ? codecs[number] : CODEC_NONE;
    return *codec != CODEC_NONE || number == PARQUET_UNCOMPRESSED ||
           fail(err, ERROR_DATA, "it is compressed with %s; " REWRITE_ADVICE,
                number == PARQUET_BROTLI ? "brotli, which seam does not read"
                : number == PARQUET_LZO  ? "LZO, which seam does not read"
                                         : "a codec that seam does not know");
}

/* The bytes to leave before a decompressed page, so that its values are aligned if it has no nulls. */
static size_t padding_of(const PageDecoder *self)
{
    if (self->page->header.type != PAGE_DATA || !levels_of(self->chunk->column).max_definition)
        return 0;
    uint8_t run[VARINT_MAX];
    size_t header = (size_t)(varint_write(run, (uint64_t)self->page->header.contents.num_values << 1) - run);
    return -(sizeof(uint32_t) + header + 1) % sizeof(uint64_t);
}

/* Reads the page, and leaves in `values` all that follows the levels of version 2. */
static bool unpack(PageDecoder *self, Error *err)
{
    const PageHeader *header = &self->page->header;
    const PageContents *contents = &header->contents;
    BlockCodec codec;
    if (!find_codec(self->chunk->metadata.codec, &codec, err) ||
        !stored_page_read(self->chunk, self->page, &self->stored, err))
        return false;
    ByteCursor cursor = cursor_on(buffer_contents(&self->stored));
    if (!cursor_take(&cursor, (uint64_t)contents->repetition_levels_byte_length, &self->repetitions) ||
        !cursor_take(&cursor, (uint64_t)contents->definition_levels_byte_length, &self->definitions))
        return fail(err, ERROR_DATA, "its levels are longer than itself");
    self->values = cursor_rest(&cursor);
    if (codec == CODEC_NONE || (HAS_FIELD(*contents, V2_IS_COMPRESSED) && !contents->is_compressed))
        return true;
    uint64_t size = (uint64_t)header->uncompressed_page_size - self->repetitions.length - self->definitions.length;
    size_t padding = padding_of(self);
    if (!buffer_reset(&self->plain, padding, err) ||
        !block_decompress(codec, self->values.bytes, self->values.length, size, &self->plain, err))
        return false;
    self->values = (STRING){self->plain.data + padding, size};
    return true;
}

static bool take_levels(PageDecoder *self, int32_t encoding, STRING *levels, Error *err)
{
    if (encoding != ENCODING_RLE)
        return fail(err, ERROR_DATA, "its levels have an encoding that seam does not read; " REWRITE_ADVICE);
    ByteCursor cursor = cursor_on(self->values);
    bool fits = cursor_take_sized(&cursor, levels);
    self->values = cursor_rest(&cursor);
    return fits || fail(err, ERROR_DATA, "its levels are longer than itself");
}

/* A few bytes can stand for any number of nulls, or of equal values. */
static bool check_length(const PageDecoder *self, uint64_t length, Error *err)
{
    enum { MOST_BYTES = INT32_MAX };
    return length <= MOST_BYTES / MAX(self->chunk->column->type->size, sizeof(uint64_t)) ||
           fail(err, ERROR_DATA, "its %" PRIu64 " values would take 2 GiB or more; " REWRITE_ADVICE, length);
}

/* Gives each entry its null, unless all have values, and counts the values. */
static bool decode_nulls(PageDecoder *self, const Levels *levels, size_t entries, size_t *count, Error *err)
{
    unsigned most = levels->max_definition, width = bit_width(most);
    Buffer *nulls = &self->memory->nulls;
    *count = entries;
    if (!most || hybrid_is_one_run(self->definitions, width, entries, (uint8_t)most))
        return true;
    if (!hybrid_decode_8(self->definitions, width, entries, nulls, err))
        return false;
    uint8_t *level = nulls->data, highest = 0;
    uint32_t present = 0;
    for (size_t i = 0; i < entries; i++) {
        highest = MAX(highest, level[i]);
        present += level[i] == most;
    }
    if (highest > most)
        return fail(err, ERROR_DATA, "its definition levels are corrupt");
    *count = present;
    nulls->size = present == entries ? 0 : entries;
    for (size_t i = 0, end = nulls->size; i < end; i++)
        level[i] = levels->null_of[level[i]];
    return true;
}

/* Checks that every list has its size, and repeats the null of a list for each of its elements. */
static bool expand_lists(PageDecoder *self, const Levels *levels, size_t entries, size_t first, Error *err)
{
    Buffer *nulls = &self->memory->nulls, *repetitions = &self->scratch;
    if (!hybrid_decode_8(self->repetitions, bit_width(levels->max_repetition), entries, repetitions, err))
        return false;
    size_t at = first;
    for (size_t i = 0; i < entries; i++) {
        uint8_t null = nulls->size ? nulls->data[i] : 0;
        if (null == NULL_EMPTY_LIST || repetitions->data[i] != levels_repetition_at(levels, at) ||
            (null && at % levels->values_of[null]))
            return fail(err, ERROR_DATA, "its lists do not have the size that the schema gives");
        at += levels->values_of[null];
    }
    size_t length = at - first;
    if (length == entries)
        return true;
    if (!check_length(self, length, err) || !buffer_reserve(nulls, length - entries, err))
        return false;
    nulls->size = length;
    for (size_t i = entries; i--;) {
        uint8_t null = nulls->data[i];
        length -= levels->values_of[null];
        memset(nulls->data + length, null, levels->values_of[null]);
    }
    return true;
}

static bool decode_indexes(PageDecoder *self, const Array *dictionary, size_t count, Error *err)
{
    ByteCursor cursor = cursor_on(self->values);
    uint8_t width;
    if (!dictionary->memory)
        return fail(err, ERROR_DATA, "it needs a dictionary, and its column has none");
    if (!cursor_byte(&cursor, &width) || width > 32)
        return fail(err, ERROR_DATA, "its dictionary indexes are corrupt");
    if (!hybrid_decode_32(cursor_rest(&cursor), width, count, &self->memory->values, err))
        return false;
    const uint32_t *indexes = (const uint32_t *)self->memory->values.data;
    uint32_t length = (uint32_t)dictionary->length, outside = 0;
    for (size_t i = 0; i < count; i++)
        outside |= indexes[i] >= length;
    self->memory->dictionary = array_retain(*dictionary);
    return !outside || fail(err, ERROR_DATA, "it has an index past the %" PRIu32 " values of its dictionary", length);
}

/* Works from the end, so that no item is overwritten before it has moved. Nulls become zeros. */
ALWAYS_INLINE void spread_items(uint8_t *items, size_t size, size_t count, const uint8_t *nulls, size_t length)
{
    for (size_t i = length; i > count;) {
        bool is_null = nulls[--i];
        count -= !is_null;
        if (size <= sizeof(uint64_t)) {
            uint64_t item = 0;
            memcpy(&item, items + count * size, size);
            item &= (uint64_t)is_null - 1;
            memcpy(items + i * size, &item, size);
        } else if (is_null) {
            memset(items + i * size, 0, size);
        } else {
            memmove(items + i * size, items + count * size, size);
        }
    }
}

/* Moves `count` values apart, to give each null a place among them. */
static bool spread(ArrayMemory *memory, const ColumnType *type, size_t count, Error *err)
{
    const uint8_t *nulls = memory->nulls.data;
    size_t length = memory->nulls.size, size = memory->dictionary.memory ? sizeof(uint32_t) : type->size;
    Buffer *items = memory->offsets.size ? &memory->offsets : &memory->values;
    size_t added = (length - count) * (memory->offsets.size ? sizeof(uint32_t) : size);
    if (!buffer_reserve(items, added, err))
        return false;
    items->size += added;
    if (memory->offsets.size) {
        uint32_t *offsets = (uint32_t *)items->data;
        for (size_t i = length; i > count; count -= !nulls[--i])
            offsets[i] = offsets[count];
    } else if (size == sizeof(uint32_t)) {
        spread_items(items->data, sizeof(uint32_t), count, nulls, length);
    } else if (size == sizeof(uint64_t)) {
        spread_items(items->data, sizeof(uint64_t), count, nulls, length);
    } else {
        spread_items(items->data, size, count, nulls, length);
    }
    return true;
}

/* Lets the decompressed page be the array itself, if its values need no work. */
static bool adopt_page(PageDecoder *self, size_t count)
{
    const ColumnType *type = self->chunk->column->type;
    if (self->page->header.contents.encoding != ENCODING_PLAIN || !self->plain.data || self->memory->nulls.size ||
        !plain_values_are_final(type) || (uintptr_t)self->values.bytes % sizeof(uint64_t) ||
        self->values.length < count * type->size)
        return false;
    self->values_start = (size_t)(self->values.bytes - self->plain.data);
    self->memory->values = self->plain;
    self->plain = (Buffer){0};
    return true;
}

static bool decode_data(PageDecoder *self, const Array *dictionary, size_t first, Error *err)
{
    const PageContents *contents = &self->page->header.contents;
    const ColumnType *type = self->chunk->column->type;
    Levels levels = levels_of(self->chunk->column);
    size_t entries = (size_t)contents->num_values, count;
    if (self->page->header.type == PAGE_DATA &&
        ((levels.max_repetition && !take_levels(self, contents->repetition_level_encoding, &self->repetitions, err)) ||
         (levels.max_definition && !take_levels(self, contents->definition_level_encoding, &self->definitions, err))))
        return false;
    if (!decode_nulls(self, &levels, entries, &count, err) ||
        (levels.max_repetition && !expand_lists(self, &levels, entries, first, err)))
        return false;
    if (type->kind == COLUMN_NULL)
        return !count || fail(err, ERROR_DATA, "it has values, though its type is null");
    if (adopt_page(self, count))
        return true;
    bool has_indexes = contents->encoding == ENCODING_PLAIN_DICTIONARY || contents->encoding == ENCODING_RLE_DICTIONARY;
    /* With no values, writers leave anything from nothing to the header of their encoding. */
    return (count && has_indexes ? decode_indexes(self, dictionary, count, err)
                                 : values_decode(type, count ? contents->encoding : ENCODING_PLAIN, self->values, count,
                                                 self->memory, err)) &&
           (!self->memory->nulls.size || spread(self->memory, type, count, err));
}

static bool start(PageDecoder *self, Error *err)
{
    return check_length(self, (uint64_t)self->page->header.contents.num_values, err) &&
           (self->memory = array_memory_new(err)) && unpack(self, err);
}

static bool finish(PageDecoder *self, bool ok, Array *values, Error *err)
{
    buffer_free(&self->stored);
    buffer_free(&self->plain);
    buffer_free(&self->scratch);
    if (!ok) {
        array_memory_release(self->memory);
        return fail_in_page(self->page, err);
    }
    *values = array_of(self->memory, MAX(self->memory->nulls.size, (size_t)self->page->header.contents.num_values));
    values->values += self->values_start;
    return true;
}

bool dictionary_page_decode(const StoredChunk *chunk, Array *dictionary, Error *err)
{
    PageDecoder decoder = {chunk, .page = &chunk->dictionary};
    const PageContents *contents = &chunk->dictionary.header.contents;
    int32_t encoding = contents->encoding == ENCODING_PLAIN_DICTIONARY ? ENCODING_PLAIN : contents->encoding;
    bool ok = start(&decoder, err) && values_decode(chunk->column->type, encoding, decoder.values,
                                                    (size_t)contents->num_values, decoder.memory, err);
    return finish(&decoder, ok, dictionary, err);
}

bool data_page_decode(const StoredChunk *chunk, const StoredPage *page, const Array *dictionary, size_t first,
                      Array *values, Error *err)
{
    PageDecoder decoder = {chunk, .page = page};
    bool ok = start(&decoder, err) && decode_data(&decoder, dictionary, first, err);
    return finish(&decoder, ok, values, err);
}
