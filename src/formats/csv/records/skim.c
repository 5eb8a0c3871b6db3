#include "formats/csv/records/skim.h"

bool csv_skim_open(CsvSkim *skim, const CsvReader *reader, Batch *batch)
{
    bool takes_tiles = reader->options.uses_vectors && dialect_is_plain(&reader->files[batch->start.file].dialect);
    csv_tile_open(&skim->tile, reader->options.uses_vbmi2);
    skim->tile_row = 0;
    skim->next_tile = takes_tiles ? 0 : SIZE_MAX;
    return csv_cursor_open(&skim->cursor, reader, batch, &(Error){0});
}

/* A tile serves only if its rows are all plain, and are a line each. */
static void split_tile(CsvSkim *skim)
{
    const CsvCursor *cursor = &skim->cursor;
    CsvTile *tile = &skim->tile;
    tile->shape = csv_cursor_shape(cursor);
    skim->tile_row = 0;
    if (!csv_split_tile(&cursor->file->dialect, cursor->batch->text.data, cursor->at, cursor->end, tile) ||
        tile->found.inner_line_count) {
        tile->rows = 0;
        skim->next_tile = cursor->at + CSV_TILE_BYTES;
    }
}

bool csv_skim_next(CsvSkim *skim)
{
    CsvCursor *cursor = &skim->cursor;
    const CsvTile *tile = &skim->tile;
    if (skim->tile_row == tile->rows && cursor->at >= skim->next_tile && cursor->at < cursor->end)
        split_tile(skim);
    if (skim->tile_row == tile->rows) {
        Error ignored;
        ignored.kind = ERROR_NONE;
        return csv_cursor_next(cursor, &ignored);
    }
    size_t row = skim->tile_row++;
    for (size_t i = 0; i < tile->shape.cells; i++)
        cursor->cells[i] = csv_cell_at(csv_tile_cells(tile, i, 1), row);
    cursor->row_start = cursor->at;
    cursor->at = row + 1 < tile->rows ? csv_tile_row_start(tile, row + 1) : tile->end;
    cursor->line = cursor->next_line++;
    return true;
}
