#include "number/number_text.h"

#include "kernels/text/parse_value.h"

/* Flattened, so that each type's limits and format are constants in its own copy of the code. */
__attribute__((flatten)) ParseResult parse_value(ScalarType type, const char *text, size_t length, void *value)
{
    return value_from_text(type, text, length, value);
}
