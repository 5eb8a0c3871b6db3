#include "formats/csv/records/watch.h"

#include "formats/csv/records/skim.h"

#include <ctype.h>
#include <sys/param.h>

enum { WATCHED_ROWS = 1000 };

void csv_watch(Reader *self, ColumnWatch *columns)
{
    CsvReader *reader = (CsvReader *)self;
    reader->watched = columns;
    reader->rows_to_watch = MIN(WATCHED_ROWS, self->limits.limit);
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
