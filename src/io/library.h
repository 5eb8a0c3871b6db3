/* io/library.h: a library that is loaded on first use, because linking it would slow every start. */
#pragma once

#include "base/error.h"
#include "base/symbols.h"

typedef struct {
    const char *file, *package;
    const Symbol *symbols;
    size_t symbol_count;
    bool is_loaded;
} Library;

/* Finds the library's symbols, unless that is done. Any thread may call it. */
MUST_CHECK bool library_load(Library *library, Error *err);

/* For a list of a library's functions: the members of a struct named `loaded`, and the Symbols that fill them. */
#define LIBRARY_POINTER(name) __typeof__(name) *name;
#define LIBRARY_SYMBOL(name) {#name, (void **)&loaded.name},
