#include "formats/csv/chunks/total_row.h"

#include "formats/csv/chunks/whole_rows.h"
#include "formats/csv/grammar/looks.h"

static bool is_filler(const Dialect *dialect, uint8_t byte)
{
    return byte == '\n' || byte == '\r' || byte == dialect->separator || is_blank_byte(byte);
}

static bool is_total(const Dialect *dialect, const uint8_t *text, size_t at, size_t end)
{
    while (is_filler(dialect, text[at]))
        at++;
    Span label;
    CsvRow row = csv_split_row(dialect, (const char *)text, at, end, &label, 1);
    return row.kind == ROW_CELLS && row.cells > 1 &&
           csv_looks_like_total(cell_value((STRING){text + label.offset, label.length}, dialect->quote).text);
}

/* Finds the start of the last line that has more than filler, in the text that the host has. False if there is none. */
static bool find_last_line(const Dialect *dialect, const Batch *batch, size_t *start)
{
    const uint8_t *text = batch->text.data;
    size_t filled = batch->text.size;
    while (filled > batch->absent && is_filler(dialect, text[filled - 1]))
        filled--;
    if (filled == batch->absent)
        return false;
    const uint8_t *line_end = memrchr(text + batch->absent, dialect->newline, filled - batch->absent);
    *start = line_end ? (size_t)(line_end - text) + 1 : 0;
    return line_end || !batch->absent;
}

bool csv_may_end_in_total(const CsvReader *reader, const Batch *batch)
{
    const Dialect *dialect = &reader->files[batch->start.file].dialect;
    size_t start;
    return !find_last_line(dialect, batch, &start) || is_total(dialect, batch->text.data, start, batch->text.size);
}

/* Notes whether the file's last row so far is a total, and how many lines have come from there on. */
static void follow(CsvReader *reader, const Batch *batch)
{
    const Dialect *dialect = &reader->files[batch->start.file].dialect;
    const uint8_t *text = batch->text.data;
    size_t size = batch->text.size, start = 0;
    if (find_last_line(dialect, batch, &start)) {
        reader->total = (SourcePosition){batch->start.file, 0};
        reader->total_lines = 0;
        if (is_total(dialect, text, start, size))
            reader->total.position = batch->start.position + csv_count_lines(dialect, (const char *)text, start);
    }
    if (reader->total.position && size)
        reader->total_lines += csv_count_lines(dialect, (const char *)text + start, size - start - 1) + 1;
}

static bool list_total(CsvReader *reader, Batch *batch, Error *err)
{
    Flaw flaw = {.kind = FLAW_TOTAL_ROW,
                 .reader = &reader->base,
                 .file = reader->total.file,
                 .file_name = source_name(&reader->base.source, reader->total.file),
                 .line = reader->total.position,
                 .last_lines = reader->options.skip_last + reader->total_lines};
    reader->total.position = 0;
    return !flaw.line || buffer_append(&batch->flaws, &flaw, sizeof flaw, err);
}

bool csv_look_for_total(CsvReader *reader, Batch *batch, Error *err)
{
    if (reader->options.is_in_parts || reader->base.limits.limit != UINT64_MAX) /* the end may not be read */
        return true;
    if (batch->start.file != reader->total.file && !list_total(reader, batch, err))
        return false;
    follow(reader, batch);
    return !batch->last || list_total(reader, batch, err);
}
