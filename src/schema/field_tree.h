/* schema/field_tree.h: a record as JSON, -t or an NPY header declares it, and its way to a Layout. Private to schema/.
 */
#pragma once

#include "base/arena.h"
#include "schema/layout.h"
#include "schema/name_list.h"

enum {
    MAX_DEPTH = 32,            /* records within records, counting the top one */
    MAX_NAME_BYTES = 32 << 20, /* the full names of all leaves together */
};

/* What one element of a field takes: the whole field, unless it is an array. */
typedef struct {
    uint32_t size;
    uint32_t align;
    size_t leaf_count;
    size_t name_bytes; /* of its leaves' names, past the element's own: ".x" and ".y" make 4 */
} Footprint;

/* A value, a record, or an array of either. No number here may pass MAX_RECORD_BYTES; 0 means "not declared". */
typedef struct Field Field;
struct Field {
    const char *name;    /* borrowed */
    const Field *parent; /* NULL for the top record */
    uint32_t count;      /* of elements; for char, of bytes, unless it has a `text_size` */
    bool has_offset;
    uint32_t offset; /* within `parent`; arranging sets it where it is not declared */
    bool big_endian; /* declared or inherited */

    ScalarType type;   /* of a value */
    bool is_timestamp; /* an i64 that must be given a unit */
    TimeUnit unit;
    bool has_nat;
    uint32_t text_size; /* of each element of an array of char, which only NPY can declare */

    Field *fields; /* of a record, which has at least one; NULL for a value */
    size_t field_count;
    bool packed;
    uint32_t align;
    uint32_t size;

    Footprint element; /* set by arranging */
};

/* Where a tree is wrong. The message names the field, but only the reader knows how to point into its source. */
typedef struct {
    const Field *field;
    const char *key; /* "size"; NULL for the field as a whole */
} Culprit;

static inline bool field_is_array(const Field *field)
{
    return field->count && (field->fields || field->type != TYPE_CHAR || field->text_size);
}

static inline uint32_t field_element_count(const Field *field)
{
    return field_is_array(field) ? field->count : 1;
}

/* Within its parent, once it is arranged. */
static inline uint64_t field_end(const Field *field)
{
    return field->offset + (uint64_t)field->element.size * field_element_count(field);
}

/* Set the type and the unit from their names in a schema, in either order. */
MUST_CHECK bool field_set_type(Field *field, const char *name, size_t length, Error *err);
MUST_CHECK bool field_set_unit(Field *field, const char *name, size_t length, Error *err);

/* Once both are read: a timestamp has a unit, and nothing else has. `example` shows how the source gives one. */
MUST_CHECK bool field_check_unit(const Field *field, const char *example, Error *err);

/* Sets every offset and extent, and enforces the limits. Arrays are not expanded, so a huge one costs nothing. */
MUST_CHECK bool field_tree_arrange(Arena *scratch, Field *record, Culprit *culprit, Error *err);

/* Arranges the tree, then sets all of `layout` that it decides, which keeps nothing of `scratch`. */
MUST_CHECK bool field_tree_flatten(Arena *arena, Arena *scratch, Field *top, Layout *layout, Culprit *culprit,
                                   Error *err);

/* The layout's own tree, or else one record of its leaves, in which v[0], v[1]... are an array. NULL if it has a
 * string, or two leaves of one name. */
const Field *field_tree_of(Arena *arena, const Layout *layout, Error *err);

/* The fields of a record, by offset. */
const Field **field_members_in_place(Arena *arena, const Field *record);

/* A name, and the position of its bearer in the order declared. */
