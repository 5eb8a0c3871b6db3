/* JSON schemas. */
#include "layout_oracle.h"

#include "formats/formats.h"
#include "schema/syntax/schema_json.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = {.exhausted = abort};
    Layout layout;
    Error err = {0};
    if (schema_from_json(&arena, fuzz_string(&arena, data, size), size, format_names(&arena, true), &layout, &err))
        require_sound_layout(&arena, &layout);
    else
        REQUIRE(err.kind == ERROR_USAGE && *err.message);
    arena_free(&arena);
    return 0;
}
