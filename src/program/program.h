/* program/program.h: a typed program over a record and its neighbours. Every command builds one; back ends run it.
 *
 * It is a list of instructions without branches, each of which yields one value for every row, or `width` of them
 * for a long array. Missing values, edges and overflow are not special here: they are bool values like any other.
 */
#pragma once

#include "base/arena.h"
#include "program/operation.h"
#include "values.h"

/* The place in the program of the instruction that yields the value. */
typedef uint32_t Value;

enum { VALUE_FALSE, VALUE_TRUE };

typedef enum {
    INSTRUCTION_CONSTANT,
    INSTRUCTION_LOAD,   /* a field of the record `shift` rows on; zero where there is no such record */
    INSTRUCTION_EXISTS, /* bool: there is a record `shift` rows on */
    INSTRUCTION_ROW,    /* i64: the record's place in the input */
    INSTRUCTION_RUN,    /* u32: a number that the record `shift` rows on shares with its run alone */
    INSTRUCTION_APPLY,
    INSTRUCTION_SPREAD, /* one value, repeated `width` times */
    INSTRUCTION_ANY,    /* bool: one of an array's flags is set */
} InstructionKind;

/* Leaves of one type within a record. A char leaf and a string's Span both load as STRING. */
typedef struct {
    ScalarType type;
    uint32_t size; /* bytes of each in the record */
    bool big_endian;
    const uint32_t *offsets; /* one for each of the instruction's `width` */
} Operand;

typedef struct {
    InstructionKind kind;
    ScalarType type;
    uint32_t width;
    unsigned arity;
    Value args[3]; /* earlier instructions */
    int64_t shift;
    const Operation *operation; /* APPLY */
    Operand operand;            /* LOAD */
    uint64_t constant[2];       /* CONSTANT: the bytes of a value of `type` */
    bool live;                  /* an output or a check needs it; back ends skip the rest */
} Instruction;

typedef struct Program {
    Arena *arena;
    Instruction *instructions;
    size_t count;
    Value *outputs; /* each fills a dense buffer, row after row */
    size_t output_count;
    Value *checks; /* bools that stop the run where they are true */
    size_t check_count;
    struct Program *boundaries; /* for RUN: its one output is true where a record starts a new run */

    /* Set by `program_finish`. */
    size_t stride;
    size_t reach_before, reach_after; /* the farthest neighbours, in rows */
    bool reads_text;                  /* of the batch's text buffer */
} Program;

Program *program_new(Arena *arena);

/* Builders. An instruction that is there already is not added again, and bool constants fold away. */
Value program_constant(Program *program, ScalarType type, const void *value); /* NULL is zero; text is borrowed */
Value program_load(Program *program, Operand operand, uint32_t width, int64_t shift);
Value program_exists(Program *program, int64_t shift);
Value program_row(Program *program);
Value program_run(Program *program, int64_t shift);
Value program_cast(Program *program, Value value, ScalarType type); /* to a wider type, f64 or NUMBER; u8 to bool */
Value program_unary(Program *program, Operator op, Value a);
Value program_binary(Program *program, Operator op, Value a, Value b); /* of one type, which must have `op` */
Value program_select(Program *program, Value flag, Value if_set, Value if_clear);
Value program_any(Program *program, Value flags);

/* These return the place in `outputs` and `checks`. */
size_t program_output(Program *program, Value value);
size_t program_check(Program *program, Value failed);

void program_finish(Program *program, size_t stride);

static inline bool program_has_work(const Program *program)
{
    return program->output_count || program->check_count;
}

static inline ScalarType program_type(const Program *program, Value value)
{
    return program->instructions[value].type;
}

/* Bytes that `value` takes for each row. */
static inline size_t program_row_bytes(const Program *program, Value value)
{
    return type_size(program_type(program, value)) * program->instructions[value].width;
}
