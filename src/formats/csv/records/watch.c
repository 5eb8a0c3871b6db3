#include "formats/csv/records/watch.h"

#include "formats/csv/records/skim.h"
#include "formats/text/cells/contents.h"

#include <sys/param.h>

enum { WATCHED_ROWS = 1000 };

void csv_watch(Reader *self, ColumnWatch *columns)
{
    CsvReader *reader = (CsvReader *)self;
    reader->watched = columns;
    reader->rows_to_watch = MIN(WATCHED_ROWS, self->limits.limit);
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
                cell_watch(&reader->slots, column, (STRING){batch->text.data + cell.offset, cell.length},
                           &reader->watched[column]);
    }
    batch->text.size = cursor->end; /* drops what unquoting appended */
    batch->flaws.size = flaws;
    csv_cursor_close(cursor);
}
