#include "formats/csv/records/cursor.h"

#include "formats/csv/chunks/pending.h"

#include <stdlib.h>

bool csv_cursor_open(CsvCursor *cursor, const CsvReader *reader, Batch *batch, Error *err)
{
    *cursor = (CsvCursor){.reader = reader,
                          .file = &reader->files[batch->start.file],
                          .batch = batch,
                          .end = batch->text.size,
                          .cells = calloc(reader->base.fields.leaf_count + 1, sizeof(Span))};
    return cursor->cells || fail_no_memory(err);
}

static SourcePosition current_place(const CsvCursor *cursor)
{
    return (SourcePosition){cursor->batch->start.file, cursor->batch->start.position + cursor->line};
}

void csv_cursor_locate(const CsvCursor *cursor, Error *err)
{
    reader_locate(&cursor->reader->base, current_place(cursor), err);
}

static void explain_row(const CsvCursor *cursor, CsvRow row, Error *err)
{
    size_t columns = cursor->reader->base.fields.leaf_count;
    if (cursor->file->not_csv_advice) {
        error_set(err, ERROR_DATA, "the row does not match the first; %s", cursor->file->not_csv_advice);
    } else if (row.kind != ROW_CELLS) {
        csv_explain_quote(row, err);
    } else {
        error_set(err, ERROR_DATA, "the row has %zu cell%s, but the %s has %zu", row.cells, row.cells == 1 ? "" : "s",
                  cursor->reader->options.no_header ? "first" : "header", columns);
        error_append(err, "; if a title stands above the table, use --skip%s",
                     row.cells < columns                      ? "; if this is a note, --comment or --limit"
                     : cursor->file->dialect.separator == ',' ? "; if numbers are written 1,5, --decimal-comma"
                                                              : "");
    }
    csv_cursor_locate(cursor, err);
}

bool csv_cursor_next(CsvCursor *cursor, Error *err)
{
    size_t columns = cursor->reader->base.fields.leaf_count;
    while (cursor->at < cursor->end) {
        CsvRow row = csv_split_row(&cursor->file->dialect, (const char *)cursor->batch->text.data, cursor->at,
                                   cursor->end, cursor->cells, columns);
        cursor->line = cursor->next_line;
        if (row.next - cursor->at + !row.terminated > MAX_ROW_BYTES)
            return csv_fail_long_row(cursor->reader, current_place(cursor), err);
        cursor->at = row.next;
        cursor->next_line += row.lines;
        cursor->blank = row.kind == ROW_BLANK;
        if (row.kind == ROW_CELLS && row.cells == columns)
            return true;
        if (cursor->blank && cursor->reader->options.keep_blank) {
            memset(cursor->cells, 0, columns * sizeof(Span));
            return true;
        }
        if (!cursor->blank && row.kind != ROW_COMMENT) {
            explain_row(cursor, row, err);
            break;
        }
    }
    return false;
}
