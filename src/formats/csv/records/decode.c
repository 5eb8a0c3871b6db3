#include "formats/csv/records/decode.h"

#include "formats/csv/records/cells.h"
#include "formats/csv/records/tile.h"
#include "number/number_vectors.h"

#include <sys/param.h>

/* After a stretch of fewer rows than SHORT_STRETCH, odd rows may be many, so DIRTY_BYTES are taken row by row. */
enum { SHORT_STRETCH = 8, DIRTY_BYTES = 512 };

static void count_records(Batch *batch, size_t rows, size_t stride)
{
    batch->rows += rows;
    batch->records.size += rows * stride;
    batch->lines.size += rows * sizeof(uint32_t);
}

/* Adds the rows that start before `end` to the batch. */
static void decode_rows(CsvCursor *cursor, size_t end, Error *err)
{
    Batch *batch = cursor->batch;
    Buffer *records = &batch->records, *lines = &batch->lines;
    size_t stride = cursor->reader->base.stride;
    while (cursor->at < end && csv_cursor_next(cursor, err) && buffer_reserve(records, stride, err) &&
           buffer_reserve(lines, sizeof cursor->line, err)) {
        if (csv_decode_row(cursor, memset(records->data + records->size, 0, stride), err)) {
            ((uint32_t *)lines->data)[batch->rows] = cursor->line;
            count_records(batch, 1, stride);
        } else if (err->kind) {
            csv_cursor_locate(cursor, err);
        }
    }
}

/* Adds the tile's stretch of plain rows to the batch. Their records are all filled first. Then each row that has a bad
 * cell is decoded again alone, and the records after it move down if it is dropped. */
static void decode_stretch(CsvCursor *cursor, const CsvTile *tile, Error *err)
{
    Batch *batch = cursor->batch;
    size_t stride = cursor->reader->base.stride, rows = tile->rows;
    if (!buffer_reserve(&batch->records, (rows + NUMBER_LANES) * stride, err) ||
        !buffer_reserve(&batch->lines, rows * sizeof(uint32_t), err))
        return;
    uint8_t *records = memset(batch->records.data + batch->records.size, 0, rows * stride);
    uint32_t *lines = (uint32_t *)batch->lines.data + batch->rows;
    uint32_t next_line = csv_number_lines(tile, cursor->next_line, lines);
    bool is_bad[CSV_TILE_BYTES];
    cursor->is_filled_out = false;
    if (!csv_fill_records(cursor, tile, records, memset(is_bad, false, rows), err))
        return;
    for (size_t row = 0, first = batch->rows; row < rows && !err->kind; row++) {
        const bool *bad = memchr(is_bad + row, true, rows - row);
        size_t good = (bad ? (size_t)(bad - is_bad) : rows) - row;
        if (batch->rows != first + row) {
            memmove(batch->records.data + batch->records.size, records + row * stride, good * stride);
            memmove(batch->lines.data + batch->lines.size, lines + row, good * sizeof *lines);
        }
        count_records(batch, good, stride);
        if ((row += good) < rows) {
            cursor->at = csv_tile_row_start(tile, row);
            cursor->next_line = lines[row];
            decode_rows(cursor, cursor->at + 1, err);
        }
    }
    cursor->at = csv_tile_row_start(tile, rows);
    cursor->next_line = next_line;
}

/* A tile with odd rows is still split only once: vectors take the stretches between them. */
static void decode_tile(CsvCursor *cursor, CsvTile *tile, Error *err)
{
    const Dialect *dialect = &cursor->file->dialect;
    const Buffer *text = &cursor->batch->text;
    size_t farthest = cursor->at + CSV_TILE_BYTES;
    tile->shape = csv_cursor_shape(cursor);
    if (csv_split_tile(dialect, text->data, cursor->at, cursor->end, tile)) {
        decode_stretch(cursor, tile, err);
        return;
    }
    while (cursor->at < tile->end && !err->kind && csv_split_stretch(dialect, text->data, cursor->at, tile)) {
        if (tile->rows)
            decode_stretch(cursor, tile, err);
        decode_rows(cursor, MIN(cursor->at + (tile->rows < SHORT_STRETCH ? DIRTY_BYTES : 1), tile->end), err);
        tile->shape = csv_cursor_shape(cursor);
    }
    decode_rows(cursor, tile->end ? tile->end : farthest, err);
}

bool csv_decode(const Reader *self, Batch *batch, Error *err)
{
    const CsvReader *reader = (const CsvReader *)self;
    CsvCursor cursor;
    CsvTile tile;
    if (!buffer_reset(&batch->records, batch->lead, err) || !csv_cursor_open(&cursor, reader, batch, err))
        return false;
    bool takes_tiles = reader->options.uses_vectors && dialect_is_plain(&cursor.file->dialect);
    while (cursor.at < cursor.end && !err->kind) {
        if (takes_tiles && batch->text.size <= MAX_BATCH_TEXT)
            decode_tile(&cursor, &tile, err);
        else
            decode_rows(&cursor, cursor.at + CSV_TILE_BYTES, err);
    }
    csv_cursor_close(&cursor);
    return err->kind == ERROR_NONE;
}

bool csv_list_hole(const Reader *self, Batch *batch, size_t size, Error *err)
{
    CsvCursor cursor;
    if (!csv_cursor_open(&cursor, (const CsvReader *)self, batch, err))
        return false;
    cursor.end = size;
    while (!cursor.has_hole && csv_cursor_next(&cursor, err))
        batch->rows++;
    batch->rows = 0;
    csv_cursor_close(&cursor);
    return err->kind == ERROR_NONE;
}
