#include "formats/csv/chunks/header.h"

#include "formats/csv/chunks/first_rows.h"
#include "formats/csv/chunks/not_csv.h"
#include "formats/csv/chunks/pending.h"
#include "formats/csv/chunks/preamble.h"

#include <inttypes.h>
#include <sys/param.h>

enum { MAX_TITLE_LINES = 50, MAX_VALUE_BYTES = 127 };

/* A row that may be the header. */
typedef struct {
    CsvFile file;
    CsvRow row;
    size_t at; /* from the reader's head, like `row.next` */
    uint64_t line;
    Leaf *columns; /* NULL if its quotes are bad */
    size_t filled;
    size_t values; /* cells that are numbers or times */
    bool first_is_empty, first_is_number, last_is_empty, has_number;
} Candidate;

/* Moves `candidate` on to the next row with cells. `row.cells` is 0 at the end of the file. */
static bool next_row(CsvReader *reader, Candidate *candidate, Error *err)
{
    for (;;) {
        *candidate = (Candidate){.at = candidate->row.next, .line = candidate->line + candidate->row.lines};
        CsvRow *row = &candidate->row;
        while (!csv_recognise_dialect(reader, candidate->at, &candidate->file) ||
               (*row = csv_split_row(&candidate->file.dialect, csv_pending(reader), candidate->at,
                                     csv_pending_size(reader), NULL, 0),
                !row->terminated && !reader->base.source.ended))
            if (!csv_read_more(reader, candidate->line, err))
                return false;
        if (row->kind != ROW_BLANK && row->kind != ROW_COMMENT)
            return true;
        if (!row->terminated) {
            *row = (CsvRow){.kind = ROW_CELLS, .next = row->next};
            return true;
        }
        /* Let go of what lies above every candidate, unless it is data. */
        if (!candidate->at && !(row->kind == ROW_BLANK && reader->options.no_header && reader->options.keep_blank)) {
            reader->head += row->next;
            reader->line += row->lines;
            row->next = 0;
        }
    }
}

static bool is_end(const Candidate *candidate)
{
    return candidate->row.kind == ROW_CELLS && !candidate->row.cells;
}

/* Copies the candidate's row to `text`, and splits it there. */
static Span *copy_cells(const CsvReader *reader, Arena *arena, const Candidate *candidate, Buffer *text, Error *err)
{
    size_t size = candidate->row.next - candidate->at;
    text->size = 0;
    if (!buffer_append(text, csv_pending(reader) + candidate->at, size, err))
        return NULL;
    Span *cells = ARENA_NEW(arena, Span, candidate->row.cells);
    csv_split_row(&candidate->file.dialect, (const char *)text->data, 0, size, cells, candidate->row.cells);
    return cells;
}

static bool read_names(const CsvReader *reader, Arena *arena, Candidate *candidate, Error *err)
{
    candidate->filled = candidate->row.cells + 1; /* all that is known of a row with a bad quote */
    if (candidate->row.kind != ROW_CELLS || candidate->row.cells > MAX_LEAVES)
        return true;
    Buffer text = {0};
    Span *cells = copy_cells(reader, arena, candidate, &text, err);
    const Dialect *dialect = &candidate->file.dialect;
    candidate->columns = ARENA_NEW(arena, Leaf, candidate->row.cells + 1); /* one spare, for `fit_names` */
    candidate->filled = candidate->values = 0;
    bool ok = cells;
    for (size_t i = 0; ok && i < candidate->row.cells; i++) {
        ok = !csv_is_quoted(dialect, text.data, cells[i]) || csv_unquote(dialect, &text, &cells[i], err);
        const char *name = reader->options.no_header
                               ? arena_printf(arena, "c%zu", i + 1)
                               : arena_copy(arena, (const char *)text.data + cells[i].offset, cells[i].length);
        candidate->columns[i] = (Leaf){.name = name, .type = TYPE_NUMBER};
        candidate->filled += cells[i].length > 0;
        bool is_number = cell_parse(reader->options.style, TYPE_NUMBER, name, strlen(name), &(NUMBER){0}) == PARSE_OK;
        candidate->first_is_empty |= !i && !*name;
        candidate->first_is_number |= !i && is_number;
        candidate->last_is_empty = !*name;
        candidate->has_number |= is_number;
        candidate->values +=
            cells[i].length <= MAX_VALUE_BYTES && strpbrk(name, "0123456789") &&
            (is_number || cell_parse_time_in(reader->slots.style.times, name, strlen(name), &(NUMBER){0}) == PARSE_OK);
    }
    buffer_free(&text);
    return ok;
}

/* Gives a later file's header the `count` names of the first's, if it differs only by an empty last cell or by R's
 * missing first one. */
static bool fit_names(const CsvReader *reader, Candidate *candidate, size_t count)
{
    size_t cells = candidate->row.cells;
    Leaf *columns = candidate->columns;
    if (cells + 1 == count && reader->has_row_names) {
        memmove(columns + 1, columns, cells * sizeof *columns);
        columns[0].name = reader->index.leaves[0].name;
    } else if (cells + 1 == count && !*reader->index.leaves[cells].name) {
        columns[cells].name = "";
    } else if (cells != count + candidate->last_is_empty && cells != count) {
        return false;
    }
    candidate->file.ends_unnamed = !*columns[count - 1].name;
    return true;
}

/* Whether the candidate has the first file's columns. If they are in another order, sets `file.order`. */
static bool has_same_columns(CsvReader *reader, Arena *scratch, Candidate *candidate)
{
    size_t count = reader->base.fields.leaf_count, in_place = 0;
    if (!fit_names(reader, candidate, count))
        return false;
    while (in_place < count && strcmp(candidate->columns[in_place].name, reader->index.leaves[in_place].name) == 0)
        in_place++;
    if (in_place == count)
        return true;
    size_t *order = ARENA_NEW(scratch, size_t, count);
    bool *seen = ARENA_NEW(scratch, bool, count);
    for (size_t cell = 0, column; cell < count; cell++) {
        if (field_find_leaf(&reader->index, candidate->columns[cell].name, &column) != FIELD_FOUND || seen[column])
            return false;
        seen[column] = true;
        order[column] = cell;
    }
    candidate->file.order = memcpy(ARENA_NEW(reader->arena, size_t, count), order, count * sizeof *order);
    return true;
}

static bool is_header(CsvReader *reader, Arena *scratch, Candidate *candidate)
{
    if (!candidate->columns)
        return false;
    if (reader->base.fields.leaf_count)
        return has_same_columns(reader, scratch, candidate);
    FieldIndex index = field_index_make(scratch, candidate->columns, candidate->row.cells);
    FieldList found = {0};
    for (size_t i = 0, leaf; i < reader->wanted.count; i++) {
        const char *name = reader->wanted.names[i];
        /* The first search is much the quicker, and a schema may name many thousands. */
        if (field_find_leaf(&index, name, &leaf) == FIELD_UNKNOWN &&
            field_find(scratch, &index, name, &found) == FIELD_UNKNOWN)
            return false;
    }
    return true;
}

/* pandas and R number their rows in a first column with no name, so that header is no title. */
static bool is_numbered_row(const Candidate *first, const Candidate *later)
{
    return first->first_is_empty && first->filled + 1 == later->row.cells && later->first_is_number;
}

/* Replaces the first row by a later one if the rows above that are titles. `found` says whether any row is a header. */
static bool find_header(CsvReader *reader, Candidate *header, bool *found, Error *err)
{
    Candidate candidate = *header, first = {0};
    size_t most_filled = 0;
    bool ok = true;
    for (size_t titles = 0; ok && !*found && titles <= MAX_TITLE_LINES && !is_end(&candidate); titles++) {
        Arena scratch = {.exhausted = reader->arena->exhausted};
        ok = read_names(reader, &scratch, &candidate, err);
        first = titles ? first : candidate;
        *found = ok && (!titles || (candidate.filled > most_filled && !is_numbered_row(&first, &candidate))) &&
                 is_header(reader, &scratch, &candidate);
        arena_free(&scratch);
        most_filled = MAX(most_filled, candidate.filled);
        if (*found)
            *header = candidate;
        else
            ok = ok && next_row(reader, &candidate, err);
    }
    header->columns = NULL;
    if (ok || err->kind != ERROR_DATA || csv_pending_size(reader) < MAX_ROW_BYTES)
        return ok;
    err->kind = ERROR_NONE; /* the candidates are too long together, which only ends the search */
    return true;
}

static bool adopt_columns(CsvReader *reader, Candidate *header, Error *err)
{
    if (!read_names(reader, reader->arena, header, err))
        return false;
    reader->first_file = reader->base.source.opened - 1;
    reader->base.fields = (Layout){.leaves = header->columns, .leaf_count = header->row.cells};
    reader->index = field_index_make(reader->arena, header->columns, header->row.cells);
    reader->files[reader->first_file].ends_unnamed = header->last_is_empty;
    reader->heading_cells = copy_cells(reader, reader->arena, header, &reader->heading, err);
    return reader->heading_cells;
}

/* A spreadsheet pads a title with separators. If the command names no column, that title passes for the header. */
static bool note_possible_title(CsvReader *reader, const Candidate *header, Error *err)
{
    if (!header->last_is_empty || reader->options.header_rows > 1)
        return true;
    Candidate next = {.row = header->row, .line = header->line};
    Arena scratch = {.exhausted = reader->arena->exhausted};
    bool ok = next_row(reader, &next, err) && read_names(reader, &scratch, &next, err);
    arena_free(&scratch);
    if (ok && next.row.kind == ROW_CELLS && next.filled > header->filled && !next.has_number)
        reader->base.note = arena_printf(
            reader->arena, "%s:%" PRIu64 ": this is read as the header; if it is a title, use --skip %" PRIu64,
            source_name(&reader->base.source, reader->first_file), header->line, next.line - 1);
    return ok;
}

static bool is_all_values(const Candidate *header)
{
    return header->values && header->values + header->last_is_empty == header->row.cells;
}

static void note_numbers_as_header(CsvReader *reader, const Candidate *header)
{
    if (is_all_values(header) && !reader->wanted.count && !reader->options.header_rows)
        reader->base.note =
            arena_printf(reader->arena, "%s:%" PRIu64 ": this is read as the header; if it is data, use --no-header",
                         source_name(&reader->base.source, reader->first_file), header->line);
}

static bool starts_like_json(STRING line)
{
    return line.length > 1 && line.bytes[0] == '{' && line.bytes[1] == '"';
}

/* With a blank after each comma, as Python writes it, a line of JSON is a sound row of CSV. */
static void note_json_as_header(CsvReader *reader, const Candidate *header, const CsvFile *file)
{
    STRING text = csv_row_text(&file->dialect, (const U8 *)csv_pending(reader), header->at, header->row.next);
    if (!starts_like_json(text) || text.bytes[text.length - 1] != '}' || reader->options.no_header)
        return;
    reader->base.header_advice = "; this looks like JSON Lines, so add --from jsonl";
    reader->base.note = arena_printf(reader->arena, "%s is read as CSV%s",
                                     source_name(&reader->base.source, reader->first_file), reader->base.header_advice);
}

/* Keeps the header's text, by which a repeat is known. */
static void keep_heading(CsvReader *reader, const Candidate *header, CsvFile *file)
{
    STRING text = csv_row_text(&file->dialect, (const U8 *)csv_pending(reader), header->at, header->row.next);
    STRING first = csv_first_file(reader)->heading;
    if (!reader->options.no_header && !is_all_values(header))
        file->heading =
            csv_repeats_heading(text, first)
                ? first
                : (STRING){(const U8 *)arena_copy(reader->arena, (const char *)text.bytes, text.length), text.length};
}

/* The advice if the file is not CSV after all, or NULL. A file with odd bytes counts as CSV if its header is sound. */
static const char *advice_if_not_csv(const CsvReader *reader, const Candidate *header, bool found, STRING text)
{
    const TextOptions *options = &reader->options;
    const char *not_csv_advice = header->file.not_csv_advice;
    if (header->row.kind != ROW_CELLS && starts_like_json(text))
        return "this looks like JSON Lines, not CSV; add --from jsonl";
    if (memchr(text.bytes, '\0', text.length) && !not_csv_advice && !(options->no_header && header->row.cells > 1))
        return NOT_CSV_BINARY;
    for (const U8 *byte = text.bytes; not_csv_advice && byte < text.bytes + text.length; byte++)
        if (is_binary_byte(*byte) && *byte != options->separator && *byte != options->quote)
            return not_csv_advice;
    bool is_named = reader->wanted.count && !options->no_header;
    return header->row.kind == ROW_CELLS && found && (is_named || header->row.cells > 1) ? NULL : not_csv_advice;
}

static bool check_header(const CsvReader *reader, const Candidate *header, bool found, Error *err)
{
    const Source *source = &reader->base.source;
    const char *text = csv_pending(reader) + header->at;
    size_t length = header->row.next - header->at;
    while (length && (text[length - 1] == '\n' || text[length - 1] == '\r'))
        length--;
    const char *advice = advice_if_not_csv(reader, header, found, (STRING){(const U8 *)text, length});
    if (advice)
        error_set(err, ERROR_DATA, "%s", advice);
    else if (header->row.kind != ROW_CELLS)
        csv_explain_quote(&header->file.dialect, header->row, (STRING){(const U8 *)text, length}, err);
    else if (header->row.cells > MAX_LEAVES)
        error_set(err, ERROR_DATA, "the row has %zu cells; the limit is %d", header->row.cells, MAX_LEAVES);
    else if (!found && reader->base.fields.leaf_count)
        error_set(err, ERROR_DATA, "the header %s does not name the same columns as that of %s",
                  excerpt(text, length).text, source_name(source, reader->first_file));
    else
        return true;
    reader_locate(&reader->base, (SourcePosition){source->opened - 1, header->line}, err);
    return false;
}

bool csv_start_file(CsvReader *reader, Error *err)
{
    reader->head = reader->withheld = 0;
    reader->line = 1;
    if (!buffer_reset(&reader->pending, 0, err) || !source_next_file(&reader->base.source, err) ||
        !csv_skip_preamble(reader, err))
        return false;
    Candidate header = {.line = reader->line};
    bool found = reader->options.no_header;
    if (!next_row(reader, &header, err) || !find_header(reader, &header, &found, err))
        return false;
    CsvFile *file = &reader->files[reader->base.source.opened - 1];
    bool names_columns = !reader->base.fields.leaf_count && !is_end(&header);
    *file = header.file;
    if (is_end(&header) && header.at && !reader->base.fields.leaf_count) /* kept blank rows lie before the end */
        return fail(err, ERROR_DATA, "%s: all its rows are blank, so with --no-header the columns are unknown",
                    source_name(&reader->base.source, reader->base.source.opened - 1));
    if ((!is_end(&header) && !check_header(reader, &header, found, err)) ||
        (names_columns && !(adopt_columns(reader, &header, err) && note_possible_title(reader, &header, err))))
        return false;
    if (names_columns) {
        note_numbers_as_header(reader, &header);
        note_json_as_header(reader, &header, file);
    }
    keep_heading(reader, &header, file);
    if (!reader->options.no_header || !reader->base.fields.leaf_count) {
        reader->head += header.row.next;
        reader->line = header.line + header.row.lines;
    }
    if (!csv_pass_more_header(reader, err))
        return false;
    file->first_line = reader->options.no_header ? header.line : reader->line;
    file->rows_start = source_offset(&reader->base.source) - csv_pending_size(reader);
    csv_withhold_last_lines(reader);
    if (reader->options.no_header)
        return true;
    csv_look_for_units(reader, names_columns);
    return !names_columns || csv_fit_columns_to_rows(reader, err);
}
