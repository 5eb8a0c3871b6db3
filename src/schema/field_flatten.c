/* Expands an arranged tree into leaves with full names and offsets from the top. */
#include "schema/field_tree.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    Layout *layout;
    const Field **origins; /* for each leaf, the field that declared it */
    char *path;            /* the name of the element being visited */
    char *next_name;       /* where the next leaf's name goes, in one block for all names */
} Flattener;

static void add_leaf(Flattener *flat, const Field *field, const char *path_end, uint32_t offset)
{
    size_t length = path_end - flat->path;
    bool has_byte_order = !type_is_text(field->type) && field->element.size > 1;
    flat->origins[flat->layout->leaf_count] = field;
    flat->layout->leaves[flat->layout->leaf_count++] = (Leaf){
        .name = memcpy(flat->next_name, flat->path, length),
        .type = field->type,
        .offset = offset,
        .size = field->element.size,
        .big_endian = field->big_endian && has_byte_order,
        .has_nat = field->has_nat,
        .keeps_nuls = field->keeps_nuls,
        .unit = field->unit,
    };
    flat->next_name += length + 1;
}

static void add_record(Flattener *flat, const Field *record, char *path_end, uint32_t base)
{
    if (record->parent)
        *path_end++ = '.';
    for (const Field *field = record->fields; field < record->fields + record->field_count; field++) {
        char *name_end = stpcpy(path_end, field->name);
        for (uint32_t i = 0; i < field_element_count(field); i++) {
            char *element_end = name_end + (field_is_array(field) ? sprintf(name_end, "[%" PRIu32 "]", i) : 0);
            uint32_t offset = base + field->offset + i * field->element.size;
            if (field->fields)
                add_record(flat, field, element_end, offset);
            else
                add_leaf(flat, field, element_end, offset);
        }
    }
}

/* Siblings are known to differ, but a field named "pos.x" may still clash with the x of a record named "pos". */
static bool check_full_names_differ(Arena *scratch, const Flattener *flat, BadField *bad, Error *err)
{
    const Layout *layout = flat->layout;
    NameUse *uses = ARENA_NEW(scratch, NameUse, layout->leaf_count);
    for (size_t i = 0; i < layout->leaf_count; i++)
        uses[i] = (NameUse){layout->leaves[i].name, i};
    const NameUse *repeat = first_repeated_name(uses, layout->leaf_count);
    if (!repeat)
        return true;
    *bad = (BadField){flat->origins[repeat->position], "name"};
    return fail(err, ERROR_USAGE, "two leaves are named %s", quoted(repeat->name).text);
}

static void copy_tree(Arena *arena, const Field *field, const Field *parent, Field *copy)
{
    *copy = *field;
    copy->parent = parent;
    copy->name = parent ? arena_copy(arena, field->name, strlen(field->name)) : NULL;
    copy->fields = field->fields ? ARENA_NEW(arena, Field, field->field_count) : NULL;
    for (size_t i = 0; copy->fields && i < field->field_count; i++)
        copy_tree(arena, &field->fields[i], copy, &copy->fields[i]);
}

bool field_tree_flatten(Arena *arena, Arena *scratch, Field *top, Layout *layout, BadField *bad, Error *err)
{
    if (!field_tree_arrange(scratch, top, bad, err))
        return false;
    const Footprint *whole = &top->element;
    layout->leaves = ARENA_NEW(arena, Leaf, whole->leaf_count);
    layout->leaf_count = 0;
    layout->stride = whole->size;
    layout->align = whole->align;
    Flattener flat = {
        .layout = layout,
        .origins = ARENA_NEW(scratch, const Field *, whole->leaf_count),
        .path = ARENA_NEW(scratch, char, whole->name_bytes + 1),
        .next_name = ARENA_NEW(arena, char, whole->name_bytes + whole->leaf_count),
    };
    add_record(&flat, top, flat.path, 0);
    Field *tree = ARENA_NEW(arena, Field, 1);
    copy_tree(arena, top, NULL, tree);
    layout->tree = tree;
    return check_full_names_differ(scratch, &flat, bad, err);
}
