#include "cpu/evaluator.h"

#include "operations.h"
#include "record/column.h"

#include <stdlib.h>
#include <sys/param.h>
#include <wchar.h>

enum {
    TILE_SCRATCH_BYTES = 96 << 10, /* of all values together, though most are used once, and soon after they are made */
    TILE_RECORD_BYTES = 32 << 10,  /* records are read once for each field, and should stay in the first-level cache */
    REGISTER_ALIGN = 64,
    MAX_SHARED_SHIFT = 8,
};

struct Register {
    const uint8_t *values; /* this tile's: in `own`, in an output, or still in the records */
    uint8_t *own;
    size_t row_bytes;
    uint64_t tile; /* the number of the tile that `values` belongs to */
    bool adjacent; /* LOAD: the leaves follow one another in the record */

    /* Loads of one field for nearby neighbours share a copy, which the first of them holds. */
    Register *holder;
    int64_t least_shift, most_shift;
    const uint8_t *shared;
    uint64_t shared_tile;

    bool is_borrowed;    /* from its instruction's `earlier`, a row on: a tail is the next row's head */
    bool lacks_last_row; /* it is, or is made from one that is */
};

/* The part of a tile whose neighbours exist. */
typedef struct {
    size_t skipped; /* rows of the tile before it */
    size_t rows;
    size_t record; /* the first of those neighbours */
} Overlap;

static Overlap overlap(const Tile *tile, int64_t shift)
{
    int64_t first = (int64_t)tile->first + shift;
    int64_t from = MAX(first, 0), to = MIN(first + (int64_t)tile->rows, (int64_t)tile->window->total);
    return from < to ? (Overlap){(size_t)(from - first), (size_t)(to - from), (size_t)from} : (Overlap){0};
}

/* Returns where the values of the overlap go, with zeros around them. */
static uint8_t *pad(const Tile *tile, Overlap part, size_t row_bytes, uint8_t *out)
{
    if (part.rows < tile->rows)
        memset(out, 0, tile->rows * row_bytes);
    return out + part.skipped * row_bytes;
}

static void load_text(const Instruction *load, const Window *window, const Column *records, const uint32_t *chosen,
                      size_t rows, STRING *out)
{
    const Operand *operand = &load->operand;
    if (load->width == 1 && operand->type == TYPE_STRING && !chosen) {
        const uint8_t *field = records->base + operand->offsets[0], *text = window->text;
#pragma GCC unroll 4
        for (size_t row = 0, stride = records->stride; row < rows; row++)
            out[row] = span_text(field + row * stride, text);
        return;
    }
    for (size_t row = 0; row < rows; row++) {
        for (size_t element = 0; element < load->width; element++) {
            const uint8_t *field = column_at(records, chosen ? chosen[row] : row) + operand->offsets[element];
            *out++ = operand->type == TYPE_CHAR ? text_before_nul((STRING){field, operand->size})
                                                : span_text(field, window->text);
        }
    }
}

static const uint8_t *load(const Evaluator *evaluator, const Instruction *load, const Register *target,
                           const Tile *tile, uint8_t *out)
{
    size_t stride = evaluator->program->stride;
    const Operand *operand = &load->operand;
    const uint32_t *chosen = load->shift && tile->window->previous ? tile->window->previous + tile->first : NULL;
    Overlap part = chosen ? (Overlap){.rows = tile->rows} : overlap(tile, load->shift);
    Column column = {tile->window->records + part.record * stride, stride, operand->size, operand->big_endian};
    uint8_t *values = pad(tile, part, target->row_bytes, out);
    const uint8_t *records = column.base;
    if (load->type == TYPE_STRING) {
        load_text(load, tile->window, &column, chosen, part.rows, (STRING *)values);
    } else if (target->adjacent && !operand->big_endian) {
        column.base += operand->offsets[0];
        column.size = target->row_bytes;
        if (!chosen && column.size == stride && part.rows == tile->rows && (uintptr_t)column.base % operand->size == 0)
            return column.base;
        if (chosen || load->width > 1 || !evaluator->set.gather(values, column.base, column.size, stride, part.rows))
            column_copy(&column, chosen, part.rows, values, column.size);
    } else {
        for (size_t element = 0; element < load->width; element++) {
            column.base = records + operand->offsets[element];
            column_copy(&column, chosen, part.rows, values + element * operand->size, target->row_bytes);
        }
    }
    return out;
}

/* False, with nothing written, if every row has a link. */
static bool mark_linked(const Tile *tile, BOOL *out)
{
    const uint32_t *previous = tile->window->previous + tile->first, none = (uint32_t)tile->window->count;
    if (!wmemchr((const wchar_t *)previous, (wchar_t)none, tile->rows))
        return false;
    for (size_t row = 0; row < tile->rows; row++)
        out[row] = previous[row] != none;
    return true;
}

static const uint8_t *load_shared(const Evaluator *evaluator, const Instruction *call, Register *holder,
                                  const Tile *tile)
{
    if (holder->shared_tile != tile->number) {
        Instruction earliest = *call;
        Tile widened = *tile;
        earliest.shift = holder->least_shift;
        widened.rows += (size_t)(holder->most_shift - holder->least_shift);
        holder->shared = load(evaluator, &earliest, holder, &widened, holder->own);
        holder->shared_tile = tile->number;
    }
    return holder->shared + (size_t)(call->shift - holder->least_shift) * holder->row_bytes;
}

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
    for (size_t row = 0; row < rows; row++)
        out[row] = first + row;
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

static const uint8_t *argument(const Evaluator *evaluator, const Instruction *call, unsigned place, const Tile *tile)
{
    return evaluator_values(evaluator, call->args[place], tile, NULL);
}

static const uint8_t *apply(const Evaluator *evaluator, const Instruction *call, const Tile *tile, size_t rows,
                            uint8_t *out)
{
    /* Away from the edges every neighbour exists, and the work for rows without one is never done. Nor is that
     * for missing values, in a tile that has none. */
    const uint8_t *all_true = evaluator->registers[VALUE_TRUE].own;
    Operator op = call->operation->op;
    const BOOL *flags =
        op == OP_SELECT || op == OP_AND ? argument(evaluator, call, op == OP_SELECT ? 2 : 0, tile) : NULL;
    if (flags == all_true || (op == OP_SELECT && type_size(call->type) > 1 && !memchr(flags, 0, rows * call->width))) {
        Value passed = call->args[op == OP_AND];
        return evaluator_values(evaluator, passed, tile,
                                evaluator->program->instructions[passed].late == call->late ? out : NULL);
    }
    LoopArguments arguments;
    for (unsigned i = 0; i < COUNT_OF(call->args); i++) {
        unsigned place = i < call->arity ? i : 0;
        const Instruction *source = &evaluator->program->instructions[call->args[place]];
        arguments.values[i] = argument(evaluator, call, place, tile);
        arguments.is_constant[i] = source->kind == INSTRUCTION_CONSTANT && source->width == 1;
    }
    evaluator->set.loops[call->operation - operations](out, &arguments, rows * call->width);
    return out;
}

FoldArguments evaluator_operands(const Evaluator *evaluator, Value fold, const Tile *tile, size_t start,
                                 uint8_t *states)
{
    const Instruction *call = &evaluator->program->instructions[fold];
    FoldArguments operands = {.states = states + call->state, .rows = tile->rows - start, .width = call->width};
    if (operands.rows) {
        operands.values = argument(evaluator, call, 0, tile) + start * evaluator->registers[call->args[0]].row_bytes;
        operands.flags = argument(evaluator, call, call->arity - 1, tile) + start * call->width;
        operands.is_uniform = call->type == TYPE_BOOL && call->fold->kind >= FOLD_MIN &&
                              !memchr(operands.values, !*(const BOOL *)operands.values, operands.rows * call->width);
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

static void reduce(const Evaluator *evaluator, Value value, const Tile *tile, uint8_t *out)
{
    if (evaluator->program->instructions[value].fold->kind == FOLD_FIRST && !tile->cut_count && !tile->fresh)
        return;
    FoldArguments operands = evaluator_operands(evaluator, value, tile, 0, evaluator->states);
    evaluator_fold_loops(evaluator, value)->reduce(&operands, tile->fresh, tile->cuts, tile->cut_count, out);
}

static const uint8_t *compute(const Evaluator *evaluator, Value value, const Tile *tile, uint8_t *out)
{
    const Program *program = evaluator->program;
    const Instruction *instruction = &program->instructions[value];
    const Register *registers = evaluator->registers, *first = &registers[instruction->args[0]];
    /* The tile past the end of the input has a cut and no row, but its run may need constants. */
    size_t rows = instruction->late && program->folding == FOLDING_BY_RUN ? tile->cut_count : MAX(tile->rows, 1);
    Overlap part = overlap(tile, instruction->shift);
    if (registers[value].is_borrowed)
        return evaluator_values(evaluator, instruction->earlier, tile, NULL) + registers[value].row_bytes;
    switch (instruction->kind) {
    case INSTRUCTION_CONSTANT:
        return registers[value].own;
    case INSTRUCTION_LOAD:
        return registers[value].holder ? load_shared(evaluator, instruction, registers[value].holder, tile)
                                       : load(evaluator, instruction, &registers[value], tile, out);
    case INSTRUCTION_EXISTS:
        if (program->follows_links)
            return mark_linked(tile, out) ? out : registers[VALUE_TRUE].own;
        if (part.rows == tile->rows)
            return registers[VALUE_TRUE].own;
        memset(pad(tile, part, 1, out), 1, part.rows);
        break;
    case INSTRUCTION_ROW:
        count_up(tile->window->first_row + tile->first - tile->window->first + (U64)instruction->shift, rows,
                 (U64 *)out);
        break;
    case INSTRUCTION_RUN:
        memcpy(pad(tile, part, sizeof(U32), out), evaluator->runs + part.record, part.rows * sizeof(U32));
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
        (program->folding == FOLDING_BY_RUN ? reduce : scan)(evaluator, value, tile, out);
        break;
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

Tile evaluator_tile(Evaluator *evaluator, const Window *window, size_t start, size_t rows)
{
    return (Tile){.window = window, .first = window->first + start, .rows = rows, .number = ++evaluator->tiles};
}

/* Wide rows do better in the second-level cache than with the overhead of tiny tiles. */
static size_t rows_within(size_t budget, size_t row_bytes)
{
    return MAX(budget / row_bytes, MIN(16 * budget / row_bytes, REGISTER_ALIGN));
}

static size_t choose_tile_rows(const Program *program)
{
    size_t scratch_bytes = 1;
    for (const Instruction *each = program->instructions; each < program->instructions + program->count; each++) {
        size_t row_bytes = type_size(each->type) * each->width;
        bool stays_put =
            each->kind == INSTRUCTION_CONSTANT || (each->kind == INSTRUCTION_LOAD && row_bytes == program->stride);
        bool is_sparse = each->late && program->folding == FOLDING_BY_RUN; /* runs are fewer than rows */
        scratch_bytes += each->live && !stays_put ? (is_sparse ? row_bytes / 4 : row_bytes) : 0;
    }
    size_t rows =
        MIN(rows_within(TILE_SCRATCH_BYTES, scratch_bytes), rows_within(TILE_RECORD_BYTES, MAX(program->stride, 1)));
    /* Whole vectors, where there is room for them, spare the loops their slow ends. */
    return rows >= REGISTER_ALIGN ? rows / REGISTER_ALIGN * REGISTER_ALIGN : MAX(rows, 1);
}

static bool may_share(const Instruction *load)
{
    return load->kind == INSTRUCTION_LOAD && load->live && load->width == 1 && llabs(load->shift) <= MAX_SHARED_SHIFT;
}

/* VALUE_TRUE stands in for any flags that are all set, so it is as wide as the widest. */
static size_t register_bytes(const Program *program, Value value, size_t rows)
{
    size_t row_bytes = program->instructions[value].live ? program_row_bytes(program, value) : 0;
    for (size_t i = 0; value == VALUE_TRUE && i < program->count; i++)
        row_bytes = MAX(row_bytes, program->instructions[i].width);
    return roundup((rows + (may_share(&program->instructions[value]) ? 2 * MAX_SHARED_SHIFT : 0)) * row_bytes,
                   REGISTER_ALIGN);
}

static void share_loads(Evaluator *evaluator, Value value)
{
    const Instruction *instructions = evaluator->program->instructions, *own = &instructions[value];
    for (Value first = 0; may_share(own) && !evaluator->program->follows_links && first < value; first++) {
        Register *holder = &evaluator->registers[first];
        if (!may_share(&instructions[first]) || !load_is_of_same_leaves(&instructions[first], own))
            continue;
        holder->holder = evaluator->registers[value].holder = holder;
        holder->least_shift = MIN(holder->least_shift, own->shift);
        holder->most_shift = MAX(holder->most_shift, own->shift);
        return;
    }
}

static void borrow_from_earlier(Evaluator *evaluator, Value value)
{
    const Instruction *own = &evaluator->program->instructions[value];
    Register *target = &evaluator->registers[value];
    /* The row past a borrowed value's end must be harmless to compute with, and any flag is. */
    target->is_borrowed = own->arity && own->type == TYPE_BOOL && own->earlier &&
                          !evaluator->registers[own->earlier].lacks_last_row && evaluator->tile_rows > REGISTER_ALIGN;
    target->lacks_last_row = target->is_borrowed;
    for (unsigned i = 0; i < own->arity; i++)
        target->lacks_last_row |= evaluator->registers[own->args[i]].lacks_last_row;
    evaluator->spare_rows |= target->is_borrowed;
}

bool evaluator_open(Evaluator *evaluator, const Program *program, InstructionSet set, Error *err)
{
    size_t rows = choose_tile_rows(program), size = 0;
    *evaluator = (Evaluator){
        .program = program, .set = set, .tile_rows = rows, .registers = calloc(program->count, sizeof(Register))};
    if (!evaluator->registers)
        return fail_no_memory(err);
    for (Value value = 0; value < program->count; value++)
        size += register_bytes(program, value, rows);
    if (!buffer_reset(&evaluator->scratch, size, err))
        return false;
    uint8_t *next = evaluator->scratch.data;
    for (Value value = 0; value < program->count; value++) {
        const Instruction *instruction = &program->instructions[value];
        size_t bytes = register_bytes(program, value, rows), row_bytes = program_row_bytes(program, value);
        evaluator->registers[value] = (Register){
            .own = next,
            .row_bytes = row_bytes,
            .adjacent = instruction->kind == INSTRUCTION_LOAD && load_is_dense(instruction),
            .least_shift = instruction->shift,
            .most_shift = instruction->shift,
        };
        share_loads(evaluator, value);
        borrow_from_earlier(evaluator, value);
        if (instruction->kind == INSTRUCTION_CONSTANT)
            spread(instruction->elements ? instruction->elements : instruction->constant, row_bytes, 1,
                   bytes / row_bytes, next);
        next += bytes;
    }
    return true;
}

void evaluator_close(Evaluator *evaluator)
{
    free(evaluator->registers);
    buffer_free(&evaluator->scratch);
}
