#include "program/operation.h"

#include "base/arena.h"
#include "kernels/value/math_operations.h"

#define ENTRY(op, R, T, arity) {OP_##op, TYPE_##T, TYPE_##R, arity, #op "_" #T "_" #R},
#define UNARY_ENTRY(op, R, T, expression) ENTRY(op, R, T, 1)
#define BINARY_ENTRY(op, R, T, expression) ENTRY(op, R, T, 2)
#define SELECT_ENTRY(T) ENTRY(SELECT, T, T, 3)
#define TIMED_ENTRY(op, expression) {OP_##op, TYPE_NUMBER, TYPE_NUMBER, 3, #op "_OF_TIME"},
#define IN_SET_ENTRY(T) {OP_IN_SET, TYPE_##T, TYPE_BOOL, 2, "IN_SET_" #T},

const Operation operations[] = {FOR_EACH_OPERATION(UNARY_ENTRY, BINARY_ENTRY, SELECT_ENTRY) FOR_EACH_MATH_OPERATION(
    UNARY_ENTRY, BINARY_ENTRY, UNARY_ENTRY) FOR_EACH_TIME_OPERATION(TIMED_ENTRY) FOR_EACH_SET_TYPE(IN_SET_ENTRY)};

const Operation *operation_find(Operator op, ScalarType operand, ScalarType result)
{
    for (const Operation *entry = operations; entry < operations + COUNT_OF(operations); entry++)
        if (entry->op == op && entry->operand == operand && (result == TYPE_COUNT || entry->result == result))
            return entry;
    return NULL;
}
