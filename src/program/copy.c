/* Finds the instructions that values are computed from, and copies them. */
#include "program/program.h"

#include "base/order.h"

#include <assert.h>
#include <stdlib.h>

void program_trace(const Program *program, bool *needed)
{
    for (size_t value = program->count; value--;)
        for (unsigned i = 0; needed[value] && i < program->instructions[value].arity; i++)
            needed[program->instructions[value].args[i]] = true;
}

typedef struct {
    Value *items;
    size_t count;
} ValueList;

/* A listed value is marked by VALUE_TRUE as its copy, until the real copy is made. */
static void list_once(const Program *program, Arena *scratch, ValueList *list, Value value)
{
    if (!program->notes[value].copy)
        *ARENA_PUSH(scratch, list->items, list->count) = value;
    program->notes[value].copy = VALUE_TRUE;
}

static int value_order(const void *a, const void *b)
{
    return ORDER_OF(*(const Value *)a, *(const Value *)b);
}

void program_copy(const Program *from, Program *to, Value *const *values, size_t count, int64_t shift)
{
    Arena scratch = {.exhausted = from->arena->exhausted};
    ValueList needed = {0};
    for (size_t i = 0; i < count; i++)
        list_once(from, &scratch, &needed, *values[i]);
    for (size_t i = 0; i < needed.count; i++)
        for (unsigned index = 0; index < from->instructions[needed.items[i]].arity; index++)
            list_once(from, &scratch, &needed, from->instructions[needed.items[i]].args[index]);
    if (needed.count)
        qsort(needed.items, needed.count, sizeof *needed.items, value_order);
    for (size_t i = 0; i < needed.count; i++) {
        Instruction copy = from->instructions[needed.items[i]];
        assert(!copy.after_fold || !shift);
        for (unsigned index = 0; index < copy.arity; index++)
            copy.args[index] = from->notes[copy.args[index]].copy;
        copy.shift += copy.arity || copy.kind == INSTRUCTION_CONSTANT ? 0 : shift;
        copy.live = false;
        Value added = program_add(to, copy); /* may move the notes, so index them afterwards */
        from->notes[needed.items[i]].copy = added;
    }
    for (size_t i = 0; i < count; i++)
        *values[i] = from->notes[*values[i]].copy;
    for (size_t i = 0; i < needed.count; i++)
        from->notes[needed.items[i]].copy = 0;
    arena_free(&scratch);
}
