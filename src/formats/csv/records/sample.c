#include "formats/csv/records/sample.h"

#include "formats/csv/chunks/pending.h"
#include "formats/csv/chunks/whole_rows.h"
#include "formats/csv/records/cursor.h"
#include "formats/text/cells/contents.h"

#include <sys/param.h>

enum { SAMPLE_ROWS = 1000, MOST_FLAWED_BYTES = 16 << 20 };

/* Sets `all_shown` if every awaited column has had a value by now. */
static bool sample_row(const CsvCursor *cursor, const bool *awaited, ColumnSample *samples, bool *all_shown, Error *err)
{
    const CsvReader *reader = cursor->reader;
    *all_shown = awaited != NULL;
    for (size_t column = 0; column < reader->base.fields.leaf_count; column++) {
        ColumnSample *sample = &samples[column];
        Span cell;
        if (reader->base.fields.leaves[column].type != TYPE_NUMBER)
            continue;
        if (!csv_cursor_text(cursor, column, &cell, err))
            return false;
        cell_sample(&reader->slots, (STRING){cursor->batch->text.data + cell.offset, cell.length}, sample);
        *all_shown &= sample->has_value || (awaited && !awaited[column]);
    }
    return true;
}

/* The sampled batch at `index`, which is read if need be; NULL after the last, or after an error. */
static Batch *early_batch(CsvReader *reader, size_t index, Error *problem)
{
    if (index == reader->sampled_count && !(index && reader->sampled[index - 1].last) && !reader->sample_error.kind) {
        Batch batch = {0};
        if (csv_cut_whole_rows(reader, &batch, &reader->sample_error))
            *ARENA_PUSH(reader->arena, reader->sampled, reader->sampled_count) = batch;
        else
            batch_free(&batch);
    }
    if (index < reader->sampled_count)
        return &reader->sampled[index];
    *problem = reader->sample_error;
    return NULL;
}

/* Whether the sample must do without the batch at `index`, because a slow pipe does not bring it in time. */
static bool comes_too_late(const CsvReader *reader, size_t index)
{
    const Source *source = &reader->base.source;
    return reader->base.sample_deadline && index && index == reader->sampled_count && source->is_slow &&
           !csv_rows_size(reader) && !source_has_more_by(source, reader->base.sample_deadline);
}

void csv_sample(Reader *self, const bool *awaited, ColumnSample *samples, Error *problem)
{
    CsvReader *reader = (CsvReader *)self;
    uint64_t rows_left = MIN(SAMPLE_ROWS, reader->base.limits.limit);

    for (size_t index = 0, flawed_bytes = 0; rows_left && flawed_bytes < MOST_FLAWED_BYTES && !problem->kind; index++) {
        Batch *batch = comes_too_late(reader, index) ? NULL : early_batch(reader, index, problem);
        CsvCursor cursor;
        if (!batch || !csv_cursor_open(&cursor, reader, batch, problem))
            break;
        bool all_shown;
        uint64_t rows_before = rows_left;
        while (rows_left && csv_cursor_next(&cursor, problem) &&
               sample_row(&cursor, awaited, samples, &all_shown, problem))
            rows_left = all_shown ? 0 : rows_left - 1;
        batch->text.size = cursor.end; /* drops what unquoting appended */
        csv_cursor_close(&cursor);
        /* Rows without end that give no record must not fill the memory, but flaws are still to be counted. */
        if (rows_left == rows_before && batch->flaws.size)
            flawed_bytes += batch->text.size + sizeof *batch;
        else if (rows_left == rows_before && !problem->kind)
            buffer_free(&batch->text);
        buffer_free(&batch->flaws);
    }
}
