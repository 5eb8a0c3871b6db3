#include "engine/task.h"

#include "program/device.h"

bool task_open(Task *task, const Backend *backend, Error *err)
{
    return (task->results.tables || results_open(&task->results, backend->program, backend->memory, err)) &&
           (task->runner || backend->open_runner(backend, &task->runner, err));
}

static bool has_rows(const Program *program, const Slice *slice)
{
    return slice->count || (program->folding == FOLDING_BY_RUN && slice->ends_input && slice->first_row);
}

bool task_run_on_device(Task *task, const Slice *slice, CarryExchange *exchange, Outcome *outcome, Error *err)
{
    *outcome = (Outcome){0};
    return !has_rows(task->results.program, slice) ||
           task->runner->run(task->runner, slice, exchange, NULL, outcome, err);
}

bool task_fetch(Task *task, Slice slice, size_t rows, Error *err)
{
    slice.count = rows;
    return results_prepare(&task->results, &slice, err) &&
           (!rows || task->runner->device->fetch_outputs(task->runner, rows, task->results.outputs, err));
}

bool task_run(Task *task, const Backend *backend, const Slice *slice, CarryExchange *exchange, Outcome *outcome,
              Error *err)
{
    const Program *program = backend->program;
    if (!task_open(task, backend, err))
        return false;
    /* A device's memory on the host is dear, and runs are often few. */
    if (task->runner->device && program->folding == FOLDING_BY_RUN)
        return task_run_on_device(task, slice, exchange, outcome, err) && task_fetch(task, *slice, outcome->rows, err);
    *outcome = (Outcome){.rows = slice->count};
    return results_prepare(&task->results, slice, err) &&
           (!has_rows(program, slice) || !program_has_work(program) ||
            task->runner->run(task->runner, slice, exchange, task->results.outputs, outcome, err));
}

void task_close(Task *task)
{
    if (task->runner)
        task->runner->close(task->runner);
    results_close(&task->results);
}
