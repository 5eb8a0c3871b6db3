/* formats/text/quoting.h: between a value and the cell that stands for it in a dialect. */
#pragma once

#include "batch/dialect.h"
#include "kernels/value/values.h"

#include <stddef.h>

/* A cell's value, read where it lies: `a ""b""` within quotes has `doubled` set to the quote. */
typedef struct {
    STRING text;
    int doubled; /* the byte that `text` has twice for each time that it counts; or MARK_NONE */
} CellValue;

/* The value of a well-formed `cell`. */
static inline CellValue cell_value(STRING cell, int quote)
{
    if (!cell.length || cell.bytes[0] != quote)
        return (CellValue){cell, MARK_NONE};
    while (cell.bytes[cell.length - 1] != quote)
        cell.length--;
    return (CellValue){{cell.bytes + 1, cell.length - 2}, quote};
}

/* Writes `value` in quotes, and returns the end. `out` has room for 2 * length + 2 bytes. */
char *put_quoted_cell(const Dialect *dialect, char *out, const char *value, size_t length);

/* As `put_quoted_cell`, but with quotes only if the value needs them and the dialect has any. */
char *put_cell_value(const Dialect *dialect, char *out, const char *value, size_t length);
