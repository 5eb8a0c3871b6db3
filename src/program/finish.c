/* Works out what a complete program needs: which instructions, which neighbours, and how much carry. */
#include "program/program.h"

#include "base/order.h"

#include <stdlib.h>
#include <sys/param.h>

static void reach(Program *program, int64_t shift)
{
    size_t *farthest = shift < 0 ? &program->reach_before : &program->reach_after;
    *farthest = MAX(*farthest, (size_t)llabs(shift));
}

/* Whether two records share a run depends on every boundary between them. So the program must also reach the neighbours
 * that those boundaries look at. */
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
        restarts |= live[value] && program->instructions[value].after_fold;
    live[program->restart] |= restarts;
    live[program->resume] |= restarts;
    program_trace(program, live);
    return live;
}

bool *program_find_needed(const Program *program)
{
    bool *needed = find_live(program);
    for (Value value = 0; value < program->count; value++)
        needed[program->boundary] |= needed[value] && program->instructions[value].kind == INSTRUCTION_RUN;
    program_trace(program, needed);
    return needed;
}

/* The largest states come first, so that a struct of them all has the least padding. */
static int fold_order(const void *left, const void *right, void *instructions)
{
    Value a = *(const Value *)left, b = *(const Value *)right;
    size_t a_size = ((const Instruction *)instructions)[a].fold->state_size,
           b_size = ((const Instruction *)instructions)[b].fold->state_size;
    return a_size != b_size ? ORDER_OF(b_size, a_size) : ORDER_OF(a, b);
}

/* The live value that equals `value` a row earlier, or VALUE_FALSE. Its arguments' `earlier` must be set already. */
static Value earlier_of(const Program *program, Value value)
{
    Instruction like = program->instructions[value];
    like.shift -= !like.arity;
    for (unsigned i = 0; i < like.arity; i++) {
        const Instruction *argument = &program->instructions[like.args[i]];
        if (argument->kind == INSTRUCTION_CONSTANT)
            continue;
        if (!argument->earlier)
            return VALUE_FALSE;
        like.args[i] = argument->earlier;
    }
    Value found = program_find(program, &like);
    return program->instructions[found].live && (!like.arity || found < value) ? found : VALUE_FALSE;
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
            *ARENA_PUSH(program->arena, program->folds, program->fold_count) = value;
            instruction->state = program->carry_size;
            program->carry_size += roundup(instruction->fold->state_size * instruction->width, sizeof(U64));
        }
    }
    if (program->fold_count)
        qsort_r(program->folds, program->fold_count, sizeof *program->folds, fold_order, program->instructions);
    for (Value value = 0; program->reach_after && !program_folds(program) && value < program->count; value++)
        if (live[value] && program->instructions[value].kind != INSTRUCTION_CONSTANT)
            program->instructions[value].earlier = earlier_of(program, value);
}

void program_each_carried_text(const Program *program, uint8_t *states, size_t carries, void (*visit)(STRING *, void *),
                               void *context)
{
    for (size_t i = 0; i < program->fold_count; i++) {
        const Instruction *call = &program->instructions[program->folds[i]];
        /* A fold's state that holds a value has that value first. */
        for (size_t carry = 0; call->type == TYPE_STRING && carry < carries; carry++)
            for (size_t element = 0; element < call->width; element++)
                visit((STRING *)(states + carry * program->carry_size + call->state + element * call->fold->state_size),
                      context);
    }
}
