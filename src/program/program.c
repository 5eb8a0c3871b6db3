#include "program/stage.h"

#include <assert.h>
#include <stdlib.h>
#include <sys/param.h>
#include <wchar.h>

bool load_is_of_same_leaves(const Instruction *a, const Instruction *b)
{
    const Operand *left = &a->operand, *right = &b->operand;
    return a->width == b->width && left->type == right->type && left->size == right->size &&
           left->big_endian == right->big_endian && left->keeps_nuls == right->keeps_nuls &&
           memcmp(left->offsets, right->offsets, a->width * sizeof *left->offsets) == 0;
}

static bool same_instruction(const Instruction *a, const Instruction *b)
{
    if (a->kind != b->kind || a->type != b->type || a->width != b->width || a->shift != b->shift ||
        a->operation != b->operation || a->fold != b->fold || a->elements != b->elements || a->column != b->column ||
        !stages_are_equal(a->stage, b->stage) || memcmp(a->args, b->args, sizeof a->args) != 0 ||
        memcmp(a->constant, b->constant, sizeof a->constant) != 0)
        return false;
    return a->kind != INSTRUCTION_LOAD || load_is_of_same_leaves(a, b);
}

static U64 mix(U64 hash, U64 word)
{
    hash = (hash ^ word) * 0x9E3779B97F4A7C15;
    return hash ^ hash >> 32;
}

static U64 hash_of(const Instruction *instruction)
{
    const U64 words[] = {instruction->kind,
                         instruction->width,
                         instruction->column,
                         (U64)instruction->shift,
                         (uintptr_t)instruction->operation,
                         (uintptr_t)instruction->elements,
                         instruction->args[0],
                         instruction->args[1],
                         instruction->args[2],
                         instruction->constant[0],
                         instruction->constant[1]};
    U64 hash = mix(0, instruction->type);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        hash = mix(hash, words[i]);
    const Stage *stage = instruction->stage;
    if (stage)
        hash =
            mix(mix(mix(hash, (U64)stage->checks << 32 | stage->rows), f64_bits(stage->fraction)), instruction->column);
    for (size_t i = 0; stage && i < stage->input_count; i++)
        hash = mix(hash, stage->inputs[i]);
    return instruction->kind == INSTRUCTION_LOAD ? mix(hash, instruction->operand.offsets[0]) : hash;
}

/* The hash table's slot that holds `like`, or else the empty slot where it would go. */
static Value *slot_for(const Program *program, const Instruction *like)
{
    for (U64 index = hash_of(like);; index++) {
        Value *slot = &program->slots[index & (program->slot_count - 1)];
        if (!*slot || same_instruction(like, &program->instructions[*slot - 1]))
            return slot;
    }
}

/* Keeps the hash table at most half full. */
static void make_room(Program *program)
{
    if (2 * program->count < program->slot_count)
        return;
    program->slot_count = MAX(2 * program->slot_count, 64);
    program->slots = ARENA_NEW(program->arena, Value, program->slot_count);
    for (Value value = 0; value < program->count; value++)
        *slot_for(program, &program->instructions[value]) = value + 1;
}

Value program_find(const Program *program, const Instruction *like)
{
    Value slot = *slot_for(program, like);
    return slot ? slot - 1 : VALUE_FALSE;
}

Value program_add(Program *program, Instruction instruction)
{
    if (!instruction.width)
        instruction.width = 1;
    instruction.after_fold = instruction.kind == INSTRUCTION_FOLD;
    instruction.depth = 0;
    instruction.level = instruction.arity ? 0 : instruction.level;
    for (unsigned i = 0; i < instruction.arity; i++) {
        const Instruction *argument = &program->instructions[instruction.args[i]];
        instruction.after_fold |= argument->after_fold;
        instruction.level = MAX(instruction.level, argument->level);
        instruction.depth = MAX(instruction.depth, argument->depth + 1);
    }
    make_room(program);
    Value *slot = slot_for(program, &instruction);
    if (!*slot) {
        program->notes = arena_grow(program->arena, program->notes, program->count, sizeof *program->notes);
        *ARENA_PUSH(program->arena, program->instructions, program->count) = instruction;
        *slot = (Value)program->count;
        program->depth = MAX(program->depth, instruction.depth);
    }
    return *slot - 1;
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
    return program_add(program, constant);
}

Value program_constants(Program *program, ScalarType type, const void *values, uint32_t width)
{
    if (width == 1)
        return program_constant(program, type, values);
    return program_add(program,
                       (Instruction){.kind = INSTRUCTION_CONSTANT, .type = type, .width = width, .elements = values});
}

Value program_load(Program *program, Operand operand, uint32_t width)
{
    ScalarType type = operand.type == TYPE_CHAR ? TYPE_STRING : operand.type;
    return program_add(program,
                       (Instruction){.kind = INSTRUCTION_LOAD, .type = type, .width = width, .operand = operand});
}

Value program_exists(Program *program, int64_t shift)
{
    return program_add(program, (Instruction){.kind = INSTRUCTION_EXISTS, .type = TYPE_BOOL, .shift = shift});
}

bool program_is_first_row(const Program *program, Value flag)
{
    const Instruction *select = &program->instructions[flag], *exists = &program->instructions[select->args[2]];
    return select->kind == INSTRUCTION_APPLY && select->operation->op == OP_SELECT && select->args[0] == VALUE_FALSE &&
           select->args[1] == VALUE_TRUE && exists->kind == INSTRUCTION_EXISTS && exists->shift == -1;
}

Value program_row(Program *program)
{
    return program_add(program, (Instruction){.kind = INSTRUCTION_ROW, .type = TYPE_I64});
}

Value program_run(Program *program, int64_t shift)
{
    return program_add(program, (Instruction){.kind = INSTRUCTION_RUN,
                                              .type = TYPE_U32,
                                              .shift = shift,
                                              .level = program->instructions[program->boundary].level});
}

Value program_spread(Program *program, Value value, uint32_t width)
{
    if (program->instructions[value].width == width)
        return value;
    assert(program->instructions[value].width == 1);
    ScalarType type = program_type(program, value);
    return program_add(
        program, (Instruction){.kind = INSTRUCTION_SPREAD, .type = type, .width = width, .arity = 1, .args = {value}});
}

Value program_any(Program *program, Value flags)
{
    if (program->instructions[flags].width == 1)
        return flags;
    return program_add(program, (Instruction){.kind = INSTRUCTION_ANY, .type = TYPE_BOOL, .arity = 1, .args = {flags}});
}

Value program_element(Program *program, Value array, Value index)
{
    if (program->instructions[array].width == 1)
        return array;
    ScalarType type = program_type(program, array);
    return program_add(program,
                       (Instruction){.kind = INSTRUCTION_ELEMENT, .type = type, .arity = 2, .args = {array, index}});
}

/* Adds an instruction that works element by element, and repeats single arguments to the width of the widest. */
static Value add_spread(Program *program, Instruction call, const Value args[3])
{
    for (unsigned i = 0; i < call.arity; i++)
        call.width = MAX(call.width, program->instructions[args[i]].width);
    for (unsigned i = 0; i < call.arity; i++)
        call.args[i] = program_spread(program, args[i], call.width);
    return program_add(program, call);
}

Value program_fold(Program *program, FoldKind kind, Value value, Value second)
{
    const Fold *fold = fold_find(kind, program_type(program, value));
    assert(fold && !program->instructions[value].after_fold && !program->instructions[second].after_fold);
    ScalarType type = fold->result == fold->operand ? program_type(program, value) : fold->result;
    Instruction call = {
        .kind = INSTRUCTION_FOLD, .type = type, .arity = fold_second_type(kind) == TYPE_COUNT ? 1 : 2, .fold = fold};
    return add_spread(program, call, (Value[3]){value, second});
}

static Value apply(Program *program, Operator op, ScalarType result, const Value args[3])
{
    const Operation *operation = operation_find(op, program_type(program, args[0]), result);
    assert(operation && operation->arity <= 3);
    Instruction call = {
        .kind = INSTRUCTION_APPLY, .type = operation->result, .arity = operation->arity, .operation = operation};
    return add_spread(program, call, args);
}

Value program_cast(Program *program, Value value, ScalarType type)
{
    const Instruction *source = &program->instructions[value];
    if (source->kind == INSTRUCTION_CONSTANT && source->width == 1 && type_is_integer(source->type) &&
        type_is_integer(type) && type != TYPE_BOOL) {
        unsigned unused = 64 - 8 * (unsigned)type_size(source->type);
        I64 widened =
            type_is_signed(source->type) ? (I64)(source->constant[0] << unused) >> unused : (I64)source->constant[0];
        return program_constant(program, type, &widened);
    }
    /* The table of operations has few casts. The others go by way of i64, or of the next wider type. */
    while (program_type(program, value) != type) {
        ScalarType from = program_type(program, value);
        bool by_i64 = type_is_integer(from) && type_size(type) >= sizeof(I64);
        ScalarType next = operation_find(OP_CAST, from, type) ? type : by_i64 ? TYPE_I64 : TYPE_COUNT;
        value = apply(program, OP_CAST, next, (Value[3]){value});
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
    assert(program_type(program, b) == (op == OP_IN_SET ? TYPE_STRING : program_type(program, a)));
    if (op == OP_AND || op == OP_OR) {
        Value neutral = op == OP_AND ? VALUE_TRUE : VALUE_FALSE;
        if (a <= VALUE_TRUE)
            return a == neutral ? b : a;
        if (b <= VALUE_TRUE)
            return b == neutral ? a : b;
        if (a == b)
            return a;
    }
    if (op == OP_DIFFERS && (a == b || (a <= VALUE_TRUE && b <= VALUE_TRUE)))
        return a != b;
    return apply(program, op, TYPE_COUNT, (Value[3]){a, b});
}

Value program_ternary(Program *program, Operator op, Value a, Value b, Value c)
{
    return apply(program, op, TYPE_COUNT, (Value[3]){a, b, c});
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
    const wchar_t *outputs = (const wchar_t *)program->outputs,
                  *found = outputs ? wmemchr(outputs, (wchar_t)value, program->output_count) : NULL;
    if (found)
        return (size_t)(found - outputs);
    *ARENA_PUSH(program->arena, program->outputs, program->output_count) = value;
    return program->output_count - 1;
}

void program_check(Program *program, Value failed, CheckMessage message)
{
    if (failed == VALUE_FALSE || program->notes[failed].is_checked)
        return;
    program->notes[failed].is_checked = true;
    size_t count = program->check_count;
    *ARENA_PUSH(program->arena, program->messages, count) = message;
    *ARENA_PUSH(program->arena, program->checks, program->check_count) = failed;
}

size_t program_output_bytes(const Program *program)
{
    size_t bytes = 0;
    for (size_t i = 0; i < program->output_count; i++)
        bytes += program_row_bytes(program, program->outputs[i]);
    return bytes;
}
