/* base/arena.h: memory for everything that is settled before the first batch, released all at once. */
#pragma once

#include "base/error.h"

typedef struct ArenaBlock ArenaBlock;

/* For one thread. No allocation returns NULL: the arena calls `exhausted`, which must not return. */
typedef struct {
    void (*exhausted)(void);
    ArenaBlock *blocks;
} Arena;

/* `count` zeroed items, aligned for any type. */
void *arena_alloc(Arena *arena, size_t count, size_t item_size) __attribute__((returns_nonnull));

/* Returns `items` with room for one more than `count`; it may have moved. Start from NULL, add one at a time. */
void *arena_grow(Arena *arena, void *items, size_t count, size_t item_size) __attribute__((returns_nonnull));

char *arena_copy(Arena *arena, const char *text, size_t length); /* adds a NUL */
char *arena_printf(Arena *arena, const char *format, ...) PRINTF_LIKE(2);
void arena_free(Arena *arena);

#define ARENA_NEW(arena, Type, count) ((Type *)arena_alloc(arena, count, sizeof(Type)))

/* Adds a zeroed item to the array `items` of `count`, and yields its address. */
#define ARENA_PUSH(arena, items, count)                                                                                \
    ((items) = arena_grow(arena, items, count, sizeof(__typeof__(*(items)))), &(items)[(count)++])

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
