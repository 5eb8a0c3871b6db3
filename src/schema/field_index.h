/* schema/field_index.h: finds leaves by name: exactly, else ignoring case and outer blanks when that is unique. */
#pragma once

#include "base/arena.h"
#include "schema/layout.h"

typedef struct {
    const Leaf *leaves; /* borrowed */
    size_t count;
    const Leaf **sorted; /* by name, ignoring case and outer blanks; then as spelt */
} FieldIndex;

/* Places in a layout's `leaves`. */
typedef struct {
    size_t *items;
    size_t count;
} FieldList;

typedef enum { FIELD_FOUND, FIELD_UNKNOWN, FIELD_AMBIGUOUS } FieldMatch;

FieldIndex field_index_make(Arena *arena, const Leaf *leaves, size_t count);

/* Brings up to date an index of leaves that are only added to, and may move. It starts as all zeros. */
void field_index_extend(Arena *arena, FieldIndex *index, const Leaf *leaves, size_t count);

/* The one leaf called `name`. */
FieldMatch field_find_leaf(const FieldIndex *index, const char *name, size_t *leaf);

/* Adds to `found` the leaf called `name`, or else all the leaves of the array or record called so. */
FieldMatch field_find(Arena *arena, const FieldIndex *index, const char *name, FieldList *found);

/* One of the two tries that `field_find` makes. */
FieldMatch field_find_matching(Arena *arena, const FieldIndex *index, const char *name, bool loosely, FieldList *found);

/* These word a failed search as ERROR_USAGE. The second adds the nearest name if one is near, and the names there are;
 * it returns whether one was near. */
void field_name_failure(const char *name, FieldMatch match, Error *err);
bool field_explain(const FieldIndex *index, const char *name, FieldMatch match, Error *err);

/* "pos.x" becomes "pos.x_diff", and " v[1]" "v_diff[1]". */
const char *field_name_with_suffix(Arena *arena, const char *name, const char *suffix);

/* Where the final "[12]" of a leaf's name starts; its end if there is none. */
const char *field_subscript(const char *name);
