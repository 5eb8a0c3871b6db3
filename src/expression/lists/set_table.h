/* expression/lists/set_table.h: builds the table that kernels/value/set.h searches. */
#pragma once

#include "base/arena.h"
#include "kernels/value/values.h"
#include "schema/scalar.h"

/* A constant of one of the types that a set can have. */
typedef union {
    I64 integer;
    F64 real;
    NUMBER number;
    STRING text;
} SetMember;

/* The table of one or more members, which may repeat. Sets `is_left_out` for each that the table cannot hold. That is
 * rare: its key is that of a different member, or too many share its bucket. */
STRING set_table_make(Arena *arena, ScalarType type, const SetMember *members, size_t count, bool *is_left_out);
