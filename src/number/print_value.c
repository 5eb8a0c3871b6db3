#include "number/number_text.h"

#include <stdio.h>

#include "kernels/text/print_value.h"

/* Flattened, so that each float's format is a constant in its own copy of the code. */
__attribute__((flatten)) char *print_value(char *out, ScalarType type, const void *value)
{
    return value_to_text(out, type, value);
}

ValueText value_text(ScalarType type, const void *value)
{
    ValueText printed;
    *print_value(printed.text, type, value) = '\0';
    return printed;
}

char *print_fixed(char *out, ScalarType type, const void *value, int decimals)
{
    if (!type_is_float(type) && type != TYPE_NUMBER)
        return print_value(out, type, value);
    char *end = fixed_to_text(out, type, value, decimals);
    if (end)
        return end;
    F64 inexact = inexact_value(type, value);
    char text[FIXED_TEXT_MAX];
    size_t length = (size_t)snprintf(text, sizeof text, "%.*f", decimals, fabs(inexact));
    return mempcpy(print_sign(out, inexact < 0 && strspn(text, "0.") < length), text, length);
}
