#include "formats/csv/records/decode.h"

#include "formats/csv/grammar/normalise.h"
#include "formats/csv/records/cells.h"
#include "formats/csv/records/tile.h"
#include "number/number_vectors.h"

#include <sys/param.h>

/* After a stretch of fewer rows than SHORT_STRETCH, odd rows may be many, so DIRTY_BYTES are taken row by row. */
enum { SHORT_STRETCH = 8, DIRTY_BYTES = 512 };

/* The tiles of a batch. Their offsets are those of the normal form, and the cursor's those of the original. */
typedef struct {
    Dialect normal; /* of the normal form */
    CsvNormalForm form;
    CsvTile tile;
} Tiling;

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
static void decode_stretch(CsvCursor *cursor, const Tiling *tiling, Error *err)
{
    const CsvTile *tile = &tiling->tile;
    Batch *batch = cursor->batch;
    size_t stride = cursor->reader->base.stride, rows = tile->rows;
    if (!buffer_reserve(&batch->records, (rows + NUMBER_LANES) * stride, err) ||
        !buffer_reserve(&batch->lines, rows * sizeof(uint32_t), err))
        return;
    uint8_t *records = batch->records.data + batch->records.size;
    uint32_t *lines = (uint32_t *)batch->lines.data + batch->rows;
    uint32_t next_line = csv_number_lines(tile, cursor->next_line, lines);
    bool is_bad[CSV_TILE_BYTES];
    cursor->is_filled_out = false;
    if (!csv_fill_records(cursor, tile, &tiling->normal, records, memset(is_bad, false, rows), err))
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
            cursor->at = csv_original_offset(&tiling->form, csv_tile_row_start(tile, row));
            cursor->next_line = lines[row];
            decode_rows(cursor, cursor->at + 1, err);
        }
    }
    cursor->at = csv_original_offset(&tiling->form, tile->stretch_end);
    cursor->next_line = next_line;
}

/* The shape of a plain row in the normal form. An empty row is skipped only if it needs no flaw. */
static CsvShape normal_shape(const CsvCursor *cursor, const Dialect *normal)
{
    const CsvReader *reader = cursor->reader;
    CsvShape shape = csv_cursor_shape(cursor);
    shape.heading = csv_normal_suffix(&cursor->file->dialect, normal, shape.heading);
    shape.skips_empty_rows = !reader->options.keep_blank && cursor->has_hole;
    shape.skips_empty_lines = !reader->options.keep_blank && (cursor->has_hole || reader->base.fields.leaf_count > 1);
    return shape;
}

/* If some cell would need quotes with the output's separator, the rest of the batch keeps the file's. */
static bool normalise_tile(CsvCursor *cursor, Tiling *tiling, Error *err)
{
    const Dialect *from = &cursor->file->dialect;
    Buffer *text = &cursor->batch->text;
    size_t end = MIN(cursor->at + CSV_TILE_BYTES, cursor->end);
    bool converts = tiling->normal.separator != from->separator;
    if ((converts || !dialect_is_plain(from)) && !buffer_reserve(text, CSV_NORMAL_BYTES, err))
        return false;
    CsvNormalise *normalise = IN_BEST_BUILD(csv_normalise, tiling->tile.uses_vbmi2);
    if (converts && normalise(from, &cursor->reader->output, text, cursor->at, end, &tiling->form))
        return true;
    tiling->normal.separator = from->separator;
    return normalise(from, from, text, cursor->at, end, &tiling->form);
}

/* A tile with odd rows is still split only once: vectors take the stretches between them. */
static void decode_tile(CsvCursor *cursor, Tiling *tiling, Error *err)
{
    const Buffer *text = &cursor->batch->text;
    const CsvNormalForm *form = &tiling->form;
    CsvTile *tile = &tiling->tile;
    if (!normalise_tile(cursor, tiling, err))
        return;
    tile->shape = normal_shape(cursor, &tiling->normal);
    csv_split_tile(&tiling->normal, text->data, form->start, form->end, tile);
    if (!tile->end) {
        decode_rows(cursor, cursor->at + MAX(form->end - form->start, DIRTY_BYTES), err);
        return;
    }
    size_t end = csv_original_offset(form, tile->end);
    do {
        if (tile->lines)
            decode_stretch(cursor, tiling, err);
        decode_rows(cursor, MIN(cursor->at + (tile->rows < SHORT_STRETCH ? DIRTY_BYTES : 1), end), err);
        tile->shape = normal_shape(cursor, &tiling->normal);
    } while (cursor->at < end && !err->kind &&
             csv_split_stretch(&tiling->normal, text->data, csv_normal_offset(form, cursor->at), tile));
    decode_rows(cursor, end, err);
}

static bool has_verbatim_cells(const CsvReader *reader)
{
    for (size_t i = 0; i < reader->slots.count; i++)
        if (reader->slots.values[i].use == USE_VERBATIM)
            return true;
    return reader->pass_through_count;
}

/* False if the file's rows must be taken one by one. Subheadings are known only in the original form. */
static bool open_tiling(const CsvReader *reader, const CsvFile *file, Tiling *tiling)
{
    const Dialect *from = &file->dialect;
    STRING tail = csv_normal_suffix(from, from, file->heading);
    bool converts = csv_may_change_separator(from, &reader->output) && has_verbatim_cells(reader) && !file->order &&
                    !file->subheadings.count && !(tail.length && tail.bytes[tail.length - 1] == from->separator);
    tiling->normal = *from;
    tiling->normal.separator = converts ? reader->output.separator : from->separator;
    csv_tile_open(&tiling->tile, reader->options.uses_vbmi2);
    return reader->options.uses_vectors && csv_suits_vectors(from) &&
           (dialect_is_plain(from) || !file->subheadings.count);
}

bool csv_decode(const Reader *self, Batch *batch, Error *err)
{
    const CsvReader *reader = (const CsvReader *)self;
    CsvCursor cursor;
    Tiling tiling;
    if (!buffer_reset(&batch->records, batch->lead, err) || !csv_cursor_open(&cursor, reader, batch, err))
        return false;
    bool takes_tiles = open_tiling(reader, cursor.file, &tiling);
    while (cursor.at < cursor.end && !err->kind) {
        if (takes_tiles && batch->text.size <= MAX_BATCH_TEXT)
            decode_tile(&cursor, &tiling, err);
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
