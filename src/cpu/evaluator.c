#include "cpu/evaluator.h"

#include "operations.h"
#include "record/column.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    TILE_SCRATCH_BYTES = 32 << 10, /* of all values together, to stay near the first-level cache */
    TILE_RECORD_BYTES = 32 << 10,  /* records are read once for each field, and should stay there too */
    REGISTER_ALIGN = 64,
};

struct Register {
    const uint8_t *values; /* this tile's: in `own`, in an output, or still in the records */
    uint8_t *own;
    size_t row_bytes;
    uint64_t tile; /* the number of the tile that `values` belongs to */
    bool adjacent; /* LOAD: the leaves follow one another in the record */
};

/* Rows of the window that are computed together. */
typedef struct {
    const Window *window;
    const uint32_t *runs;
    size_t first;
    size_t rows;
    uint64_t number; /* from 1, over all windows */
} Tile;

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

static void load_text(const Instruction *load, const Window *window, const Column *records, size_t rows, STRING *out)
{
    const Operand *operand = &load->operand;
    for (size_t row = 0; row < rows; row++) {
        for (size_t element = 0; element < load->width; element++) {
            const uint8_t *field = column_at(records, row) + operand->offsets[element];
            *out++ = operand->type == TYPE_CHAR ? text_before_nul((STRING){field, operand->size})
                                                : span_text(field, window->text);
        }
    }
}

static const uint8_t *load(const Instruction *load, const Register *target, size_t stride, const Tile *tile,
                           uint8_t *out)
{
    const Operand *operand = &load->operand;
    Overlap part = overlap(tile, load->shift);
    Column column = {tile->window->records + part.record * stride, stride, operand->size, operand->big_endian};
    uint8_t *values = pad(tile, part, target->row_bytes, out);
    const uint8_t *records = column.base;
    if (load->type == TYPE_STRING) {
        load_text(load, tile->window, &column, part.rows, (STRING *)values);
    } else if (target->adjacent && !operand->big_endian) {
        column.base += operand->offsets[0];
        column.size = target->row_bytes;
        if (column.size == stride && part.rows == tile->rows && (uintptr_t)column.base % operand->size == 0)
            return column.base;
        column_copy(&column, NULL, part.rows, values, column.size);
    } else {
        for (size_t element = 0; element < load->width; element++) {
            column.base = records + operand->offsets[element];
            column_copy(&column, NULL, part.rows, values + element * operand->size, target->row_bytes);
        }
    }
    return out;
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

static void any_set(const BOOL *flags, size_t rows, size_t width, BOOL *out)
{
    for (size_t row = 0; row < rows; row++)
        out[row] = memchr(flags + row * width, 1, width) != NULL;
}

static const uint8_t *values_of(const Evaluator *evaluator, Value value, const Tile *tile, uint8_t *out);

static const uint8_t *apply(const Evaluator *evaluator, const Instruction *call, const Tile *tile, uint8_t *out)
{
    /* Away from the edges every neighbour exists, and the work for rows without one is never done. */
    const uint8_t *all_true = evaluator->registers[VALUE_TRUE].own;
    Operator op = call->operation->op;
    if (op == OP_SELECT && values_of(evaluator, call->args[2], tile, NULL) == all_true)
        return values_of(evaluator, call->args[0], tile, out);
    if (op == OP_AND && values_of(evaluator, call->args[0], tile, NULL) == all_true)
        return values_of(evaluator, call->args[1], tile, out);
    LoopArguments arguments;
    for (unsigned i = 0; i < COUNT_OF(call->args); i++) {
        Value argument = call->args[i < call->arity ? i : 0];
        arguments.values[i] = values_of(evaluator, argument, tile, NULL);
        arguments.is_constant[i] = evaluator->program->instructions[argument].kind == INSTRUCTION_CONSTANT;
    }
    evaluator->loops[call->operation - operations](out, &arguments, tile->rows * call->width);
    return out;
}

static const uint8_t *compute(const Evaluator *evaluator, Value value, const Tile *tile, uint8_t *out)
{
    const Instruction *instruction = &evaluator->program->instructions[value];
    const Register *registers = evaluator->registers;
    Value first = instruction->args[0];
    Overlap part = overlap(tile, instruction->shift);
    switch (instruction->kind) {
    case INSTRUCTION_CONSTANT:
        return registers[value].own;
    case INSTRUCTION_LOAD:
        return load(instruction, &registers[value], evaluator->program->stride, tile, out);
    case INSTRUCTION_EXISTS:
        if (part.rows == tile->rows)
            return registers[VALUE_TRUE].own;
        memset(pad(tile, part, 1, out), 1, part.rows);
        break;
    case INSTRUCTION_ROW:
        for (size_t row = 0; row < tile->rows; row++)
            ((U64 *)out)[row] = tile->window->first_row + tile->first - tile->window->first + row;
        break;
    case INSTRUCTION_RUN:
        memcpy(pad(tile, part, sizeof(U32), out), tile->runs + part.record, part.rows * sizeof(U32));
        break;
    case INSTRUCTION_APPLY:
        return apply(evaluator, instruction, tile, out);
    case INSTRUCTION_SPREAD:
        if (values_of(evaluator, first, tile, NULL) == registers[VALUE_TRUE].own)
            return registers[VALUE_TRUE].own;
        spread(registers[first].values, registers[first].row_bytes, tile->rows, instruction->width, out);
        break;
    case INSTRUCTION_ANY:
        any_set(values_of(evaluator, first, tile, NULL), tile->rows, registers[first].row_bytes, out);
        break;
    }
    return out;
}

/* The tile's values, computed when first asked for. They are put in `out` if that is given and saves a copy. */
static const uint8_t *values_of(const Evaluator *evaluator, Value value, const Tile *tile, uint8_t *out)
{
    Register *target = &evaluator->registers[value];
    if (target->tile != tile->number) {
        target->values = compute(evaluator, value, tile, out ? out : target->own);
        target->tile = tile->number;
    }
    return target->values;
}

static Fault first_fault(const Evaluator *evaluator, const Tile *tile)
{
    Fault fault = {.row = tile->rows};
    for (size_t check = 0; check < evaluator->program->check_count; check++) {
        Value failed = evaluator->program->checks[check];
        size_t width = evaluator->registers[failed].row_bytes;
        const uint8_t *flags = values_of(evaluator, failed, tile, NULL), *set = memchr(flags, 1, fault.row * width);
        if (set)
            fault = (Fault){(size_t)(set - flags) / width, check, (size_t)(set - flags) % width};
    }
    return fault;
}

Fault evaluator_run(Evaluator *evaluator, const Window *window, const uint32_t *runs, void *const *outputs)
{
    const Program *program = evaluator->program;
    for (size_t done = 0; done < window->count; done += evaluator->tile_rows) {
        Tile tile = {window, runs, window->first + done, MIN(evaluator->tile_rows, window->count - done),
                     ++evaluator->tiles};
        for (size_t i = 0; i < program->output_count; i++) {
            size_t row_bytes = evaluator->registers[program->outputs[i]].row_bytes;
            uint8_t *out = (uint8_t *)outputs[i] + done * row_bytes;
            const uint8_t *values = values_of(evaluator, program->outputs[i], &tile, out);
            if (values != out)
                memcpy(out, values, tile.rows * row_bytes);
        }
        Fault fault = first_fault(evaluator, &tile);
        if (fault.row < tile.rows) {
            fault.row += done;
            return fault;
        }
    }
    return (Fault){.row = window->count};
}

static bool leaves_are_adjacent(const Instruction *load)
{
    for (size_t element = 1; element < load->width; element++)
        if (load->operand.offsets[element] != load->operand.offsets[element - 1] + load->operand.size)
            return false;
    return true;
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
        scratch_bytes += each->live && !stays_put ? row_bytes : 0;
    }
    size_t rows =
        MIN(rows_within(TILE_SCRATCH_BYTES, scratch_bytes), rows_within(TILE_RECORD_BYTES, MAX(program->stride, 1)));
    /* Whole vectors, where there is room for them, spare the loops their slow ends. */
    return rows >= REGISTER_ALIGN ? rows / REGISTER_ALIGN * REGISTER_ALIGN : MAX(rows, 1);
}

/* VALUE_TRUE stands in for any flags that are all set, so it is as wide as the widest. */
static size_t register_bytes(const Program *program, Value value, size_t rows)
{
    size_t row_bytes = program->instructions[value].live ? program_row_bytes(program, value) : 0;
    for (size_t i = 0; value == VALUE_TRUE && i < program->count; i++)
        row_bytes = MAX(row_bytes, program->instructions[i].width);
    return roundup(rows * row_bytes, REGISTER_ALIGN);
}

bool evaluator_open(Evaluator *evaluator, const Program *program, Loop *const *loops, Error *err)
{
    size_t rows = choose_tile_rows(program), size = 0;
    *evaluator = (Evaluator){program, loops, rows, 0, calloc(program->count, sizeof(Register)), {0}};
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
            .adjacent = instruction->kind == INSTRUCTION_LOAD && leaves_are_adjacent(instruction),
        };
        if (instruction->kind == INSTRUCTION_CONSTANT)
            spread((const uint8_t *)instruction->constant, row_bytes, 1, bytes / row_bytes, next);
        next += bytes;
    }
    return true;
}

void evaluator_close(Evaluator *evaluator)
{
    free(evaluator->registers);
    buffer_free(&evaluator->scratch);
}
