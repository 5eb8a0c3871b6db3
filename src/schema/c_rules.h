/* schema/c_rules.h: where a C compiler for x86-64 puts the members of a struct. Private to schema/. */
#pragma once

#include "schema/scalar.h"

#include <stdint.h>

static inline uint32_t c_alignment(ScalarType type)
{
    return type_is_text(type) ? 1 : type_size(type);
}

static inline uint64_t c_align_up(uint64_t offset, uint32_t align)
{
    return (offset + align - 1) / align * align;
}
