/* schema/syntax/header_comment.h: where a file's records lie, as a comment in source code. Private to schema/. */
#pragma once

#include "schema/layout.h"

#include <stdio.h>

/* Prints lines that start with `mark`, or nothing if a file holds only records. */
void header_comment_print(const Layout *layout, const char *mark, FILE *out);
