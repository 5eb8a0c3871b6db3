/* formats/columnar/type.h: the types of columns in Parquet and Arrow files.
 *
 * A file's schema is a tree. Its leaves, numbered depth first, are its columns:
 *
 *     id: i64, pos: struct {x: f32, y: f32}, tags: list      columns 0 id, 1 pos.x, 2 pos.y, 3 tags (unsupported)
 */
#pragma once

#include "base/arena.h"
#include "schema/scalar.h"

#include <stdint.h>
#include <string.h>

static inline bool string_equals(STRING a, STRING b)
{
    return a.length == b.length && (!a.length || memcmp(a.bytes, b.bytes, a.length) == 0);
}

static inline STRING string_of(const char *text)
{
    return (STRING){(const uint8_t *)text, strlen(text)};
}

/* The comments say what one value is in an Array (array.h). Numbers are in the host's byte order. */
typedef enum {
    COLUMN_NULL,        /* nothing: every value is null */
    COLUMN_SCALAR,      /* a `scalar` from TYPE_BOOL to TYPE_F64, but not TYPE_BF16; a bool is a byte, 0 or 1 */
    COLUMN_TEXT,        /* UTF-8 of any length */
    COLUMN_BYTES,       /* bytes of any length */
    COLUMN_FIXED_BYTES, /* `size` bytes */
    COLUMN_DATE,        /* an i32 of UNIT_D, or an i64 of UNIT_MS, since 1970 */
    COLUMN_TIMESTAMP,   /* an i64 of `unit` since 1970, from UNIT_S to UNIT_NS */
    COLUMN_TIME_OF_DAY, /* an i32 of UNIT_S or UNIT_MS, or an i64 of UNIT_US or UNIT_NS */
    COLUMN_DURATION,    /* an i64 of `unit` */
    COLUMN_DECIMAL,     /* a signed integer of 4, 8, 16 or 32 bytes, times 10^-`scale` */
    COLUMN_UNSUPPORTED, /* never decoded. It is one column, whatever it holds */
    COLUMN_STRUCT,      /* no column itself */
    COLUMN_FIXED_LIST,  /* no column itself: `list_size` values of its one child */
} ColumnKind;

/* How Arrow stores text or bytes. An Array has one form for all three. */
typedef enum { ARROW_TEXT_PLAIN, ARROW_TEXT_LARGE, ARROW_TEXT_VIEW } ArrowTextForm;

typedef struct {
    STRING key, value;
} Annotation;

/* How much of an Arrow record batch a type takes, with all that is within it. */
typedef struct {
    size_t nodes, buffers;
    size_t views; /* columns of views, each of which has any number of further buffers */
} ArrowParts;

enum { MAX_COLUMN_DEPTH = 64 }; /* of a column below the root; a format must refuse a deeper schema */

/* Everything it points to lives in an arena. Zero is a fit value for each member that its kind does not name. */
typedef struct ColumnType ColumnType;
struct ColumnType {
    const char *name; /* within its parent */
    ColumnKind kind;
    bool is_nullable;
    uint32_t size; /* bytes of a value; 0 for null, text, bytes and the last three kinds */

    ScalarType scalar;
    TimeUnit unit;
    const char *zone; /* of a timestamp: "UTC", "Europe/Paris" or "+02:00"; NULL if it has none */
    int precision, scale;
    const char *unsupported; /* what it is, in a message: "a list" */

    ColumnType *children;
    size_t child_count;
    uint32_t list_size;

    /* What only Arrow tells apart. Parquet keeps it in the Arrow schema among its metadata (arrow_schema.h). */
    ArrowTextForm text_form;
    struct {
        bool is_used, is_ordered;
        ScalarType index;
        int64_t id;
        ArrowParts parts; /* of the values */
    } dictionary;         /* the other members describe its values */
    ArrowParts arrow_parts;
    Annotation *annotations;
    size_t annotation_count;

    const void *native; /* for the format that read the type, such as Parquet's own description of it; or NULL */
};

/* A leaf of a schema. */
typedef struct {
    const char *name;        /* "pos.x" */
    const ColumnType *type;  /* the last of `path` */
    const ColumnType **path; /* from a child of the root down to the leaf */
    size_t depth;            /* the length of `path` */
    size_t values_per_row;   /* 1, unless it is within fixed-size lists */
} SchemaColumn;

typedef struct {
    ColumnType root; /* a struct */
    SchemaColumn *columns;
    size_t column_count;
} ColumnSchema;

/* Lists the columns of `root`. Fails if a row would have more than MAX_LEAVES values, or their names are too long. */
MUST_CHECK bool column_schema_make(Arena *arena, ColumnType root, ColumnSchema *schema, Error *err);

#define EXTENSION_NAME_KEY "ARROW:extension:name" /* among the annotations */

bool column_is_extension(const ColumnType *type, const char *name);

static inline bool column_type_varies(const ColumnType *type)
{
    return type->kind == COLUMN_TEXT || type->kind == COLUMN_BYTES;
}

/* A timestamp with no zone is what some clock showed. Under --tz, that is the zone's clock. */
static inline bool column_has_clocks(const ColumnType *type)
{
    return type->kind == COLUMN_TIMESTAMP && !type->zone;
}
