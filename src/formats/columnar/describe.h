/* formats/columnar/describe.h: the fields of a columnar input, for `seam schema`. */
#pragma once

#include "schema/layout.h"

#include <stdio.h>

/* Prints each field's type as the file has it, and its name. */
void columnar_print_types(const Layout *fields, FILE *out);

/* Gives the fields types that a schema can name: an exact number becomes an f64. Those that seam cannot read are left
 * out. Returns the name of the first of those, or NULL. */
const char *columnar_name_types(Layout *fields);
