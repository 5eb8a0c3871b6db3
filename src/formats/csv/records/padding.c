#include "formats/csv/records/padding.h"

#include "formats/csv/records/skim.h"

#include <sys/param.h>

enum { LOOK_ROWS = 1000, LOOK_BYTES = 32 << 10 };

/* The value of the current row's first padded cell of text, or NULL. */
static const CellSlot *find_padded(const CsvCursor *cursor)
{
    const CsvReader *reader = cursor->reader;
    const uint8_t *text = cursor->batch->text.data;
    for (const CellSlot *value = reader->slots.values; value < reader->slots.values + reader->slots.count; value++) {
        if (!value->is_compared)
            continue;
        Span cell = csv_cursor_cell(cursor, value->column);
        if (!csv_is_quoted(&cursor->file->dialect, text, cell) &&
            without_blanks((STRING){text + cell.offset, cell.length}).length < cell.length &&
            !csv_is_null(reader, text, cell))
            return value;
    }
    return NULL;
}

bool csv_looks_for_padding(const CsvReader *reader)
{
    return reader->slots.compares_text && !reader->options.trims && reader->inspected_bytes < LOOK_BYTES &&
           reader->inspected_rows < MIN(LOOK_ROWS, reader->base.limits.limit);
}

bool csv_look_for_padding(CsvReader *reader, Batch *batch, Error *err)
{
    CsvSkim skim;
    CsvCursor *cursor = &skim.cursor;
    if (!csv_looks_for_padding(reader))
        return true;
    if (!csv_skim_open(&skim, reader, batch))
        return fail_no_memory(err);
    const CellSlot *padded = NULL;
    while (!padded && csv_looks_for_padding(reader) && csv_skim_next(&skim)) {
        padded = find_padded(cursor);
        reader->inspected_rows = padded ? LOOK_ROWS : reader->inspected_rows + 1;
        reader->inspected_bytes += cursor->at - cursor->row_start;
    }
    batch->flaws.size = 0; /* decoding lists the others */
    bool ok = !padded || csv_cursor_add_flaw(cursor,
                                             (Flaw){.kind = FLAW_PADDED_CELL,
                                                    .cell = csv_cursor_cell(cursor, padded->column),
                                                    .column = reader->base.fields.leaves[padded->column].name},
                                             err);
    csv_cursor_close(cursor);
    return ok;
}
