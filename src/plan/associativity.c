#include "plan/associativity.h"

#include "cpu/backend.h"
#include "cpu/routines/interpreter.h"
#include "number/number_text.h"
#include "plan/planner.h"

#include <stdlib.h>
#include <sys/param.h>

/* A wide record gets fewer rows, and of many fields only the first are tried. */
enum { MOST_ROWS = 1000, LEAST_ROWS = 8, MOST_VALUES = 100000, MOST_TRIALS = 16 };

/* Floats clearly differ if they are apart by this share of the largest value that their field had in the trial, and
 * by a smaller share of the largest in any field. */
static const F64 OWN_TOLERANCE = 1e-9, SHARED_TOLERANCE = 1e-13;

typedef struct {
    U64 members[MAX_MEMBERS];
} State;

/* The states of one trial: three operands, and what the two groupings make of them. */
enum { X, Y, Z, XY, YZ, FROM_LEFT, FROM_RIGHT, STATE_COUNT };

static ScalarType type_of(const OperatorFold *op_fold, size_t member)
{
    return routine_result_type(op_fold->fold->combine, member);
}

/* The member without the bytes that mean nothing. */
static U64 bits_of(const OperatorFold *op_fold, const State *state, size_t member)
{
    U64 bits = 0;
    memcpy(&bits, &state->members[member], type_size(type_of(op_fold, member)));
    return bits;
}

static F64 largest_of(const OperatorFold *op_fold, const State *states, size_t member)
{
    F64 largest = 0;
    for (size_t i = 0; i < STATE_COUNT && type_of(op_fold, member) == TYPE_F64; i++) {
        F64 value = f64_from_bits(states[i].members[member]);
        largest = fmax(largest, isnan(value) ? INFINITY : fabs(value));
    }
    return largest;
}

/* Fills in the states that follow Z. Returns the first field in which the groupings clearly differ, or the number of
 * fields. An overflow, an infinity or a NaN makes nothing clear. */
static size_t compare_groupings(const OperatorFold *op_fold, const Interpreter *interpreter, State *states)
{
    static const int steps[][3] = {{X, Y, XY}, {Y, Z, YZ}, {XY, Z, FROM_LEFT}, {X, YZ, FROM_RIGHT}};
    size_t count = op_fold->field_count;
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        State *combined = &states[steps[i][2]];
        interpreter_combine(interpreter, op_fold->fold, states[steps[i][0]].members, states[steps[i][1]].members,
                            combined->members);
        if (op_fold->failure.count && bits_of(op_fold, combined, count) >= first_failure_status(op_fold))
            return count;
    }
    F64 largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = fmax(largest, largest_of(op_fold, states, i));
    for (size_t i = 0; i < count && isfinite(largest); i++) {
        U64 left = bits_of(op_fold, &states[FROM_LEFT], i), right = bits_of(op_fold, &states[FROM_RIGHT], i);
        F64 tolerance = fmax(OWN_TOLERANCE * largest_of(op_fold, states, i), SHARED_TOLERANCE * largest);
        if (type_of(op_fold, i) == TYPE_F64 ? fabs(f64_from_bits(left) - f64_from_bits(right)) > tolerance
                                            : left != right)
            return i;
    }
    return count;
}

/* Whether the groupings still differ when the floats are a little larger. If not, rounding has only tipped a result
 * over an edge, as from 0 to nearly 360 in (a + b) % 360. */
static bool differs_nearby(const OperatorFold *op_fold, const Interpreter *interpreter, const State *operands)
{
    State states[STATE_COUNT] = {operands[X], operands[Y], operands[Z]};
    for (size_t i = X; i <= Z; i++)
        for (size_t member = 0; member < op_fold->field_count; member++)
            if (type_of(op_fold, member) == TYPE_F64)
                states[i].members[member] = f64_bits(f64_from_bits(states[i].members[member]) * (1 + 1e-7));
    return compare_groupings(op_fold, interpreter, states) < op_fold->field_count;
}

static void append_state(const OperatorFold *op_fold, const char *before, const State *state, Error *err)
{
    bool has_several = op_fold->field_count > 1;
    error_append(err, "%s%s", before, has_several ? "(" : "");
    for (size_t i = 0; i < op_fold->field_count; i++)
        error_append(err, "%s%s", i ? ", " : "", value_text(type_of(op_fold, i), &state->members[i]).text);
    error_append(err, "%s", has_several ? ")" : "");
}

static bool try_operands(const OperatorFold *op_fold, const Interpreter *interpreter, State x, State y, State z,
                         Error *err)
{
    State states[STATE_COUNT] = {x, y, z};
    for (size_t i = X; i <= Z; i++)
        states[i].members[op_fold->field_count] = good_status(op_fold);
    if (compare_groupings(op_fold, interpreter, states) == op_fold->field_count ||
        !differs_nearby(op_fold, interpreter, states))
        return true;
    error_set(err, ERROR_USAGE,
              "--op is not associative; to work through the records in order, write a recurrence: eval -e 's=...' "
              "with prev(s) in it");
    append_state(op_fold, ". For ", &x, err);
    append_state(op_fold, ", ", &y, err);
    append_state(op_fold, " and ", &z, err);
    append_state(op_fold, ", grouping from the left gives ", &states[FROM_LEFT], err);
    append_state(op_fold, ", and from the right ", &states[FROM_RIGHT], err);
    return false;
}

void try_on_generated_values(Planner *planner, const OperatorFold *op_fold, Domain domain)
{
    static const F64 candidates[] = {1, 2, 7, 0, 3, 12, 100, 255, 1000, 100003, -1, -2, -9, -300, 0.5, 2.75, -0.25};
    State values[COUNT_OF(candidates)];
    size_t count = 0;
    for (const F64 *value = candidates; value < candidates + COUNT_OF(candidates); value++)
        if ((*value <= 1 || domain.has_larger) && (*value >= 0 || domain.has_negative) &&
            (*value == floor(*value) || domain.has_fraction))
            values[count++] = (State){{type_of(op_fold, 0) == TYPE_F64 ? f64_bits(*value) : (U64)(I64)*value}};
    Interpreter interpreter;
    bool ok = interpreter_open(&interpreter, op_fold->fold->combine, planner->err);
    for (size_t x = 0; ok && x < count; x++)
        for (size_t y = 0; ok && y < count; y++)
            for (size_t z = 0; ok && z < count; z++)
                ok = try_operands(op_fold, &interpreter, values[x], values[y], values[z], planner->err);
    interpreter_close(&interpreter);
}

/* Stands in for the trial on the first records, where a sampler cannot compute the operands. A state of one field has
 * had generated values already. The values are small and positive, as most operators of several fields allow. */
static void try_on_generated_states(Planner *planner, const OperatorFold *op_fold)
{
    enum { TRIALS = 200, LARGEST = 9 };
    unsigned short seed[3] = {0};
    Interpreter interpreter;
    if (op_fold->field_count == 1 || !planner_ok(planner))
        return;
    bool ok = interpreter_open(&interpreter, op_fold->fold->combine, planner->err);
    for (size_t trial = 0; ok && trial < TRIALS; trial++) {
        State states[Z + 1] = {0};
        for (State *state = states; state <= &states[Z]; state++) {
            for (size_t i = 0; i < op_fold->field_count; i++) {
                U64 value = 1 + (U64)(erand48(seed) * LARGEST);
                ScalarType type = type_of(op_fold, i);
                state->members[i] = type == TYPE_F64 ? f64_bits((F64)value) : type == TYPE_BOOL ? value % 2 : value;
            }
        }
        ok = try_operands(op_fold, &interpreter, states[X], states[Y], states[Z], planner->err);
        if (!ok)
            error_append(planner->err, "; if no records are like these, compute the fields in an earlier command");
    }
    interpreter_close(&interpreter);
}

/* The latest records of one element that had a value. */
typedef struct {
    State older, newer;
    size_t count;
} Recent;

struct RecordTrial {
    Sampler base;
    const OperatorFold *op_fold;
    Value values[MAX_MEMBERS]; /* the operands, and then the flag that they are present */
    uint32_t width;
    Recent *recent; /* one for each element */
    Backend *backend;
    RecordTrial *earlier; /* the planner's trial before this one */
};

static bool try_rows(RecordTrial *trial, void *const *columns, size_t rows, Error *err)
{
    const OperatorFold *op_fold = trial->op_fold;
    Interpreter interpreter;
    bool ok = interpreter_open(&interpreter, op_fold->fold->combine, err);
    for (size_t at = 0; ok && at < rows * trial->width; at++) {
        Recent *recent = &trial->recent[at % trial->width];
        State own = {0};
        if (!((const BOOL *)columns[op_fold->field_count])[at])
            continue;
        for (size_t i = 0; i < op_fold->field_count; i++)
            memcpy(&own.members[i], (const U8 *)columns[i] + at * type_size(type_of(op_fold, i)),
                   type_size(type_of(op_fold, i)));
        ok = recent->count < 2 || try_operands(op_fold, &interpreter, recent->older, recent->newer, own, err);
        *recent = (Recent){recent->newer, own, recent->count + 1};
    }
    interpreter_close(&interpreter);
    return ok;
}

static bool sample(Sampler *self, const Slice *slice, Error *err)
{
    RecordTrial *trial = (RecordTrial *)self;
    size_t count = self->program->output_count, column_bytes = (slice->count + 1) * trial->width * sizeof(U64);
    Buffer memory = {0};
    void *columns[MAX_MEMBERS] = {0};
    Runner *runner = NULL;
    bool ok = buffer_reset(&memory, count * column_bytes, err);
    for (size_t i = 0; ok && i < count; i++)
        columns[i] = memory.data + i * column_bytes;
    ok = ok && trial->backend->open_runner(trial->backend, &runner, err) &&
         runner->run(runner, slice, NULL, columns, &(Outcome){0}, err) && try_rows(trial, columns, slice->count, err);
    if (runner)
        runner->close(runner);
    buffer_free(&memory);
    return ok;
}

void try_on_first_records(Planner *planner, const OperatorFold *op_fold, const Value *operands, Value is_present)
{
    Program *program = planner->program;
    RecordTrial *trial = ARENA_NEW(planner->arena, RecordTrial, 1);
    *trial = (RecordTrial){.op_fold = op_fold, .earlier = planner->record_trials};
    memcpy(trial->values, operands, op_fold->field_count * sizeof *operands);
    trial->values[op_fold->field_count] = is_present;
    for (size_t i = 0; i <= op_fold->field_count; i++) {
        if (program_is_staged(program, trial->values[i])) { /* a sampler sees only the input's own records */
            try_on_generated_states(planner, op_fold);
            return;
        }
        trial->width = MAX(trial->width, program->instructions[trial->values[i]].width);
    }
    size_t earlier = 0;
    for (const RecordTrial *each = trial->earlier; each; each = each->earlier)
        earlier++;
    if (earlier < MOST_TRIALS)
        planner->record_trials = trial;
}

bool plan_record_trials(Planner *planner, Job *job)
{
    for (RecordTrial *trial = planner->record_trials; trial; trial = trial->earlier) {
        size_t count = trial->op_fold->field_count + 1;
        for (size_t i = 0; i < count; i++)
            trial->values[i] = program_spread(job->program, trial->values[i], trial->width);
        const Program *program = sampler_program(job, trial->values, count);
        if (planner->request->command.by.count && (program->reach_before || program->reach_after)) {
            try_on_generated_states(planner, trial->op_fold); /* a sampler does not know the groups */
            continue;
        }
        trial->recent = ARENA_NEW(planner->arena, Recent, trial->width);
        trial->base =
            (Sampler){program, MAX(MIN(MOST_VALUES / trial->width, MOST_ROWS), LEAST_ROWS), sample, job->sampler};
        job->sampler = &trial->base;
        if (!cpu_backend_open(planner->arena, program, planner->request->settings.isa, &trial->backend, planner->err))
            return false;
    }
    return planner_ok(planner);
}
