#include "cli/bench_trial.h"

#include "base/clock.h"
#include "base/order.h"
#include "cpu/backend.h"
#include "cuda/timing.h"
#include "kernels/value/operations.h"
#include "number/number_text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

/* A trip to a GPU and back takes some fifty times as long as its kernels and varies little, so a few are enough. */
enum { MAX_TRIPS = 3 };

static const uint8_t *take_zeros(CarryExchange *self, STRING *text)
{
    *text = (STRING){0};
    return ((Trial *)self)->zeros;
}

static bool give_to_none(CarryExchange *self, const uint8_t *states, Error *err)
{
    (void)self, (void)states, (void)err;
    return true;
}

static bool run_once(Trial *trial, Error *err)
{
    Outcome outcome;
    if (!trial->results.runner->run(trial->results.runner, &trial->slice, &trial->exchange, trial->results.outputs,
                                    &outcome, err))
        return false;
    trial->rows_out = outcome.rows;
    return !outcome.failed || fail(err, ERROR_DATA, "generated record %" PRId64 ": %s", outcome.row,
                                   trial->results.program->messages[outcome.check].problem);
}

bool trial_start(Trial *trial, const Program *program, const Slice *slice, Error *err)
{
    const Allocator *memory = trial->backend->memory;
    trial->exchange = (CarryExchange){take_zeros, give_to_none};
    trial->zeros = ARENA_NEW(program->arena, uint8_t, program->carry_size);
    trial->slice = *slice;
    if (memory) {
        trial->records.allocator = memory;
        if (!buffer_append(&trial->records, slice->records, slice->total * program->stride, err))
            return false;
        trial->slice.records = trial->records.data;
    }
    return results_open_runner(&trial->results, trial->backend, err) &&
           results_prepare(&trial->results, &trial->slice, err) && run_once(trial, err);
}

/* NaN payloads may differ between back ends. */
bool values_agree(ScalarType type, F64 tolerance, const uint8_t *a, const uint8_t *b)
{
    if (memcmp(a, b, type_size(type)) == 0)
        return true;
    if (type == TYPE_STRING)
        return text_order(*(const STRING *)a, *(const STRING *)b) == 0;
    if (type == TYPE_F64 && fabs(*(const F64 *)a - *(const F64 *)b) < tolerance)
        return true;
    return strcmp(value_text(type, a).text, value_text(type, b).text) == 0;
}

/* A float sum is compensated on both back ends, so its tolerance is relative to the sum, not to its terms. */
static F64 tolerance_of(const Instruction *output, const uint8_t *expected)
{
    return output->type == TYPE_F64 && output->after_fold ? 1e-12 * fmax(fabs(*(const F64 *)expected), 1) : 0;
}

bool trial_verify(Arena *arena, const Trial *trial, Error *err)
{
    const Program *program = trial->results.program;
    Trial plain = {0};
    bool ok =
        cpu_backend_open(arena, program, "scalar", &plain.backend, err) &&
        trial_start(&plain, program, &trial->slice, err) &&
        (plain.rows_out == trial->rows_out ||
         fail(err, ERROR_SYSTEM, "there are %zu rows, but %zu from the scalar loops", trial->rows_out, plain.rows_out));
    for (size_t i = 0; ok && i < program->output_count; i++) {
        const uint8_t *got = trial->results.outputs[i], *expected = plain.results.outputs[i];
        const Instruction *output = &program->instructions[program->outputs[i]];
        size_t size = type_size(output->type), end = plain.rows_out * output->width * size;
        for (size_t at = memcmp(got, expected, end) == 0 ? end : 0; ok && at < end; at += size)
            ok = values_agree(output->type, tolerance_of(output, expected + at), got + at, expected + at) ||
                 fail(err, ERROR_SYSTEM, "the result differs from the scalar loops', at byte %zu of output %zu", at, i);
    }
    trial_close(&plain);
    return ok;
}

static int time_order(const void *a, const void *b)
{
    return ORDER_OF(*(const double *)a, *(const double *)b);
}

Spread spread_of(double *seconds, size_t count)
{
    qsort(seconds, count, sizeof *seconds, time_order);
    return (Spread){seconds[count / 2], seconds[0], seconds[count - 1]};
}

static bool time_trips(Trial *trial, size_t count, Spread *spread, Error *err)
{
    double seconds[MAX_TRIPS];
    for (size_t i = 0; i < count; i++) {
        double start = clock_seconds();
        if (!run_once(trial, err))
            return false;
        seconds[i] = clock_seconds() - start;
    }
    *spread = spread_of(seconds, count);
    return true;
}

/* Each part runs twice, so that its timed turn finds the cache as that part leaves it. */
static bool time_on_host(Trial *trial, double *kernels, double *copy, Error *err)
{
    if (!buffer_reset(&trial->copy, trial->slice.total * trial->backend->program->stride, err))
        return false;
    for (int turn = 0; turn < 2; turn++) {
        double start = clock_seconds();
        memcpy(trial->copy.data, trial->slice.records, trial->copy.size);
        *copy = clock_seconds() - start;
    }
    for (int turn = 0; turn < 2; turn++) {
        double start = clock_seconds();
        if (!run_once(trial, err))
            return false;
        *kernels = clock_seconds() - start;
    }
    return true;
}

bool trial_time(Arena *arena, Trial *trial, size_t repeats, Timings *timings, Error *err)
{
    Runner *runner = trial->results.runner;
    double *kernels = ARENA_NEW(arena, double, repeats), *copies = ARENA_NEW(arena, double, repeats);
    for (size_t i = 0; i <= repeats; i++) { /* repeat 0 warms up, and the last repeat overwrites its times */
        double *kernel = &kernels[i % repeats], *copy = &copies[i % repeats];
        if (!(runner->device ? cuda_time_last_run(runner, kernel, copy, err) : time_on_host(trial, kernel, copy, err)))
            return false;
    }
    timings->kernels = timings->total = spread_of(kernels, repeats);
    timings->copy = spread_of(copies, repeats);
    /* A back end with no memory of its own has no transfers, so its total time is its kernels' time. */
    return !trial->backend->memory || time_trips(trial, MIN(repeats, MAX_TRIPS), &timings->total, err);
}

void trial_close(Trial *trial)
{
    results_close(&trial->results);
    buffer_free(&trial->records);
    buffer_free(&trial->copy);
}
