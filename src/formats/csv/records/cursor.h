/* formats/csv/records/cursor.h: walks the rows of a batch, one at a time, by the scalar grammar. */
#pragma once

#include "formats/csv/reader.h"
#include "kernels/text/cell_text.h"

typedef struct {
    const CsvReader *reader;
    const CsvFile *file;
    Batch *batch;
    size_t at;          /* where the next row starts in the batch's text */
    size_t end;         /* where the rows end; unquoted copies of cells are appended after that */
    uint32_t line;      /* of the current row, counted from the batch's start */
    uint32_t next_line; /* of the next row */
    Span *cells;        /* of the current row, in the file's order; the caller frees them */
    bool blank;         /* the current row is a blank one under --keep-blank, so its cells are made up */
} CsvCursor;

MUST_CHECK bool csv_cursor_open(CsvCursor *cursor, const CsvReader *reader, Batch *batch, Error *err);

/* Moves to the next row of cells. False at the end, or at a bad row, which sets `err`. */
bool csv_cursor_next(CsvCursor *cursor, Error *err);

/* Starts the message with the current row's file and line. */
void csv_cursor_locate(const CsvCursor *cursor, Error *err);

/* A column's cell in the current row, quotes and all. */
static inline Span csv_cursor_cell(const CsvCursor *cursor, size_t column)
{
    return cursor->cells[cursor->file->order ? cursor->file->order[column] : column];
}

/* Whether the cell is one of the --null texts. */
static inline bool csv_is_null(const CsvReader *reader, const uint8_t *text, Span cell)
{
    return is_null_text((STRING){text + cell.offset, cell.length}, reader->nulls);
}

/* The unquoted text of a column in the current row; empty if it is one of the --null texts. */
MUST_CHECK static inline bool csv_cursor_text(const CsvCursor *cursor, size_t column, Span *cell, Error *err)
{
    Buffer *text = &cursor->batch->text;
    *cell = csv_cursor_cell(cursor, column);
    if (csv_is_quoted(&cursor->file->dialect, text->data, *cell) &&
        !csv_unquote(&cursor->file->dialect, text, cell, err))
        return false;
    if (csv_is_null(cursor->reader, text->data, *cell))
        cell->length = 0;
    return true;
}
