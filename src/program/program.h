/* program/program.h: a typed program over a record and its neighbours. Every command builds one; back ends run it.
 *
 * It is a list of instructions without branches, each of which yields one value for every row, or `width` of them
 * for a long array. Missing values, edges and overflow are not special here: they are bool values like any other.
 *
 * A fold accumulates a value over each run. Folds, and what is computed from them, are *late*. With a sum:
 *
 *     restart     1 0 0 1 0
 *     operand     3 1 2 5 4
 *     inclusive   3 4 6 5 9
 *     exclusive   ? 3 4 6 5     the planner replaces what a restart gets
 *     by run            6   9   one row for each run; late values then come from folds and constants alone
 */
#pragma once

#include "base/arena.h"
#include "kernels/value/values.h"
#include "program/fold.h"
#include "program/operation.h"

/* The place in the program of the instruction that yields the value. */
typedef uint32_t Value;

enum { VALUE_FALSE, VALUE_TRUE };

/* This many bytes can be read at any STRING of a program, however short it is, unless it is all zeros. */
enum { TEXT_OVERREAD = 16 };

typedef enum {
    INSTRUCTION_CONSTANT,
    INSTRUCTION_LOAD,   /* a field of the record `shift` rows on; zero where there is no such record */
    INSTRUCTION_EXISTS, /* bool: there is a record `shift` rows on */
    INSTRUCTION_ROW,    /* i64: the place in the input of the record `shift` rows on */
    INSTRUCTION_RUN,    /* u32: a number that the record `shift` rows on shares with its run alone */
    INSTRUCTION_APPLY,
    INSTRUCTION_SPREAD,  /* one value, repeated `width` times */
    INSTRUCTION_ANY,     /* bool: one of an array's flags is set */
    INSTRUCTION_ELEMENT, /* of an array, by an i64 index; the first if that is out of range */
    INSTRUCTION_FOLD,    /* of a value and a flag, neither of them late */
} InstructionKind;

typedef enum { FOLDING_INCLUSIVE, FOLDING_EXCLUSIVE, FOLDING_BY_RUN } Folding;

/* Leaves of one type within a record. A char leaf and a string's Span both load as STRING. */
typedef struct {
    ScalarType type;
    uint32_t size; /* bytes of each in the record */
    bool big_endian;
    const uint32_t *offsets; /* one for each of the instruction's `width` */
    const size_t *fields;    /* that they belong to, for the planner */
    size_t field_count;
    bool marks_times; /* likewise: the leaves say which of those fields' cells are times */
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
    const void *elements;       /* CONSTANT: those of an array, instead */
    const Fold *fold;           /* FOLD */
    size_t state;               /* FOLD: where its `width` states are in the carry */
    uint32_t depth;             /* the longest chain of instructions that it is computed from */
    Value earlier; /* in a program that looks ahead: a live value that is this one of the row before, or 0 */
    bool after_fold;
    bool live; /* an output or a check needs it; back ends skip the rest */
} Instruction;

/* What a failed check means. */
typedef struct {
    const char *const *columns; /* one for each element, one for all, or none */
    size_t column_count;
    const char *problem;
} CheckMessage;

/* What the builders keep for each instruction, so that none of them takes longer as the program grows. */
typedef struct {
    Value copy; /* within `program_copy`; else 0 */
    bool is_checked;
} BuilderNote;

typedef struct Program {
    Arena *arena;
    Instruction *instructions;
    BuilderNote *notes;
    size_t count;
    uint32_t depth; /* the greatest of any instruction */
    Value *slots;   /* a hash table of 1 + each instruction's place */
    size_t slot_count;
    Value *outputs; /* each fills a dense buffer, row after row */
    size_t output_count;
    Value *checks; /* bools that stop the run where they are true */
    CheckMessage *messages;
    size_t check_count;
    Value boundary; /* for RUN: true where a record starts a new run */
    Value restart;  /* for FOLD: the same. Unless it is true at the first row, folds start from zeros. */
    Folding folding;
    /* For a scan of many groups, a u32. A row where it is n > 0 is a restart, but no record: the states before it are
     * given as carry n - 1, and its own are those of carry n. Its results mean nothing. */
    Value resume;
    bool follows_links; /* for the CPU alone: a shift of -1 means the slice's `previous` */

    /* Set by `program_finish`. */
    size_t stride;
    size_t reach_before, reach_after; /* the farthest neighbours, in rows */
    bool reads_text;                  /* of the batch's text buffer */
    struct Program *boundaries;       /* NULL without RUN; else its one output is `boundary` */
    Value *folds;                     /* the live ones */
    size_t fold_count;
    size_t carry_size; /* bytes of their states, which one slice hands to the next */
} Program;

Program *program_new(Arena *arena);

/* The instruction that computes the same as `like`; VALUE_FALSE if there is none. */
Value program_find(const Program *program, const Instruction *like);

/* Builders. An instruction that is there already is not added again, and bool constants fold away. */
Value program_add(Program *program, Instruction instruction);
Value program_constant(Program *program, ScalarType type, const void *value); /* NULL is zero; text is borrowed */
Value program_constants(Program *program, ScalarType type, const void *values, uint32_t width); /* borrowed */
Value program_load(Program *program, Operand operand, uint32_t width);
Value program_exists(Program *program, int64_t shift);
Value program_row(Program *program);
Value program_run(Program *program, int64_t shift);
Value program_cast(Program *program, Value value, ScalarType type); /* to a wider type, f64 or NUMBER; u8 to bool */
Value program_unary(Program *program, Operator op, Value a);
Value program_binary(Program *program, Operator op, Value a, Value b); /* of one type, which must have `op` */
Value program_select(Program *program, Value flag, Value if_set, Value if_clear);
Value program_any(Program *program, Value flags);
Value program_element(Program *program, Value array, Value index);
Value program_fold(Program *program, FoldKind kind, Value value, Value flag);

/* Replaces each of `values` of `from`, which are not late, by that value in `to` of the record `shift` rows on. */
void program_copy(const Program *from, Program *to, Value *const *values, size_t count, int64_t shift);

static inline void program_shift(Program *program, Value *const *values, size_t count, int64_t shift)
{
    program_copy(program, program, values, count, shift);
}

/* Marks in `needed`, which has a flag for each instruction, all that the marked ones are computed from. */
void program_trace(const Program *program, bool *needed);

size_t program_output(Program *program, Value value); /* returns its place among them */
void program_check(Program *program, Value failed, CheckMessage message);

void program_finish(Program *program, size_t stride);

/* Calls `visit` with each STRING among the folds' `states`, of which there are `carries` sets. */
void program_each_carried_text(const Program *program, uint8_t *states, size_t carries, void (*visit)(STRING *, void *),
                               void *context);

bool load_is_of_same_leaves(const Instruction *a, const Instruction *b);

/* Whether its leaves follow one another in the record. */
static inline bool load_is_dense(const Instruction *load)
{
    for (size_t element = 1; element < load->width; element++)
        if (load->operand.offsets[element] != load->operand.offsets[element - 1] + load->operand.size)
            return false;
    return true;
}

/* Bytes that all the outputs take for each row. */
size_t program_output_bytes(const Program *program);

static inline bool program_has_work(const Program *program)
{
    return program->output_count || program->check_count || program->folding == FOLDING_BY_RUN;
}

static inline bool program_folds(const Program *program)
{
    return program->fold_count || program->folding == FOLDING_BY_RUN;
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
