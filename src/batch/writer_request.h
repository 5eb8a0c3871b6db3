/* batch/writer_request.h: what a format makes its writer from. The planner fills it in. */
#pragma once

#include "batch/input_request.h"
#include "batch/writer.h"

#define COMPUTED_COLUMN SIZE_MAX

typedef struct {
    const char *name;
    size_t input_field; /* the reader's field that is written unchanged, or COMPUTED_COLUMN */
    bool is_untyped;    /* it holds cells that have no declared type */
    bool has_own_cells; /* it holds cells of inputs that have the output's format, and of no others */
} RequestedColumn;

typedef struct WriterRequest WriterRequest;
struct WriterRequest {
    Arena *arena;
    const InputRequest *input;
    Reader *reader; /* no chunk has been taken from it yet */
    const RequestedColumn *columns;
    size_t column_count;

    const char *path;     /* -o, or NULL */
    bool has_header;      /* neither --no-header nor --no-header-out */
    bool spreadsheet;     /* --spreadsheet */
    int precision;        /* --precision, or -1 */
    const char *fill;     /* --fill, or NULL */
    bool has_select;      /* --select chose the columns */
    bool has_row_number;  /* --row-number; without --select, it is the first column */
    bool replaces;        /* --replace put results in the place of their fields */
    bool patches_records; /* so the columns are those of binary input, whose records are changed where they lie */
    bool keeps_every_row;
    bool follows_input; /* each row of input reaches `encode` once, under its own number, soon after it is read */
    bool is_later_part; /* under --part, another part's output comes before this one's */
    bool wants_layout;  /* --schema-out needs the writer's `layout` */

    /* Makes the records or the program hold a column, and says where the writer will find it. */
    OutputColumn (*bind_column)(const WriterRequest *self, size_t index);
    /* Gives a leaf for each column, with a type but no offset. An untyped column gets what its first rows suggest. */
    bool (*type_columns)(const WriterRequest *self, Layout *layout, Error *err);
};

/* As `layout_arrange_as_c`, with a message. */
MUST_CHECK static inline bool arrange_output_record(Layout *layout, Error *err)
{
    return layout_arrange_as_c(layout) ||
           fail(err, ERROR_USAGE, "an output record would be larger than %d MiB", MAX_RECORD_BYTES >> 20);
}
