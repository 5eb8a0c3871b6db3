#include "engine/task.h"

bool task_prepare(Task *task, const Backend *backend, const Window *window, Error *err)
{
    return (task->results.tables || results_open(&task->results, backend->program, backend->memory, err)) &&
           (task->runner || backend->open_runner(backend, &task->runner, err)) &&
           results_prepare(&task->results, window, err);
}

bool task_run(Task *task, const Backend *backend, const Window *window, Relay *relay, Outcome *outcome, Error *err)
{
    bool ends_run = backend->program->folding == FOLDING_BY_RUN && window->ends_input && window->first_row;
    bool has_work = (window->count || ends_run) && program_has_work(backend->program);
    *outcome = (Outcome){.rows = window->count};
    return task_prepare(task, backend, window, err) &&
           (!has_work || task->runner->run(task->runner, window, relay, task->results.outputs, outcome, err));
}

void task_close(Task *task)
{
    if (task->runner)
        task->runner->close(task->runner);
    results_close(&task->results);
}
