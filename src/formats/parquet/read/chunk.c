#include "formats/parquet/read/chunk.h"

#include "formats/parquet/read/schema.h"

#include <inttypes.h>
#include <sys/param.h>
#include <zlib.h>

bool fail_in_page(const StoredPage *page, Error *err)
{
    if (err->kind == ERROR_DATA)
        error_prepend(err, "the page at byte %" PRIu64 ": ", page->start);
    return false;
}

static bool read_metadata(StoredChunk *chunk, STRING encoded, uint64_t rows, Error *err)
{
    const ParquetColumn *native = chunk->column->type->native;
    ByteCursor cursor = cursor_on(encoded);
    ColumnChunk outer = {0};
    bool is_sound = thrift_read(&cursor, column_chunk_fields, &outer);
    if (is_sound && HAS_FIELD(outer, CHUNK_CRYPTO))
        return fail(err, ERROR_DATA, "it is encrypted; leave it out with --select, or " DECRYPT_ADVICE);
    if (is_sound && outer.file_path.length)
        return fail(err, ERROR_DATA, "its values are in another file, %s; read that instead",
                    excerpt((const char *)outer.file_path.bytes, outer.file_path.length).text);
    const ColumnMetaData *metadata = &chunk->metadata;
    chunk->metadata = outer.meta_data;
    if (!is_sound || !HAS_FIELD(outer, CHUNK_META_DATA) || metadata->type != native->element.type ||
        metadata->num_values < 0 || metadata->total_uncompressed_size < 0)
        return fail(err, ERROR_DATA, "its metadata is corrupt");

    /* A list that is null has one entry, however many values it stands for. */
    uint64_t entries = (uint64_t)metadata->num_values;
    if (entries < rows || howmany(entries, chunk->column->values_per_row) > rows)
        return fail(err, ERROR_DATA, "it has %" PRIu64 " values, but its row group has %" PRIu64 " rows", entries,
                    rows);

    /* Some writers give 0 as the offset of a dictionary that is not there. */
    int64_t dictionary = metadata->dictionary_page_offset, data = metadata->data_page_offset;
    uint64_t size = (uint64_t)metadata->total_compressed_size, data_end = chunk->file->data_end;
    chunk->start = (uint64_t)(dictionary > 0 && dictionary < data ? dictionary : data);
    chunk->end = chunk->start + size;
    return (chunk->start >= MAGIC_BYTES && chunk->start <= data_end && size <= data_end - chunk->start) ||
           fail(err, ERROR_DATA,
                "it is said to have %" PRIu64 " bytes from byte %" PRIu64 ", but the file's data ends at byte %" PRIu64,
                size, chunk->start, data_end);
}

/* Bytes of the file that have been read for the headers in them. Small pages need no read of their own. */
typedef struct {
    Buffer bytes;
    uint64_t start;
} Window;

static bool is_sound_header(const PageHeader *header)
{
    static const uint8_t contents[] = {
        [PAGE_DATA] = HEADER_DATA, [PAGE_DICTIONARY] = HEADER_DICTIONARY, [PAGE_DATA_V2] = HEADER_DATA_V2};
    uint32_t all = FIELD(HEADER_DATA) | FIELD(HEADER_DICTIONARY) | FIELD(HEADER_DATA_V2);
    return header->compressed_page_size >= 0 && header->uncompressed_page_size >= 0 &&
           header->contents.num_values >= 0 && (unsigned)header->type <= PAGE_DATA_V2 &&
           (header->present & all) == (FIELD(contents[header->type]) & all);
}

/* Reads the header at `page->start`. Only parsing it shows how long it is. */
static bool read_header(const StoredChunk *chunk, Window *window, StoredPage *page, Error *err)
{
    enum { LEAST_WINDOW = 1024 };
    for (;;) {
        uint64_t window_end = window->start + window->bytes.size;
        size_t held = page->start < window_end ? window_end - page->start : 0;
        if (held) {
            ByteCursor cursor = cursor_on((STRING){window->bytes.data + (page->start - window->start), held});
            page->header = (PageHeader){0};
            bool is_whole = thrift_read(&cursor, page_header_fields, &page->header);
            page->body = window_end - cursor_left(&cursor);
            if (is_whole && is_sound_header(&page->header))
                return (uint64_t)page->header.compressed_page_size <= chunk->end - page->body ||
                       fail(err, ERROR_DATA, "it is said to have %" PRId32 " bytes, which is more than its column has",
                            page->header.compressed_page_size);
            if (is_whole || cursor_left(&cursor) || window_end == chunk->end)
                return fail(err, ERROR_DATA, "its header is corrupt");
        }
        window->start = page->start;
        size_t size = MIN(chunk->end - page->start, MAX(4 * held, LEAST_WINDOW));
        if (!parquet_file_read(chunk->file, page->start, size, &window->bytes, err))
            return false;
    }
}

static bool list_pages(StoredChunk *chunk, Window *window, Error *err)
{
    int64_t entries = 0;
    for (uint64_t at = chunk->start; at < chunk->end && entries < chunk->metadata.num_values;) {
        StoredPage page = {.start = at};
        if (!read_header(chunk, window, &page, err))
            return fail_in_page(&page, err);
        at = page.body + (uint64_t)page.header.compressed_page_size;
        if (page.header.type == PAGE_DICTIONARY) {
            if (page.start != chunk->start)
                return fail(err, ERROR_DATA, "the dictionary at byte %" PRIu64 " is not its first page", page.start);
            chunk->has_dictionary = true;
            chunk->dictionary = page;
        } else if (page.header.contents.num_values) {
            entries += page.header.contents.num_values;
            if (!buffer_append(&chunk->pages, &page, sizeof page, err))
                return false;
        }
    }
    return entries == chunk->metadata.num_values ||
           fail(err, ERROR_DATA, "it is said to have %" PRId64 " values, but its pages have %" PRId64,
                chunk->metadata.num_values, entries);
}

bool stored_chunk_open(StoredChunk *chunk, const ParquetFile *file, size_t column, STRING encoded, uint64_t rows,
                       Error *err)
{
    chunk->file = file;
    chunk->column = &file->base.schema.columns[column];
    Window window = {0};
    bool ok = read_metadata(chunk, encoded, rows, err) && list_pages(chunk, &window, err);
    buffer_free(&window.bytes);
    return ok;
}

bool stored_page_read(const StoredChunk *chunk, const StoredPage *page, Buffer *out, Error *err)
{
    return parquet_file_read(chunk->file, page->body, (size_t)page->header.compressed_page_size, out, err) &&
           (!HAS_FIELD(page->header, HEADER_CRC) || crc32_z(0, out->data, out->size) == (uint32_t)page->header.crc ||
            fail(err, ERROR_DATA, "it does not match its checksum"));
}

static bool verify_page(const StoredChunk *chunk, const StoredPage *page, Buffer *body, Error *err)
{
    return !HAS_FIELD(page->header, HEADER_CRC) || stored_page_read(chunk, page, body, err) || fail_in_page(page, err);
}

bool stored_chunk_verify(const StoredChunk *chunk, Error *err)
{
    Buffer body = {0};
    bool ok = verify_page(chunk, &chunk->dictionary, &body, err);
    for (size_t i = 0; ok && i < stored_page_count(chunk); i++)
        ok = verify_page(chunk, &stored_pages(chunk)[i], &body, err);
    buffer_free(&body);
    return ok;
}
