#include "cuda/source/tiling.h"

#include "program/routine.h"

#include <stdlib.h>
#include <sys/param.h>

/* Tuned on an H100, where tiles of 4 to 8 KiB and 16 to 64 bytes a thread all come within 4% of one another. */
enum {
    THREADS = 128,
    THREAD_BYTES = 32,
    TILE_BYTES = 4096,
    VECTOR_BYTES = 16,
    MAX_STAGED_STRIDE = 256, /* a record for each thread must fit 48 KiB of shared memory */
};

/* For programs that fold, also tuned on an H100. Four such blocks leave a thread 64 registers. With fewer registers it
 * spills, and with fewer blocks memory idles. */
enum {
    FOLD_THREADS = 256,
    FOLD_BLOCKS = 4,
    FOLD_THREAD_BYTES = 112,
    SMOOTH_THREAD_BYTES = 208,
    FOLD_THREAD_ROWS = 28,
    SMALL_STATE_BYTES = 40,
    RELOADING_BLOCKS = 6, /* of THREADS: a scan that reloads its records needs fewer registers */
    MAX_ENCODE_STEPS = 4, /* longer tiles spread the cost of waiting for earlier ones */
};

/* Limits on the sum of `weight_of`, which keep compiling to a second or two. */
enum { MAX_THREAD_WEIGHT = 800, MAX_UNGUARDED_WEIGHT = 64, UNTYPED_SUM_WEIGHT = 48 };

enum { LONG_WEIGHT = 2000 }; /* about where NVRTC's time starts to grow with the square of the weight */
_Static_assert((int)LONG_WEIGHT >= MAX_THREAD_WEIGHT, "a long program needs one row a thread");

bool tiling_loads_from_registers(const Tiling *tiling, const Instruction *load)
{
    return tiling->staged && load->width == 1 && load->operand.type != TYPE_CHAR && llabs(load->shift) <= 1;
}

/* An instruction's relative cost to compile. Operations on untyped numbers and text expand to much more code. */
static size_t weight_of(const Instruction *instruction)
{
    if (instruction->fold && instruction->fold->combine) {
        const Program *combine = instruction->fold->combine->program;
        size_t weight = 1;
        for (const Instruction *each = combine->instructions; each < combine->instructions + combine->count; each++)
            weight += each->live && each->operation ? weight_of(each) : 0;
        return weight;
    }
    ScalarType type = instruction->operation ? instruction->operation->operand
                      : instruction->fold    ? instruction->fold->operand
                                             : TYPE_BOOL;
    if (type == TYPE_NUMBER && instruction->fold && fold_is_sum(instruction->fold->kind))
        return UNTYPED_SUM_WEIGHT;
    return (type == TYPE_NUMBER || type == TYPE_STRING ? 6 : 1) * (instruction->fold ? 2 : 1);
}

/* Whether all the folds depend only on where a run starts and ends. */
static bool folds_only_ends(const Program *program)
{
    for (size_t i = 0; i < program->fold_count; i++) {
        FoldKind kind = program->instructions[program->folds[i]].fold->kind;
        if (kind != FOLD_FIRST && kind != FOLD_LAST && kind != FOLD_LENGTH)
            return false;
    }
    return true;
}

/* A fold's overhead for each thread and tile hardly depends on their rows, so both take many rows. Where possible a
 * thread's bytes are not a multiple of 32, so that neighbouring threads read different banks of shared memory. */
static void fit_for_folds(Tiling *tiling, const Program *program, size_t most_rows, size_t widest_output)
{
    bool by_run = program->folding == FOLDING_BY_RUN;
    bool smooths = program->fold_count == 1 && program->instructions[program->folds[0]].fold->kind == FOLD_SMOOTH;
    size_t stride = program->stride, row_bytes = by_run ? stride : MAX(stride, widest_output);
    size_t thread_bytes = smooths ? SMOOTH_THREAD_BYTES : FOLD_THREAD_BYTES;
    most_rows = MAX(MIN(MIN(most_rows, FOLD_THREAD_ROWS), thread_bytes / row_bytes), 1);
    size_t rows = most_rows;
    while (2 * rows > most_rows && (rows * stride % 32 == 0 || rows * stride % 4))
        rows--;
    tiling->rows = (unsigned)(2 * rows > most_rows ? rows : most_rows);
    tiling->result_bytes = !by_run && tiling->rows > 1 ? (unsigned)widest_output : 0;
    if (row_bytes <= FOLD_THREAD_BYTES && tiling->state_bytes <= FOLD_THREAD_BYTES)
        tiling->threads = FOLD_THREADS;
    if (tiling->threads != THREADS && tiling->unguarded && tiling->state_bytes <= SMALL_STATE_BYTES)
        tiling->blocks = FOLD_BLOCKS;
    if (smooths) { /* ewma needs many registers, so half the threads take twice the rows */
        tiling->threads = THREADS;
        tiling->reloads = !by_run && tiling->blocks && tiling->rows > 1;
        tiling->blocks = tiling->reloads ? RELOADING_BLOCKS : tiling->blocks;
    }
    tiling->encodes = by_run && tiling->rows > 1 && folds_only_ends(program);
    if (tiling->encodes)
        tiling->steps = (unsigned)MIN(FOLD_THREAD_BYTES / (tiling->rows * stride), MAX_ENCODE_STEPS);
}

Tiling tiling_choose(const Program *program)
{
    size_t stride = program->stride, widest_output = 1;
    Tiling tiling = {.threads = THREADS,
                     .rows = 1,
                     .steps = 1,
                     .staged = stride <= MAX_STAGED_STRIDE,
                     .weight = 1,
                     .state_bytes = sizeof(U64)};
    bool has_arrays = false, holds = false, holds_neighbour = false;
    for (const Instruction *each = program->instructions; each < program->instructions + program->count; each++) {
        if (!each->live)
            continue;
        bool is_held = each->kind == INSTRUCTION_LOAD && tiling_loads_from_registers(&tiling, each);
        has_arrays |= each->width > 1;
        holds |= is_held;
        holds_neighbour |= is_held && each->shift;
        tiling.weight += weight_of(each);
        tiling.fold_weight += each->fold ? weight_of(each) : 0;
        tiling.state_bytes += each->fold && each->width == 1 ? roundup(each->fold->state_size, sizeof(U64)) : 0;
    }
    tiling.unguarded = tiling.weight <= MAX_UNGUARDED_WEIGHT;
    tiling.is_long = tiling.weight > LONG_WEIGHT;
    tiling.staged = holds;
    if (!tiling.staged)
        return tiling;
    tiling.margin = holds_neighbour ? roundup(stride, VECTOR_BYTES) : 0;
    for (size_t i = 0; i < program->output_count; i++)
        widest_output = MAX(widest_output, program_row_bytes(program, program->outputs[i]));
    size_t most_rows = has_arrays ? 1 : MAX_THREAD_WEIGHT / tiling.weight;
    if (program_folds(program)) {
        fit_for_folds(&tiling, program, most_rows, widest_output);
        return tiling;
    }
    /* Each result of a thread's rows is one store, so that a warp's stores lie side by side. */
    while (2 * (size_t)tiling.rows <= most_rows && 2 * tiling.rows * widest_output <= VECTOR_BYTES &&
           2 * tiling.rows * stride <= THREAD_BYTES)
        tiling.rows *= 2;
    tiling.steps = MAX(TILE_BYTES / (tiling_rows_per_tile(&tiling) * stride), 1);
    return tiling;
}
