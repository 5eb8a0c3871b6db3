#include "program/passes.h"

#include "base/order.h"

#include <stdlib.h>
#include <sys/param.h>

typedef struct {
    const Stage **items;
    size_t count;
} StageList;

/* The stages that the program needs, directly or through other stages. */
static StageList list_stages(const Program *program)
{
    bool *needed = program_find_needed(program);
    StageList stages = {0};
    for (size_t value = program->count; value--;) {
        const Instruction *instruction = &program->instructions[value];
        const Stage *stage = instruction->stage;
        if (!needed[value])
            continue;
        for (unsigned i = 0; i < instruction->arity; i++)
            needed[instruction->args[i]] = true;
        needed[program->boundary] |= instruction->kind == INSTRUCTION_RUN;
        if (!stage)
            continue;
        needed[stage->first] = true;
        if (value != stage->first)
            continue;
        *ARENA_PUSH(program->arena, stages.items, stages.count) = stage;
        for (size_t i = 0; i < stage->need_count; i++)
            needed[stage->needs[i]] = true;
    }
    return stages;
}

static bool has_folds(const Program *program, const Stage *stage)
{
    return stage->kind == STAGE_PROGRAM && program->instructions[stage->inputs[0]].after_fold;
}

/* 0 if the stages have one level and kind, and restart alike. A lower level comes first. */
static int pass_order(const Program *program, const Stage *a, const Stage *b)
{
    const Instruction *all = program->instructions;
    const int orders[] = {ORDER_OF(all[a->first].level, all[b->first].level), ORDER_OF(a->kind, b->kind),
                          ORDER_OF(has_folds(program, a), has_folds(program, b)), ORDER_OF(a->restart, b->restart),
                          ORDER_OF(a->folding, b->folding)};
    return first_order(orders, COUNT_OF(orders));
}

static int stage_order(const void *left, const void *right, void *program)
{
    const Stage *a = *(const Stage *const *)left, *b = *(const Stage *const *)right;
    int order = pass_order(program, a, b);
    return order ? order : ORDER_OF(a->first, b->first);
}

static bool share_pass(const Program *program, const Stage *a, const Stage *b)
{
    return a->kind == STAGE_PROGRAM && pass_order(program, a, b) == 0;
}

static Checks checks_of_all(Program *program, StageList stages)
{
    Checks checks = NO_CHECKS;
    for (size_t i = 0; i < stages.count; i++)
        checks = checks_union(program, checks, stages.items[i]->checks, VALUE_TRUE);
    return checks;
}

/* Whether the stages are folds that could run in the program itself, because it looks at them only on their own row. */
static bool can_inline(const Program *program, StageList stages)
{
    for (size_t i = 0; i < stages.count; i++)
        if (!share_pass(program, stages.items[0], stages.items[i]) ||
            program->instructions[stages.items[i]->inputs[0]].kind != INSTRUCTION_FOLD)
            return false;
    const bool *needed = program_find_needed(program);
    for (Value value = 0; value < program->count; value++) {
        const Instruction *each = &program->instructions[value];
        if (needed[value] && (each->after_fold || (each->level && (each->shift || each->kind == INSTRUCTION_RUN))))
            return false;
    }
    return program->folding != FOLDING_BY_RUN;
}

/* Puts each stage's fold in the place of its column. The stages' checks go before the program's own. */
static void inline_stages(Program *program, StageList stages)
{
    const Value *checks = program->checks;
    const CheckMessage *messages = program->messages;
    size_t check_count = program->check_count;
    for (size_t i = 0; i < check_count; i++)
        program->notes[checks[i]].is_checked = false;
    program->checks = NULL;
    program->messages = NULL;
    program->check_count = 0;
    checks_apply(program, checks_of_all(program, stages), program);
    for (size_t i = 0; i < check_count; i++)
        program_check(program, checks[i], messages[i]);

    program->restart = stages.items[0]->restart;
    program->folding = stages.items[0]->folding;
    for (size_t i = 0; i < stages.count; i++)
        program->instructions[stages.items[i]->first] = program->instructions[stages.items[i]->inputs[0]];
    for (Instruction *each = program->instructions; each < program->instructions + program->count; each++)
        for (unsigned i = 0; i < each->arity; i++)
            each->after_fold |= program->instructions[each->args[i]].after_fold;
}

/* A finished program whose outputs are the columns of `stages`. */
static Program *program_of(Program *whole, StageList stages, size_t stride)
{
    Arena *arena = whole->arena;
    Program *program = program_new(arena);
    Value **values = ARENA_NEW(arena, Value *, stages.count + 1);
    program->boundary = whole->boundary;
    program_copy(whole, program, (Value *[]){&program->boundary}, 1, 0);
    program->restart = stages.items[0]->restart;
    program->folding = stages.items[0]->folding;
    for (size_t i = 0; i < stages.count; i++)
        *ARENA_PUSH(arena, program->outputs, program->output_count) = stages.items[i]->inputs[0];
    for (size_t i = 0; i < stages.count; i++)
        values[i] = &program->outputs[i];
    values[stages.count] = &program->restart;
    program_copy(whole, program, values, stages.count + 1, 0);
    checks_apply(whole, checks_of_all(whole, stages), program);
    program_finish(program, stride);
    return program;
}

/* Adds the pass of `stages`, and gives their columns numbers in `columns`. */
static void add_pass(Passes *passes, Program *whole, StageList stages, size_t stride, size_t *columns)
{
    Arena *arena = whole->arena;
    const Stage *first = stages.items[0];
    Pass pass = {first, .first_column = passes->column_count};
    for (const Stage **stage = stages.items; stage < stages.items + stages.count; stage++) {
        for (size_t i = 0; i < (*stage)->column_count; i++) {
            columns[(*stage)->first + i] = pass.first_column + pass.column_count++;
            *ARENA_PUSH(arena, passes->columns, passes->column_count) =
                (PassColumn){(*stage)->types[i], (*stage)->width};
        }
    }
    if (first->kind == STAGE_PROGRAM) {
        pass.program = program_of(whole, stages, stride);
        pass.packing = packing_make(pass.program, columns);
    } else {
        pass.inputs = ARENA_NEW(arena, size_t, first->input_count);
        for (size_t i = 0; i < first->input_count; i++)
            pass.inputs[i] = columns[first->inputs[i]];
    }
    *ARENA_PUSH(arena, passes->items, passes->count) = pass;
}

/* A sequencer takes only columns. Adds a pass that copies each of its inputs that an earlier round has left in the
 * records. */
static void add_input_passes(Passes *passes, Program *whole, const Stage *stage, size_t stride, size_t *columns)
{
    for (size_t i = 0; stage->kind != STAGE_PROGRAM && i < stage->input_count; i++) {
        if (whole->instructions[stage->inputs[i]].stage)
            continue;
        Stage *copy = ARENA_NEW(whole->arena, Stage, 1);
        *copy = (Stage){STAGE_PROGRAM,         &stage->inputs[i],        1, &stage->input_types[i], 1,
                        .width = stage->width, .first = stage->inputs[i]};
        add_pass(passes, whole, (StageList){&(const Stage *){copy}, 1}, stride, columns);
    }
}

/* Raises `reaches`, which has an entry for each column, to how far back the program may read that column. */
static void note_reach(const Program *program, Packing packing, size_t *reaches)
{
    for (size_t i = 0; i < packing.count; i++) {
        size_t column = packing.pieces[i].column;
        if (column != FROM_RECORD)
            reaches[column] = MAX(reaches[column], program->reach_before);
    }
}

/* Each pass runs as far ahead as all that comes after it looks. */
static void find_leads(Passes *passes, Program *whole)
{
    size_t *reaches = ARENA_NEW(whole->arena, size_t, passes->column_count);
    note_reach(whole, passes->packing, reaches);
    for (size_t index = passes->count; index--;) {
        Pass *pass = &passes->items[index];
        pass->lead = whole->reach_after;
        for (size_t i = 0; i < pass->column_count; i++)
            pass->history = MAX(pass->history, pass->lead + reaches[pass->first_column + i]);
        if (!pass->program)
            continue;
        note_reach(pass->program, pass->packing, reaches);
        whole->reach_before = MAX(whole->reach_before, pass->program->reach_before);
        whole->reach_after += pass->program->reach_after;
    }
}

/* Only windows of rows forget. A pass must not check what it computes from columns that are not yet right. */
static uint64_t find_warm_up(const Passes *passes, const Program *whole)
{
    uint64_t rows = 1 + whole->reach_before;
    for (const Pass *pass = passes->items; pass < passes->items + passes->count; pass++) {
        const Program *program = pass->program;
        if (program ? program_folds(program) || (program->check_count && pass->packing.count) : !pass->stage->rows)
            return ALL_EARLIER_ROWS;
        rows += program ? program->reach_before : 2 * (uint64_t)pass->stage->rows + 1; /* a window may skip to a flip */
    }
    return rows;
}

Passes passes_make(Program *program, size_t stride, bool may_inline)
{
    StageList stages = list_stages(program);
    Passes passes = {.warm_up = stages.count ? ALL_EARLIER_ROWS : 0};
    if (stages.count && may_inline && can_inline(program, stages)) {
        inline_stages(program, stages);
        stages.count = 0;
    }
    if (!stages.count) {
        program_finish(program, stride);
        return passes;
    }
    qsort_r(stages.items, stages.count, sizeof(const Stage *), stage_order, program);
    size_t *columns = ARENA_NEW(program->arena, size_t, program->count);
    for (size_t first = 0, end; first < stages.count; first = end) {
        for (end = first + 1; end < stages.count && share_pass(program, stages.items[first], stages.items[end]);)
            end++;
        add_input_passes(&passes, program, stages.items[first], stride, columns);
        add_pass(&passes, program, (StageList){stages.items + first, end - first}, stride, columns);
    }
    program_finish(program, stride);
    passes.packing = packing_make(program, columns);
    find_leads(&passes, program);
    passes.warm_up = find_warm_up(&passes, program);
    return passes;
}

bool pass_only_moves_data(const Pass *pass)
{
    const Program *program = pass->program;
    for (size_t i = 0; program && i < program->count; i++)
        if (program->instructions[i].live && program->instructions[i].arity)
            return false;
    return program || pass->stage->kind == STAGE_LENGTHS || pass->stage->kind == STAGE_PICK;
}
