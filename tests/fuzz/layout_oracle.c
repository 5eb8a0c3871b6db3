#include "layout_oracle.h"

#include "formats/formats.h"
#include "schema/syntax/schema.h"
#include "schema/syntax/schema_json.h"

static bool lie_apart(const Leaf *a, const Leaf *b)
{
    return !a->size || !b->size || a->offset + a->size <= b->offset || b->offset + b->size <= a->offset;
}

static Layout round_trip(Arena *arena, const Layout *layout)
{
    char *json = NULL;
    size_t length = 0;
    FILE *memory = open_memstream(&json, &length);
    Error err = {0};
    Layout again;
    REQUIRE(memory && schema_print_json(layout, memory, &err) && fclose(memory) == 0);
    REQUIRE(schema_from_json(arena, json, length, format_names(arena, true), &again, &err));
    free(json);
    return again;
}

void require_sound_layout(Arena *arena, const Layout *layout)
{
    REQUIRE(layout->leaf_count >= 1 && layout->leaf_count <= MAX_LEAVES && layout->stride <= MAX_RECORD_BYTES);
    const Leaf *end = layout->leaves + layout->leaf_count;
    bool all_named = true; /* NumPy allows an empty name, but a schema does not */
    for (const Leaf *leaf = layout->leaves; leaf < end; leaf++) {
        all_named &= *leaf->name != '\0';
        REQUIRE((uint64_t)leaf->offset + leaf->size <= layout->stride);
        REQUIRE(type_is_text(leaf->type) || leaf->size == type_size(leaf->type));
    }
    if (layout->leaf_count > MAX_COMPARED_LEAVES || !all_named)
        return;
    Layout again = round_trip(arena, layout);
    require_same_leaves(layout, &again);
    REQUIRE(again.align == layout->align && again.header_bytes == layout->header_bytes);
    for (const Leaf *leaf = layout->leaves; leaf < end; leaf++)
        for (const Leaf *earlier = layout->leaves; earlier < leaf; earlier++)
            REQUIRE(lie_apart(earlier, leaf) && strcmp(earlier->name, leaf->name) != 0);
}

void require_same_leaves(const Layout *a, const Layout *b)
{
    REQUIRE(a->leaf_count == b->leaf_count && a->stride == b->stride);
    for (const Leaf *leaf = a->leaves, *copy = b->leaves; leaf < a->leaves + a->leaf_count; leaf++, copy++) {
        REQUIRE(strcmp(leaf->name, copy->name) == 0 && leaf->type == copy->type && leaf->unit == copy->unit);
        REQUIRE(leaf->offset == copy->offset && leaf->size == copy->size && leaf->big_endian == copy->big_endian);
    }
}
