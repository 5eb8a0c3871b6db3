/* record/scalar.h: the types a leaf can have. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    TYPE_BOOL,
    TYPE_U8,
    TYPE_U16,
    TYPE_U32,
    TYPE_U64,
    TYPE_I8,
    TYPE_I16,
    TYPE_I32,
    TYPE_I64,
    TYPE_F16,
    TYPE_BF16,
    TYPE_F32,
    TYPE_F64,
    TYPE_CHAR,   /* text of a fixed size, ended early by a NUL */
    TYPE_STRING, /* text of any length */
    TYPE_NUMBER, /* a CSV column with no declared type; no schema can name it */
    TYPE_COUNT,
} ScalarType;

/* A timestamp is an i64 that counts one of these since 1970 UTC. */
typedef enum { UNIT_NONE, UNIT_D, UNIT_S, UNIT_MS, UNIT_US, UNIT_NS, UNIT_COUNT } TimeUnit;

enum { DAY_SECONDS = 86400 };

/* Decimal places of a second that the unit counts. */
static inline unsigned unit_places(TimeUnit unit)
{
    return unit > UNIT_S ? 3 * (unit - UNIT_S) : 0;
}

/* "d", "s", "ms"...; empty for UNIT_NONE. */
const char *unit_name(TimeUnit unit);

/* False if no unit has this name. */
bool unit_from_name(const char *name, size_t length, TimeUnit *unit);

const char *type_name(ScalarType type);

/* Bytes of one value as kernels/values.h holds it; 1 for char. */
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
