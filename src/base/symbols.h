/* base/symbols.h: the functions of a library that is loaded on first use. */
#pragma once

#include <dlfcn.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const char *name;
    void **pointer; /* receives the function's address */
} Symbol;

/* `library` is what dlopen returned, and may be NULL. After a failure, dlerror says why. */
static inline bool find_symbols(void *library, const Symbol *symbols, size_t count)
{
    size_t found = 0;
    while (library && found < count && (*symbols[found].pointer = dlsym(library, symbols[found].name)))
        found++;
    return found == count;
}
