/* schema/layout.h: a record's tree of fields, flattened to leaves. */
#pragma once

#include "base/arena.h"
#include "schema/header_keys.h"

#include <stdint.h>

enum {
    MAX_LEAVES = 1 << 18,
    MAX_RECORD_BYTES = 64 << 20, /* also the longest CSV row */
};

#define NOT_A_TIME INT64_MIN /* NumPy's NaT */

typedef struct {
    const char *name; /* "pos.x", "accel[1]" */
    ScalarType type;
    uint32_t offset; /* from the start of the top record; maybe unaligned */
    uint32_t size;   /* in bytes; 0 for a string, which has no binary form */
    bool big_endian;
    bool has_nat;                     /* a timestamp of an NPY file, which is missing where it is NOT_A_TIME */
    bool keeps_nuls;                  /* a char of an NPY file, in which only the NULs at the end are padding */
    TimeUnit unit;                    /* makes an i64 a timestamp */
    const struct StoredField *stored; /* its type in a Parquet or Arrow file (formats/columnar/field.h); else NULL */
} Leaf;

/* Whether a column of the input has no declared type, so that each use reads its cells as it needs them. Ask only of an
 * input's leaf: in a computed one, TYPE_NUMBER may also mean an exact decimal. */
static inline bool leaf_is_untyped(const Leaf *leaf)
{
    return leaf->type == TYPE_NUMBER && !leaf->stored;
}

/* The layout of a record. Everything it points to lives in an arena. */
typedef struct {
    const char *name; /* may be NULL */
    Leaf *leaves;     /* in the order declared */
    size_t leaf_count;
    uint32_t stride; /* bytes from one record to the next */
    uint32_t align;
    uint64_t header_bytes;
    const HeaderKeys *header_keys; /* NULL if nothing is read from a file's header */
    const char *format;            /* the name of the format that the layout is for, or NULL */
    const struct Field *tree;      /* the source of the leaves; NULL if they were added one by one */
} Layout;

/* Whether two leaves store values in the same way. Their offsets and names do not matter. */
static inline bool leaf_has_same_type(const Leaf *a, const Leaf *b)
{
    return a->type == b->type && a->size == b->size && a->unit == b->unit && a->big_endian == b->big_endian;
}

/* Whether two layouts have the same stride and the same leaves. */
bool layout_equals(const Layout *a, const Layout *b);

/* Gives the leaves, whose sizes are set, the offsets of a flat C struct; sets `stride` and `align`.
 * False if the record would pass MAX_RECORD_BYTES. */
bool layout_arrange_as_c(Layout *layout);

/* The smallest stride that holds the fields of a layout that has a tree. */
uint32_t layout_least_stride(const Layout *layout);

/* Gives a layout that has a tree another stride, which holds its fields. */
void layout_set_stride(Arena *arena, Layout *layout, uint32_t stride);

/* The limit on `header_bytes`. cJSON holds numbers as doubles, which from 2^53 on cannot tell all integers apart. */
#define MAX_HEADER_BYTES ((UINT64_C(1) << 53) - 1)
