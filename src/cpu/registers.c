/* Opens an evaluator: sizes its tiles, and lays out its registers. */
#include "cpu/registers.h"

#include "base/order.h"
#include "batch/column.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    TILE_SCRATCH_BYTES = 96 << 10, /* for all registers; most are read once, soon after they are written */
    TILE_RECORD_BYTES = 32 << 10,  /* records are read once for each field, and should stay in the first-level cache */
    REGISTER_ALIGN = 64,
    MAX_SHARED_SHIFT = 8,
};

/* How many rows fit `budget`. Wide rows may take up to 16 times the budget: the second-level cache costs less than the
 * overhead of tiny tiles. */
static size_t rows_within(size_t budget, size_t row_bytes)
{
    return MAX(budget / row_bytes, MIN(16 * budget / row_bytes, REGISTER_ALIGN));
}

static size_t choose_tile_rows(const Program *program)
{
    size_t scratch_bytes = 1;
    for (const Instruction *each = program->instructions; each < program->instructions + program->count; each++) {
        size_t row_bytes = program_row_bytes(program, (Value)(each - program->instructions));
        bool stays_put =
            each->kind == INSTRUCTION_CONSTANT || (each->kind == INSTRUCTION_LOAD && row_bytes == program->stride);
        bool is_sparse = each->after_fold && program->folding == FOLDING_BY_RUN; /* runs are fewer than rows */
        scratch_bytes += each->live && !stays_put ? (is_sparse ? row_bytes / 4 : row_bytes) : 0;
    }
    size_t rows =
        MIN(rows_within(TILE_SCRATCH_BYTES, scratch_bytes), rows_within(TILE_RECORD_BYTES, MAX(program->stride, 1)));
    /* A whole number of vectors spares the loops their slow scalar tails. */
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

static int offset_order(const void *left, const void *right)
{
    const Instruction *a = *(const Instruction *const *)left, *b = *(const Instruction *const *)right;
    uint32_t a_offset = *a->operand.offsets, b_offset = *b->operand.offsets;
    return a_offset != b_offset ? ORDER_OF(a_offset, b_offset) : ORDER_OF(a, b);
}

/* Lets loads of one field at nearby shifts share a copy. See Register's `holder`. */
static bool share_loads(Evaluator *evaluator, Error *err)
{
    const Program *program = evaluator->program;
    const Instruction **loads = malloc(program->count * sizeof(const Instruction *));
    if (!loads)
        return fail_no_memory(err);
    size_t count = 0;
    for (Value value = 0; value < program->count; value++)
        if (may_share(&program->instructions[value]))
            loads[count++] = &program->instructions[value];
    qsort(loads, count, sizeof(const Instruction *), offset_order);
    for (size_t own = 0, start = 0; own < count; own++) {
        if (*loads[start]->operand.offsets != *loads[own]->operand.offsets)
            start = own;
        size_t first = start;
        while (!load_is_of_same_leaves(loads[first], loads[own]))
            first++;
        if (first == own)
            continue;
        Register *holder = &evaluator->registers[loads[first] - program->instructions];
        holder->holder = evaluator->registers[loads[own] - program->instructions].holder = holder;
        holder->least_shift = MIN(holder->least_shift, loads[own]->shift);
        holder->most_shift = MAX(holder->most_shift, loads[own]->shift);
    }
    free(loads);
    return true;
}

static bool is_flag_in_word(const Program *program, const Instruction *load)
{
    return load->kind == INSTRUCTION_LOAD && load->live && load->type == TYPE_BOOL && load->width == 1 &&
           !load->shift && program->stride > 2 * sizeof(U64) && program->stride % sizeof(U64) == 0;
}

/* Lets the flags in the word of the first flag share a copy, if there are several. See Register's `word_holder`. */
static void share_flag_word(Evaluator *evaluator, uint8_t *room)
{
    const Program *program = evaluator->program;
    Register *holder = NULL;
    size_t word = 0;
    for (Value value = 0; value < program->count; value++) {
        const Instruction *load = &program->instructions[value];
        if (!is_flag_in_word(program, load) || evaluator->registers[value].holder)
            continue;
        if (!holder) {
            holder = &evaluator->registers[value];
            holder->words = room;
            word = *load->operand.offsets / sizeof(U64);
        } else if (*load->operand.offsets / sizeof(U64) == word) {
            holder->word_holder = evaluator->registers[value].word_holder = holder;
        }
    }
}

static void borrow_from_earlier(Evaluator *evaluator, Value value)
{
    const Instruction *own = &evaluator->program->instructions[value];
    Register *target = &evaluator->registers[value];
    /* Only flags are borrowed: the last row is then garbage, and a garbage flag is harmless to compute with. */
    target->is_borrowed = own->arity && own->type == TYPE_BOOL && own->earlier &&
                          !evaluator->registers[own->earlier].lacks_last_row && evaluator->tile_rows > REGISTER_ALIGN;
    target->lacks_last_row = target->is_borrowed;
    for (unsigned i = 0; i < own->arity; i++)
        target->lacks_last_row |= evaluator->registers[own->args[i]].lacks_last_row;
    evaluator->spare_rows |= target->is_borrowed;
}

static bool open_combiners(Evaluator *evaluator, Error *err)
{
    const Program *program = evaluator->program;
    for (const Value *fold = program->folds; fold < program->folds + program->fold_count; fold++) {
        const Instruction *call = &program->instructions[*fold];
        if (!call->fold->combine)
            continue;
        Combiner *combiner = evaluator->registers[*fold].combiner = malloc(sizeof *combiner);
        if (!combiner)
            return fail_no_memory(err);
        if (!combiner_open(combiner, call->fold, evaluator->set, evaluator->tile_rows, call->width, err))
            return false;
    }
    return true;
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
    if (!buffer_reset(&evaluator->scratch, size + rows * sizeof(U64), err))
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
        borrow_from_earlier(evaluator, value);
        if (instruction->kind == INSTRUCTION_CONSTANT)
            column_copy(&(Column){.base = instruction->elements ? instruction->elements : instruction->constant,
                                  .size = row_bytes},
                        NULL, bytes / row_bytes, next, row_bytes);
        next += bytes;
    }
    if (!open_combiners(evaluator, err) || (!program->follows_links && !share_loads(evaluator, err)))
        return false;
    share_flag_word(evaluator, next);
    return true;
}

void evaluator_close(Evaluator *evaluator)
{
    for (size_t i = 0; evaluator->registers && i < evaluator->program->fold_count; i++) {
        Combiner *combiner = evaluator->registers[evaluator->program->folds[i]].combiner;
        if (combiner)
            combiner_close(combiner);
        free(combiner);
    }
    free(evaluator->registers);
    buffer_free(&evaluator->scratch);
}
