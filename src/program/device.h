/* program/device.h: what a runner with memory of its own can do besides running, so that a batch need not leave it.
 *
 *     text up -> parse -> run -> print -> text down
 *        |         |       |
 *  fetch_text  fetch_rows  fetch_outputs       for the halo, errors and other formats
 */
#pragma once

#include "batch/device_tables.h"
#include "program/backend.h"

/* The parsing and printing that a back end takes over from the host. */
struct TextTables {
    DeviceParser parser;
    DevicePrinter printer;
};

/* What came of parsing or printing one batch. */
typedef struct {
    size_t rows;
    size_t lines;        /* line ends in the text that was parsed */
    size_t added;        /* bytes that parsing put after the text on the device, for the records to point to */
    bool declined;       /* the text has an error or is unusual, so the host must do this step */
    bool may_have_holes; /* parsing may have skipped a blank row that the host is to list as a flaw */
} TextOutcome;

/* Gives a device its text piece by piece, so that the host never holds all of it. */
typedef struct TextFeed TextFeed;
struct TextFeed {
    bool (*read)(TextFeed *self, size_t offset, size_t size, uint8_t *out, Error *err);
};

/* Whatever a step leaves on the device lasts until the runner's next batch. */
struct Device {
    /* Turns `text`, which is whole rows of input number `file`, into records on the device. Unless `feed` is NULL, the
     * bytes come from there, and `text` gives only their number. */
    bool (*parse)(Runner *runner, size_t file, STRING text, TextFeed *feed, TextOutcome *outcome, Error *err);
    /* Copies the bytes [first, end) of the parsed text to the same offsets in `text`. */
    bool (*fetch_text)(Runner *runner, size_t first, size_t end, uint8_t *text, Error *err);
    /* Copies the parsed rows [first, end) to the same indexes in `records`, and their line numbers to `lines`. */
    bool (*fetch_rows)(Runner *runner, size_t first, size_t end, uint8_t *records, uint32_t *lines, Error *err);
    /* Copies to the host the first `rows` results of a `run` that was given no outputs. */
    bool (*fetch_outputs)(Runner *runner, size_t rows, void *const *outputs, Error *err);
    /* Uploads records and results that the host has, for `print`. No printed output may be a STRING. */
    bool (*put_rows)(Runner *runner, const Slice *slice, size_t stride, void *const *outputs, Error *err);
    /* Replaces `out` by the text of the kept rows among the first `count`. */
    bool (*print)(Runner *runner, size_t count, Buffer *out, TextOutcome *outcome, Error *err);
};

static inline bool backend_parses(const Backend *backend)
{
    return backend->text && backend->text->parser.tables;
}

static inline bool backend_prints(const Backend *backend)
{
    return backend->text && backend->text->printer.tables;
}
