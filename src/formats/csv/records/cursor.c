#include "formats/csv/records/cursor.h"

#include "formats/csv/chunks/pending.h"
#include "formats/csv/records/row_advice.h"

#include <stdlib.h>

bool csv_cursor_open(CsvCursor *cursor, const CsvReader *reader, Batch *batch, Error *err)
{
    size_t most_cells = reader->base.fields.leaf_count + 1;
    Span *cells = calloc(most_cells, sizeof(Span) + sizeof(bool));
    if (!cells)
        return fail_no_memory(err);
    *cursor = (CsvCursor){.reader = reader,
                          .file = &reader->files[batch->start.file],
                          .batch = batch,
                          .end = batch->text.size,
                          .cells = cells,
                          .is_unreadable = (bool *)(cells + most_cells)};
    return true;
}

void csv_cursor_close(CsvCursor *cursor)
{
    free(cursor->cells);
}

static SourcePosition current_place(const CsvCursor *cursor)
{
    return (SourcePosition){cursor->batch->start.file, cursor->batch->start.position + cursor->line};
}

void csv_cursor_locate(const CsvCursor *cursor, Error *err)
{
    reader_locate(&cursor->reader->base, current_place(cursor), err);
}

bool csv_cursor_add_flaw(CsvCursor *cursor, Flaw flaw, Error *err)
{
    Batch *batch = cursor->batch;
    flaw.reader = &cursor->reader->base;
    flaw.file = batch->start.file;
    flaw.file_name = source_name(&cursor->reader->base.source, batch->start.file);
    flaw.line = current_place(cursor).position;
    flaw.row = batch->rows;
    flaw.text = (Span){(U32)cursor->row_start, (U32)csv_cursor_row(cursor).length};
    cursor->is_mended |= flaw.remedy == REMEDY_MENDED;
    return buffer_append(&batch->flaws, &flaw, sizeof flaw, err);
}

/* Gives the current row empty cells from `first` on. */
static bool fill_out(CsvCursor *cursor, size_t first)
{
    memset(cursor->cells + first, 0, (cursor->reader->base.fields.leaf_count - first) * sizeof(Span));
    return cursor->is_filled_out = true;
}

/* The functions that take a row return whether it becomes a record. */

static bool take_blank_row(CsvCursor *cursor, CsvRow row, Error *err)
{
    size_t columns = cursor->reader->base.fields.leaf_count;
    if (cursor->reader->options.keep_blank)
        return fill_out(cursor, 0);
    if (!cursor->has_hole && (row.cells == columns || columns == 1))
        cursor->has_hole = csv_cursor_add_flaw(cursor, (Flaw){.kind = FLAW_HOLE}, err);
    return false;
}

static bool ends_with_empty_cell(CsvCursor *cursor, CsvRow row)
{
    const Dialect *dialect = &cursor->file->dialect;
    const uint8_t *text = cursor->batch->text.data;
    csv_split_row(dialect, (const char *)text, cursor->row_start, cursor->end, cursor->cells, row.cells);
    Span last = cursor->cells[row.cells - 1];
    if (last.offset > 1 &&
        text[last.offset - 2] == '\r') /* the row's last column would end with it, and be misread once written */
        return false;
    cursor->has_spare_cell = !last.length;
    return !without_blanks(cell_value((STRING){text + last.offset, last.length}, dialect->quote).text).length;
}

static bool take_uneven_row(CsvCursor *cursor, CsvRow row, Error *err)
{
    size_t columns = cursor->reader->base.fields.leaf_count;
    BadRows rule = cursor->reader->options.bad_rows;
    if (row.kind == ROW_CELLS && row.cells == columns + 1 && ends_with_empty_cell(cursor, row))
        return true;
    if (row.kind == ROW_CELLS && row.cells + 1 == columns && cursor->file->ends_unnamed)
        return fill_out(cursor, row.cells);
    if (row.kind != ROW_CELLS || rule == BAD_ROWS_STOP || (rule == BAD_ROWS_KEEP && row.cells > columns)) {
        csv_explain_row(cursor, row, err);
        csv_cursor_locate(cursor, err);
        return false;
    }
    Flaw flaw = {FLAW_CELL_COUNT, rule == BAD_ROWS_SKIP ? REMEDY_DROPPED : REMEDY_MENDED, .cells = (uint32_t)row.cells,
                 .columns = (uint32_t)columns};
    return csv_cursor_add_flaw(cursor, flaw, err) && rule == BAD_ROWS_KEEP && fill_out(cursor, row.cells);
}

static bool take_row(CsvCursor *cursor, CsvRow row, Error *err)
{
    if (row.kind == ROW_BLANK || row.kind == ROW_COMMENT)
        return row.kind == ROW_BLANK && take_blank_row(cursor, row, err);
    STRING text = csv_cursor_row(cursor);
    if (csv_repeats_heading(text, cursor->file->heading) || csv_repeats_subheading(text, cursor->file->subheadings)) {
        bool drops = cursor->reader->options.bad_rows != BAD_ROWS_STOP;
        Flaw flaw = {.kind = FLAW_REPEATED_HEADER, .remedy = drops ? REMEDY_DROPPED : REMEDY_NONE};
        if (!csv_cursor_add_flaw(cursor, flaw, err) || drops)
            return false;
    }
    if (row.kind != ROW_CELLS || row.cells != cursor->reader->base.fields.leaf_count)
        return take_uneven_row(cursor, row, err);
    cursor->has_spare_cell = false;
    return true;
}

bool csv_cursor_next(CsvCursor *cursor, Error *err)
{
    while (cursor->at < cursor->end && !err->kind) {
        CsvRow row = csv_split_row(&cursor->file->dialect, (const char *)cursor->batch->text.data, cursor->at,
                                   cursor->end, cursor->cells, cursor->reader->base.fields.leaf_count);
        cursor->line = cursor->next_line;
        if (row.next - cursor->at + !row.terminated > MAX_ROW_BYTES)
            return csv_fail_long_row(cursor->reader, current_place(cursor), err);
        cursor->row_start = cursor->at;
        cursor->at = row.next;
        cursor->next_line += row.lines;
        cursor->is_filled_out = cursor->is_mended = false;
        if (take_row(cursor, row, err))
            return true;
    }
    return false;
}
