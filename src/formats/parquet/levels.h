/* formats/parquet/levels.h: what the levels of a column's entries mean.
 *
 * A page has an entry for each value and each null. Its definition level counts the nodes on the column's path that
 * could be absent but are there; a list counts once more, for having elements. Its repetition level is 0 at the start
 * of a row, and otherwise says which list on the path has moved to its next element. For a nullable list of two
 * numbers:
 *
 *     rows             [7, null]    null
 *     definition        3  2        0
 *     repetition        0  1        0
 *     an Array's nulls  0  1        2  2
 */
#pragma once

#include "formats/columnar/type.h"

enum { NULL_EMPTY_LIST = UINT8_MAX }; /* in `null_of`: no list of a fixed size can be so */

/* "Null" is a byte of an Array's `nulls`. Two columns whose Levels have the same bytes store nulls and lists alike. */
typedef struct {
    uint32_t max_definition, max_repetition;
    uint32_t values_of[MAX_COLUMN_DEPTH + 1];      /* by null: the values that one entry stands for */
    uint32_t element_values[MAX_COLUMN_DEPTH + 1]; /* by repetition level: the values of a row, then of an element */
    uint8_t null_of[2 * MAX_COLUMN_DEPTH + 4];     /* by definition level */
    uint8_t definition_of[MAX_COLUMN_DEPTH + 4];   /* by null */
} Levels;

Levels levels_of(const SchemaColumn *column);

/* The repetition level of the entry for the value at `index`, counted from the start of any row. */
static inline unsigned levels_repetition_at(const Levels *levels, size_t index)
{
    unsigned level = 0;
    while (level < levels->max_repetition && index % levels->element_values[level])
        level++;
    return level;
}
