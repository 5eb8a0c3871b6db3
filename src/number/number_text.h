/* number/number_text.h: numbers to and from decimal text, whatever the locale.
 *
 * The text is bare: no blanks, no thousands marks, and `.` as the decimal mark. It needs no NUL, and no byte past
 * `length` is read. Values are in host byte order and may be unaligned.
 */
#pragma once

#include "kernels/value/values.h"
#include "schema/scalar.h"

/* Reads one of the 13 scalar types, or TYPE_NUMBER. Integers also take "3.0" and "1e3"; bool takes 0, 1, and true or
 * false in any case. Floats round once, to nearest even. A NUMBER is exact if it is written without an exponent and is
 * an integer within 64 bits, or a decimal whose digits fit an I64 with at most 18 decimals (trailing zeros aside); any
 * other is an f64. */
ParseResult parse_value(ScalarType type, const char *text, size_t length, void *value);

/* Prints a value of any type that `parse_value` reads, and returns the end of the text, which has no NUL. `out` needs
 * VALUE_TEXT_MAX bytes. Floats get the fewest digits that read back to the same value of their type; exact NUMBERs get
 * no exponent and no trailing zeros. */
char *print_value(char *out, ScalarType type, const void *value);

/* A printed value and its NUL, for messages and other code that is not hot. */
typedef struct {
    char text[VALUE_TEXT_MAX + 1];
} ValueText;

/* What `print_value` prints, as a string. */
ValueText value_text(ScalarType type, const void *value);

/* Prints a float or a NUMBER with exactly `decimals` digits after the point, and any other type as `print_value` does.
 * `out` needs FIXED_TEXT_MAX bytes. A float rounds as printf does; an exact NUMBER takes halves away from zero. A
 * result whose digits are all zero has no sign. */
char *print_fixed(char *out, ScalarType type, const void *value, int decimals);
