#include "batch/column.h"
#include "cpu/groups/group_folds.h"
#include "cpu/loads.h"
#include "cpu/registers.h"

#include <stdlib.h>
#include <sys/param.h>

static void spread(const uint8_t *values, size_t size, size_t rows, size_t width, uint8_t *out)
{
    for (size_t row = 0; row < rows; row++, values += size, out += width * size) {
        if (size == 1)
            memset(out, *values, width);
        else
            column_copy(&(Column){.base = values, .size = size}, NULL, width, out, size);
    }
}

static void count_up(U64 first, size_t rows, U64 *out)
{
    typedef U64 Pair __attribute__((vector_size(2 * sizeof(U64))));
    Pair pair = {first, first + 1};
#pragma GCC unroll 4
    for (size_t row = 0; row + 1 < rows; row += 2, pair += 2)
        memcpy(out + row, &pair, sizeof pair);
    if (rows % 2)
        out[rows - 1] = first + rows - 1;
}

static void any_set(const BOOL *flags, size_t rows, size_t width, BOOL *out)
{
    for (size_t row = 0; row < rows; row++)
        out[row] = memchr(flags + row * width, 1, width) != NULL;
}

static void pick_elements(Column arrays, size_t width, const I64 *indices, size_t rows, uint8_t *out)
{
    for (size_t row = 0; row < rows; row++) {
        size_t index = (U64)indices[row] < width ? (size_t)indices[row] : 0;
        memcpy(out + row * arrays.size, column_at(&arrays, row) + index * arrays.size, arrays.size);
    }
}

static const uint8_t *argument(const Evaluator *evaluator, const Instruction *call, unsigned index, const Tile *tile)
{
    return evaluator_values(evaluator, call->args[index], tile, NULL);
}

/* Whether the call is `n <= row()`, as for a window that is full, and holds for all the tile's rows. */
static bool is_past_row(const Evaluator *evaluator, const Instruction *call, const Tile *tile)
{
    const Instruction *all = evaluator->program->instructions, *least = &all[call->args[0]], *row = &all[call->args[1]];
    return call->operation->op == OP_LESS_EQUAL && least->kind == INSTRUCTION_CONSTANT &&
           row->kind == INSTRUCTION_ROW && call->width == 1 &&
           (I64)least->constant[0] <= (I64)(tile->slice->first_row + tile->first - tile->slice->first) + row->shift;
}

/* The argument that a SELECT or an AND just passes on, since the tile's flags are all alike; or NULL. The other is then
 * not computed. That skips the guards for rows that lack a neighbour, or for missing values in a tile that has none. */
static const Value *passed_argument(const Evaluator *evaluator, const Instruction *call, const Tile *tile, size_t rows)
{
    Operator op = call->operation->op;
    if (op != OP_SELECT && op != OP_AND)
        return NULL;
    const BOOL *flags = argument(evaluator, call, op == OP_SELECT ? 2 : 0, tile);
    if (flags == evaluator->registers[VALUE_TRUE].own)
        return &call->args[op == OP_AND];
    if (type_size(call->type) == 1) /* a search of the flags would cost as much as the operation */
        return NULL;
    bool is_set = !rows || *flags;
    return memchr(flags, !is_set, rows * call->width) ? NULL : &call->args[!is_set];
}

static const uint8_t *apply(const Evaluator *evaluator, const Instruction *call, const Tile *tile, size_t rows,
                            uint8_t *out)
{
    if (is_past_row(evaluator, call, tile))
        return evaluator->registers[VALUE_TRUE].own;
    const Value *passed = passed_argument(evaluator, call, tile, rows);
    if (passed)
        return evaluator_values(evaluator, *passed, tile,
                                evaluator->program->instructions[*passed].after_fold == call->after_fold ? out : NULL);
    if (load_text_changes(evaluator, call, tile, out))
        return out;
    LoopArguments arguments;
    for (unsigned i = 0; i < COUNT_OF(call->args); i++) {
        unsigned index = i < call->arity ? i : 0;
        const Instruction *source = &evaluator->program->instructions[call->args[index]];
        arguments.values[i] = argument(evaluator, call, index, tile);
        arguments.is_constant[i] = source->kind == INSTRUCTION_CONSTANT && source->width == 1;
    }
    evaluator->set.loops[call->operation - operations](out, &arguments, rows * call->width);
    return out;
}

FoldArguments evaluator_operands(const Evaluator *evaluator, Value fold, const Tile *tile, size_t start,
                                 uint8_t *states)
{
    const Instruction *call = &evaluator->program->instructions[fold];
    FoldArguments operands = {.states = states + call->state,
                              .rows = tile->rows - start,
                              .width = call->width,
                              .combiner = evaluator->registers[fold].combiner};
    if (operands.rows) {
        operands.values = argument(evaluator, call, 0, tile) + start * evaluator->registers[call->args[0]].row_bytes;
        operands.seconds = argument(evaluator, call, call->arity - 1, tile) +
                           start * evaluator->registers[call->args[call->arity - 1]].row_bytes;
    }
    return operands;
}

static void scan(const Evaluator *evaluator, Value value, const Tile *tile, uint8_t *out)
{
    const Program *program = evaluator->program;
    const Instruction *call = &program->instructions[value];
    const BOOL *restarts = evaluator_values(evaluator, program->restart, tile, NULL);
    size_t row_bytes = evaluator->registers[value].row_bytes, state_bytes = call->fold->state_size * call->width;
    for (size_t cut = 0, start = 0;; start = tile->cuts[cut++] + 1) {
        size_t end = cut < tile->cut_count ? tile->cuts[cut] : tile->rows;
        FoldArguments operands = evaluator_operands(evaluator, value, tile, start, evaluator->states);
        operands.rows = end - start;
        evaluator_fold_loops(evaluator, value)
            ->scan(&operands, restarts + start, program->folding == FOLDING_EXCLUSIVE, out + start * row_bytes);
        if (cut == tile->cut_count)
            break;
        U32 resumed = ((const U32 *)evaluator_values(evaluator, program->resume, tile, NULL))[end];
        uint8_t *carried = evaluator->carries + resumed * program->carry_size + call->state;
        memcpy(carried - program->carry_size, operands.states, state_bytes);
        memcpy(operands.states, carried, state_bytes);
        memset(out + end * row_bytes, 0, row_bytes);
    }
}

/* The first value of each run, for a fold of a field. Only the rows that start a run are loaded. */
static void load_firsts(const Evaluator *evaluator, const Instruction *call, const Tile *tile, uint8_t *out)
{
    size_t row_bytes = evaluator->registers[call->args[0]].row_bytes, count = tile->cut_count;
    uint8_t *state = evaluator->states + call->state;
    memcpy(out, state, row_bytes);
    load_rows(evaluator, call->args[0], tile, tile->cuts, count - 1, out + row_bytes);
    load_rows(evaluator, call->args[0], tile, tile->cuts + count - 1, 1, state);
}

static void reduce(const Evaluator *evaluator, Value value, const Tile *tile, uint8_t *out)
{
    const Instruction *call = &evaluator->program->instructions[value],
                      *operand = &evaluator->program->instructions[call->args[0]];
    if (call->fold->kind == FOLD_FIRST && !tile->fresh) {
        bool is_field = operand->kind == INSTRUCTION_LOAD && !operand->shift && operand->width == call->width;
        if (!tile->cut_count)
            return;
        if (is_field && tile->rows && evaluator->registers[call->args[0]].tile != tile->number) {
            load_firsts(evaluator, call, tile, out);
            return;
        }
    }
    FoldArguments operands = evaluator_operands(evaluator, value, tile, 0, evaluator->states);
    evaluator_fold_loops(evaluator, value)->reduce(&operands, tile->fresh, tile->cuts, tile->cut_count, out);
}

/* Takes each member from its own register, so the shorter tuples that lead to `value` are never computed. */
static void fill_tuples(const Evaluator *evaluator, Value value, const Tile *tile, size_t rows, U64 *out)
{
    const Instruction *all = evaluator->program->instructions, *link = &all[value];
    size_t members = link->members, count = rows * link->width;
    for (size_t member = members; member--; link = &all[link->args[1]]) {
        const uint8_t *values = argument(evaluator, link, 0, tile);
        size_t size = type_size(all[link->args[0]].type);
        for (size_t i = 0; size == sizeof(U64) && i < count; i++)
            out[i * members + member] = ((const U64 *)values)[i];
        for (size_t i = 0; size < sizeof(U64) && i < count; i++)
            out[i * members + member] = size == 1 ? values[i] : ((const U32 *)values)[i];
    }
}

static void take_member(const Evaluator *evaluator, const Instruction *call, const Tile *tile, size_t rows,
                        uint8_t *out)
{
    size_t size = type_size(call->type), stride = evaluator->program->instructions[call->args[0]].members * sizeof(U64);
    const uint8_t *first = argument(evaluator, call, 0, tile) + call->column * sizeof(U64);
    column_copy(&(Column){first, stride, size, false}, NULL, rows * call->width, out, size);
}

static const uint8_t *compute(const Evaluator *evaluator, Value value, const Tile *tile, uint8_t *out)
{
    const Program *program = evaluator->program;
    const Instruction *instruction = &program->instructions[value];
    const Register *registers = evaluator->registers, *first = &registers[instruction->args[0]];
    /* The tile past the end of the input has a cut and no row, but its run may need constants. */
    size_t rows = instruction->after_fold && program->folding == FOLDING_BY_RUN ? tile->cut_count : MAX(tile->rows, 1);
    if (registers[value].is_borrowed)
        return evaluator_values(evaluator, instruction->earlier, tile, NULL) + registers[value].row_bytes;
    switch (instruction->kind) {
    case INSTRUCTION_CONSTANT:
        return registers[value].own;
    case INSTRUCTION_LOAD:
        return load_field(evaluator, value, tile, out);
    case INSTRUCTION_EXISTS:
        return load_existence(tile, instruction->shift, out) ? out : registers[VALUE_TRUE].own;
    case INSTRUCTION_ROW:
        count_up(tile->slice->first_row + tile->first - tile->slice->first + (U64)instruction->shift, rows, (U64 *)out);
        break;
    case INSTRUCTION_RUN:
        load_runs(evaluator, tile, instruction->shift, (U32 *)out);
        break;
    case INSTRUCTION_APPLY:
        return apply(evaluator, instruction, tile, rows, out);
    case INSTRUCTION_SPREAD:
        if (argument(evaluator, instruction, 0, tile) == registers[VALUE_TRUE].own)
            return registers[VALUE_TRUE].own;
        spread(first->values, first->row_bytes, rows, instruction->width, out);
        break;
    case INSTRUCTION_ANY:
        any_set(argument(evaluator, instruction, 0, tile), rows, first->row_bytes, out);
        break;
    case INSTRUCTION_ELEMENT:
        pick_elements(
            (Column){argument(evaluator, instruction, 0, tile), first->row_bytes, registers[value].row_bytes, false},
            program->instructions[instruction->args[0]].width, (const I64 *)argument(evaluator, instruction, 1, tile),
            rows, out);
        break;
    case INSTRUCTION_FOLD:
        if (program->follows_links)
            group_folds_compute(evaluator, value, tile, out);
        else
            (program->folding == FOLDING_BY_RUN ? reduce : scan)(evaluator, value, tile, out);
        break;
    case INSTRUCTION_TUPLE:
        fill_tuples(evaluator, value, tile, rows, (U64 *)out);
        break;
    case INSTRUCTION_MEMBER:
        take_member(evaluator, instruction, tile, rows, out);
        break;
    case INSTRUCTION_COLUMN: /* it has become a load */
    case INSTRUCTION_PARAMETER:
        abort();
    }
    return out;
}

const uint8_t *evaluator_values(const Evaluator *evaluator, Value value, const Tile *tile, uint8_t *out)
{
    Register *target = &evaluator->registers[value];
    if (target->tile != tile->number) {
        target->values = compute(evaluator, value, tile, out ? out : target->own);
        target->tile = tile->number;
    }
    return target->values;
}

Tile evaluator_tile(Evaluator *evaluator, const Slice *slice, size_t start, size_t rows)
{
    return (Tile){.slice = slice, .first = slice->first + start, .rows = rows, .number = ++evaluator->tiles};
}
