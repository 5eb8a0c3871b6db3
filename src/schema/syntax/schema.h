/* schema/syntax/schema.h: layouts read from, and written as, the forms that users see. Bad schemas are ERROR_USAGE. */
#pragma once

#include "base/arena.h"
#include "schema/layout.h"
#include "schema/name_list.h"

#include <stdio.h>

/* -s: `name` is a file or, where there is no such file, one of the layouts built in from schemas/. `formats` are the
 * values that its key "format" may have. */
MUST_CHECK bool schema_load(Arena *arena, const char *name, NameList formats, Layout *layout, Error *err);

/* -t: "a:u32,b:f32[3],t:timestamp(ms),`odd,name`:char[8]". */
MUST_CHECK bool schema_from_types(Arena *arena, const char *types, bool packed, Layout *layout, Error *err);

/* Prints a table of offsets, sizes and padding. The caller checks `out` for write errors. */
void schema_print_table(Arena *arena, const Layout *layout, FILE *out);

/* Prints a JSON schema with a field for each leaf, from which `schema_load` gets the same layout. */
MUST_CHECK bool schema_print_json(const Layout *layout, FILE *out, Error *err);

/* Prints a C struct with the same layout. A string leaf is an error. */
MUST_CHECK bool schema_print_c(Arena *arena, const Layout *layout, FILE *out, Error *err);

/* Prints a Python expression for a NumPy dtype with the same layout. A string leaf is an error. */
MUST_CHECK bool schema_print_numpy(Arena *arena, const Layout *layout, FILE *out, Error *err);
