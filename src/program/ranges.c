#include "program/ranges.h"

#include <sys/param.h>

/* The least and greatest that an integer or a bool can be. For other types it means nothing. */
typedef struct {
    I128 least, most;
} Range;

enum { MOST_ROUNDS = 3 }; /* a range that is still growing by then seldom stops */

static Range range_of_type(ScalarType type)
{
    I128 count = type == TYPE_BOOL ? 2 : (I128)1 << 8 * MIN(type_size(type), sizeof(U64));
    return type_is_signed(type) ? (Range){-count / 2, count / 2 - 1} : (Range){0, count - 1};
}

static bool is_within(Range inner, Range outer)
{
    return inner.least >= outer.least && inner.most <= outer.most;
}

static Range hull(Range a, Range b)
{
    return (Range){MIN(a.least, b.least), MAX(a.most, b.most)};
}

static Range times(Range a, I128 factor)
{
    return (Range){MIN(a.least * factor, a.most * factor), MAX(a.least * factor, a.most * factor)};
}

/* The range of the true result, before it wraps. For a test of overflow, that of the operation tested. */
static Range range_of_result(const Instruction *call, Range a, Range b)
{
    switch (call->operation->op) {
    case OP_CAST:
        return a;
    case OP_ADD:
    case OP_ADD_OVERFLOWS:
        return (Range){a.least + b.least, a.most + b.most};
    case OP_SUB:
    case OP_SUB_OVERFLOWS:
        return (Range){a.least - b.most, a.most - b.least};
    case OP_MUL: /* only of i64, so the products fit */
    case OP_MUL_OVERFLOWS:
        return hull(times(a, b.least), times(a, b.most));
    case OP_MOD:
        return (Range){MIN(b.least + 1, 0), MAX(b.most - 1, 0)};
    case OP_SELECT:
    case OP_MIN:
    case OP_MAX:
        return hull(a, b);
    case OP_AND:
        return (Range){0, MIN(a.most, b.most)};
    case OP_OR:
        return (Range){0, MAX(a.most, b.most)};
    default:
        return range_of_type(call->type);
    }
}

static Range range_of(const Instruction *instruction, const Range *known)
{
    Range whole = range_of_type(instruction->type);
    if (instruction->kind == INSTRUCTION_CONSTANT && !instruction->elements && type_is_integer(instruction->type)) {
        I128 value = instruction->constant[0];
        value -= value > whole.most ? whole.most - whole.least + 1 : 0;
        return (Range){value, value};
    }
    if (!instruction->operation || !type_is_integer(instruction->operation->operand))
        return whole;
    Operator op = instruction->operation->op;
    Range result = range_of_result(instruction, known[instruction->args[0]], known[instruction->args[1]]);
    if (op == OP_ADD_OVERFLOWS || op == OP_SUB_OVERFLOWS || op == OP_MUL_OVERFLOWS)
        return (Range){0, !is_within(result, range_of_type(TYPE_I64))};
    return is_within(result, whole) ? result : whole;
}

bool combine_never_fails(Program *program, const ScalarType *operand_types, const Value *results, size_t count,
                         Checks checks)
{
    Arena scratch = {.exhausted = program->arena->exhausted};
    CheckList list = checks_list(program, checks);
    Range *known = ARENA_NEW(&scratch, Range, program->count), *states = ARENA_NEW(&scratch, Range, count);
    for (size_t i = 0; i < count; i++)
        states[i] = range_of_type(operand_types[i]);
    bool is_settled = false;
    for (int round = 0; round < MOST_ROUNDS && !is_settled; round++) {
        for (Value value = 0; value < program->count; value++) {
            const Instruction *each = &program->instructions[value];
            size_t field = each->column < count ? each->column : each->column - count;
            bool is_state = each->kind == INSTRUCTION_PARAMETER && field < count &&
                            is_within(states[field], range_of_type(each->type));
            known[value] = is_state ? states[field] : range_of(each, known);
        }
        is_settled = true;
        for (size_t i = 0; i < count; i++) {
            is_settled &= is_within(known[results[i]], states[i]);
            states[i] = hull(states[i], known[results[i]]);
        }
    }
    for (size_t i = 0; i < list.count; i++)
        is_settled &= !known[list.failures[i]].most;
    arena_free(&scratch);
    return is_settled;
}
