/* formats/csv/records/cursor.h: walks the rows of a batch, one at a time, by the scalar grammar. */
#pragma once

#include "formats/csv/grammar/tokens.h"
#include "formats/csv/reader.h"

typedef struct {
    const CsvReader *reader;
    const CsvFile *file;
    Batch *batch;
    size_t at;           /* where the next row starts in the batch's text */
    size_t end;          /* where the rows end; unquoted copies of cells are appended after that */
    uint32_t line;       /* of the current row, counted from the batch's start */
    uint32_t next_line;  /* of the next row */
    size_t row_start;    /* of the current row */
    Span *cells;         /* of the current row, in the file's order */
    bool is_filled_out;  /* the current row is blank or short, so some of its cells are made up */
    bool is_mended;      /* the current row has a flaw in the batch's list */
    bool has_spare_cell; /* the current row ends with an empty cell that is no column */
    bool has_hole;       /* the batch's list has a FLAW_HOLE; one is enough */
    bool *is_unreadable; /* scratch for --bad-rows keep: a flag for each column, all false between rows */
} CsvCursor;

MUST_CHECK bool csv_cursor_open(CsvCursor *cursor, const CsvReader *reader, Batch *batch, Error *err);
void csv_cursor_close(CsvCursor *cursor);

/* Moves to the next row of cells, and lists in the batch the flaws that it meets. False at the end, or at a row that
 * stops the reading, which sets `err`. */
bool csv_cursor_next(CsvCursor *cursor, Error *err);

/* Lists a flaw of the current row, and fills in the members that say where it is. */
MUST_CHECK bool csv_cursor_add_flaw(CsvCursor *cursor, Flaw flaw, Error *err);

/* The current row, without its line end. */
static inline STRING csv_cursor_row(const CsvCursor *cursor)
{
    return csv_row_text(&cursor->file->dialect, cursor->batch->text.data, cursor->row_start, cursor->at);
}

/* Plain rows are taken to be like the last row that the cursor read. */
static inline CsvShape csv_cursor_shape(const CsvCursor *cursor)
{
    return (CsvShape){.cells = cursor->reader->base.fields.leaf_count + cursor->has_spare_cell,
                      .ends_empty = cursor->has_spare_cell,
                      .heading = cursor->file->heading,
                      .subheadings = cursor->file->subheadings};
}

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
    return is_null_text((STRING){text + cell.offset, cell.length}, reader->slots.nulls.set);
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
