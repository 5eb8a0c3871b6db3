/* The top of a file: its dialect, the lines above its header, and its columns. */
#include "format/csv_stages.h"
#include "format/not_csv.h"

#include <sys/param.h>

enum { MAX_TITLE_LINES = 50 };

static const char BOM[] = "\xEF\xBB\xBF", SEPARATORS[] = {'\t', ';', '|', ','};

/* A row that may be the header. */
typedef struct {
    CsvFile file;
    CsvRow row;
    size_t at; /* from the reader's head, like `row.next` */
    uint64_t line;
    Leaf *columns; /* NULL if its quotes are bad */
    size_t filled;
} Candidate;

typedef struct {
    bool ended;
    size_t next;
    int newline;
    bool crlf;
} LineEnd;

/* `at` is the first CR or LF of a line, or the end of what has been read. A CR there may yet be followed by LF. */
static LineEnd line_end(const CsvReader *reader, size_t at)
{
    const char *text = csv_uncut(reader);
    size_t size = csv_uncut_size(reader);
    size_t after = at;
    while (after < size && after < at + 2 && text[after] == '\r') /* CR CR LF is CRLF, written in text mode */
        after++;
    if (after == size)
        return (LineEnd){reader->base.source.ended, size, '\n', false};
    return text[after] == '\n' ? (LineEnd){true, after + 1, '\n', after > at} : (LineEnd){true, at + 1, '\r', false};
}

static bool skip_line(CsvReader *reader, Error *err)
{
    for (size_t at = 0;;) {
        while (at < csv_uncut_size(reader) && csv_uncut(reader)[at] != '\n' && csv_uncut(reader)[at] != '\r')
            at++;
        LineEnd end = line_end(reader, at);
        if (end.ended) {
            reader->head += end.next;
            reader->line++;
            return true;
        }
        if (!csv_read_more(reader, reader->line, err))
            return false;
    }
}

/* Refuses a file that says it is of another format, and notes whether it looks so. */
static bool check_start(CsvReader *reader, Error *err)
{
    const Source *source = &reader->base.source;
    for (size_t size = 0; !source->ended && (not_csv_needs_more(csv_uncut(reader), size) ||
                                             (size < 3 && memcmp(csv_uncut(reader), BOM, size) == 0));
         size = csv_uncut_size(reader))
        if (!csv_read_more(reader, reader->line, err))
            return false;
    const char *advice = not_csv_by_signature(csv_uncut(reader), csv_uncut_size(reader));
    reader->files[source->opened - 1].doubt = not_csv_by_look(csv_uncut(reader), csv_uncut_size(reader));
    return !advice || fail(err, ERROR_DATA, "%s: %s", source_name(source, source->opened - 1), advice);
}

/* Excel needs a first line such as `sep=;`, so exports meant for it have one. The header shows the same. */
static bool skip_separator_line(CsvReader *reader, Error *err)
{
    static const char start[] = "sep=";
    enum { MARK = sizeof start - 1 };
    while (!reader->base.source.ended && csv_uncut_size(reader) < MARK + 2 &&
           memcmp(csv_uncut(reader), start, MIN(csv_uncut_size(reader), MARK)) == 0)
        if (!csv_read_more(reader, reader->line, err))
            return false;
    const char *text = csv_uncut(reader);
    bool is_there = csv_uncut_size(reader) >= MARK + 2 && memcmp(text, start, MARK) == 0 &&
                    memchr(SEPARATORS, text[MARK], sizeof SEPARATORS) &&
                    (text[MARK + 1] == '\n' || text[MARK + 1] == '\r');
    return !is_there || skip_line(reader, err);
}

static bool skip_preamble(CsvReader *reader, Error *err)
{
    const Source *source = &reader->base.source;
    if (csv_uncut_size(reader) >= 3 && memcmp(csv_uncut(reader), BOM, 3) == 0)
        reader->head += 3;
    if (!skip_separator_line(reader, err))
        return false;
    while (reader->line <= reader->options.skip_lines && (!source->ended || csv_uncut_size(reader)))
        if (!skip_line(reader, err))
            return false;
    return true;
}

/* Finds the dialect of the row at `at` from the bytes outside its quotes. False if the row has not all been read. */
static bool recognise_dialect(const CsvReader *reader, size_t at, CsvFile *file)
{
    const CsvOptions *options = &reader->options;
    const uint8_t *text = (const uint8_t *)csv_uncut(reader);
    size_t size = csv_uncut_size(reader), best = sizeof SEPARATORS;
    bool is_comment = at < size && text[at] == options->comment, in_quotes = false, may_quote = !is_comment;
    for (; at < size && (in_quotes || (text[at] != '\n' && text[at] != '\r')); at++) {
        if (text[at] == options->quote && (in_quotes || may_quote)) {
            in_quotes = !in_quotes;
            may_quote = true; /* a doubled quote closes and opens again */
        } else if (!in_quotes && !is_comment) {
            const char *found = options->separator == CSV_NONE ? memchr(SEPARATORS, text[at], sizeof SEPARATORS) : NULL;
            best = found ? MIN(best, (size_t)(found - SEPARATORS)) : best;
            may_quote =
                found || text[at] == options->separator || (options->separator == CSV_BLANKS && text[at] == '\t');
        }
    }
    int separator = best < sizeof SEPARATORS ? SEPARATORS[best] : ',';
    /* In a row of values, commas may all be decimal marks. */
    if (separator == ',' && options->style.decimal_comma && (best == sizeof SEPARATORS || options->no_header))
        separator = ';';
    /* Later files have no header to show theirs, and a value may hold any mark. */
    if (options->no_header && reader->base.fields.leaf_count)
        separator = reader->files[reader->first_file].dialect.separator;
    LineEnd end = line_end(reader, at);
    *file = (CsvFile){
        .dialect = {options->separator == CSV_NONE ? separator : options->separator, options->quote, options->comment,
                    end.newline},
        .crlf = end.crlf,
        .doubt = reader->files[reader->base.source.opened - 1].doubt,
    };
    return end.ended;
}

/* Moves `candidate` on to the next row with cells. `row.cells` is 0 at the end of the file. */
static bool next_row(CsvReader *reader, Candidate *candidate, Error *err)
{
    for (;;) {
        *candidate = (Candidate){.at = candidate->row.next, .line = candidate->line + candidate->row.lines};
        CsvRow *row = &candidate->row;
        while (!recognise_dialect(reader, candidate->at, &candidate->file) ||
               (*row = csv_split_row(&candidate->file.dialect, csv_uncut(reader), candidate->at, csv_uncut_size(reader),
                                     NULL, 0),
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
    if (!buffer_append(text, csv_uncut(reader) + candidate->at, size, err))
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
    const CsvDialect *dialect = &candidate->file.dialect;
    candidate->columns = ARENA_NEW(arena, Leaf, candidate->row.cells);
    candidate->filled = 0;
    bool ok = cells;
    for (size_t i = 0; ok && i < candidate->row.cells; i++) {
        ok = !csv_is_quoted(dialect, text.data, cells[i]) || csv_unquote(dialect, &text, &cells[i], err);
        const char *name = reader->options.no_header
                               ? arena_printf(arena, "c%zu", i + 1)
                               : arena_copy(arena, (const char *)text.data + cells[i].offset, cells[i].length);
        candidate->columns[i] = (Leaf){.name = name, .type = TYPE_NUMBER};
        candidate->filled += cells[i].length > 0;
    }
    buffer_free(&text);
    return ok;
}

/* Whether the candidate has the first file's columns. If they are in another order, sets `file.order`. */
static bool has_same_columns(CsvReader *reader, Arena *scratch, Candidate *candidate)
{
    size_t count = reader->base.fields.leaf_count, in_place = 0;
    if (candidate->row.cells != count)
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
    for (size_t i = 0, leaf; i < reader->options.wanted.count; i++) {
        const char *name = reader->options.wanted.names[i];
        /* The first search is much the quicker, and a schema may name many thousands. */
        if (field_find_leaf(&index, name, &leaf) == FIELD_UNKNOWN &&
            field_find(scratch, &index, name, &found) == FIELD_UNKNOWN)
            return false;
    }
    return true;
}

/* Replaces the first row by a later one if the rows above that are titles. `found` says whether either will do. */
static bool find_header(CsvReader *reader, Candidate *header, bool *found, Error *err)
{
    Candidate candidate = *header;
    size_t most_filled = 0;
    bool ok = true;
    for (size_t titles = 0; ok && !*found && titles <= MAX_TITLE_LINES && !is_end(&candidate); titles++) {
        Arena scratch = {.exhausted = reader->arena->exhausted};
        ok = read_names(reader, &scratch, &candidate, err);
        *found = ok && (!titles || candidate.filled > most_filled) && is_header(reader, &scratch, &candidate);
        arena_free(&scratch);
        most_filled = MAX(most_filled, candidate.filled);
        if (*found)
            *header = candidate;
        else
            ok = ok && next_row(reader, &candidate, err);
    }
    header->columns = NULL;
    if (ok || err->kind != ERROR_DATA || csv_uncut_size(reader) < MAX_ROW_BYTES)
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
    reader->heading_cells = copy_cells(reader, reader->arena, header, &reader->heading, err);
    return reader->heading_cells;
}

/* The advice if the file is not CSV after all. One that only looks so is believed if its header is that of a table. */
static const char *refute_header(const CsvReader *reader, const Candidate *header, bool found, STRING text)
{
    const CsvOptions *options = &reader->options;
    const char *doubt = header->file.doubt;
    if (memchr(text.bytes, '\0', text.length) && !doubt && !(options->no_header && header->row.cells > 1))
        return NOT_CSV_BINARY;
    for (const U8 *byte = text.bytes; doubt && byte < text.bytes + text.length; byte++)
        if (is_binary_byte(*byte) && *byte != options->separator && *byte != options->quote)
            return doubt;
    bool is_named = options->wanted.count && !options->no_header;
    return header->row.kind == ROW_CELLS && found && (is_named || header->row.cells > 1) ? NULL : doubt;
}

static bool check_header(const CsvReader *reader, const Candidate *header, bool found, Error *err)
{
    const Source *source = &reader->base.source;
    const char *text = csv_uncut(reader) + header->at;
    size_t length = header->row.next - header->at;
    while (length && (text[length - 1] == '\n' || text[length - 1] == '\r'))
        length--;
    const char *advice = refute_header(reader, header, found, (STRING){(const U8 *)text, length});
    if (advice)
        error_set(err, ERROR_DATA, "%s", advice);
    else if (header->row.kind != ROW_CELLS)
        csv_explain_quote(header->row, err);
    else if (header->row.cells > MAX_LEAVES)
        error_set(err, ERROR_DATA, "the row has %zu cells; the limit is %d", header->row.cells, MAX_LEAVES);
    else if (!found && reader->base.fields.leaf_count)
        error_set(err, ERROR_DATA, "the header %s does not name the same columns as that of %s",
                  excerpt(text, length).text, source_name(source, reader->first_file));
    else
        return true;
    reader_locate(&reader->base, (Place){source->opened - 1, header->line}, err);
    return false;
}

bool csv_start_file(CsvReader *reader, Error *err)
{
    reader->head = 0;
    reader->line = 1;
    if (!buffer_reset(&reader->pending, 0, err) || !source_next_file(&reader->base.source, err) ||
        !check_start(reader, err) || !skip_preamble(reader, err))
        return false;
    Candidate header = {.line = reader->line};
    bool found = reader->options.no_header;
    if (!next_row(reader, &header, err) || !find_header(reader, &header, &found, err))
        return false;
    reader->files[reader->base.source.opened - 1] = header.file;
    if (is_end(&header) && header.at && !reader->base.fields.leaf_count) /* kept blank rows lie before the end */
        return fail(err, ERROR_DATA, "%s: all its rows are blank, so with --no-header the columns are unknown",
                    source_name(&reader->base.source, reader->base.source.opened - 1));
    if (!is_end(&header) && (!check_header(reader, &header, found, err) ||
                             (!reader->base.fields.leaf_count && !adopt_columns(reader, &header, err))))
        return false;
    if (!reader->options.no_header || !reader->base.fields.leaf_count) {
        reader->head += header.row.next;
        reader->line = header.line + header.row.lines;
    }
    reader->files[reader->base.source.opened - 1].rows_start =
        source_offset(&reader->base.source) - csv_uncut_size(reader);
    return true;
}
