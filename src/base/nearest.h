/* base/nearest.h: finds the name that a misspelt one was probably meant to be. */
#pragma once

#include <stddef.h>

typedef struct {
    const char *wanted;
    const char *name; /* the best so far, which need not end in a NUL; NULL if none was near */
    size_t length;
    size_t edits; /* a name must need fewer edits than this to become the best */
} Nearest;

/* Starts a search. `wanted` is borrowed. */
Nearest nearest_start(const char *wanted);

/* Keeps `name`, which is borrowed, if it is the nearest so far. Case is ignored. */
void nearest_offer(Nearest *nearest, const char *name, size_t length);
