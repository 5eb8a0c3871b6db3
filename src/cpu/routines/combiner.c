#include "cpu/routines/combiner.h"

#include <stdlib.h>
#include <sys/param.h>

/* With fewer, the interpreter is faster than vectors. */
enum { MIN_SEGMENT_ROWS = 2, MIN_LANES = 8 };

/* Sequences of states that are folded side by side. Distances are counted in states. */
typedef struct {
    const U64 *own;       /* each row's own state */
    const BOOL *restarts; /* a flag for each row; NULL if none is set */
    size_t lanes, steps;
    size_t lane_distance, step_distance;
    bool lanes_share_rows; /* the lanes are elements, so a step has one flag */
} Sweep;

static size_t member_size(const Combiner *combiner, size_t member)
{
    return type_size(routine_result_type(combiner->fold->combine, member));
}

#define FOR_EACH_MEMBER_TYPE(size, ACTION)                                                                             \
    if ((size) == sizeof(U64))                                                                                         \
        ACTION(U64);                                                                                                   \
    else if ((size) == sizeof(U8))                                                                                     \
        ACTION(U8);                                                                                                    \
    else                                                                                                               \
        ACTION(U32)

/* Copies a state for each lane into the parameters from `first` on. */
static void load_lanes(const Combiner *combiner, size_t first, const U64 *states, size_t distance, size_t lanes)
{
    size_t count = fold_member_count(combiner->fold), stride = distance * count;
    for (size_t member = 0; member < count; member++) {
        void *to = combiner->lanes[FIRST_PARAMETER + first + member];
#define LOAD(T)                                                                                                        \
    for (size_t lane = 0; lane < lanes; lane++)                                                                        \
    ((T *)to)[lane] = (T)states[lane * stride + member]
        FOR_EACH_MEMBER_TYPE(member_size(combiner, member), LOAD);
    }
}

/* Copies out the lanes' running states, which are the combine's earlier argument. */
static void store_lanes(const Combiner *combiner, U64 *states, size_t distance, size_t lanes)
{
    size_t count = fold_member_count(combiner->fold), stride = distance * count;
    for (size_t member = 0; member < count; member++) {
        const void *from = combiner->lanes[FIRST_PARAMETER + member];
#define STORE(T)                                                                                                       \
    for (size_t lane = 0; lane < lanes; lane++)                                                                        \
    states[lane * stride + member] = ((const T *)from)[lane]
        FOR_EACH_MEMBER_TYPE(member_size(combiner, member), STORE);
    }
}

/* Combines each lane's later state with its running state. Where `restarts` is set, the later state replaces it
 * instead.
 */
static void combine_lanes(const Combiner *combiner, const BOOL *restarts, size_t lanes)
{
    const Program *combine = combiner->fold->combine->program;
    Lanes *values = combiner->lanes, *next = values + combine->count;
    size_t count = combine->output_count;
    for (Value value = FIRST_PARAMETER + 2 * (Value)count; value < combine->count; value++) {
        const Instruction *call = &combine->instructions[value];
        if (call->live && call->operation)
            combiner->loops[call->operation - operations](
                values[value],
                &(LoopArguments){.values = {values[call->args[0]], values[call->args[1]], values[call->args[2]]}},
                lanes);
    }
    for (size_t i = 0; i < count; i++) { /* a result may be another member's parameter, so all are read first */
        const Cell *result = values[combine->outputs[i]];
        if (restarts)
            combiner->loops[combiner->selects[i]](
                next[i], &(LoopArguments){.values = {values[FIRST_PARAMETER + count + i], result, restarts}}, lanes);
        else
            memcpy(next[i], result, lanes * member_size(combiner, i));
    }
    for (size_t i = 0; i < count; i++)
        memcpy(values[FIRST_PARAMETER + i], next[i], lanes * member_size(combiner, i));
}

/* Advances the lanes' running states through the steps from `step` on. Unless `out` is NULL, it gets each row's. */
static void run_sweep(const Combiner *combiner, Sweep sweep, size_t step, U64 *out)
{
    size_t count = fold_member_count(combiner->fold);
    BOOL restarts[BLOCK];
    for (; step < sweep.steps; step++) {
        size_t at = step * sweep.step_distance * count, flag_distance = sweep.lanes_share_rows ? 0 : sweep.steps;
        for (size_t lane = 0; sweep.restarts && lane < sweep.lanes; lane++)
            restarts[lane] = sweep.restarts[lane * flag_distance + step];
        load_lanes(combiner, count, sweep.own + at, sweep.lane_distance, sweep.lanes);
        combine_lanes(combiner, sweep.restarts ? restarts : NULL, sweep.lanes);
        if (out)
            store_lanes(combiner, out + at, sweep.lane_distance, sweep.lanes);
    }
}

static void copy_state(const Combiner *combiner, U64 *to, const U64 *from)
{
    for (size_t member = 0; member < fold_member_count(combiner->fold); member++)
        to[member] = from[member];
}

static void advance_by_one(const Combiner *combiner, U64 *state, const U64 *later, bool restarts)
{
    if (restarts)
        copy_state(combiner, state, later);
    else
        interpreter_combine(&combiner->interpreter, combiner->fold, state, later, state);
}

/* Advances one state through BLOCK segments of `steps` rows. */
static void advance_by_segments(const Combiner *combiner, const FoldArguments *in, const BOOL *restarts, size_t steps,
                                U64 *out)
{
    size_t count = fold_member_count(combiner->fold);
    Sweep sweep = {in->values, restarts, BLOCK, steps, steps, 1, false};
    U64 totals[BLOCK * MAX_MEMBERS], starts[BLOCK * MAX_MEMBERS];
    load_lanes(combiner, 0, sweep.own, steps, BLOCK);
    run_sweep(combiner, sweep, 1, NULL);
    store_lanes(combiner, totals, 1, BLOCK);
    for (size_t lane = 0; lane < BLOCK; lane++) {
        copy_state(combiner, starts + lane * count, in->states);
        advance_by_one(combiner, in->states, totals + lane * count,
                       restarts && memchr(restarts + lane * steps, 1, steps));
    }
    if (!out)
        return;
    load_lanes(combiner, 0, starts, 1, BLOCK);
    run_sweep(combiner, sweep, 0, out);
}

/* Advances the states through all the rows. Unless `out` is NULL, it gets the states after each row. */
static void advance(const FoldArguments *in, const BOOL *restarts, U64 *out)
{
    const Combiner *combiner = in->combiner;
    const U64 *own = in->values;
    U64 *states = in->states;
    size_t count = fold_member_count(combiner->fold), width = in->width, row = 0;
    if (!in->rows)
        return;
    restarts = restarts && memchr(restarts, 1, in->rows) ? restarts : NULL;
    for (size_t first = 0; width >= MIN_LANES && first < width; first += BLOCK, row = in->rows) {
        Sweep sweep = {own + first * count, restarts, MIN(BLOCK, width - first), in->rows, 1, width, true};
        load_lanes(combiner, 0, states + first * count, 1, sweep.lanes);
        run_sweep(combiner, sweep, 0, out ? out + first * count : NULL);
        store_lanes(combiner, states + first * count, 1, sweep.lanes);
    }
    if (width == 1 && in->rows / BLOCK >= MIN_SEGMENT_ROWS) {
        advance_by_segments(combiner, in, restarts, in->rows / BLOCK, out);
        row = in->rows / BLOCK * BLOCK;
    }
    for (; row < in->rows; row++) {
        for (size_t element = 0, at = row * width * count; element < width; element++, at += count) {
            advance_by_one(combiner, states + element * count, own + at, restarts && restarts[row]);
            if (out)
                copy_state(combiner, out + at, states + element * count);
        }
    }
}

static size_t row_bytes_of(const FoldArguments *in)
{
    return in->width * in->combiner->fold->state_size;
}

static void scan(const FoldArguments *in, const BOOL *restarts, bool exclusive, void *out)
{
    size_t row_bytes = row_bytes_of(in);
    if (exclusive && in->rows)
        memcpy(out, in->states, row_bytes);
    advance(in, restarts, exclusive ? in->combiner->scanned : out);
    if (exclusive && in->rows)
        memcpy((U8 *)out + row_bytes, in->combiner->scanned, (in->rows - 1) * row_bytes);
}

static void reduce(const FoldArguments *in, bool fresh, const uint32_t *cuts, size_t cut_count, void *out)
{
    const Combiner *combiner = in->combiner;
    size_t row_bytes = row_bytes_of(in);
    FoldArguments rest = *in;
    if (fresh) {
        memcpy(in->states, in->values, row_bytes);
        rest.values = (const U8 *)in->values + row_bytes;
        rest.rows--;
    }
    if (!cut_count) {
        advance(&rest, NULL, NULL);
        return;
    }
    /* Row n of `scanned` gets the states before row n of the rest. */
    memcpy(combiner->scanned, in->states, row_bytes);
    memset(combiner->restarts, 0, rest.rows);
    for (size_t cut = 0; cut < cut_count; cut++)
        combiner->restarts[cuts[cut] - fresh] = true;
    advance(&rest, combiner->restarts, combiner->scanned + row_bytes / sizeof(U64));
    for (size_t cut = 0; cut < cut_count; cut++)
        memcpy((U8 *)out + cut * row_bytes, (const U8 *)combiner->scanned + (cuts[cut] - fresh) * row_bytes, row_bytes);
}

static void combine_states(const FoldArguments *later, const void *earlier)
{
    const Combiner *combiner = later->combiner;
    size_t count = fold_member_count(combiner->fold);
    U64 *states = later->states;
    for (size_t at = 0; at < later->width * count; at += count)
        interpreter_combine(&combiner->interpreter, combiner->fold, (const U64 *)earlier + at, states + at,
                            states + at);
}

const FoldLoops user_fold_loops = {scan, reduce, combine_states};

bool combiner_open(Combiner *combiner, const Fold *fold, InstructionSet set, size_t rows, size_t width, Error *err)
{
    const Program *combine = fold->combine->program;
    size_t lane_bytes = (combine->count + MAX_MEMBERS) * sizeof *combiner->lanes;
    *combiner = (Combiner){fold, set.loops, .lanes = aligned_alloc(BLOCK, lane_bytes),
                           .scanned = malloc((rows + 1) * width * fold->state_size), .restarts = malloc(rows + 1)};
    if (!combiner->lanes || !combiner->scanned || !combiner->restarts)
        return fail_no_memory(err);
    memset(combiner->lanes, 0, lane_bytes);
    for (Value value = 0; value < combine->count; value++) {
        size_t size = type_size(program_type(combine, value));
        for (size_t lane = 0; lane < BLOCK; lane++)
            memcpy((U8 *)combiner->lanes[value] + lane * size, combine->instructions[value].constant, size);
    }
    for (size_t i = 0; i < combine->output_count; i++)
        combiner->selects[i] =
            (size_t)(operation_find(OP_SELECT, routine_result_type(fold->combine, i), TYPE_COUNT) - operations);
    return interpreter_open(&combiner->interpreter, fold->combine, err);
}

void combiner_close(Combiner *combiner)
{
    interpreter_close(&combiner->interpreter);
    free(combiner->lanes);
    free(combiner->scanned);
    free(combiner->restarts);
}
