/* formats/csv/read_back.h: output that a reader would take for something else, and the quotes that prevent it.
 *
 * Cells pass through as they were written, but a cell may mean something else in a new place:
 *
 *     a;b    --select a    a        with one column, nothing shows the separator, so a comma would be taken for it
 *     1,5;x                "1,5"
 */
#pragma once

#include "formats/text/text_writer.h"

#include <stdatomic.h>

typedef struct {
    Dialect dialect;   /* of the output */
    bool lacks_quotes; /* --quote none, so nothing can be mended */
    bool keeps_blank;  /* --keep-blank, so a blank row reads back */
    bool checks_rows;  /* some row may need quotes */
    int lone_mark;     /* for output of one column: the separator that a reader would assume; else MARK_NONE */
    char first_marks[sizeof "\t;|,\r"]; /* bytes that would mislead a reader if the first row had them bare */

    /* What has been written under `lacks_quotes`. Any thread may set these. */
    atomic_bool has_blank_row, has_misread_row;
} ReadBack;

/* `separator_is_named` says that a reader of the output will be told the separator, by an option or a file's name. */
void read_back_open(ReadBack *read_back, const WriterRequest *request, const TextOutput *output,
                    bool separator_is_named);

/* Whether `read_back_append` might change some row of the tile, which has `count` columns. */
bool read_back_may_change(const ReadBack *read_back, const RowTile *tile, size_t count);

/* Appends `row`, which has no line end, with quotes round each bare cell that needs them where it stands. */
MUST_CHECK bool read_back_append(ReadBack *read_back, STRING row, bool is_first, Buffer *out, Error *err);

/* The note on rows that no quotes could mend, or NULL. */
const char *read_back_note(const ReadBack *read_back);
