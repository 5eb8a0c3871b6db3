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

static bool same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

/* Either number may be NULL. */
static void require_same_number(const HeaderNumber *a, const HeaderNumber *b)
{
    REQUIRE(!a == !b);
    if (!a)
        return;
    REQUIRE(a->offset == b->offset && a->type == b->type && a->big_endian == b->big_endian && a->value == b->value);
    REQUIRE(same_text(a->description, b->description));
    REQUIRE(a->offset <= MAX_RECORD_BYTES && a->type != TYPE_BOOL && type_is_integer(a->type));
    HeaderNumber at_start = {.type = a->type, .big_endian = a->big_endian};
    uint8_t bytes[sizeof a->value];
    header_number_encode(&at_start, a->value, bytes);
    REQUIRE(header_number_get(&at_start, bytes) == a->value); /* so some file has the value */
    require_same_number(a->when, b->when);
}

static void require_same_numbers(HeaderNumbers a, HeaderNumbers b)
{
    REQUIRE(a.count == b.count && a.count <= MAX_HEADER_NUMBERS);
    for (size_t i = 0; i < a.count; i++)
        require_same_number(&a.items[i], &b.items[i]);
}

static void require_same_header(const Layout *layout, const Layout *again)
{
    const HeaderKeys *a = layout->header_keys, *b = again->header_keys;
    REQUIRE(layout->header_bytes == again->header_bytes && !a == !b);
    if (!a)
        return;
    REQUIRE(same_text(a->magic, b->magic) && (!a->magic || *a->magic));
    REQUIRE(a->fixed_records == b->fixed_records && !(a->fixed_records && a->records.count));
    REQUIRE(!a->header_bytes || !layout->header_bytes);
    require_same_number(a->header_bytes, b->header_bytes);
    require_same_number(a->size, b->size);
    require_same_number(a->trailer_offset, b->trailer_offset);
    require_same_numbers(a->expect, b->expect);
    require_same_numbers(a->records, b->records);
    for (size_t i = 0; i < a->records.count && !a->header_bytes; i++)
        REQUIRE(header_number_end(&a->records.items[i]) <= layout->header_bytes);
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
    if (layout->header_keys && layout->header_keys->size)
        again.stride = layout->stride; /* each file gives the stride, so the schema does not */
    require_same_leaves(layout, &again);
    require_same_header(layout, &again);
    REQUIRE(again.align == layout->align);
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
