/* formats/formats.h: the table of formats. */
#pragma once

#include "batch/format.h"

/* The format that input has if nothing says otherwise. */
const Format *default_input_format(void);

/* The output if nothing names a format: delimited text, in the dialect of the input. */
const Format *default_output_format(void);

/* NULL if no format has this name. */
const Format *format_find(const char *name);

/* The format that the extension of `path` implies, before any .gz or .zst; or NULL. */
const Format *format_of_path(const char *path);

/* The names of all formats, or of those that can be read. */
NameList format_names(Arena *arena, bool only_readable);

/* The names that `format_names` gives, written as "csv|tsv|bin". */
const char *format_choices(Arena *arena, bool only_readable);
