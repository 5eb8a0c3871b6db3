#include "program/routine.h"

#include <sys/param.h>

Value program_parameter(Program *program, uint32_t number, ScalarType type)
{
    return program_add(program, (Instruction){.kind = INSTRUCTION_PARAMETER, .type = type, .column = number});
}

/* What a value depends on. A later role outranks an earlier one. */
typedef enum { ROLE_CONSTANT, ROLE_INPUT, ROLE_STEP } Role;

/* Whether the instruction only changes the shape of its argument, and so does nothing to one element. */
static bool reshapes(const Instruction *instruction)
{
    return instruction->kind == INSTRUCTION_SPREAD || instruction->kind == INSTRUCTION_ANY;
}

static Role role_of(const Instruction *instruction, const uint8_t *roles)
{
    if (instruction->kind == INSTRUCTION_PARAMETER)
        return ROLE_STEP;
    bool is_plain = instruction->kind == INSTRUCTION_APPLY || instruction->kind == INSTRUCTION_SPREAD ||
                    (instruction->kind == INSTRUCTION_CONSTANT && instruction->width == 1);
    Role role = is_plain && instruction->type != TYPE_STRING ? ROLE_CONSTANT : ROLE_INPUT;
    for (unsigned i = 0; i < instruction->arity; i++)
        role = MAX(role, (Role)roles[instruction->args[i]]);
    return role;
}

/* The table of a set or a zone is the only text that a routine can hold. */
static void make_table_constant(const Program *program, Value table, uint8_t *roles)
{
    roles[table] = ROLE_CONSTANT;
    if (program->instructions[table].kind == INSTRUCTION_SPREAD)
        roles[program->instructions[table].args[0]] = ROLE_CONSTANT;
}

/* Adds the operation in its simplest form. A choice between flags often comes to a constant, as in the validity of
 * coalesce(prev(s), 0). */
static Value add_step(Program *program, Instruction call)
{
    Operator op = call.operation->op;
    const Value *args = call.args;
    if (op == OP_AND || op == OP_OR)
        return program_binary(program, op, args[0], args[1]);
    if (op == OP_NOT)
        return program_unary(program, op, args[0]);
    if (op != OP_SELECT)
        return program_add(program, call);
    if (args[0] == args[2] || args[0] == VALUE_TRUE)
        return program_binary(program, OP_OR, args[2], args[1]);
    return args[1] == VALUE_FALSE ? program_binary(program, OP_AND, args[2], args[0])
                                  : program_select(program, args[2], args[0], args[1]);
}

/* Copies the `needed` values that are no inputs. False if one of them cannot be in a routine. */
static bool copy_steps(const Program *from, const bool *needed, const uint8_t *roles, Value *copies, Program *to)
{
    for (Value value = 0; value < from->count; value++) {
        Instruction step = from->instructions[value];
        if (!needed[value] || roles[value] == ROLE_INPUT || step.kind == INSTRUCTION_PARAMETER)
            continue;
        if ((step.type == TYPE_STRING && roles[value] != ROLE_CONSTANT) || step.kind == INSTRUCTION_ELEMENT)
            return false;
        step.width = 1;
        for (unsigned i = 0; i < step.arity; i++)
            step.args[i] = copies[step.args[i]];
        copies[value] = reshapes(&step) ? step.args[0] : step.arity ? add_step(to, step) : program_add(to, step);
    }
    return true;
}

const Routine *routine_extract(const Program *from, const Value *parameters, size_t parameter_count,
                               const Value *results, size_t result_count)
{
    Arena *arena = from->arena, scratch = {.exhausted = arena->exhausted};
    uint8_t *roles = ARENA_NEW(&scratch, uint8_t, from->count);
    bool *needed = ARENA_NEW(&scratch, bool, from->count);
    Value *copies = ARENA_NEW(&scratch, Value, from->count);
    for (Value value = 0; value < from->count; value++) {
        const Instruction *each = &from->instructions[value];
        if (each->operation && operator_takes_table(each->operation->op))
            make_table_constant(from, each->args[each->arity - 1], roles);
        roles[value] = (uint8_t)role_of(each, roles);
    }
    for (size_t i = 0; i < result_count; i++)
        needed[results[i]] = true;
    for (size_t value = from->count; value--;)
        for (unsigned i = 0; needed[value] && roles[value] != ROLE_INPUT && i < from->instructions[value].arity; i++)
            needed[from->instructions[value].args[i]] = true;

    Program *program = program_new(arena);
    Routine *routine = ARENA_NEW(arena, Routine, 1);
    uint32_t count = 0;
    for (; count < parameter_count; count++)
        copies[parameters[count]] = program_parameter(program, count, program_type(from, parameters[count]));
    for (Value value = 0; value < from->count; value++) {
        if (!needed[value] || roles[value] != ROLE_INPUT)
            continue;
        *ARENA_PUSH(arena, routine->inputs, routine->input_count) = value;
        copies[value] = program_parameter(program, count++, program_type(from, value));
    }
    bool is_copied = copy_steps(from, needed, roles, copies, program);
    for (size_t i = 0; i < result_count; i++)
        *ARENA_PUSH(arena, program->outputs, program->output_count) = copies[results[i]];
    arena_free(&scratch);
    program_finish(program, 0);
    routine->program = program;
    routine->parameter_count = count;
    return is_copied ? routine : NULL;
}

FailureCode failure_code(Program *program, Checks checks, uint32_t first_code)
{
    CheckList list = checks_list(program, checks);
    ScalarType type = first_code + list.count <= UINT8_MAX ? TYPE_U8 : TYPE_U32;
    Value code = program_constant(program, type, NULL);
    for (size_t i = list.count; i--;)
        code = program_select(program, list.failures[i], program_constant(program, type, &(U32){first_code + (U32)i}),
                              code);
    return (FailureCode){code, list.messages, list.count};
}

const Fold *fold_of_routine(Arena *arena, const Routine *combine)
{
    Fold *fold = ARENA_NEW(arena, Fold, 1);
    *fold = (Fold){FOLD_USER, TYPE_U64, TYPE_U64, combine->program->output_count * sizeof(U64), .combine = combine};
    for (size_t i = 0; i < combine->program->output_count; i++)
        fold->operand = routine_result_type(combine, i) == TYPE_F64 ? TYPE_F64 : fold->operand;
    return fold;
}

void program_user_fold(Program *program, const Fold *fold, Value *members)
{
    uint32_t count = (uint32_t)fold_member_count(fold), width = 1;
    for (uint32_t i = 0; i < count; i++)
        width = MAX(width, program->instructions[members[i]].width);
    Value tuple = VALUE_FALSE;
    for (uint32_t i = 0; i < count; i++) {
        Value member = program_spread(program, members[i], width);
        tuple = program_add(
            program, (Instruction){INSTRUCTION_TUPLE, TYPE_U64, width, 1 + (i > 0), {member, tuple}, .members = i + 1});
    }
    tuple = program_add(program,
                        (Instruction){INSTRUCTION_FOLD, TYPE_U64, width, 1, {tuple}, .fold = fold, .members = count});
    for (uint32_t i = 0; i < count; i++)
        members[i] = program_add(
            program,
            (Instruction){INSTRUCTION_MEMBER, routine_result_type(fold->combine, i), width, 1, {tuple}, .column = i});
}
