/* batch/input_request.h: what the user asked to read, and how. A format opens its reader from this. */
#pragma once

#include "batch/dialect.h"
#include "batch/reader.h"
#include "schema/name_list.h"

#define NO_HEADER_BYTES UINT64_MAX

typedef struct Format Format;

/* The options for text. Text output follows them too. */
typedef struct {
    int separator; /* MARK_NONE: each file's is recognised from its header */
    int quote;
    int comment;
    bool no_header;
    bool keep_blank;
    uint64_t skip_lines;
    NameList nulls;
    NumberStyle style;
    const char *time_format; /* NULL for ISO 8601 */
    const char *encoding;    /* NULL for UTF-8 */
    bool uses_vectors;       /* the processor can run the VECTOR_SOURCES of cpu/sets.mk, and --isa allows it */
} TextOptions;

typedef struct InputRequest {
    NameList paths;         /* at least one once resolved; none under --zip */
    const Format *format;   /* --from; once resolved, NULL only under --zip */
    bool is_format_guessed; /* --from was not given, so a file that is plainly of another format is refused */

    const char *schema_name; /* -s */
    const char *types;       /* -t */
    bool packed;
    uint64_t header_bytes; /* or NO_HEADER_BYTES */
    const Layout *schema;  /* loaded from -s or -t; NULL without them */

    TextOptions text;
    ReadLimits limits;

    NameList zip_names;
    struct InputRequest *zipped; /* one for each of `zip_names` */
    bool is_zip_input;           /* this request is in another's `zipped` */
} InputRequest;
