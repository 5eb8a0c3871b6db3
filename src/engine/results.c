#include "engine/results.h"

#include "batch/writer.h"
#include "program/device.h"

#include <stdlib.h>

bool results_open(Results *results, const Program *program, const Allocator *memory, Error *err)
{
    size_t count = program->output_count + 1;
    *results = (Results){.program = program,
                         .buffers = calloc(count, sizeof(Buffer)),
                         .outputs = calloc(count, sizeof(void *)),
                         .tables = calloc(count, sizeof(Column))};
    if (!results->buffers || !results->outputs || !results->tables)
        return fail_no_memory(err);
    for (size_t i = 0; i < program->output_count; i++)
        results->buffers[i].allocator = memory;
    return true;
}

bool results_prepare(Results *results, const Slice *slice, Error *err)
{
    const Program *program = results->program;
    results->tables[TABLE_RECORDS] =
        (Column){.base = slice->records + slice->first * program->stride, .stride = program->stride};
    for (size_t i = 0; i < program->output_count; i++) {
        size_t row_bytes = program_row_bytes(program, program->outputs[i]);
        if (!buffer_reset(&results->buffers[i], (slice->count + 1) * row_bytes, err))
            return false;
        results->outputs[i] = results->buffers[i].data;
        results->tables[1 + i] = (Column){.base = results->buffers[i].data, .stride = row_bytes};
    }
    return true;
}

bool results_open_runner(Results *results, const Backend *backend, Error *err)
{
    return (results->tables || results_open(results, backend->program, backend->memory, err)) &&
           (results->runner || backend->open_runner(backend, &results->runner, err));
}

/* An empty slice still gives a row if it ends the input, and with it an open run. */
static bool has_rows(const Program *program, const Slice *slice)
{
    return slice->count || (program->folding == FOLDING_BY_RUN && slice->ends_input && slice->first_row);
}

bool results_compute_on_device(Results *results, const Slice *slice, CarryExchange *exchange, Outcome *outcome,
                               Error *err)
{
    *outcome = (Outcome){0};
    return !has_rows(results->program, slice) ||
           results->runner->run(results->runner, slice, exchange, NULL, outcome, err);
}

bool results_fetch(Results *results, Slice slice, size_t rows, Error *err)
{
    slice.count = rows;
    return results_prepare(results, &slice, err) &&
           (!rows || results->runner->device->fetch_outputs(results->runner, rows, results->outputs, err));
}

bool results_compute(Results *results, const Backend *backend, const Slice *slice, CarryExchange *exchange,
                     Outcome *outcome, Error *err)
{
    const Program *program = backend->program;
    if (!results_open_runner(results, backend, err))
        return false;
    /* Pinned memory is costly and runs are often few, so they are counted before they get room on the host. */
    if (results->runner->device && program->folding == FOLDING_BY_RUN)
        return results_compute_on_device(results, slice, exchange, outcome, err) &&
               results_fetch(results, *slice, outcome->rows, err);
    *outcome = (Outcome){.rows = slice->count};
    return results_prepare(results, slice, err) &&
           (!has_rows(program, slice) || !program_has_work(program) ||
            results->runner->run(results->runner, slice, exchange, results->outputs, outcome, err));
}

void results_close(Results *results)
{
    if (results->runner)
        results->runner->close(results->runner);
    for (size_t i = 0; results->buffers && i < results->program->output_count; i++)
        buffer_free(&results->buffers[i]);
    free(results->buffers);
    free(results->outputs);
    free(results->tables);
}
