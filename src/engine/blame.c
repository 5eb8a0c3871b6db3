#include "engine/blame.h"

void blame_check(Cargo *cargo, const Program *program, Outcome outcome)
{
    const CheckMessage *message = &program->messages[outcome.check];
    error_set(&cargo->error, ERROR_DATA, "%s", message->problem);
    if (message->column_count)
        error_in_column(&cargo->error, message->columns[message->column_count > 1 ? outcome.element : 0]);
}

void blame_row(Cargo *cargo, int64_t row)
{
    reader_locate(cargo->job->reader, places_find(&cargo->places, &cargo->batch, row), &cargo->error);
}

void blame_run(Cargo *cargo, size_t result_row)
{
    const Job *job = cargo->job;
    if (job->grouping) {
        reader_locate(job->reader, grouped_run_end(&cargo->grouped, &cargo->batch, result_row), &cargo->error);
        return;
    }
    const int64_t *last_rows = cargo->task.results.outputs[job->run_ends];
    blame_row(cargo, last_rows[result_row] - (int64_t)cargo->rows.first_row);
}
