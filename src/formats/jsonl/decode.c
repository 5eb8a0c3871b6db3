/* A tile of lines is scanned for its tokens, and then its records are filled one column at a time. A tile ends after a
 * line that is not as it should be, so that errors and flaws stay in the order of the lines. */
#include "formats/jsonl/decode.h"

#include "formats/jsonl/strings.h"
#include "formats/text/cells/plain_cells.h"
#include "formats/text/cells/store.h"
#include "number/number_vectors.h"

#include <stdlib.h>
#include <sys/param.h>

enum { MOST_TILE_TOKENS = 1 << 14 };

typedef struct {
    const JsonReader *reader;
    Batch *batch;
    JsonScanner scanner;
    size_t at, end, line; /* the next line's offset, the end of the lines, and how many lines have been scanned */

    /* The tile. */
    size_t most_rows, rows;
    Token *tokens;    /* `place_count` for each row */
    uint8_t *records; /* in the batch */
    uint32_t *lines;  /* in the batch */
    Span line_texts[PLAIN_CELL_ROWS];
    bool is_bad[PLAIN_CELL_ROWS]; /* a cell of the row does not parse */
} Decoder;

/* Under --decimal-comma, a number's cell has a comma, like those that are strings. */
static inline bool is_spelt_as_cell(const JsonReader *reader, const uint8_t *text, Token token)
{
    return !(token.size & TOKEN_HAS_ESCAPE) && !(reader->options.style.decimal_comma && token.size &&
                                                 text[token.offset] != '"' && text[token.offset] <= '9');
}

static inline Span spelt_cell(const uint8_t *text, Token token)
{
    uint32_t is_string = text[token.offset] == '"';
    Span cell = {token.offset + is_string, token_span(token).length - 2 * is_string};
    return token.size && text[token.offset] != 'n' ? cell : (Span){0};
}

STRING json_cell(const JsonReader *reader, const uint8_t *text, Token token, uint8_t *room)
{
    Span spelt = spelt_cell(text, token);
    STRING cell = {text + spelt.offset, spelt.length};
    if (is_spelt_as_cell(reader, text, token))
        return cell;
    if (token.size & TOKEN_HAS_ESCAPE)
        return json_unescape(cell, room);
    for (size_t i = 0; i < cell.length; i++)
        room[i] = cell.bytes[i] == '.' ? ',' : cell.bytes[i];
    return (STRING){room, cell.length};
}

static inline Token token_of(const Decoder *decoder, size_t row, size_t column)
{
    return decoder->tokens[row * decoder->reader->place_count + decoder->reader->column_keys[column]->place];
}

/* As `json_cell`, with room at the end of the batch's text. */
static inline bool find_cell(const Decoder *decoder, Token token, Span *cell, Error *err)
{
    Buffer *text = &decoder->batch->text;
    if (is_spelt_as_cell(decoder->reader, text->data, token)) {
        *cell = spelt_cell(text->data, token);
        return true;
    }
    if (!buffer_reserve(text, token_span(token).length, err))
        return false;
    *cell = (Span){(U32)text->size, (U32)json_cell(decoder->reader, text->data, token, text->data + text->size).length};
    text->size += cell->length;
    return true;
}

/* Parses one value into a zeroed slot. If `err` is NULL, no message is made. */
static bool store(const Decoder *decoder, const CellSlot *value, Span cell, uint8_t *record, Error *err)
{
    const CellSlots *slots = &decoder->reader->slots;
    const Buffer *text = &decoder->batch->text;
    cell.length = is_null_text((STRING){text->data + cell.offset, cell.length}, slots->nulls.set) ? 0 : cell.length;
    return cell_store(slots, value, text, cell, record, err);
}

static bool fill_value(Decoder *decoder, const CellSlot *value, Error *err)
{
    const JsonReader *reader = decoder->reader;
    Span cells[PLAIN_CELL_ROWS];
    uint32_t left[PLAIN_CELL_ROWS];
    for (size_t row = 0; row < decoder->rows; row++)
        if (!find_cell(decoder, token_of(decoder, row, value->column), &cells[row], err))
            return false;
    ColumnFill fill = {decoder->batch->text.data, cells,       decoder->rows, decoder->records,
                       reader->base.stride,       value->slot, left,          &reader->slots.nulls};
    size_t count =
        reader->options.uses_vectors ? fill_plain_cells(&reader->slots, value, MARK_NONE, fill) : decoder->rows;
    for (size_t i = 0; i < count; i++) {
        size_t row = reader->options.uses_vectors ? left[i] : i;
        uint8_t *record = decoder->records + row * reader->base.stride;
        cell_slot_clear(value, record);
        decoder->is_bad[row] |= !store(decoder, value, cells[row], record, NULL);
    }
    return true;
}

/* Appends a token's cell to the text, in the output's dialect, and leaves room for a separator. */
static bool append_cell(const Decoder *decoder, Token token, Error *err)
{
    Buffer *text = &decoder->batch->text;
    size_t length = token_span(token).length, quoted_length = 2 * length + sizeof "\"\"";
    if (!buffer_reserve(text, quoted_length + length, err))
        return false;
    if (!length &&
        decoder->reader->output.separator != MARK_BLANKS) /* most cells, where records have few of many keys */
        return true;
    char *out = (char *)text->data + text->size;
    STRING cell = json_cell(decoder->reader, text->data, token, (uint8_t *)out + quoted_length);
    text->size += (size_t)(put_cell_value(&decoder->reader->output, out, (const char *)cell.bytes, cell.length) - out);
    return true;
}

static bool fill_pass_through(const Decoder *decoder, JsonPassThrough pass_through, Error *err)
{
    const JsonReader *reader = decoder->reader;
    Buffer *text = &decoder->batch->text;
    for (size_t row = 0; row < decoder->rows; row++) {
        Span span = token_span(token_of(decoder, row, pass_through.column));
        if (!reader->gives_tokens) {
            span.offset = (U32)text->size;
            for (size_t i = 0; i < pass_through.count; i++) {
                if (!append_cell(decoder, token_of(decoder, row, pass_through.column + i), err))
                    return false;
                text->data[text->size++] = (uint8_t)reader->output.separator;
            }
            span.length = (U32)--text->size - span.offset;
        }
        memcpy(decoder->records + row * reader->base.stride + pass_through.offset, &span, sizeof span);
    }
    return true;
}

static bool fill_records(Decoder *decoder, Error *err)
{
    const JsonReader *reader = decoder->reader;
    for (const CellSlot *value = reader->slots.values; value < reader->slots.values + reader->slots.count; value++)
        if (value->use == USE_VERBATIM
                ? !fill_pass_through(decoder, (JsonPassThrough){value->column, 1, value->slot.offset}, err)
                : !fill_value(decoder, value, err))
            return false;
    for (size_t i = 0; i < reader->pass_through_count; i++)
        if (!fill_pass_through(decoder, reader->pass_throughs[i], err))
            return false;
    return check_batch_text(&decoder->batch->text, err);
}

static bool add_flaw(const JsonReader *reader, Batch *batch, size_t line, Span text, Flaw flaw, Error *err)
{
    flaw.remedy = reader->options.bad_rows == BAD_ROWS_SKIP ? REMEDY_DROPPED : REMEDY_MENDED;
    flaw.reader = &reader->base;
    flaw.file = batch->start.file;
    flaw.file_name = source_name(&reader->base.source, flaw.file);
    flaw.line = batch->start.position + line;
    flaw.row = batch->rows;
    flaw.text = text;
    return buffer_append(&batch->flaws, &flaw, sizeof flaw, err);
}

void json_explain_line(const JsonScanner *scanner, bool may_drop, Error *err)
{
    const char *line = (const char *)scanner->text + scanner->line.offset, *at = (const char *)scanner->problem_at;
    size_t before = (size_t)(at - line), rest = scanner->line.length - MIN(before, scanner->line.length);
    error_set(err, ERROR_DATA, "%s", scanner->problem);
    if (rest)
        error_append(err, ", at byte %zu: %s", before + 1, excerpt(at, rest).text);
    if (rest && ((uint8_t)*at >= 0x80 || !*at) && (strstr(scanner->problem, "UTF-8") || memchr(at, '\0', rest)))
        error_append(err, "; name the file's encoding with --encoding");
    else if (!before && *at == '[' && (rest == 1 || at[1] == '{'))
        error_append(err, "; to make JSON Lines of an array, pipe it through jq -c '.[]'");
    else if (scanner->line.length == 1 && *line == '{')
        error_append(err, "; to put each object on one line, pipe it through jq -c .");
    else if (may_drop)
        error_append(err, "; to drop such lines, use --bad-rows skip");
}

bool json_take_bad_line(const JsonReader *reader, const JsonScanner *scanner, Batch *batch, size_t line, Error *err)
{
    if (reader->options.bad_rows != BAD_ROWS_STOP)
        return add_flaw(reader, batch, line, scanner->line, (Flaw){FLAW_BAD_SYNTAX, .problem = scanner->problem}, err);
    json_explain_line(scanner, reader->may_drop_rows, err);
    return false;
}

/* Under --bad-rows keep this fails too, as a row of CSV with too many cells does. */
static bool take_stray_key(const Decoder *decoder, Error *err)
{
    const JsonReader *reader = decoder->reader;
    const JsonScanner *scanner = &decoder->scanner;
    if (reader->options.bad_rows == BAD_ROWS_SKIP)
        return add_flaw(reader, decoder->batch, decoder->line - 1, scanner->line,
                        (Flaw){FLAW_BAD_SYNTAX, .problem = "the record has a key that is no column"}, err);
    STRING parent = scanner->stray.parent->name, own = scanner->stray.name;
    char name[sizeof(Excerpt)];
    snprintf(name, sizeof name, "%.*s%s%.*s", (int)parent.length, parent.length ? (const char *)parent.bytes : "",
             parent.length && own.length ? "." : "", (int)own.length, own.length ? (const char *)own.bytes : "");
    return fail(err, ERROR_DATA,
                "the key %s is no column, since the first records have no value for it; declare it with -t, or %s",
                quoted(name).text,
                reader->base.compares_all_fields ? "name the keys with -k" : "choose the columns with --select");
}

/* Parses a row's cells again, to do what --bad-rows says with those that fail. */
static bool take_bad_cells(const Decoder *decoder, size_t row, Error *err)
{
    const JsonReader *reader = decoder->reader;
    const CellSlots *slots = &reader->slots;
    uint8_t *record = decoder->records + row * reader->base.stride;
    bool is_listed = false;
    for (const CellSlot *value = slots->values; value < slots->values + slots->count; value++) {
        const Leaf *column = &reader->base.fields.leaves[value->column];
        Span cell;
        if (value->use == USE_VERBATIM)
            continue;
        cell_slot_clear(value, record);
        if (!find_cell(decoder, token_of(decoder, row, value->column), &cell, err))
            return false;
        if (store(decoder, value, cell, record, NULL))
            continue;
        if (reader->options.bad_rows == BAD_ROWS_STOP || (!value->takes_numbers && !value->takes_times)) {
            store(decoder, value, cell, record, err);
            cell_add_text_advice(slots, value, err);
            if (column->type == TYPE_BOOL && !reader->column_keys[value->column]->has_other_value)
                error_append(err, "; if the column has other values too, declare it a string with -t");
            error_in_column(err, column->name);
            return false;
        }
        Flaw flaw = {FLAW_BAD_CELL, .cell = cell, .column = column->name,
                     .expected = cell_expected(slots, value, &decoder->batch->text, cell)};
        if (!is_listed && !add_flaw(reader, decoder->batch, decoder->lines[row], decoder->line_texts[row], flaw, err))
            return false;
        is_listed = true;
        /* The cell is missing in all its uses, but for the copy that passes through. */
        decoder->tokens[row * reader->place_count + reader->column_keys[value->column]->place] = (Token){0};
        for (const CellSlot *other = slots->values; other <= value; other++)
            if (other->column == value->column && other->use != USE_VERBATIM)
                cell_slot_clear(other, record);
    }
    return true;
}

static bool locate(const Decoder *decoder, size_t line, Error *err)
{
    SourcePosition start = decoder->batch->start;
    if (err->kind == ERROR_DATA)
        reader_locate(&decoder->reader->base, (SourcePosition){start.file, start.position + line}, err);
    return false;
}

/* Adds the tile's rows to those of the batch, but for any that --bad-rows drops. */
static bool keep_rows(const Decoder *decoder, Error *err)
{
    Batch *batch = decoder->batch;
    size_t stride = decoder->reader->base.stride, first = batch->rows;
    if (!memchr(decoder->is_bad, true, decoder->rows)) {
        batch->rows += decoder->rows;
        return true;
    }
    for (size_t row = 0; row < decoder->rows; row++) {
        if (decoder->is_bad[row] && !take_bad_cells(decoder, row, err))
            return locate(decoder, decoder->lines[row], err);
        if (decoder->is_bad[row] && decoder->reader->options.bad_rows == BAD_ROWS_SKIP)
            continue;
        size_t kept = batch->rows++ - first;
        memmove(decoder->records + kept * stride, decoder->records + row * stride, stride);
        decoder->lines[kept] = decoder->lines[row];
    }
    return true;
}

/* Makes room for a tile after the batch's rows. */
static bool start_tile(Decoder *decoder, Error *err)
{
    Batch *batch = decoder->batch;
    size_t stride = decoder->reader->base.stride;
    batch->records.size = batch->lead + batch->rows * stride;
    batch->lines.size = batch->rows * sizeof(uint32_t);
    if (!buffer_reserve(&batch->records, (decoder->most_rows + NUMBER_LANES) * stride, err) ||
        !buffer_reserve(&batch->lines, decoder->most_rows * sizeof(uint32_t), err))
        return false;
    decoder->records = memset(batch->records.data + batch->records.size, 0, decoder->most_rows * stride);
    decoder->lines = (uint32_t *)batch->lines.data + batch->rows;
    decoder->scanner.text = batch->text.data;
    decoder->rows = 0;
    memset(decoder->is_bad, false, sizeof decoder->is_bad);
    memset(decoder->tokens, 0, decoder->most_rows * decoder->reader->place_count * sizeof(Token));
    return true;
}

/* Scans lines into the tile. Returns true if it stops before a line that is bad or has a stray key. */
static bool scan_tile(Decoder *decoder)
{
    const JsonReader *reader = decoder->reader;
    JsonScanner *scanner = &decoder->scanner;
    bool refuses_strays = reader->base.writes_all_fields || reader->base.compares_all_fields;
    for (; decoder->at < decoder->end && decoder->rows < decoder->most_rows; decoder->line++) {
        size_t row = decoder->rows, next = decoder->at;
        scanner->tokens = decoder->tokens + row * reader->place_count;
        LineKind kind = json_scan_line(scanner, &next);
        if (kind == LINE_BAD || (scanner->stray.parent && refuses_strays))
            return true;
        decoder->at = next;
        if (kind == LINE_BLANK)
            continue;
        if (reader->record_offset != NO_FLAG)
            memcpy(decoder->records + row * reader->base.stride + reader->record_offset, &scanner->record,
                   sizeof(Span));
        decoder->lines[row] = (uint32_t)decoder->line;
        decoder->line_texts[row] = scanner->line;
        decoder->rows++;
    }
    return false;
}

/* The line is scanned again, since the text may have moved. If it is kept, it is a record of missing values. */
static bool take_odd_line(Decoder *decoder, Error *err)
{
    const JsonReader *reader = decoder->reader;
    Batch *batch = decoder->batch;
    size_t line = decoder->line++, stride = reader->base.stride;
    decoder->scanner.text = batch->text.data;
    decoder->scanner.tokens = decoder->tokens;
    if (json_scan_line(&decoder->scanner, &decoder->at) == LINE_BAD
            ? !json_take_bad_line(reader, &decoder->scanner, batch, line, err)
            : !take_stray_key(decoder, err))
        return locate(decoder, line, err);
    if (reader->options.bad_rows != BAD_ROWS_KEEP)
        return true;
    decoder->records = memset(batch->records.data + batch->lead + batch->rows * stride, 0, stride);
    decoder->rows = 1;
    memset(decoder->tokens, 0, reader->place_count * sizeof(Token));
    ((uint32_t *)batch->lines.data)[batch->rows] = (uint32_t)line;
    if (!fill_records(decoder, err))
        return false;
    batch->rows++;
    return true;
}

bool json_decode(const Reader *self, Batch *batch, Error *err)
{
    const JsonReader *reader = (const JsonReader *)self;
    size_t full_rows = MIN(MOST_TILE_TOKENS / reader->place_count + 1, PLAIN_CELL_ROWS);
    Decoder decoder = {reader,
                       batch,
                       {.keys = &reader->keys},
                       .end = batch->text.size,
                       .most_rows = MIN(full_rows, batch->raw.lines + 1)};
    decoder.tokens = malloc(full_rows * reader->place_count * sizeof(Token));
    batch->rows = 0;
    bool ok = (decoder.tokens || fail_no_memory(err)) && buffer_reset(&batch->records, batch->lead, err);
    while (ok && decoder.at < decoder.end) {
        if (!(ok = start_tile(&decoder, err)))
            break;
        bool has_odd_line = scan_tile(&decoder);
        /* Where odd lines are many, small tiles cost less to clear. */
        decoder.most_rows = MIN(has_odd_line ? 2 * decoder.rows + 1 : 2 * decoder.most_rows, full_rows);
        ok = (!decoder.rows || (fill_records(&decoder, err) && keep_rows(&decoder, err))) &&
             (!has_odd_line || take_odd_line(&decoder, err));
    }
    batch->records.size = batch->records.data ? batch->lead + batch->rows * self->stride : 0;
    batch->lines.size = batch->rows * sizeof(uint32_t);
    free(decoder.tokens);
    return ok;
}
