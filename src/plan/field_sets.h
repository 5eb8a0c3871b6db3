/* plan/field_sets.h: sorts fields into sets of one kind. A set is computed as one array, which keeps the program
 * short however wide the record is.
 *
 * The functions take lists side by side, such as the two arrays of `a + b`. A list of one field stands for that field
 * at every index.
 */
#pragma once

#include "plan/command.h"
#include "schema/field_index.h"

typedef struct {
    FieldList *items; /* each set holds indexes into the lists, not field numbers */
    size_t count;
} FieldSets;

/* Groups the indexes at which every list has the same kind. A small group is split into sets of one. */
FieldSets field_sets_make(Planner *planner, const FieldList *lists, size_t list_count);

/* Whether every list has the same kind at the indexes `left` and `right`. */
bool fields_share_kinds(const Planner *planner, const FieldList *lists, size_t list_count, size_t left, size_t right);

/* The field of `list` at `index`. */
static inline size_t item_at(FieldList list, size_t index)
{
    return list.items[list.count == 1 ? 0 : index];
}

/* The fields of `list` at `indexes`. */
FieldList fields_pick(Planner *planner, FieldList list, FieldList indexes);
