#include "program/program.h"

#include <assert.h>

static bool same_instruction(const Instruction *a, const Instruction *b)
{
    if (a->kind != b->kind || a->type != b->type || a->width != b->width || a->shift != b->shift ||
        a->operation != b->operation || memcmp(a->args, b->args, sizeof a->args) != 0 ||
        memcmp(a->constant, b->constant, sizeof a->constant) != 0)
        return false;
    const Operand *left = &a->operand, *right = &b->operand;
    return a->kind != INSTRUCTION_LOAD ||
           (left->type == right->type && left->size == right->size && left->big_endian == right->big_endian &&
            memcmp(left->offsets, right->offsets, a->width * sizeof *left->offsets) == 0);
}

static Value add(Program *program, Instruction instruction)
{
    if (!instruction.width)
        instruction.width = 1;
    for (Value value = 0; value < program->count; value++)
        if (same_instruction(&instruction, &program->instructions[value]))
            return value;
    *ARENA_PUSH(program->arena, program->instructions, program->count) = instruction;
    return (Value)program->count - 1;
}

Program *program_new(Arena *arena)
{
    Program *program = ARENA_NEW(arena, Program, 1);
    program->arena = arena;
    program_constant(program, TYPE_BOOL, &(BOOL){VALUE_FALSE});
    program_constant(program, TYPE_BOOL, &(BOOL){VALUE_TRUE});
    return program;
}

Value program_constant(Program *program, ScalarType type, const void *value)
{
    Instruction constant = {.kind = INSTRUCTION_CONSTANT, .type = type};
    if (value)
        memcpy(constant.constant, value, type_size(type));
    return add(program, constant);
}

Value program_load(Program *program, Operand operand, uint32_t width, int64_t shift)
{
    ScalarType type = operand.type == TYPE_CHAR ? TYPE_STRING : operand.type;
    return add(
        program,
        (Instruction){.kind = INSTRUCTION_LOAD, .type = type, .width = width, .shift = shift, .operand = operand});
}

Value program_exists(Program *program, int64_t shift)
{
    return add(program, (Instruction){.kind = INSTRUCTION_EXISTS, .type = TYPE_BOOL, .shift = shift});
}

Value program_row(Program *program)
{
    return add(program, (Instruction){.kind = INSTRUCTION_ROW, .type = TYPE_I64});
}

Value program_run(Program *program, int64_t shift)
{
    return add(program, (Instruction){.kind = INSTRUCTION_RUN, .type = TYPE_U32, .shift = shift});
}

static Value spread(Program *program, Value value, uint32_t width)
{
    if (program->instructions[value].width == width)
        return value;
    assert(program->instructions[value].width == 1);
    ScalarType type = program_type(program, value);
    return add(program,
               (Instruction){.kind = INSTRUCTION_SPREAD, .type = type, .width = width, .arity = 1, .args = {value}});
}

Value program_any(Program *program, Value flags)
{
    if (program->instructions[flags].width == 1)
        return flags;
    return add(program, (Instruction){.kind = INSTRUCTION_ANY, .type = TYPE_BOOL, .arity = 1, .args = {flags}});
}

static Value apply(Program *program, Operator op, ScalarType result, const Value args[3])
{
    const Operation *operation = operation_find(op, program_type(program, args[0]), result);
    assert(operation && operation->arity <= 3);
    Instruction call = {
        .kind = INSTRUCTION_APPLY, .type = operation->result, .arity = operation->arity, .operation = operation};
    for (unsigned i = 0; i < call.arity; i++)
        if (program->instructions[args[i]].width > call.width)
            call.width = program->instructions[args[i]].width;
    for (unsigned i = 0; i < call.arity; i++)
        call.args[i] = spread(program, args[i], call.width);
    return add(program, call);
}

Value program_cast(Program *program, Value value, ScalarType type)
{
    /* The table has few casts: each type's first leads to the next wider one, and so on to any that holds it. */
    while (program_type(program, value) != type) {
        bool direct = operation_find(OP_CAST, program_type(program, value), type);
        value = apply(program, OP_CAST, direct ? type : TYPE_COUNT, (Value[3]){value});
    }
    return value;
}

Value program_unary(Program *program, Operator op, Value a)
{
    if (op == OP_NOT && a <= VALUE_TRUE)
        return !a;
    return apply(program, op, TYPE_COUNT, (Value[3]){a});
}

Value program_binary(Program *program, Operator op, Value a, Value b)
{
    assert(program_type(program, a) == program_type(program, b));
    if (op == OP_AND || op == OP_OR) {
        Value neutral = op == OP_AND ? VALUE_TRUE : VALUE_FALSE;
        if (a <= VALUE_TRUE)
            return a == neutral ? b : a;
        if (b <= VALUE_TRUE)
            return b == neutral ? a : b;
    }
    if (op == OP_DIFFERS && a == b)
        return VALUE_FALSE;
    return apply(program, op, TYPE_COUNT, (Value[3]){a, b});
}

Value program_select(Program *program, Value flag, Value if_set, Value if_clear)
{
    assert(program_type(program, if_set) == program_type(program, if_clear));
    if (flag <= VALUE_TRUE || if_set == if_clear)
        return flag == VALUE_FALSE ? if_clear : if_set;
    return apply(program, OP_SELECT, TYPE_COUNT, (Value[3]){if_set, if_clear, flag});
}

size_t program_output(Program *program, Value value)
{
    for (size_t i = 0; i < program->output_count; i++)
        if (program->outputs[i] == value)
            return i;
    *ARENA_PUSH(program->arena, program->outputs, program->output_count) = value;
    return program->output_count - 1;
}

size_t program_check(Program *program, Value failed)
{
    *ARENA_PUSH(program->arena, program->checks, program->check_count) = failed;
    return program->check_count - 1;
}

void program_finish(Program *program, size_t stride)
{
    program->stride = stride;
    for (size_t i = 0; i < program->output_count; i++)
        program->instructions[program->outputs[i]].live = true;
    for (size_t i = 0; i < program->check_count; i++)
        program->instructions[program->checks[i]].live = true;
    bool numbers_runs = false;
    for (size_t i = program->count; i--;) {
        const Instruction *instruction = &program->instructions[i];
        if (!instruction->live)
            continue;
        for (unsigned arg = 0; arg < instruction->arity; arg++)
            program->instructions[instruction->args[arg]].live = true;
        if (-instruction->shift > (int64_t)program->reach_before)
            program->reach_before = (size_t)-instruction->shift;
        if (instruction->shift > (int64_t)program->reach_after)
            program->reach_after = (size_t)instruction->shift;
        program->reads_text |= instruction->kind == INSTRUCTION_LOAD && instruction->operand.type == TYPE_STRING;
        numbers_runs |= instruction->kind == INSTRUCTION_RUN;
    }
    if (!numbers_runs) {
        program->boundaries = NULL;
        return;
    }
    program_finish(program->boundaries, stride);
    program->reads_text |= program->boundaries->reads_text;
}
