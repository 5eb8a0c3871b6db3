/* schema/syntax/builtin_layouts.h: the layouts in schemas/, which -s knows by name. */
#pragma once

#include <stddef.h>

typedef struct {
    const char *name;
    const char *json;
} BuiltinLayout;

extern const BuiltinLayout builtin_layouts[];
extern const size_t builtin_layout_count;
