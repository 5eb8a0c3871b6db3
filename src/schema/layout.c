#include "schema/layout.h"

#include "schema/c_rules.h"
#include "schema/field_tree.h"

#include <string.h>
#include <sys/param.h>

bool layout_equals(const Layout *a, const Layout *b)
{
    if (a->stride != b->stride || a->leaf_count != b->leaf_count)
        return false;
    for (const Leaf *left = a->leaves, *right = b->leaves; left < a->leaves + a->leaf_count; left++, right++)
        if (!leaf_has_same_type(left, right) || left->offset != right->offset || strcmp(left->name, right->name) != 0)
            return false;
    return true;
}

bool layout_arrange_as_c(Layout *layout)
{
    uint64_t end = 0;
    layout->align = 1;
    for (size_t i = 0; i < layout->leaf_count; i++) {
        Leaf *leaf = &layout->leaves[i];
        uint32_t align = c_alignment(leaf->type);
        uint64_t offset = c_align_up(end, align);
        end = offset + leaf->size;
        if (end > MAX_RECORD_BYTES)
            return false;
        leaf->offset = offset;
        if (align > layout->align)
            layout->align = align;
    }
    layout->stride = c_align_up(end, layout->align); /* cannot pass the limit, which is a multiple of any alignment */
    return true;
}

uint32_t layout_least_stride(const Layout *layout)
{
    uint64_t end = 1;
    for (size_t i = 0; i < layout->tree->field_count; i++)
        end = MAX(end, field_end(&layout->tree->fields[i]));
    return (uint32_t)end;
}

void layout_set_stride(Arena *arena, Layout *layout, uint32_t stride)
{
    Field *top = ARENA_NEW(arena, Field, 1);
    *top = *layout->tree;
    layout->stride = top->size = top->element.size = stride;
    layout->tree = top;
}
