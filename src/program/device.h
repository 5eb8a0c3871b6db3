/* program/device.h: what a runner with memory of its own can do besides running, so that a batch need not leave it.
 *
 *     text up -> parse -> run -> print -> text down
 *                  |       |
 *             fetch_rows   fetch_outputs       for the halo, errors and other formats
 */
#pragma once

#include "kernels/device/csv_launch.h"
#include "program/backend.h"

/* The reader's and the writer's work, as kernels/device/csv_launch.h describes it. */
struct TextTables {
    bool parses;
    const CellStep *steps;
    size_t step_count;
    STRING nulls;

    const PrintedColumn *columns;
    size_t column_count; /* 0 if the host prints */
    PrintFormat print_format;
};

/* What these leave on the device lasts until the runner's next batch. If a summary is `declined`, the host must do that
 * step itself. */
struct Device {
    /* Turns `text`, which is whole rows, into records, and appends whatever else they point to. */
    bool (*parse)(Runner *runner, const RowFormat *format, Buffer *text, TextSummary *summary, Error *err);
    /* Copies those records from `first` up to `end`, and their lines, to the same places in `records` and `lines`. */
    bool (*fetch_rows)(Runner *runner, size_t first, size_t end, uint8_t *records, uint32_t *lines, Error *err);

    /* After a `run` that was given no outputs. */
    bool (*fetch_outputs)(Runner *runner, size_t rows, void *const *outputs, Error *err);
    /* Instead of such a `run`: rows that were computed elsewhere. The outputs that are printed have no STRINGs. */
    bool (*put_rows)(Runner *runner, const Slice *slice, size_t stride, void *const *outputs, Error *err);

    /* Replaces `out` by the text of those of the `count` rows from `first` on that are kept. */
    bool (*print)(Runner *runner, size_t first, size_t count, Buffer *out, TextSummary *summary, Error *err);
};

static inline bool backend_parses(const Backend *backend)
{
    return backend->text && backend->text->parses;
}

static inline bool backend_prints(const Backend *backend)
{
    return backend->text && backend->text->column_count;
}
