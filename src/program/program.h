/* program/program.h: a typed program over a record and its neighbours. Every command builds one; back ends run it.
 *
 * It is a list of instructions without branches, each of which yields one value for every row, or `width` of them
 * for a long array. Missing values, edges and overflow are not special here: they are bool values like any other.
 *
 * A fold accumulates a value over each run. Folds, and all that is computed from them, are `after_fold`. With a sum:
 *
 *     restart     1 0 0 1 0
 *     operand     3 1 2 5 4
 *     inclusive   3 4 6 5 9
 *     exclusive   ? 3 4 6 5     the planner replaces the result at each restart
 *     by run            6   9   one row for each run; `after_fold` values then use only folds and constants
 */
#pragma once

#include "base/arena.h"
#include "kernels/value/values.h"
#include "program/fold.h"
#include "program/operation.h"

/* A value is the index of the instruction that yields it. */
typedef uint32_t Value;

/* Every program starts with these bool constants. */
enum { VALUE_FALSE, VALUE_TRUE };

/* This many bytes can be read at any STRING of a program, however short, unless the STRING is all zeros. */
enum { TEXT_OVERREAD = 16 };

typedef enum {
    INSTRUCTION_CONSTANT,
    INSTRUCTION_LOAD,      /* a field of the record `shift` rows on; zero where there is no such record */
    INSTRUCTION_EXISTS,    /* bool: there is a record `shift` rows on */
    INSTRUCTION_ROW,       /* i64: the row number in the input of the record `shift` rows on */
    INSTRUCTION_RUN,       /* u32: a number for the run of the record `shift` rows on, unlike other runs' numbers */
    INSTRUCTION_APPLY,     /* an Operation, element by element */
    INSTRUCTION_SPREAD,    /* one value, repeated `width` times */
    INSTRUCTION_ANY,       /* bool: one of an array's flags is set */
    INSTRUCTION_ELEMENT,   /* one element of an array, by an i64 index; element 0 if that is out of range */
    INSTRUCTION_FOLD,      /* folds a value, and perhaps a second operand; neither may be `after_fold` */
    INSTRUCTION_COLUMN,    /* a column of a stage (stage.h), at the record `shift` rows on; zero where there is none */
    INSTRUCTION_TUPLE,     /* for a user's fold (routine.h): a member, after those of the tuple that may follow */
    INSTRUCTION_MEMBER,    /* one member of a tuple */
    INSTRUCTION_PARAMETER, /* an argument of a routine; live only there */
} InstructionKind;

typedef enum { FOLDING_INCLUSIVE, FOLDING_EXCLUSIVE, FOLDING_BY_RUN } Folding;

/* What a load reads: leaves of one type within a record. A char leaf and a string's Span both load as STRING. */
typedef struct {
    ScalarType type;
    uint32_t size; /* bytes of each leaf in the record */
    bool big_endian;
    const uint32_t *offsets; /* one for each of the instruction's `width` */
    const size_t *fields;    /* the fields that the leaves belong to; only the planner needs them */
    size_t field_count;
    bool marks_times; /* for the planner: the leaves are flags that say which of the fields' cells are times */
    bool keeps_nuls;  /* of a char: see `text_unpadded` */
} Operand;

typedef struct Stage Stage;

typedef struct {
    InstructionKind kind;
    ScalarType type;
    uint32_t width; /* values for each row: 1, or an array's length */
    unsigned arity;
    Value args[3];              /* earlier instructions */
    int64_t shift;              /* LOAD, EXISTS, ROW, RUN, COLUMN: 1 is the next record, -1 the one before */
    const Operation *operation; /* APPLY */
    Operand operand;            /* LOAD */
    uint64_t constant[2];       /* CONSTANT: the bytes of a value of `type` */
    const void *elements;       /* CONSTANT: the values of an array, instead of `constant` */
    const Fold *fold;           /* FOLD */
    size_t state;               /* FOLD: the byte offset of its `width` states in the carry */
    const Stage *stage;         /* COLUMN */
    uint32_t column;            /* COLUMN: which of the stage's; MEMBER, PARAMETER: its number */
    uint32_t members;           /* if the value is a tuple, which then has the type u64: how many it has; else 0 */
    uint32_t level;             /* how many stages must run, one after another, before this value can be computed */
    uint32_t depth;             /* length of the longest chain of instructions that leads to this one */
    Value earlier;              /* if the program looks ahead: a live value that equals this one a row earlier; or 0 */
    bool after_fold;            /* a fold, or computed from one */
    bool live;                  /* an output or a check needs this value; back ends skip the others */
} Instruction;

/* What a failed check means. */
typedef struct {
    const char *const *columns; /* one for each element, one for all, or none */
    size_t column_count;
    const char *problem;
    bool is_assertion; /* the user asked for the check, so its failure is no fault of the data */
} CheckMessage;

/* What the builders note for each instruction, so that none of them slows down as the program grows. */
typedef struct {
    Value copy;      /* the instruction's copy, during `program_copy`; 0 at other times */
    bool is_checked; /* the value is among the program's checks */
} BuilderNote;

typedef struct Program {
    Arena *arena;
    Instruction *instructions;
    BuilderNote *notes;
    size_t count;
    uint32_t depth; /* the greatest depth of any instruction */
    Value *slots;   /* a hash table that holds 1 + each instruction's index */
    size_t slot_count;
    Value *outputs; /* each fills a dense buffer, row after row */
    size_t output_count;
    Value *checks;          /* bools that stop the command with an error where they are true */
    CheckMessage *messages; /* one for each check */
    size_t check_count;
    struct CheckGraph *pending; /* for program/checks.h */
    Value boundary;             /* for RUN: true where a record starts a new run */
    Value restart; /* for FOLD: true where the folds start afresh; if false at row 0, they start from zeros */
    Folding folding;
    /* Under --by, a u32 that lets one slice scan many groups. A row where it is n > 0 is a restart and holds no record.
     * There the folds store their states as carry n - 1, and go on from carry n. That row's results mean nothing. */
    Value resume;
    const struct Zone *zone; /* for the builders of terms: the zone of --tz, or NULL */
    bool follows_links;      /* for the CPU alone: a shift of -1 means the slice's `previous` */

    /* Set by `program_finish`. */
    size_t stride;                    /* bytes of a record */
    size_t reach_before, reach_after; /* the farthest neighbours, in rows */
    bool reads_text;                  /* some load reads the batch's text buffer */
    struct Program *boundaries;       /* a program whose one output is `boundary`; NULL if no RUN is live */
    Value *folds;                     /* the live folds */
    size_t fold_count;
    size_t carry_size; /* bytes of the folds' states, which one slice hands to the next */
} Program;

Program *program_new(Arena *arena);

/* The value that computes the same as `like`; VALUE_FALSE if there is none. */
Value program_find(const Program *program, const Instruction *like);

/* Builders. An instruction that is there already is not added again, and bool constants fold away. */
Value program_add(Program *program, Instruction instruction);
Value program_constant(Program *program, ScalarType type, const void *value); /* NULL is zero; text is borrowed */
Value program_constants(Program *program, ScalarType type, const void *values, uint32_t width); /* borrowed */
Value program_load(Program *program, Operand operand, uint32_t width);
Value program_exists(Program *program, int64_t shift);
Value program_row(Program *program);
Value program_run(Program *program, int64_t shift);
Value program_cast(Program *program, Value value, ScalarType type); /* narrows only from i64 or f64, or u8 to bool */
Value program_unary(Program *program, Operator op, Value a);
Value program_binary(Program *program, Operator op, Value a, Value b); /* of one type, which must have `op` */
Value program_ternary(Program *program, Operator op, Value a, Value b, Value c);
Value program_select(Program *program, Value flag, Value if_set, Value if_clear);
Value program_spread(Program *program, Value value, uint32_t width); /* of a single value, or one of that width */
Value program_any(Program *program, Value flags);
Value program_element(Program *program, Value array, Value index);
Value program_fold(Program *program, FoldKind kind, Value value, Value second);

/* Copies `values`, and all that they are computed from, out of `from` into `to`, so that they speak of the record
 * `shift` rows on. Replaces each of `values` by its copy. With a shift, none may be `after_fold`. */
void program_copy(const Program *from, Program *to, Value *const *values, size_t count, int64_t shift);

/* `program_copy` within one program. */
static inline void program_shift(Program *program, Value *const *values, size_t count, int64_t shift)
{
    program_copy(program, program, values, count, shift);
}

/* `needed` has a flag for each instruction. Also marks all that the marked instructions are computed from. */
void program_trace(const Program *program, bool *needed);

/* Makes `value` an output, unless it is one, and returns its index among the outputs. */
size_t program_output(Program *program, Value value);

/* Makes the command fail with `message` at the first row where `failed` is true. */
void program_check(Program *program, Value failed, CheckMessage message);

/* A flag for each instruction: running the program needs it, if only to find where runs start. */
bool *program_find_needed(const Program *program);

/* Ends the building of a program for records of `stride` bytes, so that a back end can run it. */
void program_finish(Program *program, size_t stride);

/* Calls `visit` with each STRING in `states`, which holds `carries` carries one after another. */
void program_each_carried_text(const Program *program, uint8_t *states, size_t carries, void (*visit)(STRING *, void *),
                               void *context);

/* Whether two loads read the same leaves, whatever their shifts. */
bool load_is_of_same_leaves(const Instruction *a, const Instruction *b);

/* Whether the load's leaves lie side by side in the record. */
static inline bool load_is_dense(const Instruction *load)
{
    for (size_t element = 1; element < load->width; element++)
        if (load->operand.offsets[element] != load->operand.offsets[element - 1] + load->operand.size)
            return false;
    return true;
}

/* Bytes that all the outputs take for each row. */
size_t program_output_bytes(const Program *program);

/* Whether running the program can have any effect. */
static inline bool program_has_work(const Program *program)
{
    return program->output_count || program->check_count || program->folding == FOLDING_BY_RUN;
}

/* Whether the flag is the `restart` of a command that has no boundaries: only a group's first row starts a run. */
bool program_is_first_row(const Program *program, Value flag);

/* Whether the program takes and gives a carry. */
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
    const Instruction *instruction = &program->instructions[value];
    return type_size(instruction->type) * (instruction->members ? instruction->members : 1) * instruction->width;
}
