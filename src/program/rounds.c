#include "program/rounds.h"

#include "base/order.h"
#include "program/passes.h"

#include <stdlib.h>
#include <sys/param.h>

/* A value that one round computes and later rounds load. */
typedef struct {
    Value leaf;   /* what later rounds use */
    Value source; /* what the round computes */
    bool is_late; /* if not, the leaf is a stage's column, and is handed over as it is */
    uint32_t distance;
    Value is_source, restarts;
    uint32_t width;
    size_t size;       /* of an element */
    uint32_t *offsets; /* of the elements in the record */
} Handed;

/* The arrays have an entry for each of the first `count` values. */
typedef struct {
    Program *whole;
    bool has_groups;
    size_t count;
    uint32_t *first_round; /* the earliest that can compute the value */
    uint32_t *rounds_used; /* 1 + the latest round that needs the value, or 0 */
    uint32_t **offsets;    /* where the records have a leaf that has been handed over; else NULL */
} Cutter;

static bool is_later_neighbour(const Cutter *cutter, const Instruction *leaf)
{
    return cutter->has_groups && leaf->shift > 0;
}

bool rounds_may_be_needed(const Program *program, bool has_groups)
{
    for (const Instruction *each = program->instructions; each < program->instructions + program->count; each++)
        if ((has_groups && each->shift > 0) || (each->stage && each->stage->kind == STAGE_AHEAD))
            return true;
    return false;
}

static void find_first_rounds(Cutter *cutter)
{
    const Program *whole = cutter->whole;
    uint32_t *rounds = cutter->first_round;
    for (Value value = 0; value < cutter->count; value++) {
        const Instruction *each = &whole->instructions[value];
        const Stage *stage = each->stage;
        uint32_t round = each->kind == INSTRUCTION_RUN ? rounds[whole->boundary] : 0;
        for (unsigned i = 0; i < each->arity; i++)
            round = MAX(round, rounds[each->args[i]]);
        for (size_t i = 0; stage && value == stage->first && i < stage->need_count; i++)
            round = MAX(round, rounds[stage->needs[i]] + (stage->kind == STAGE_AHEAD));
        rounds[value] =
            (stage && value != stage->first ? rounds[stage->first] : round) + is_later_neighbour(cutter, each);
    }
}

static void use(Cutter *cutter, Value value, uint32_t rounds)
{
    cutter->rounds_used[value] = MAX(cutter->rounds_used[value], rounds);
}

/* Passes the uses on from each value to those that it is computed from. A stage runs in the earliest round that can. */
static void trace_uses(Cutter *cutter)
{
    const Program *whole = cutter->whole;
    for (Value value = (Value)cutter->count; value--;) {
        const Instruction *each = &whole->instructions[value];
        const Stage *stage = each->stage;
        uint32_t used = cutter->rounds_used[value], round = cutter->first_round[value];
        if (!used)
            continue;
        for (unsigned i = 0; i < each->arity; i++)
            use(cutter, each->args[i], used);
        if (each->kind == INSTRUCTION_RUN)
            use(cutter, whole->boundary, used);
        if (!stage)
            continue;
        use(cutter, stage->first + each->column, is_later_neighbour(cutter, each) ? round : used);
        use(cutter, stage->first, 1);
        for (size_t i = 0; value == stage->first && i < stage->need_count; i++)
            use(cutter, stage->needs[i], round + (stage->kind != STAGE_AHEAD));
    }
}

/* Whether `round` must hand over the leaf; if so, sets how. */
static bool is_handed_over(const Cutter *cutter, Value leaf, uint32_t round, Handed *handed)
{
    Instruction own = cutter->whole->instructions[leaf];
    const Stage *stage = own.stage;
    *handed = (Handed){leaf, leaf, .width = own.width, .size = column_element_size(own.type)};
    handed->is_late = is_later_neighbour(cutter, &own) || (stage && !own.shift && stage->kind == STAGE_AHEAD);
    if (cutter->rounds_used[leaf] <= round + !handed->is_late || cutter->first_round[leaf] != round + handed->is_late)
        return false;
    if (is_later_neighbour(cutter, &own)) {
        handed->distance = (uint32_t)own.shift;
        own.shift = 0;
        handed->source = own.kind == INSTRUCTION_EXISTS ? VALUE_TRUE : program_add(cutter->whole, own);
    } else if (handed->is_late) {
        handed->source = stage->inputs[0];
        handed->is_source = stage->inputs[1];
        handed->restarts = stage->restart;
    }
    return handed->is_late || (stage && !own.shift);
}

/* 0 if both come from the same later row, or neither is late. */
static int wait_order(const Handed *a, const Handed *b)
{
    const int orders[] = {ORDER_OF(a->is_late, b->is_late), ORDER_OF(a->distance, b->distance),
                          ORDER_OF(a->is_source, b->is_source), ORDER_OF(a->restarts, b->restarts)};
    return first_order(orders, COUNT_OF(orders));
}

/* Larger values come first, which leaves the least padding. */
static int layout_order(const void *left, const void *right)
{
    const Handed *a = left, *b = right;
    const int orders[] = {wait_order(a, b), ORDER_OF(b->size, a->size), ORDER_OF(a->leaf, b->leaf)};
    return first_order(orders, COUNT_OF(orders));
}

static uint32_t add_bytes(Handover *handover, size_t size, size_t count)
{
    size_t offset = roundup(handover->stride, MIN(size, sizeof(U64)));
    handover->stride = offset + size * count;
    return (uint32_t)offset;
}

/* Returns the field's offset. */
static uint32_t add_field(Handover *handover, Value value, uint32_t element, uint32_t count)
{
    Program *program = handover->program;
    ScalarType type = program_type(program, value);
    uint32_t offset = add_bytes(handover, column_element_size(type), count);
    *ARENA_PUSH(program->arena, handover->fields, handover->field_count) =
        (AddedField){program_output(program, value), type, element, count, offset};
    return offset;
}

/* Lays out the values from `first` to `end`, which wait alike: their one `element` if `is_by_element`, or else all. */
static void add_wait(Handover *handover, const Handed *first, const Handed *end, bool is_by_element, uint32_t element)
{
    Program *program = handover->program;
    Wait wait = {add_bytes(handover, first->size, 0), .distance = first->distance};
    for (const Handed *each = first; each < end; each++) {
        uint32_t count = is_by_element ? 1 : each->width, offset = add_field(handover, each->source, element, count);
        for (uint32_t i = 0; i < count; i++, offset += each->size) {
            each->offsets[element + i] = offset;
            if (program_type(program, each->source) == TYPE_STRING)
                *ARENA_PUSH(program->arena, wait.spans, wait.span_count) = offset;
        }
    }
    if (!first->is_late)
        return;
    wait.size = (uint32_t)handover->stride - wait.offset;
    wait.status = add_bytes(handover, 1, 1);
    if (!wait.distance) {
        wait.is_source = add_field(handover, first->is_source, element, 1);
        wait.restarts = add_field(handover, first->restarts, 0, 1);
    }
    *ARENA_PUSH(program->arena, handover->waits, handover->wait_count) = wait;
}

/* Replaces each leaf that has been handed over by a load. */
static void load_handed(const Cutter *cutter, Program *program)
{
    for (Value value = 0; value < cutter->count; value++) {
        Instruction *leaf = &program->instructions[value];
        bool is_neighbour = is_later_neighbour(cutter, leaf);
        const uint32_t *offsets =
            cutter->offsets[leaf->stage && !is_neighbour ? leaf->stage->first + leaf->column : value];
        if (offsets)
            *leaf =
                (Instruction){INSTRUCTION_LOAD, leaf->type, leaf->width, .shift = is_neighbour ? 0 : leaf->shift,
                              .operand = {leaf->type, (uint32_t)column_element_size(leaf->type), .offsets = offsets}};
    }
}

/* A program with the same instructions, at the same indexes, and no outputs or checks. */
static Program *clone_of(const Program *whole)
{
    Arena *arena = whole->arena;
    Program *clone = ARENA_NEW(arena, Program, 1);
    size_t room = whole->slot_count; /* a power of two above the count, as `arena_grow` expects */
    *clone = (Program){arena,
                       ARENA_NEW(arena, Instruction, room),
                       ARENA_NEW(arena, BuilderNote, room),
                       whole->count,
                       whole->depth,
                       ARENA_NEW(arena, Value, room),
                       room,
                       .pending = whole->pending,
                       .boundary = whole->boundary};
    memcpy(clone->instructions, whole->instructions, whole->count * sizeof(Instruction));
    memcpy(clone->slots, whole->slots, room * sizeof(Value));
    return clone;
}

/* A round makes every check that it can. Otherwise a bad row that waits might be passed over for a later one. */
static void add_checks(const Cutter *cutter, uint32_t round, const Handed *handed, size_t count, Program *program)
{
    const Program *whole = cutter->whole;
    Checks checks = NO_CHECKS;
    for (const Handed *each = handed; each < handed + count; each++)
        if (each->is_late && !each->distance)
            checks = checks_union(program, checks, whole->instructions[each->leaf].stage->checks, VALUE_TRUE);
    checks_apply(program, checks, program);
    for (size_t i = 0; i < whole->check_count; i++)
        if (cutter->first_round[whole->checks[i]] == round && !whole->instructions[whole->checks[i]].after_fold)
            program_check(program, whole->checks[i], whole->messages[i]);
}

static Handover make_round(Cutter *cutter, uint32_t round, size_t stride)
{
    Arena *arena = cutter->whole->arena;
    Handed *handed = NULL, one;
    size_t count = 0;
    for (Value leaf = 0; leaf < cutter->count; leaf++) {
        if (is_handed_over(cutter, leaf, round, &one)) {
            one.offsets = ARENA_NEW(arena, uint32_t, one.width);
            *ARENA_PUSH(arena, handed, count) = one;
        }
    }
    Handover handover = {clone_of(cutter->whole), stride, .has_groups = cutter->has_groups};
    load_handed(cutter, handover.program);
    if (count)
        qsort(handed, count, sizeof *handed, layout_order);
    for (size_t first = 0, end; first < count; first = end) {
        for (end = first; end < count && wait_order(&handed[first], &handed[end]) == 0; end++)
            cutter->offsets[handed[end].leaf] = handed[end].offsets;
        uint32_t flags = cutter->whole->instructions[handed[first].is_source].width;
        for (uint32_t element = 0; element < flags; element++)
            add_wait(&handover, handed + first, handed + end, flags > 1, element);
    }
    handover.group = add_bytes(&handover, sizeof(U32), cutter->has_groups);
    add_bytes(&handover, sizeof(U64), 0);
    add_checks(cutter, round, handed, count, handover.program);
    return handover;
}

bool rounds_make(Program *program, size_t stride, bool has_groups, Handovers *earlier, Error *err)
{
    Arena *arena = program->arena;
    size_t count = program->count;
    Cutter cutter = {program,
                     has_groups,
                     count,
                     ARENA_NEW(arena, uint32_t, count),
                     ARENA_NEW(arena, uint32_t, count),
                     ARENA_NEW(arena, uint32_t *, count)};
    find_first_rounds(&cutter);
    const bool *needed = program_find_needed(program);
    uint32_t last = 0;
    for (Value value = 0; value < count; value++)
        last = MAX(last, needed[value] ? cutter.first_round[value] : 0);
    *earlier = (Handovers){ARENA_NEW(arena, Handover, last), last};
    if (last > MAX_ROUNDS)
        return fail(err, ERROR_USAGE,
                    "the command is too large: more than %d functions that look ahead wait on one another", MAX_ROUNDS);
    for (Value value = 0; value < count; value++)
        use(&cutter, value, needed[value] ? last + 1 : 0);
    trace_uses(&cutter);
    for (uint32_t round = 0; round < last; round++) {
        earlier->items[round] = make_round(&cutter, round, stride);
        stride = earlier->items[round].stride;
    }
    load_handed(&cutter, program);
    return true;
}
