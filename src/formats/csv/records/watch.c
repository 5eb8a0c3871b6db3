#include "formats/csv/records/watch.h"

#include "formats/csv/grammar/looks.h"
#include "formats/csv/records/skim.h"
#include "formats/text/cell_forms.h"

#include <ctype.h>
#include <sys/param.h>

enum { WATCHED_ROWS = 1000, UNIT_SIZE = sizeof " km/h" + 1 };

void csv_watch(Reader *self, ColumnWatch *columns)
{
    CsvReader *reader = (CsvReader *)self;
    reader->watched = columns;
    reader->rows_to_watch = MIN(WATCHED_ROWS, self->limits.limit);
}

/* The bytes of a cell that are no part of a number, as in "70.25 W" or "($2.50)". False if they are too many. */
static bool find_unit(STRING cell, char *unit)
{
    size_t length = 0;
    for (size_t i = 0; i < cell.length && length < UNIT_SIZE; i++)
        if (!isdigit(cell.bytes[i]) && !strchr("+-.,()", cell.bytes[i]))
            unit[length++] = (char)cell.bytes[i];
    return length < UNIT_SIZE;
}

/* Whether the cell is a number with a unit. Codes such as "P0", "3rd" and "720p" do not count. */
static bool is_quantity(NumberStyle style, STRING cell, const char *unit)
{
    bool is_marked = strpbrk(unit, " %$") || !isascii(*unit) || memchr(cell.bytes, '.', cell.length);
    return *unit && is_marked && !isalpha(*cell.bytes) &&
           cell_parse_amount(style, (const char *)cell.bytes, cell.length, &(NUMBER){0}) == PARSE_OK;
}

static void watch_unit(NumberStyle style, STRING cell, ColumnWatch *shown)
{
    char unit[UNIT_SIZE] = "", first_unit[UNIT_SIZE] = "";
    if (!shown->has_value)
        shown->has_unit = *shown->first_value && find_unit(cell, unit) && is_quantity(style, cell, unit);
    else if (shown->has_unit && csv_looks_like_value(cell))
        shown->has_unit =
            find_unit(cell, unit) &&
            find_unit(without_blanks(text_between(shown->first_value, strchr(shown->first_value, 0))), first_unit) &&
            strcmp(unit, first_unit) == 0;
}

static void watch_cell(const CsvReader *reader, const Leaf *column, const char *text, size_t length, ColumnWatch *shown)
{
    if (shown->has_value && !shown->watches_gaps && (!length || isalpha((unsigned char)*text))) /* most cells of text */
        return;
    if (type_is_text(column->type) ? !length : csv_lacks_number(reader, text, length)) {
        shown->has_gap_after_value |= shown->has_value;
        return;
    }
    if (!shown->has_value && length < sizeof shown->first_value)
        memcpy(shown->first_value, text, length);
    watch_unit(reader->style.numbers, without_blanks((STRING){(const U8 *)text, length}), shown);
    shown->has_value = true;
    shown->has_number =
        shown->has_number || cell_parse(reader->style.numbers, TYPE_NUMBER, text, length, &(NUMBER){0}) == PARSE_OK;
}

void csv_watch_chunk(CsvReader *reader, Batch *batch)
{
    const Layout *fields = &reader->base.fields;
    size_t flaws = batch->flaws.size;
    Error met_again = {0}; /* by the decoding of the chunk */
    CsvSkim skim;
    CsvCursor *cursor = &skim.cursor;
    if (!csv_skim_open(&skim, reader, batch))
        return;
    for (; reader->rows_to_watch && csv_skim_next(&skim); reader->rows_to_watch--) {
        Span cell;
        for (size_t column = 0; column < fields->leaf_count; column++)
            if (reader->watched[column].is_watched && csv_cursor_text(cursor, column, &cell, &met_again))
                watch_cell(reader, &fields->leaves[column], (const char *)batch->text.data + cell.offset, cell.length,
                           &reader->watched[column]);
    }
    batch->text.size = cursor->end; /* drops what unquoting appended */
    batch->flaws.size = flaws;
    csv_cursor_close(cursor);
}
