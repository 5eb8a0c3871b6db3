/* -t, with and without --packed. */
#include "layout_oracle.h"

#include "schema/syntax/schema.h"

#include <sys/param.h>

/* In a C struct, each member starts at the first multiple of its own size, and the largest of those divides the whole.
 */
static void require_c_layout(const Layout *layout, bool packed)
{
    size_t end = 0, widest = 1;
    for (const Leaf *leaf = layout->leaves; leaf < layout->leaves + layout->leaf_count; leaf++) {
        size_t align = packed || type_is_text(leaf->type) ? 1 : leaf->size;
        REQUIRE(leaf->offset == roundup(end, align));
        end = (size_t)leaf->offset + leaf->size;
        widest = MAX(widest, align);
    }
    REQUIRE(layout->stride == roundup(end, widest));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = {.exhausted = abort};
    Layout layout;
    Error err = {0};
    bool packed = size % 2;
    if (schema_from_types(&arena, fuzz_string(&arena, data, size), packed, &layout, &err)) {
        require_sound_layout(&arena, &layout);
        require_c_layout(&layout, packed);
    } else {
        REQUIRE(err.kind == ERROR_USAGE && *err.message);
    }
    arena_free(&arena);
    return 0;
}
