#include "formats/csv/chunks/first_rows.h"

#include "formats/csv/chunks/pending.h"
#include "formats/csv/grammar/looks.h"

#include <inttypes.h>
#include <sys/param.h>

enum { LOOK_ROWS = 1000, LOOK_BYTES = 4 << 20, MOST_UNIT_ROWS = 8, LOOK_CELLS = 64 };

static CsvFile *current_file(const CsvReader *reader)
{
    return &reader->files[reader->base.source.opened - 1];
}

/* Keeps the header row at the reader's head, unless a record could be just like it. */
static void keep_subheading(CsvReader *reader, CsvRow row)
{
    CsvFile *file = current_file(reader);
    const U8 *text = (const U8 *)csv_pending(reader);
    if (reader->options.bad_rows == BAD_ROWS_STOP || row.kind != ROW_CELLS || file->subheadings.count == MOST_UNIT_ROWS)
        return;
    Span cells[LOOK_CELLS];
    csv_split_row(&file->dialect, csv_pending(reader), 0, row.next, cells, LOOK_CELLS);
    if (csv_has_value(text, cells, MIN(row.cells, LOOK_CELLS)))
        return;
    STRING kept = csv_row_text(&file->dialect, text, 0, row.next);
    kept.bytes = (const U8 *)arena_copy(reader->arena, (const char *)kept.bytes, kept.length);
    *ARENA_PUSH(reader->arena, file->subheadings.rows, file->subheadings.count) = kept;
}

bool csv_pass_more_header(CsvReader *reader, Error *err)
{
    const Dialect *dialect = &current_file(reader)->dialect;
    const Source *source = &reader->base.source;
    for (uint64_t rows = 1; rows < reader->options.header_rows && (csv_pending_size(reader) || !source->ended);) {
        CsvRow row = csv_split_row(dialect, csv_pending(reader), 0, csv_pending_size(reader), NULL, 0);
        if (!row.terminated && !source->ended) {
            if (!csv_read_more(reader, reader->line, err))
                return false;
            continue;
        }
        if (csv_has_bad_quote(row)) {
            csv_explain_quote(dialect, row, (STRING){(const U8 *)csv_pending(reader), row.next}, err);
            reader_locate(&reader->base, (SourcePosition){source->opened - 1, reader->line}, err);
            return false;
        }
        keep_subheading(reader, row);
        rows += row.kind != ROW_COMMENT;
        reader->head += row.next;
        reader->line += row.lines;
    }
    return true;
}

/* A bit for each of the row's first cells that holds a word, or with `wants_values` a value. */
static uint64_t find_cells(const CsvReader *reader, const Span *cells, size_t count, bool wants_values)
{
    uint64_t found = 0;
    for (size_t i = 0; i < MIN(count, LOOK_CELLS); i++) {
        STRING spelt = {(const U8 *)csv_pending(reader) + cells[i].offset, cells[i].length};
        STRING cell = cell_value(spelt, current_file(reader)->dialect.quote).text;
        bool is_word = !csv_looks_missing(cell) && !is_null_text(cell, reader->slots.nulls.set);
        found |= (uint64_t)(wants_values ? cell_looks_like_value(cell) : is_word) << i;
    }
    return found;
}

static void find_units(const CsvReader *reader, CsvFile *file)
{
    Span cells[LOOK_CELLS];
    uint64_t words = 0, rows = 0, unit_rows = 0, line = reader->line, end_line = 0;
    for (size_t at = 0; at < csv_rows_size(reader) && rows <= MOST_UNIT_ROWS;) {
        CsvRow row = csv_split_row(&file->dialect, csv_pending(reader), at, csv_rows_size(reader), cells, LOOK_CELLS);
        if (csv_has_bad_quote(row))
            return;
        at = row.next;
        line += row.lines;
        rows += row.kind != ROW_COMMENT;
        if (row.kind != ROW_CELLS)
            continue;
        uint64_t values = find_cells(reader, cells, row.cells, true);
        if (values) {
            file->unit_rows = unit_rows;
            file->units_end_line = end_line;
            file->has_sure_units = __builtin_popcountll(words & values) > 1;
            return;
        }
        words |= find_cells(reader, cells, row.cells, false);
        unit_rows = rows;
        end_line = line;
    }
}

void csv_look_for_units(CsvReader *reader, bool names_columns)
{
    CsvFile *file = current_file(reader);
    find_units(reader, file);
    if (!file->unit_rows || !names_columns)
        return;
    reader->base.header_advice =
        arena_printf(reader->arena, "; if the header goes on with units or the like, use --header-rows %" PRIu64,
                     csv_advised_header_rows(reader, file));
    if (file->has_sure_units && !reader->base.note && reader->options.bad_rows == BAD_ROWS_STOP)
        reader->base.note = arena_printf(reader->arena, "%s:%" PRIu64 ": this is read as data%s",
                                         source_name(&reader->base.source, reader->first_file), reader->line,
                                         reader->base.header_advice);
}

/* A walk over the first rows, which leaves them pending. */
typedef struct {
    CsvRow row; /* it has no cells at the end of the walk */
    Span *cells;
    size_t capacity;
    uint64_t line; /* that follows the row */
} Look;

/* Moves on to the next row of cells. The walk ends at a bad quote, which decoding will report. */
static bool look_at_next(CsvReader *reader, Look *look, Error *err)
{
    for (size_t at = look->row.next;;) {
        look->row = csv_split_row(&current_file(reader)->dialect, csv_pending(reader), at, csv_rows_size(reader),
                                  look->cells, look->capacity);
        bool is_whole = look->row.terminated || reader->base.source.ended;
        if (!is_whole && csv_pending_size(reader) < LOOK_BYTES) {
            if (!csv_read_more_rows(reader, look->line, err))
                return false;
            continue;
        }
        look->line += look->row.lines;
        if (is_whole && look->row.kind == ROW_CELLS)
            return true;
        if (!look->row.terminated || csv_has_bad_quote(look->row)) {
            look->row.cells = 0;
            return true;
        }
        at = look->row.next;
    }
}

/* Whether a blank keeps a quote from opening one of the row's cells, so that a separator may have split that cell. */
static bool has_padded_quote(const Dialect *dialect, const uint8_t *text, const Look *look)
{
    for (const Span *cell = look->cells; cell < look->cells + look->capacity; cell++) {
        STRING bare = without_blanks((STRING){text + cell->offset, cell->length});
        if (bare.length && *bare.bytes == dialect->quote && text[cell->offset] != dialect->quote)
            return true;
    }
    return false;
}

/* Whether the look's row, and those after it, have one cell more than the header because R wrote them. A row may also
 * have it because a separator ends the row, or splits a cell that needs --trim, or because the "header" is a title:
 * then a row of names comes first, and values follow. */
static bool find_row_names(CsvReader *reader, Look *look, bool *found, Error *err)
{
    const Dialect *dialect = &current_file(reader)->dialect;
    bool starts_with_names = true, has_values = false, fills_last = false;
    for (size_t rows = 0; rows < LOOK_ROWS && look->row.cells; rows++) {
        const uint8_t *text = (const uint8_t *)csv_pending(reader);
        if (look->row.cells != look->capacity) {
            if (reader->options.bad_rows == BAD_ROWS_STOP || !rows)
                return true;
        } else if (has_padded_quote(dialect, text, look)) {
            return true;
        } else {
            Span last = look->cells[look->capacity - 1];
            STRING value = cell_value((STRING){text + last.offset, last.length}, dialect->quote).text;
            bool has_value = csv_has_value(text, look->cells, look->capacity);
            starts_with_names &= rows || !(has_value || means_missing(value));
            has_values |= has_value;
            fills_last |= value.length > 0;
        }
        if (!look_at_next(reader, look, err))
            return false;
    }
    *found = fills_last && !(starts_with_names && has_values);
    return true;
}

static bool add_row_name(CsvReader *reader, Error *err)
{
    static const char name[] = "row_name";
    Layout *fields = &reader->base.fields;
    Leaf *leaves = ARENA_NEW(reader->arena, Leaf, fields->leaf_count + 1);
    Span *cells = ARENA_NEW(reader->arena, Span, fields->leaf_count + 1);
    leaves[0] = (Leaf){.name = name, .type = TYPE_NUMBER};
    cells[0] = (Span){(U32)reader->heading.size, (U32)strlen(name)};
    memcpy(leaves + 1, fields->leaves, fields->leaf_count * sizeof *leaves);
    memcpy(cells + 1, reader->heading_cells, fields->leaf_count * sizeof *cells);
    fields->leaves = leaves;
    fields->leaf_count++;
    reader->heading_cells = cells;
    return buffer_append(&reader->heading, name, strlen(name), err);
}

bool csv_fit_columns_to_rows(CsvReader *reader, Error *err)
{
    CsvFile *file = current_file(reader);
    Layout *fields = &reader->base.fields;
    size_t count = fields->leaf_count;
    bool may_lack_first = file->dialect.separator != ',' && count < MAX_LEAVES;
    if (!file->ends_unnamed && !may_lack_first)
        return true;
    Look look = {.cells = ARENA_NEW(reader->arena, Span, count + 1), .capacity = count + 1, .line = reader->line};
    if (!look_at_next(reader, &look, err))
        return false;
    if (file->ends_unnamed && look.row.cells && look.row.cells + 1 == count) {
        fields->leaf_count--;
        file->ends_unnamed = !*fields->leaves[count - 2].name;
    } else if (!file->ends_unnamed && (!find_row_names(reader, &look, &reader->has_row_names, err) ||
                                       (reader->has_row_names && !add_row_name(reader, err)))) {
        return false;
    }
    if (fields->leaf_count != count)
        reader->index = field_index_make(reader->arena, fields->leaves, fields->leaf_count);
    return true;
}
