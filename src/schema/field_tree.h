/* schema/field_tree.h: the tree of fields that JSON, -t or an NPY header declares. Private to schema/. */
#pragma once

#include "base/arena.h"
#include "schema/layout.h"
#include "schema/name_list.h"

enum {
    MAX_DEPTH = 32,            /* records within records, counting the top one */
    MAX_NAME_BYTES = 32 << 20, /* the full names of all leaves together */
};

/* The space that one element of a field takes. A field that is no array has one element. */
typedef struct {
    uint32_t size;
    uint32_t align;
    size_t leaf_count;
    size_t name_bytes; /* its leaves' names, less the element's own: ".x" and ".y" make 4 */
} Footprint;

/* A value, a record, or an array of either. No number here may pass MAX_RECORD_BYTES; 0 means "not declared". */
typedef struct Field Field;
struct Field {
    const char *name;    /* borrowed */
    const Field *parent; /* NULL for the top record */
    uint32_t count;      /* of elements; for char, of bytes, unless it has a `text_size` */
    bool has_offset;
    uint32_t offset; /* within `parent`; `field_tree_arrange` sets it unless it is declared */
    bool big_endian; /* declared or inherited */

    ScalarType type;   /* of a value */
    bool is_timestamp; /* an i64 that must be given a unit */
    TimeUnit unit;
    bool has_nat;
    bool keeps_nuls;
    uint32_t text_size; /* of each element of an array of char, which only NPY can declare */

    Field *fields; /* of a record, which has at least one; NULL for a value */
    size_t field_count;
    bool packed;
    uint32_t align;
    uint32_t size;

    Footprint element; /* set by `field_tree_arrange` */
};

/* The field that an error is about. The parser of each syntax turns it into a position in its own source. */
typedef struct {
    const Field *field;
    const char *key; /* "size"; NULL for the field as a whole */
} BadField;

static inline bool field_is_array(const Field *field)
{
    return field->count && (field->fields || field->type != TYPE_CHAR || field->text_size);
}

static inline uint32_t field_element_count(const Field *field)
{
    return field_is_array(field) ? field->count : 1;
}

/* The offset just past an arranged field, within its parent. */
static inline uint64_t field_end(const Field *field)
{
    return field->offset + (uint64_t)field->element.size * field_element_count(field);
}

/* Sets the field's type from its name in a schema. */
MUST_CHECK bool field_set_type(Field *field, const char *name, size_t length, Error *err);

/* Sets a timestamp's unit from its name, before or after the type is set. */
MUST_CHECK bool field_set_unit(Field *field, const char *name, size_t length, Error *err);

/* Checks that a timestamp has a unit, and that no other type has. `example` shows how the source's syntax gives one. */
MUST_CHECK bool field_check_unit(const Field *field, const char *example, Error *err);

/* Sets every offset and footprint, and enforces the limits. Arrays are not expanded, so a huge one costs nothing. */
MUST_CHECK bool field_tree_arrange(Arena *scratch, Field *record, BadField *bad, Error *err);

/* Arranges the tree, then sets the leaves, stride, alignment and tree of `layout`, which keeps no pointer into
 * `scratch`. */
MUST_CHECK bool field_tree_flatten(Arena *arena, Arena *scratch, Field *top, Layout *layout, BadField *bad, Error *err);

/* The layout's own tree, or else a flat record of its leaves, in which v[0], v[1]... become an array. NULL, with `err`
 * set, if the layout has a string or two leaves of one name. */
const Field *field_tree_of(Arena *arena, const Layout *layout, Error *err);

/* The fields of a record, sorted by offset. */
const Field **field_members_by_offset(Arena *arena, const Field *record);
