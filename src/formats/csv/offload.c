#include "formats/csv/offload.h"

#include "formats/csv/tables.h"

#include <sys/param.h>

enum { MAX_DEVICE_TEXT = INT32_MAX };

bool batch_fetch_rows(Batch *batch, size_t first, Error *err)
{
    size_t end = MIN(batch->rows_missing, batch->rows);
    batch->rows_missing = MIN(first, end);
    return first >= end ||
           batch->parser->device->fetch_rows(batch->parser, first, end, batch->records.data + batch->lead,
                                             (uint32_t *)batch->lines.data, err);
}

bool csv_decode_on_device(const CsvReader *reader, Batch *batch, Error *err)
{
    const CsvFile *file = &reader->files[batch->start.file];
    RowFormat format = {.marks = marks_of(&file->dialect),
                        .output = marks_of(&reader->output),
                        .columns = (U32)reader->base.fields.leaf_count,
                        .stride = (U32)reader->base.stride,
                        .keeps_blank = reader->options.keep_blank,
                        .decimal_comma = reader->options.style.decimal_comma};
    TextSummary summary;
    if (!batch->parser || !batch->text.size || batch->text.size > MAX_DEVICE_TEXT || file->order ||
        !suits_device(&file->dialect) ||
        !batch->parser->device->parse(batch->parser, &format, &batch->text, &summary, err) || summary.declined ||
        !buffer_reset(&batch->records, batch->lead + summary.rows * format.stride, err) ||
        !buffer_reset(&batch->lines, summary.rows * sizeof(uint32_t), err))
        return false;
    batch->rows = batch->rows_missing = summary.rows;
    batch->text_on_device = batch->text.size;
    if (batch_fetch_rows(batch, batch->rows - MIN(batch->rows, batch->rows_wanted), err))
        return true;
    batch->rows = 0;
    return false;
}
