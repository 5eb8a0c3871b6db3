/* base/nearest.h: which of some names a misspelt one was meant to be. */
#pragma once

#include <stddef.h>

typedef struct {
    const char *wanted;
    const char *name; /* the best so far, which need not end in a NUL; NULL if none was near */
    size_t length;
    size_t edits; /* that another must stay below */
} Nearest;

Nearest nearest_start(const char *wanted);
void nearest_offer(Nearest *nearest, const char *name, size_t length);
