/* schema/field_index.h: finds leaves by name: exactly, else ignoring case and outer blanks when that is unique. */
#pragma once

#include "base/arena.h"
#include "schema/layout.h"

typedef struct {
    const Leaf *leaves; /* borrowed */
    size_t count;
    const Leaf **sorted; /* by name, ignoring case and outer blanks; ties by exact name */
} FieldIndex;

/* Indexes into a layout's `leaves`. */
typedef struct {
    size_t *items;
    size_t count;
} FieldList;

typedef enum { FIELD_FOUND, FIELD_UNKNOWN, FIELD_AMBIGUOUS } FieldMatch;

FieldIndex field_index_make(Arena *arena, const Leaf *leaves, size_t count);

/* Adds to the index the leaves that were appended since the last call. `leaves` may have moved. An index of all zeros
 * is empty. */
void field_index_extend(Arena *arena, FieldIndex *index, const Leaf *leaves, size_t count);

/* Sets `leaf` to the index of the one leaf called `name`. */
FieldMatch field_find_leaf(const FieldIndex *index, const char *name, size_t *leaf);

/* Adds to `found` the leaf called `name`, or else all the leaves of the array or record called so. */
FieldMatch field_find(Arena *arena, const FieldIndex *index, const char *name, FieldList *found);

/* As `field_find`, but with one kind of match only: exact, or `loosely`, ignoring case and outer blanks. */
FieldMatch field_find_matching(Arena *arena, const FieldIndex *index, const char *name, bool loosely, FieldList *found);

/* Sets `err` to the ERROR_USAGE for a failed search. */
void field_name_failure(const char *name, FieldMatch match, Error *err);

/* As `field_name_failure`, and adds the nearest name and a list of the names. Returns whether any name was near. */
bool field_explain(const FieldIndex *index, const char *name, FieldMatch match, Error *err);

/* "pos.x" becomes "pos.x_diff", and " v[1]" "v_diff[1]". */
const char *field_name_with_suffix(Arena *arena, const char *name, const char *suffix);

/* Where the final "[12]" of a leaf's name starts; its end if there is none. */
const char *field_subscript(const char *name);
