#include "formats/csv/records/row_advice.h"

#include "formats/csv/chunks/first_rows.h"
#include "formats/csv/chunks/pending.h"
#include "formats/csv/grammar/looks.h"

#include <inttypes.h>

enum { MOST_TITLE_LINES = 50 };

static uint64_t current_line(const CsvCursor *cursor)
{
    return cursor->batch->start.position + cursor->line;
}

static STRING first_cell(const CsvCursor *cursor)
{
    return (STRING){cursor->batch->text.data + cursor->cells->offset, cursor->cells->length};
}

/* Adds the lines of `text` to `*lines`. False if one of its rows could be a record. */
static bool count_footer_lines(const CsvCursor *cursor, const uint8_t *text, size_t at, size_t end, uint64_t *lines)
{
    size_t columns = cursor->reader->base.fields.leaf_count;
    while (at < end) {
        Span cells[2];
        CsvRow row = csv_split_row(&cursor->file->dialect, (const char *)text, at, end, cells, COUNT_OF(cells));
        bool is_padded_note =
            row.kind == ROW_CELLS && row.cells > 1 && !cells[1].length && !csv_has_value(text, cells, 1);
        if (row.kind == ROW_CELLS && (row.cells == columns || row.cells == columns + 1) && !is_padded_note)
            return false;
        *lines += row.lines + !row.terminated;
        at = row.next;
    }
    return true;
}

/* Names --skip-last if the current row follows some data, and no record follows it in its file. */
static void advise_on_footer(const CsvCursor *cursor, Error *err)
{
    const Batch *batch = cursor->batch;
    const TextOptions *options = &cursor->reader->options;
    uint64_t lines = options->skip_last + cursor->next_line - cursor->line +
                     (batch->text.data[cursor->at - 1] != cursor->file->dialect.newline);
    if (!batch->is_near_end || cursor->end - cursor->at + batch->rest.size > FOOTER_BYTES || options->is_in_parts ||
        current_line(cursor) <= cursor->file->first_line ||
        !count_footer_lines(cursor, batch->text.data, cursor->at, cursor->end, &lines) ||
        !count_footer_lines(cursor, batch->rest.data, 0, batch->rest.size, &lines))
        return;
    error_append(err, "; if this is a total or a footer, use --skip-last %" PRIu64, lines);
}

static bool is_among_units(const CsvCursor *cursor)
{
    return current_line(cursor) < cursor->file->units_end_line && !cursor->reader->base.resumed_offset;
}

static void advise_on_units(const CsvCursor *cursor, Error *err)
{
    error_append(err, "; if this row is part of the header, use --header-rows %" PRIu64,
                 csv_advised_header_rows(cursor->reader, cursor->file));
}

/* Whether the current row may be where the table starts, below titles that were taken for it. */
static bool may_follow_title(const CsvCursor *cursor, CsvRow row)
{
    const CsvReader *reader = cursor->reader;
    uint64_t below = current_line(cursor) - cursor->file->first_line;
    bool is_wider = row.cells > reader->base.fields.leaf_count;
    if (reader->options.no_header)
        return is_wider && below <= MOST_TITLE_LINES;
    return (is_wider ? below <= MOST_TITLE_LINES
                     : !below && !csv_has_value(cursor->batch->text.data, cursor->cells, row.cells)) &&
           !cell_looks_like_value(first_cell(cursor));
}

static void advise_on_cell_count(const CsvCursor *cursor, CsvRow row, Error *err)
{
    const CsvReader *reader = cursor->reader;
    size_t columns = reader->base.fields.leaf_count;
    STRING text = csv_cursor_row(cursor);
    if (csv_advise_on_quotes(&cursor->file->dialect, text, err))
        return;
    if (may_follow_title(cursor, row) && !reader->base.resumed_offset)
        error_append(err, "; if a title stands above the table, use --skip %" PRIu64, current_line(cursor) - 1);
    if (is_among_units(cursor) && row.cells < columns)
        advise_on_units(cursor, err);
    if (strchr("#%!*/", *text.bytes) && *text.bytes && reader->options.comment == MARK_NONE)
        error_append(err, "; if this is a note, use --comment '%c'", *text.bytes);
    if (columns == 1 && cursor->file->dialect.separator == ',' && reader->options.separator == MARK_NONE &&
        cell_parse((NumberStyle){.decimal_comma = true}, TYPE_NUMBER, (const char *)text.bytes, text.length,
                   &(NUMBER){0}) == PARSE_OK)
        error_append(err, "; if numbers are written 1,5, use --decimal-comma");
    if (row.cells < columns || !cell_looks_like_value(first_cell(cursor)))
        advise_on_footer(cursor, err);
    if (row.cells < columns)
        error_append(err, "; to take absent cells as missing, use --bad-rows keep");
    else if (reader->may_drop_rows)
        error_append(err, "; to drop such rows, use --bad-rows skip");
}

/* Names --bad-rows if the current row repeats the header. */
static bool advise_on_repeat(const CsvCursor *cursor, Error *err)
{
    if (!csv_repeats_heading(csv_cursor_row(cursor), cursor->file->heading))
        return false;
    error_append(err, "; the row repeats the header, so drop it with --bad-rows %s",
                 cursor->reader->may_drop_rows ? "skip" : "keep");
    return true;
}

void csv_explain_row(const CsvCursor *cursor, CsvRow row, Error *err)
{
    if (cursor->file->not_csv_advice) {
        error_set(err, ERROR_DATA, "the row does not match the first; %s", cursor->file->not_csv_advice);
    } else if (row.kind != ROW_CELLS) {
        csv_explain_quote(&cursor->file->dialect, row, csv_cursor_row(cursor), err);
    } else {
        error_set(err, ERROR_DATA, "the row has %zu cell%s, but the %s has %zu", row.cells, row.cells == 1 ? "" : "s",
                  cursor->reader->options.no_header ? "first" : "header", cursor->reader->base.fields.leaf_count);
        if (!advise_on_repeat(cursor, err))
            advise_on_cell_count(cursor, row, err);
    }
}

void csv_advise_on_cell(const CsvCursor *cursor, STRING cell, size_t advice_start, Error *err)
{
    const Dialect *dialect = &cursor->file->dialect;
    Error by_row = *err;
    by_row.message[advice_start] = '\0';
    bool is_units = is_among_units(cursor) && (cursor->file->has_sure_units || !csv_looks_missing(cell));
    if (is_units)
        advise_on_units(cursor, &by_row);
    if (is_units || advise_on_repeat(cursor, &by_row) ||
        (memchr(cell.bytes, dialect->quote, cell.length) &&
         csv_advise_on_quotes(dialect, csv_cursor_row(cursor), &by_row)))
        *err = by_row;
    else if (!cell_looks_like_value(cell) || csv_looks_like_total(cell_value(first_cell(cursor), dialect->quote).text))
        advise_on_footer(cursor, err);
}
