#include "formats/parquet/write/page.h"

#include "formats/parquet/encodings/bit_packing.h"
#include "formats/parquet/encodings/hybrid.h"

#include <zlib.h>

static bool has_nulls(const ColumnType *type, ValueRange range)
{
    while (range.length) {
        Array array = value_range_next(type, &range);
        uint8_t all = 0;
        for (size_t i = 0; array.nulls && i < array.length; i++)
            all |= array.nulls[i];
        if (all)
            return true;
    }
    return false;
}

/* Fills `definitions`, and `repetitions` if the column is in a list. Returns the count of entries. */
static size_t find_levels(const StoredColumn *column, ValueRange range, uint32_t *definitions, uint32_t *repetitions)
{
    const Levels *levels = &column->levels;
    const ColumnType *type = column->column->type;
    size_t entries = 0;
    for (size_t start = 0, at = 0; range.length;) {
        Array array = value_range_next(type, &range);
        uint8_t usual = type->kind == COLUMN_NULL;
        if (!levels->max_repetition)
            for (size_t i = 0; i < array.length; i++)
                definitions[entries++] = levels->definition_of[array.nulls ? array.nulls[i] : usual];
        else
            for (; at < start + array.length; entries++) {
                uint8_t null = array.nulls ? array.nulls[at - start] : usual;
                definitions[entries] = levels->definition_of[null];
                repetitions[entries] = levels_repetition_at(levels, at);
                at += levels->values_of[null];
            }
        start += array.length;
    }
    return entries;
}

/* `levels` is NULL if all of them are `most`. */
static bool put_levels(Buffer *body, const uint32_t *levels, size_t count, unsigned most, Error *err)
{
    uint32_t length = 0;
    size_t start = body->size;
    if (!most)
        return true;
    if (!buffer_append(body, &length, sizeof length, err) ||
        !(levels ? hybrid_encode(levels, count, bit_width(most), body, err)
                 : hybrid_encode_run(most, count, bit_width(most), body, err)))
        return false;
    length = (uint32_t)(body->size - start - sizeof length);
    memcpy(body->data + start, &length, sizeof length);
    return true;
}

bool page_write_levels(PageWriter *writer, const StoredColumn *column, ValueRange range, size_t *entries, Error *err)
{
    const Levels *levels = &column->levels;
    const ColumnType *type = column->column->type;
    *entries = range.length;
    if (!levels->max_repetition && type->kind != COLUMN_NULL && !has_nulls(type, range))
        return put_levels(&writer->body, NULL, range.length, levels->max_definition, err);
    if (!buffer_reset(&writer->levels, 2 * range.length * sizeof(uint32_t), err))
        return false;
    uint32_t *definitions = (uint32_t *)writer->levels.data, *repetitions = definitions + range.length;
    *entries = find_levels(column, range, definitions, repetitions);
    return put_levels(&writer->body, repetitions, *entries, levels->max_repetition, err) &&
           put_levels(&writer->body, definitions, *entries, levels->max_definition, err);
}

static bool compress_body(PageWriter *writer, bool has_doubles, Error *err)
{
    /* Doubles shrink only by their repeats, and level -1 spends no time on the rest. Those that stand for short
     * decimals share 5 or 6 of their bytes, where these levels would look for 7. */
    enum { USUAL_LEVEL = 1, USUAL_MATCH = 6, DOUBLES_LEVEL = -1, DOUBLES_MATCH = 5 };
    Buffer *body = &writer->body, *packed = &writer->packed;
    if (ZSTD_compressBound(body->size) > INT32_MAX)
        return fail(err, ERROR_DATA, "a page would have more than the 2 GiB that Parquet allows");
    writer->zstd = writer->zstd ? writer->zstd : ZSTD_createCCtx();
    if (!(writer->zstd || fail_no_memory(err)) || !buffer_reset(packed, ZSTD_compressBound(body->size), err))
        return false;
    ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_compressionLevel, has_doubles ? DOUBLES_LEVEL : USUAL_LEVEL);
    ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_minMatch, has_doubles ? DOUBLES_MATCH : USUAL_MATCH);
    size_t size = ZSTD_compress2(writer->zstd, packed->data, packed->size, body->data, body->size);
    if (ZSTD_isError(size))
        return fail_no_memory(err); /* there is room for any result, so nothing else can fail */
    packed->size = size;
    return true;
}

bool page_write(PageWriter *writer, const StoredColumn *column, int type, int encoding, size_t entries, Error *err)
{
    if (!compress_body(writer, encoding == ENCODING_PLAIN && column->element.type == PHYSICAL_DOUBLE, err))
        return false;
    const Buffer *packed = &writer->packed;
    PageHeader header = {.present = FIELD(HEADER_CRC) | FIELD(type == PAGE_DATA ? HEADER_DATA : HEADER_DICTIONARY),
                         .type = type,
                         .uncompressed_page_size = (int32_t)writer->body.size,
                         .compressed_page_size = (int32_t)packed->size,
                         .crc = (int32_t)crc32_z(0, packed->data, packed->size),
                         .contents = {.num_values = (int32_t)entries,
                                      .encoding = encoding,
                                      .definition_level_encoding = ENCODING_RLE,
                                      .repetition_level_encoding = ENCODING_RLE}};
    size_t start = writer->pages.size;
    if (!thrift_write(page_header_fields, &header, &writer->pages, err))
        return false;
    writer->uncompressed_size += writer->pages.size - start + writer->body.size;
    writer->entries += type == PAGE_DATA ? entries : 0;
    writer->body.size = 0;
    return buffer_append(&writer->pages, packed->data, packed->size, err);
}

void page_writer_finish(PageWriter *writer)
{
    buffer_free(&writer->body);
    buffer_free(&writer->levels);
    buffer_free(&writer->packed);
    ZSTD_freeCCtx(writer->zstd);
    writer->zstd = NULL;
}
