#include "cpu/evaluator.h"

#include "operations.h"
#include "record/column.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    TILE_VALUE_BYTES = 4096,   /* of the widest value: a few of them fit the first-level cache */
    TILE_RECORD_BYTES = 16384, /* records are read once for each field, and should stay there too */
    REGISTER_ALIGN = 64,
    NOT_AN_OUTPUT = -1,
};

struct Register {
    const uint8_t *values; /* this tile's: in `own`, in an output, or still in the records */
    uint8_t *own;
    size_t row_bytes;
    ptrdiff_t output;
    bool adjacent; /* LOAD: the leaves follow one another in the record */
};

/* Rows of the window that are computed together. */
typedef struct {
    const Window *window;
    const uint32_t *runs;
    size_t first;
    size_t rows;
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
            if (operand->type == TYPE_CHAR) {
                *out++ = text_before_nul((STRING){field, operand->size});
            } else {
                Span span;
                memcpy(&span, field, sizeof span);
                *out++ = (STRING){window->text + span.offset, span.length};
            }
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

/* Returns the tile's values, which are in `out` unless they were at hand already. */
static const uint8_t *compute(const Evaluator *evaluator, Value value, const Tile *tile, uint8_t *out)
{
    const Instruction *instruction = &evaluator->program->instructions[value];
    const Register *registers = evaluator->registers, *first = &registers[instruction->args[0]];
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
        evaluator->loops[instruction->operation - operations](
            out, first->values, registers[instruction->args[1]].values, registers[instruction->args[2]].values,
            tile->rows * instruction->width);
        break;
    case INSTRUCTION_SPREAD:
        spread(first->values, first->row_bytes, tile->rows, instruction->width, out);
        break;
    case INSTRUCTION_ANY:
        for (size_t row = 0; row < tile->rows; row++)
            out[row] = memchr(first->values + row * first->row_bytes, 1, first->row_bytes) != NULL;
        break;
    }
    return out;
}

static Fault first_fault(const Evaluator *evaluator, size_t rows)
{
    Fault fault = {.row = rows};
    for (size_t check = 0; check < evaluator->program->check_count; check++) {
        const Register *flags = &evaluator->registers[evaluator->program->checks[check]];
        const uint8_t *set = memchr(flags->values, 1, fault.row * flags->row_bytes);
        if (set) {
            size_t at = (size_t)(set - flags->values);
            fault = (Fault){at / flags->row_bytes, check, at % flags->row_bytes};
        }
    }
    return fault;
}

Fault evaluator_run(Evaluator *evaluator, const Window *window, const uint32_t *runs, void *const *outputs)
{
    const Program *program = evaluator->program;
    for (size_t done = 0; done < window->count; done += evaluator->tile_rows) {
        Tile tile = {window, runs, window->first + done, MIN(evaluator->tile_rows, window->count - done)};
        for (Value value = 0; value < program->count; value++) {
            Register *target = &evaluator->registers[value];
            if (!program->instructions[value].live)
                continue;
            bool is_output = target->output != NOT_AN_OUTPUT;
            uint8_t *out = is_output ? (uint8_t *)outputs[target->output] + done * target->row_bytes : target->own;
            target->values = compute(evaluator, value, &tile, out);
            if (is_output && target->values != out)
                memcpy(out, target->values, tile.rows * target->row_bytes);
        }
        Fault fault = first_fault(evaluator, tile.rows);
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

static size_t choose_tile_rows(const Program *program)
{
    size_t rows = TILE_RECORD_BYTES / MAX(program->stride, 1);
    for (Value value = 0; value < program->count; value++)
        if (program->instructions[value].live)
            rows = MIN(rows, TILE_VALUE_BYTES / program_row_bytes(program, value));
    /* Whole vectors, where there is room for them, spare the loops their slow ends. */
    return rows >= REGISTER_ALIGN ? rows / REGISTER_ALIGN * REGISTER_ALIGN : MAX(rows, 1);
}

bool evaluator_open(Evaluator *evaluator, const Program *program, Loop *const *loops, Error *err)
{
    size_t rows = choose_tile_rows(program), size = 0;
    *evaluator = (Evaluator){program, loops, rows, calloc(program->count, sizeof(Register)), {0}};
    if (!evaluator->registers)
        return fail_no_memory(err);
    for (Value value = 0; value < program->count; value++) {
        bool needed = program->instructions[value].live || value == VALUE_TRUE;
        size_t row_bytes = needed ? program_row_bytes(program, value) : 0;
        evaluator->registers[value] = (Register){.row_bytes = row_bytes, .output = NOT_AN_OUTPUT};
        size += roundup(rows * row_bytes, REGISTER_ALIGN);
    }
    if (!buffer_reset(&evaluator->scratch, size, err))
        return false;
    uint8_t *next = evaluator->scratch.data;
    for (Value value = 0; value < program->count; value++) {
        const Instruction *instruction = &program->instructions[value];
        Register *target = &evaluator->registers[value];
        target->own = next;
        next += roundup(rows * target->row_bytes, REGISTER_ALIGN);
        target->adjacent = instruction->kind == INSTRUCTION_LOAD && leaves_are_adjacent(instruction);
        if (instruction->kind == INSTRUCTION_CONSTANT && target->row_bytes)
            spread((const uint8_t *)instruction->constant, target->row_bytes, 1, rows, target->own);
    }
    for (size_t output = 0; output < program->output_count; output++)
        evaluator->registers[program->outputs[output]].output = (ptrdiff_t)output;
    return true;
}

void evaluator_close(Evaluator *evaluator)
{
    free(evaluator->registers);
    buffer_free(&evaluator->scratch);
}
