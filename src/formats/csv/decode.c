/* Turns a batch of rows into records. */
#include "formats/csv/stages.h"
#include "formats/text/cell_advice.h"
#include "kernels/text/cell_text.h"

#include <stdlib.h>

/* Spans have 32-bit offsets. */
static const size_t MAX_BATCH_TEXT = UINT32_MAX - 4 * (size_t)MAX_RECORD_BYTES;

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

static void locate(const CsvCursor *cursor, Error *err)
{
    reader_locate(&cursor->reader->base, current_place(cursor), err);
}

void csv_explain_quote(CsvRow row, Error *err)
{
    error_set(err, ERROR_DATA, "cell %zu %s; if quotes are plain text here, use --quote none", row.cells + 1,
              row.kind == ROW_OPEN_QUOTE ? "opens a quote that is never closed" : "has text after its closing quote");
}

static void explain_row(const CsvCursor *cursor, CsvRow row, Error *err)
{
    size_t columns = cursor->reader->base.fields.leaf_count;
    if (cursor->file->doubt) {
        error_set(err, ERROR_DATA, "the row does not match the first; %s", cursor->file->doubt);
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
    locate(cursor, err);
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

static Span cell_of(const CsvCursor *cursor, size_t column)
{
    return cursor->cells[cursor->file->order ? cursor->file->order[column] : column];
}

bool csv_is_null(const CsvReader *reader, const uint8_t *text, Span cell)
{
    return is_null_text((STRING){text + cell.offset, cell.length}, reader->nulls);
}

bool csv_cursor_text(const CsvCursor *cursor, size_t column, Span *cell, Error *err)
{
    Buffer *text = &cursor->batch->text;
    *cell = cell_of(cursor, column);
    if (csv_is_quoted(&cursor->file->dialect, text->data, *cell) &&
        !csv_unquote(&cursor->file->dialect, text, cell, err))
        return false;
    if (csv_is_null(cursor->reader, text->data, *cell))
        cell->length = 0;
    return true;
}

/* For a cell that is not read as a number of its type, as `result` says. */
static bool store_other(const CsvValue *value, CellStyle style, STRING cell, ParseResult result, uint8_t *record,
                        Error *err)
{
    const char *text = (const char *)cell.bytes;
    const Slot *slot = &value->slot;
    NUMBER seconds;
    ParseResult as_time =
        value->takes_times ? cell_parse_time_in(style.times, text, cell.length, &seconds) : PARSE_SYNTAX;
    if (as_time == PARSE_OK) {
        memcpy(record + slot->offset, &seconds, sizeof seconds);
        record[slot->presence] = true;
        if (slot->is_time != NO_FLAG)
            record[slot->is_time] = true;
        return true;
    }
    memset(record + slot->offset, 0, slot->size);
    if (value->use == USE_NUMBER_IF_ANY || cell_means_missing(text, cell.length))
        return true;
    if (!value->takes_numbers && !value->takes_times)
        return fail(err, ERROR_DATA, "%s is used both as a number and as a time; declare the column's type with -t",
                    excerpt(text, cell.length).text);
    if (!value->takes_numbers || as_time == PARSE_RANGE)
        cell_explain_time(style, text, cell.length, as_time, err);
    else
        cell_explain(style, slot->type, text, cell.length, result, err);
    return false;
}

bool csv_store_value(const CsvReader *reader, const CsvValue *value, CellStyle style, const Buffer *text, Span cell,
                     uint8_t *record, Error *err)
{
    STRING content = {text->data + cell.offset, cell.length};
    const char *bytes = (const char *)content.bytes;
    const Leaf *column = &reader->base.fields.leaves[value->column];
    const Slot *slot = &value->slot;
    uint8_t *parsed = record + slot->offset;
    if (!cell.length)
        return true;
    if (slot->type == TYPE_STRING) {
        memcpy(parsed, &cell, sizeof cell);
        record[slot->presence] = true;
        return column->type != TYPE_CHAR || cell_fits_char(bytes, cell.length, column->size, err);
    }
    if (value->use == USE_PRESENCE || column->unit) {
        STRING bare = without_blanks(content);
        if (means_missing(bare))
            return true;
        record[slot->presence] = true;
        *parsed = !column->unit && is_nan_text(bare);
        return !column->unit || cell_parse_timestamp(style.times, bytes, cell.length, column->unit, parsed, err);
    }
    ParseResult result =
        value->takes_numbers ? cell_parse(style.numbers, slot->type, bytes, cell.length, parsed) : PARSE_SYNTAX;
    if (result != PARSE_OK)
        return store_other(value, style, content, result, record, err);
    NUMBER *number = (NUMBER *)parsed;
    if (value->use == USE_NUMBER_IF_ANY && number->tag == NUMBER_FLOAT &&
        is_written_as_integer(without_blanks(content)))
        number->tag = NUMBER_LOST;
    record[slot->presence] = true;
    return true;
}

/* The stretch as it lies in the row if that will do, or else a copy in the output's order and dialect. */
static bool find_stretch(const CsvCursor *cursor, const CsvStretch *stretch, Span *span, Error *err)
{
    const CsvDialect *from = &cursor->file->dialect, *to = &cursor->reader->output;
    if (csv_passes_as_it_lies(cursor)) {
        Span first = cursor->cells[stretch->column], last = cursor->cells[stretch->column + stretch->count - 1];
        *span = (Span){first.offset, last.offset + last.length - first.offset};
        return true;
    }
    Buffer *text = &cursor->batch->text;
    size_t start = text->size;
    for (size_t i = 0; i < stretch->count; i++)
        if ((i && !buffer_append(text, &(uint8_t){(uint8_t)to->separator}, 1, err)) ||
            !csv_transcribe(from, to, text, cell_of(cursor, stretch->column + i), err))
            return false;
    *span = (Span){(U32)start, (U32)(text->size - start)};
    return true;
}

bool csv_decode_stretch(const CsvCursor *cursor, const CsvStretch *stretch, uint8_t *record, Error *err)
{
    Span span;
    if (!find_stretch(cursor, stretch, &span, err))
        return false;
    memcpy(record + stretch->offset, &span, sizeof span);
    return true;
}

bool csv_decode_value(const CsvCursor *cursor, const CsvValue *value, uint8_t *record, Error *err)
{
    const CsvReader *reader = cursor->reader;
    Span cell;
    if (value->use == USE_VERBATIM)
        return csv_decode_stretch(cursor, &(CsvStretch){value->column, 1, value->slot.offset}, record, err);
    return csv_cursor_text(cursor, value->column, &cell, err) &&
           csv_store_value(reader, value, reader->style, &cursor->batch->text, cell, record, err);
}

static bool decode_row(const CsvCursor *cursor, uint8_t *record, Error *err)
{
    const CsvReader *reader = cursor->reader;
    for (const CsvValue *value = reader->values; value < reader->values + reader->value_count; value++) {
        if (!csv_decode_value(cursor, value, record, err)) {
            error_in_column(err, reader->base.fields.leaves[value->column].name);
            return false;
        }
    }
    for (size_t i = 0; i < reader->stretch_count; i++)
        if (!csv_decode_stretch(cursor, &reader->stretches[i], record, err))
            return false;
    return cursor->batch->text.size <= MAX_BATCH_TEXT ||
           fail(err, ERROR_DATA, "one batch holds too much text; use a smaller --batch-rows");
}

/* Adds the rows that start before `end` to the batch. */
static void decode_rows(CsvCursor *cursor, size_t end, Error *err)
{
    Batch *batch = cursor->batch;
    Buffer *records = &batch->records, *lines = &batch->lines;
    size_t stride = cursor->reader->base.stride;
    while (cursor->at < end && csv_cursor_next(cursor, err) && buffer_reserve(records, stride, err) &&
           buffer_reserve(lines, sizeof cursor->line, err)) {
        if (!decode_row(cursor, memset(records->data + records->size, 0, stride), err)) {
            locate(cursor, err);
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
    bool takes_tiles = reader->options.uses_vectors && cursor.file->dialect.separator != CSV_BLANKS;
    while (cursor.at < cursor.end && !err->kind)
        if (!takes_tiles || batch->text.size > MAX_BATCH_TEXT || !csv_decode_tile(&cursor, &tile))
            decode_rows(&cursor, cursor.at + CSV_TILE_BYTES, err);
    free(cursor.cells);
    return err->kind == ERROR_NONE;
}
