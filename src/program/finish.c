/* Works out what a complete program needs: which instructions, which neighbours, and how much carry. */
#include "program/program.h"

#include <stdlib.h>
#include <sys/param.h>

static void reach(Program *program, int64_t shift)
{
    size_t *farthest = shift < 0 ? &program->reach_before : &program->reach_after;
    *farthest = MAX(*farthest, (size_t)llabs(shift));
}

/* The run numbers of two records depend on the boundaries between them, and so on those boundaries' neighbours. */
static void number_runs(Program *program, int64_t shift)
{
    if (!program->boundaries) {
        Value boundary = program->boundary;
        program->boundaries = program_new(program->arena);
        program_copy(program, program->boundaries, (Value *[]){&boundary}, 1, 0);
        program_output(program->boundaries, boundary);
        program_finish(program->boundaries, program->stride);
        program->reads_text |= program->boundaries->reads_text;
    }
    reach(program, shift + 1 - (int64_t)MAX(program->boundaries->reach_before, 1));
    reach(program, shift + (int64_t)program->boundaries->reach_after);
}

static bool *find_live(const Program *program)
{
    bool *live = ARENA_NEW(program->arena, bool, program->count), restarts = program->folding == FOLDING_BY_RUN;
    for (size_t i = 0; i < program->output_count; i++)
        live[program->outputs[i]] = true;
    for (size_t i = 0; i < program->check_count; i++)
        live[program->checks[i]] = true;
    for (Value value = 0; value < program->count; value++)
        restarts |= live[value] && program->instructions[value].late;
    live[program->restart] |= restarts;
    live[program->resume] |= restarts;
    program_trace(program, live);
    return live;
}

/* The largest states come first, so that a struct of them all has the least padding. */
static void list_fold(Program *program, Value value)
{
    Value *place = ARENA_PUSH(program->arena, program->folds, program->fold_count);
    size_t size = program->instructions[value].fold->state_size;
    for (; place > program->folds && program->instructions[place[-1]].fold->state_size < size; place--)
        *place = place[-1];
    *place = value;
}

static bool is_earlier(const Program *program, const Instruction *candidate, const Instruction *own)
{
    if (!candidate->live || candidate->kind != own->kind || candidate->operation != own->operation ||
        candidate->width != own->width)
        return false;
    for (unsigned i = 0; i < own->arity; i++) {
        const Instruction *argument = &program->instructions[own->args[i]];
        if (argument->kind == INSTRUCTION_CONSTANT ? candidate->args[i] != own->args[i]
                                                   : !argument->earlier || candidate->args[i] != argument->earlier)
            return false;
    }
    return own->arity || (candidate->shift == own->shift - 1 &&
                          (own->kind != INSTRUCTION_LOAD || load_is_of_same_leaves(candidate, own)));
}

/* Loads come in any order, so theirs are found first. */
static void find_earlier(Program *program, bool of_loads)
{
    for (Value value = 0; value < program->count; value++) {
        Instruction *own = &program->instructions[value];
        bool may_have_one = own->live && !own->late && own->kind != INSTRUCTION_CONSTANT && !own->arity == of_loads;
        for (Value other = VALUE_TRUE + 1; may_have_one && !own->earlier && other < (of_loads ? program->count : value);
             other++)
            own->earlier = is_earlier(program, &program->instructions[other], own) ? other : VALUE_FALSE;
    }
}

void program_finish(Program *program, size_t stride)
{
    program->stride = stride;
    const bool *live = find_live(program);
    for (Value value = 0; value < program->count; value++) {
        Instruction *instruction = &program->instructions[value];
        instruction->live = live[value];
        instruction->earlier = VALUE_FALSE;
        if (!instruction->live)
            continue;
        reach(program, instruction->shift);
        program->reads_text |= instruction->kind == INSTRUCTION_LOAD && instruction->operand.type == TYPE_STRING;
        if (instruction->kind == INSTRUCTION_RUN)
            number_runs(program, instruction->shift);
        if (instruction->kind == INSTRUCTION_FOLD) {
            list_fold(program, value);
            instruction->state = program->carry_size;
            program->carry_size += roundup(instruction->fold->state_size * instruction->width, sizeof(U64));
        }
    }
    if (program->reach_after && !program_folds(program)) {
        find_earlier(program, true);
        find_earlier(program, false);
    }
}

void program_each_carried_text(const Program *program, uint8_t *states, size_t carries, void (*visit)(STRING *, void *),
                               void *context)
{
    for (size_t i = 0; i < program->fold_count; i++) {
        const Instruction *call = &program->instructions[program->folds[i]];
        /* A state that holds a value starts with it. */
        for (size_t carry = 0; call->type == TYPE_STRING && carry < carries; carry++)
            for (size_t element = 0; element < call->width; element++)
                visit((STRING *)(states + carry * program->carry_size + call->state + element * call->fold->state_size),
                      context);
    }
}
