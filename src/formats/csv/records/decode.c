#include "formats/csv/records/decode.h"

#include "formats/csv/records/cells.h"
#include "formats/csv/records/tile.h"

#include <stdlib.h>

/* Adds the rows that start before `end` to the batch. */
static void decode_rows(CsvCursor *cursor, size_t end, Error *err)
{
    Batch *batch = cursor->batch;
    Buffer *records = &batch->records, *lines = &batch->lines;
    size_t stride = cursor->reader->base.stride;
    while (cursor->at < end && csv_cursor_next(cursor, err) && buffer_reserve(records, stride, err) &&
           buffer_reserve(lines, sizeof cursor->line, err)) {
        if (!csv_decode_row(cursor, memset(records->data + records->size, 0, stride), err)) {
            csv_cursor_locate(cursor, err);
            break;
        }
        records->size += stride;
        ((uint32_t *)lines->data)[batch->rows++] = cursor->line;
        lines->size += sizeof cursor->line;
    }
}

bool csv_decode(const Reader *self, Batch *batch, Error *err)
{
    const CsvReader *reader = (const CsvReader *)self;
    CsvCursor cursor;
    CsvTile tile;
    if (!buffer_reset(&batch->records, batch->lead, err) || !csv_cursor_open(&cursor, reader, batch, err))
        return false;
    bool takes_tiles = reader->options.uses_vectors && cursor.file->dialect.separator != MARK_BLANKS;
    while (cursor.at < cursor.end && !err->kind)
        if (!takes_tiles || batch->text.size > MAX_BATCH_TEXT || !csv_decode_tile(&cursor, &tile))
            decode_rows(&cursor, cursor.at + CSV_TILE_BYTES, err);
    free(cursor.cells);
    return err->kind == ERROR_NONE;
}
