/* NPY headers. An input is the Python literal, and its length picks the version; it is also tried as a whole file. */
#include "layout_oracle.h"

#include "kernels/value/values.h"
#include "schema/syntax/npy_header.h"

/* The header that seam writes for the layout, if it has one, reads back with the same leaves at the same places. */
static void require_round_trip(Arena *arena, const NpyHeader *header)
{
    NpyType type;
    NpyHeader again;
    Error err = {0};
    if (header->layout.leaf_count > MAX_COMPARED_LEAVES || !npy_type_of(arena, &header->layout, &type, &err))
        return;
    STRING written = npy_header_make(arena, type, header->rows);
    REQUIRE(npy_header_parse(arena, written.bytes, written.length, &again, &err));
    REQUIRE(again.rows == header->rows && again.layout.header_bytes == written.length);
    require_same_leaves(&header->layout, &again.layout);
}

static void try_file(Arena *arena, const uint8_t *bytes, size_t size)
{
    NpyHeader header;
    Error err = {0};
    if (!npy_header_parse(arena, bytes, size, &header, &err)) {
        REQUIRE(err.kind == ERROR_DATA && *err.message);
        return;
    }
    REQUIRE(header.layout.header_bytes <= size);
    require_sound_layout(arena, &header.layout);
    require_round_trip(arena, &header);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = {.exhausted = abort};
    uint8_t version = 1 + size % 3;
    size_t prefix_size = npy_prefix_size(version);
    uint8_t *file = ARENA_NEW(&arena, uint8_t, prefix_size + size), *next = mempcpy(file, NPY_MAGIC, strlen(NPY_MAGIC));
    memcpy(next, (uint8_t[]){version, 0, size & 0xFF, size >> 8}, 4);
    memcpy(file + prefix_size, data, size);
    try_file(&arena, file, prefix_size + size);
    try_file(&arena, data, size);
    arena_free(&arena);
    return 0;
}
