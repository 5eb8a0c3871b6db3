/* base/arena.h: memory for all that is set up before the first batch. It is released all at once. */
#pragma once

#include "base/error.h"

typedef struct ArenaBlock ArenaBlock;

/* Any thread may allocate. No allocation returns NULL: the arena calls `exhausted`, which must not return. */
typedef struct {
    void (*exhausted)(void);
    ArenaBlock *blocks;
} Arena;

/* `count` zeroed items, aligned for any type. */
void *arena_alloc(Arena *arena, size_t count, size_t item_size) __attribute__((returns_nonnull));

/* Returns the array `items`, perhaps moved, with capacity for `count` + 1 items. The array must have started as NULL
 * and grown by one item at a time. */
void *arena_grow(Arena *arena, void *items, size_t count, size_t item_size) __attribute__((returns_nonnull));

char *arena_copy(Arena *arena, const char *text, size_t length); /* adds a NUL */
char *arena_printf(Arena *arena, const char *format, ...) PRINTF_LIKE(2);

/* Moves all that `other` has allocated so far into `arena`. */
void arena_take_over(Arena *arena, Arena *other);

void arena_free(Arena *arena);

#define ARENA_NEW(arena, Type, count) ((Type *)arena_alloc(arena, count, sizeof(Type)))

/* Appends a zeroed item to the array `items`, increments `count`, and yields the item's address. */
#define ARENA_PUSH(arena, items, count)                                                                                \
    ((items) = arena_grow(arena, items, count, sizeof(__typeof__(*(items)))), &(items)[(count)++])

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
