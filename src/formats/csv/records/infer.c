#include "formats/csv/records/infer.h"

#include "formats/csv/chunks/whole_rows.h"
#include "formats/csv/records/cursor.h"
#include "formats/text/cells/contents.h"
#include "formats/text/flaw_log.h"
#include "formats/text/type_evidence.h"

static bool weigh_row(const CsvCursor *cursor, TypeEvidence *columns, Error *err)
{
    for (size_t i = 0; i < cursor->reader->base.fields.leaf_count; i++) {
        Span cell;
        if (!csv_cursor_text(cursor, i, &cell, err))
            return false;
        cell_weigh(&cursor->reader->slots, (STRING){cursor->batch->text.data + cell.offset, cell.length}, &columns[i]);
    }
    return true;
}

bool csv_infer_types(Reader *self, Error *err)
{
    CsvReader *reader = (CsvReader *)self;
    Layout *fields = &self->fields;
    if (!fields->leaf_count)
        return fail(err, ERROR_USAGE, "%s is empty; schema takes a layout, or CSV or NPY to infer one from",
                    source_name(&self->source, 0));
    TypeEvidence *columns = ARENA_NEW(reader->arena, TypeEvidence, fields->leaf_count);
    Batch batch = {0};
    CsvCursor cursor;
    uint64_t rows = 0, limit = reader->base.limits.limit;
    while (rows < limit && !batch.last && csv_cut_whole_rows(reader, &batch, err) &&
           csv_cursor_open(&cursor, reader, &batch, err)) {
        batch.rows = batch.flaws.size = 0;
        while (rows + batch.rows < limit && csv_cursor_next(&cursor, err) && weigh_row(&cursor, columns, err))
            batch.rows++;
        csv_cursor_close(&cursor);
        if (err->kind || (self->flaw_log && !flaw_log_add(self->flaw_log, &batch, rows, err)))
            break;
        rows += batch.rows;
    }
    batch_free(&batch);
    for (size_t i = 0; i < fields->leaf_count; i++)
        evidence_give_type(columns[i], &fields->leaves[i]);
    return !err->kind;
}
