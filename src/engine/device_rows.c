#include "engine/device_rows.h"

#include <sys/param.h>

bool device_fetch_rows(ParsedOnDevice *parsed, Runner *runner, Batch *batch, size_t first, Error *err)
{
    size_t end = MIN(parsed->unfetched, batch->rows);
    parsed->unfetched = MIN(first, end);
    return first >= end || runner->device->fetch_rows(runner, first, end, batch->records.data + batch->lead,
                                                      (uint32_t *)batch->lines.data, err);
}

bool device_parse(ParsedOnDevice *parsed, Runner *runner, const Reader *reader, Batch *batch, Error *err)
{
    TextOutcome outcome;
    if (!batch->text.size || !runner->device->parse(runner, batch->start.file, &batch->text, &outcome, err) ||
        outcome.declined || !buffer_reset(&batch->records, batch->lead + outcome.rows * reader->stride, err) ||
        !buffer_reset(&batch->lines, outcome.rows * sizeof(uint32_t), err))
        return false;
    batch->rows = parsed->unfetched = outcome.rows;
    parsed->text_size = batch->text.size;
    if (device_fetch_rows(parsed, runner, batch, batch->rows - MIN(batch->rows, parsed->rows_wanted), err))
        return true;
    batch->rows = 0;
    return false;
}
