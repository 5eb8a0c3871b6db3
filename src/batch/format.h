/* batch/format.h: all that the rest of seam knows of a format. formats/formats.c lists the rows. */
#pragma once

#include "batch/writer_request.h"

/* Which of the input's cells a writer takes as they are spelt, rather than parsed. */
typedef enum { VERBATIM_NONE, VERBATIM_UNTYPED, VERBATIM_ALL } VerbatimRule;

struct Format {
    const char *name;          /* in --from, --to and schemas */
    const char *title;         /* in messages */
    const char *extensions[4]; /* of file names that imply it */
    bool is_binary;            /* its records have a fixed size, and every field a type */
    bool is_columnar;          /* each column has a type, and any value may be missing */

    /* Reading. `open_reader` is NULL for a format that is only written. */

    /* Takes over `source`, and reads enough of it to know the fields. `wanted` are columns that the command names,
     * which may show where a header is. Close the reader, if it is set, even if this fails. */
    bool (*open_reader)(Arena *arena, const InputRequest *request, Source source, NameList wanted, Reader **reader,
                        Error *err);
    /* Refuses input options that do not go with the format. May be NULL. */
    bool (*check_input)(const InputRequest *request, Error *err);
    bool is_own_default;           /* it is also the output, if nothing names another */
    const Format *also_read_by;    /* a format that can read its files among its own; or NULL */
    bool may_start_with_any_bytes; /* so the signature of another format proves nothing */

    /* Writing. */

    bool (*make_writer)(const WriterRequest *request, Writer **writer, Error *err);
    /* Refuses a path, or NULL for standard output, that the format cannot be written to. May be NULL. */
    bool (*check_output)(const char *path, Error *err);
    VerbatimRule verbatim;
    bool takes_only_numbers;      /* columns of text are left out, and untyped cells are parsed as numbers or times */
    bool takes_spreadsheet;       /* --spreadsheet */
    bool has_nat;                 /* it marks a missing time by NOT_A_TIME */
    const char *no_columns_error; /* NULL if output with no columns is simply empty */
    const char *why_not_in_parts; /* ends "--part cannot go with "; NULL if parts can be put end to end */
};

/* `format` is NULL for an input that has members, whose formats may differ. */
static inline bool format_is_binary(const Format *format)
{
    return format && format->is_binary;
}

static inline bool format_is_text(const Format *format)
{
    return !format->is_binary && !format->is_columnar;
}
