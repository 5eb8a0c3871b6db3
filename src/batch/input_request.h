/* batch/input_request.h: what the user asked to read, and how. A format opens its reader from this. */
#pragma once

#include "batch/dialect.h"
#include "batch/reader.h"
#include "schema/name_list.h"

#define NO_HEADER_BYTES UINT64_MAX

typedef struct Format Format;

/* --bad-rows */
typedef enum { BAD_ROWS_STOP, BAD_ROWS_SKIP, BAD_ROWS_KEEP } BadRows;

/* The options for text. Text output follows them too. */
typedef struct {
    int separator; /* MARK_NONE: each file's is recognised from its header */
    int quote;
    int comment;
    int escape;
    bool trims;
    bool no_header;
    bool keep_blank;
    uint64_t skip_lines;
    uint64_t skip_last;
    uint64_t header_rows; /* 0 unless --header-rows is given */
    BadRows bad_rows;
    NameList nulls;
    NumberStyle style;
    const char *time_format; /* NULL for ISO 8601 */
    const char *encoding;    /* NULL for UTF-8 */
    bool uses_vectors;       /* the processor can run the VECTOR_SOURCES of cpu/sets.mk, and --isa allows it */
    bool uses_vbmi2;         /* likewise for its VBMI2_OBJECTS */
    bool is_in_parts;        /* --part is given, so advice must name nothing that it refuses */
} TextOptions;

typedef enum { ROLE_ALONE, ROLE_MAIN, ROLE_ZIP, ROLE_ASOF } InputRole;

typedef struct InputRequest {
    NameList paths;         /* at least one once resolved; none under --zip */
    const Format *format;   /* --from; once resolved, NULL only if there are `members` */
    bool is_format_guessed; /* --from was not given, so a file that is plainly of another format is refused */

    const char *schema_name; /* -s */
    const char *types;       /* -t */
    bool packed;
    uint64_t header_bytes; /* or NO_HEADER_BYTES */
    const Layout *schema;  /* loaded from -s or -t; NULL without them */

    const char *zone_name;   /* --tz */
    const struct Zone *zone; /* loaded from --tz (number/zone.h); NULL without it */

    TextOptions text;
    ReadLimits limits;

    const char *every; /* --every: FIELD=STEP */

    /* Under --zip, --asof and --every, each input has a request of its own: the main one or those of --zip, and then
     * those of --asof. */
    struct InputRequest *members;
    size_t member_count;

    /* Of a member. */
    InputRole role;
    const char *name;              /* NULL for the main input */
    const char *on_main, *on_file; /* for --asof: the fields that --on names */
    bool borrows_schema; /* for --asof: `schema` is the main input's, so it may name columns that are not here */
} InputRequest;

/* Whether the input, or the one that it is part of, is files side by side. */
static inline bool input_is_zipped(const InputRequest *input)
{
    return (input->member_count ? input->members : input)->role == ROLE_ZIP;
}

static inline bool input_has_asof(const InputRequest *input)
{
    return input->member_count && input->members[input->member_count - 1].role == ROLE_ASOF;
}

/* What --asof and --every need to know of the command. */
typedef struct {
    NameList by, keys; /* --by and -k */
    NameList lets;     /* the names of -e */
} KeyNames;
