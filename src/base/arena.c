#include "base/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct ArenaBlock {
    ArenaBlock *next;
    max_align_t items[];
};

void *arena_alloc(Arena *arena, size_t count, size_t item_size)
{
    size_t size;
    bool overflows = __builtin_mul_overflow(count, item_size, &size) || //
                     __builtin_add_overflow(size, sizeof(ArenaBlock), &size);
    ArenaBlock *block = overflows ? NULL : calloc(1, size);
    if (!block) {
        arena->exhausted();
        abort();
    }
    block->next = __atomic_exchange_n(&arena->blocks, block, __ATOMIC_RELAXED);
    return block->items;
}

void *arena_grow(Arena *arena, void *items, size_t count, size_t item_size)
{
    if (count == 0)
        return arena_alloc(arena, 1, item_size);
    bool full = (count & (count - 1)) == 0; /* capacities are powers of two */
    return full ? memcpy(arena_alloc(arena, 2 * count, item_size), items, count * item_size) : items;
}

char *arena_copy(Arena *arena, const char *text, size_t length)
{
    char *copy = arena_alloc(arena, length + 1, 1);
    return length ? memcpy(copy, text, length) : copy;
}

char *arena_printf(Arena *arena, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, args) + 1;
    va_end(args);
    char *text = arena_alloc(arena, size, 1);
    va_start(args, format);
    vsnprintf(text, size, format, args);
    va_end(args);
    return text;
}

void arena_take_over(Arena *arena, Arena *other)
{
    while (other->blocks) {
        ArenaBlock *block = other->blocks;
        other->blocks = block->next;
        block->next = arena->blocks;
        arena->blocks = block;
    }
}

void arena_free(Arena *arena)
{
    while (arena->blocks) {
        ArenaBlock *block = arena->blocks;
        arena->blocks = block->next;
        free(block);
    }
}
