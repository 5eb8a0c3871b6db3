/* formats/columnar/input.h: what a columnar format implements in order to be read.
 *
 * A file is a sequence of row groups. In a row group each column is a sequence of pages, which need not end at the same
 * rows as those of other columns. The shared reader cuts row groups into batches, asks only for the pages that it
 * needs, has each decoded once by whichever worker comes first, and releases it when its rows are done.
 *
 * Messages give only the cause. The shared reader adds the file, the row group and the column.
 */
#pragma once

#include "batch/input_request.h"
#include "formats/columnar/array.h"

typedef struct ColumnarFile ColumnarFile;

/* Calls for different columns, and for different pages of one column, may run at the same time on any threads. */
typedef struct RowGroup RowGroup;
struct RowGroup {
    ColumnarFile *file;
    uint64_t rows;
    uint64_t stored_bytes; /* its share of the file, for progress; 0 if it was read by `source_read`, which counts */

    /* Appends a uint64_t to `page_rows` for each of the column's pages: its rows. They must add up to `rows`, which the
     * caller checks. It is called at most once for a column, and before any of its pages is decoded. */
    bool (*list_pages)(RowGroup *self, size_t column, Buffer *page_rows, Error *err);
    /* Gives the page's values: `values_per_row` for each of its rows. A page may be asked for a second time. */
    bool (*decode_page)(RowGroup *self, size_t column, size_t page, Array *values, Error *err);
    void (*close)(RowGroup *self); /* on any thread; arrays that it has given stay valid */
};

struct ColumnarFile {
    ColumnSchema schema;
    bool has_index; /* it says where its row groups are, so `next_group` is quick; --part needs that */
    const bool
        *is_used;     /* set by the shared reader before `next_group`: for each column, whether it may be asked for */
    const char *note; /* a warning that the last `next_group` may set; a constant string */

    /* Gives the next row group, or NULL after the last. One thread at a time, which others wait for, so it should read
     * no more than it must. */
    bool (*next_group)(ColumnarFile *self, RowGroup **group, Error *err);
    void (*close)(ColumnarFile *self); /* on any thread, after all its row groups */
};

typedef struct {
    const char *group_title; /* in messages: "row group" */
    /* Opens the current file of `source`, of which nothing has been read. The source moves on to the next file after
     * the last `next_group`, so row groups that read by position need a descriptor of their own (`source_take_range`).
     * `arena` lasts until the file is closed, and serves only this call and `next_group`. On failure nothing is left
     * open. */
    bool (*open_file)(Arena *arena, Source *source, ColumnarFile **file, Error *err);
    bool has_slow_pages; /* decoding a page usually takes longer than computing with its rows */
} ColumnarInput;

/* The body of a columnar Format's `open_reader`. */
MUST_CHECK bool columnar_reader_open(Arena *arena, const InputRequest *request, Source source,
                                     const ColumnarInput *input, Reader **reader, Error *err);

/* The `check_input` of a columnar Format. */
MUST_CHECK bool columnar_check_input(const InputRequest *request, Error *err);
