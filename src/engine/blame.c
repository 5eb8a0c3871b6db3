#include "engine/blame.h"

void describe_failed_check(WorkerBatch *work, const Program *program, Outcome outcome)
{
    const CheckMessage *message = &program->messages[outcome.check];
    error_set(&work->error, ERROR_DATA, "%s", message->problem);
    if (message->column_count)
        error_in_column(&work->error, message->columns[message->column_count > 1 ? outcome.element : 0]);
}

void locate_error(WorkerBatch *work, int64_t row)
{
    reader_locate(work->job->reader, row_positions_find(&work->positions, &work->batch, row), &work->error);
}

void locate_run_error(WorkerBatch *work, size_t result_row)
{
    const Job *job = work->job;
    if (job->grouping) {
        reader_locate(job->reader, grouped_run_end(&work->grouped, &work->batch, result_row), &work->error);
        return;
    }
    const int64_t *last_rows = work->task.results.outputs[job->run_ends];
    locate_error(work, last_rows[result_row] - (int64_t)work->rows.first_row);
}
