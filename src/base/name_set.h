/* base/name_set.h: a set of borrowed strings. */
#pragma once

#include "base/arena.h"

#include <search.h>

typedef struct {
    Arena *arena; /* only its `exhausted` is used, when memory runs out */
    int (*order)(const void *a, const void *b);
    void *tree;
} NameSet;

static inline void name_set_add(NameSet *set, const char *name)
{
    if (!tsearch(name, &set->tree, set->order))
        set->arena->exhausted();
}

static inline bool name_set_has(const NameSet *set, const char *name)
{
    return tfind(name, &set->tree, set->order);
}

static inline void name_set_free(NameSet *set)
{
    while (set->tree)
        tdelete(*(const void **)set->tree, &set->tree, set->order);
}
