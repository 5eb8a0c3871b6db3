#include "cli/bench_sequencer.h"

#include "base/clock.h"
#include "cpu/sequencers/sequencers.h"
#include "cuda/timing.h"

#include <sys/param.h>

/* Runs `sequencer` from empty states. */
static bool run_once(SequencerTrial *trial, Sequencer *sequencer, double *seconds, Error *err)
{
    Buffer states = {0};
    double start = clock_seconds();
    bool ok = sequences_gather(&trial->batch, trial->columns, trial->pass, trial->rows, (RowGroups){0}, err) &&
              sequences_run(&trial->batch, sequencer, (RowGroups){0}, &states, err);
    PassFailure failure =
        ok ? sequences_scatter(&trial->batch, trial->columns, trial->pass, trial->rows) : (PassFailure){0};
    *seconds = clock_seconds() - start;
    sequences_free_states(sequencer, &states);
    return ok && (!failure.message ||
                  fail(err, ERROR_DATA, "generated record %zu: %s", failure.row, failure.message->problem));
}

/* Terms may cancel, so the tolerance is relative to the largest result. */
static F64 tolerance_of(const Stage *stage, const Buffer *results)
{
    F64 largest = 0;
    for (size_t at = 0;
         stage->fold && fold_rounds(stage->fold->kind) && stage->types[0] == TYPE_F64 && at < results->size;
         at += sizeof(F64))
        largest = fmax(largest, fabs(*(const F64 *)(results->data + at)));
    return 1e-12 * largest;
}

/* The rows before the first full window are left out, since their results mean nothing. */
static bool verify(Arena *arena, SequencerTrial *trial, Error *err)
{
    const Stage *stage = trial->pass->stage;
    const Buffer *column = &trial->columns->buffers[trial->pass->first_column];
    double unused;
    if (!run_once(trial, cpu_sequencer_open(arena, stage), &unused, err) ||
        !buffer_append(&trial->expected, column->data, column->size, err) ||
        !run_once(trial, trial->sequencer, &unused, err))
        return false;
    size_t size = type_size(stage->types[0]);
    F64 tolerance = tolerance_of(stage, &trial->expected);
    for (size_t at = (size_t)stage->rows * stage->width * size; !stage->is_of_runs && at < column->size; at += size)
        if (!values_agree(stage->types[0], tolerance, column->data + at, trial->expected.data + at))
            return fail(err, ERROR_SYSTEM, "the result differs from the CPU's, at byte %zu", at);
    return true;
}

static bool time_on_host(SequencerTrial *trial, double *kernels, double *copy, Error *err)
{
    const Buffer *input =
        &trial->columns->buffers[trial->pass->stage->input_count ? trial->pass->inputs[0] : trial->pass->first_column];
    if (!buffer_reset(&trial->expected, input->size, err))
        return false;
    double start = clock_seconds();
    memcpy(trial->expected.data, input->data, input->size);
    *copy = clock_seconds() - start;
    return run_once(trial, trial->sequencer, kernels, err);
}

bool sequencer_trial_start(Arena *arena, SequencerTrial *trial, Error *err)
{
    return !trial->on_gpu ||
           (verify(arena, trial, err) && run_once(trial, trial->sequencer, &trial->trip_seconds, err));
}

bool sequencer_trial_time(Arena *arena, SequencerTrial *trial, size_t repeats, Timings *timings, Error *err)
{
    double *kernels = ARENA_NEW(arena, double, repeats), *copies = ARENA_NEW(arena, double, repeats);
    for (size_t i = 0; i <= repeats; i++) { /* repeat 0 warms up, and the last repeat overwrites its times */
        double *kernel = &kernels[i % repeats], *copy = &copies[i % repeats];
        if (!(trial->on_gpu ? cuda_time_sequencer(trial->sequencer, kernel, copy, err)
                            : time_on_host(trial, kernel, copy, err)))
            return false;
    }
    timings->kernels = spread_of(kernels, repeats);
    timings->copy = spread_of(copies, repeats);
    timings->total = trial->on_gpu ? spread_of(&trial->trip_seconds, 1) : timings->kernels;
    return true;
}

void sequencer_trial_close(SequencerTrial *trial)
{
    sequence_batch_free(&trial->batch);
    buffer_free(&trial->expected);
}
