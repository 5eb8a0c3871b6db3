/* Rebuilds a tree of fields from a layout's leaves, for printing as a C struct or a NumPy dtype. */
#include "schema/field_index.h"
#include "schema/field_tree.h"

#include "base/order.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* How many leaves from `first` on are the elements v[0], v[1]... of one array. */
static uint32_t count_elements(const Leaf *first, const Leaf *end)
{
    size_t stem = (size_t)(field_subscript(first->name) - first->name);
    uint32_t count = 0;
    for (const Leaf *leaf = first; leaf < end; leaf++, count++) {
        char subscript[sizeof "[4294967295]"];
        snprintf(subscript, sizeof subscript, "[%u]", count);
        if (!stem || strncmp(leaf->name, first->name, stem) != 0 || strcmp(leaf->name + stem, subscript) != 0 ||
            !leaf_has_same_type(leaf, first) || leaf->offset != first->offset + count * first->size)
            break;
    }
    return count;
}

/* Makes a flat record of the leaves. A dot in a name makes no nested record: Sepal.Length is one column. */
static const Field *tree_from_leaves(Arena *arena, const Layout *layout, bool makes_arrays, Error *err)
{
    Field *top = ARENA_NEW(arena, Field, 1);
    top->size = layout->stride;
    for (const Leaf *leaf = layout->leaves, *end = leaf + layout->leaf_count; leaf < end;) {
        Field *field = ARENA_PUSH(arena, top->fields, top->field_count);
        *field = (Field){.name = leaf->name,
                         .parent = top,
                         .has_offset = true,
                         .offset = leaf->offset,
                         .big_endian = leaf->big_endian,
                         .type = leaf->type,
                         .unit = leaf->unit,
                         .count = leaf->type == TYPE_CHAR ? leaf->size : 0};
        uint32_t elements = makes_arrays ? count_elements(leaf, end) : 0;
        if (elements > 1) {
            field->name = arena_copy(arena, leaf->name, (size_t)(field_subscript(leaf->name) - leaf->name));
            field->text_size = field->count;
            field->count = elements;
        }
        leaf += field_element_count(field);
    }
    return field_tree_arrange(arena, top, &(BadField){0}, err) ? top : NULL;
}

const Field *field_tree_of(Arena *arena, const Layout *layout, Error *err)
{
    for (const Leaf *leaf = layout->leaves; leaf < layout->leaves + layout->leaf_count; leaf++) {
        if (leaf->type == TYPE_STRING) {
            error_set(err, ERROR_USAGE, "field %s is a string, which has no binary form; use char with a count",
                      quoted(leaf->name).text);
            return NULL;
        }
    }
    const Field *top = layout->tree ? layout->tree : tree_from_leaves(arena, layout, true, &(Error){0});
    return top ? top : tree_from_leaves(arena, layout, false, err); /* for when an array's name clashes with a leaf's */
}

static int by_offset(const void *left, const void *right)
{
    const Field *a = *(const Field *const *)left, *b = *(const Field *const *)right;
    return ORDER_OF(a->offset, b->offset);
}

const Field **field_members_by_offset(Arena *arena, const Field *record)
{
    const Field **members = ARENA_NEW(arena, const Field *, record->field_count);
    for (size_t i = 0; i < record->field_count; i++)
        members[i] = &record->fields[i];
    qsort((void *)members, record->field_count, sizeof(const Field *), by_offset);
    return members;
}
