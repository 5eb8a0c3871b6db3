/* schema/scalar.h: the types a leaf can have. */
#pragma once

#include "kernels/value/scalar_types.h"

#include <stdbool.h>
#include <stddef.h>

/* "d", "s", "ms"...; empty for UNIT_NONE. */
const char *unit_name(TimeUnit unit);

/* False if no unit has this name. */
bool unit_from_name(const char *name, size_t length, TimeUnit *unit);

const char *type_name(ScalarType type);

/* Bytes of one value as kernels/value/values.h holds it; 1 for char. */
size_t type_size(ScalarType type);

/* False if no schema type has this name. */
bool type_from_name(const char *name, size_t length, ScalarType *type);

static inline bool type_is_unsigned(ScalarType type)
{
    return type >= TYPE_U8 && type <= TYPE_U64;
}

static inline bool type_is_signed(ScalarType type)
{
    return type >= TYPE_I8 && type <= TYPE_I64;
}

/* bool counts as an integer. */
static inline bool type_is_integer(ScalarType type)
{
    return type <= TYPE_I64;
}

static inline bool type_is_float(ScalarType type)
{
    return type >= TYPE_F16 && type <= TYPE_F64;
}

static inline bool type_is_text(ScalarType type)
{
    return type == TYPE_CHAR || type == TYPE_STRING;
}
