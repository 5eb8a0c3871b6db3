#include "engine/cargo.h"

#include "engine/halo.h"

void cargo_clear(Cargo *cargo)
{
    Batch *batch = &cargo->batch;
    batch->rows = batch->text.size = batch->lines.size = 0;
    batch->last = cargo->has_more = false;
    cargo->encoded.bytes.length = cargo->encoded.rows = 0;
    cargo->error.kind = ERROR_NONE;
}

/* `row` counts from the window's first; a run may have ended at -1. */
static void locate(Cargo *cargo, int64_t row)
{
    Place place = row < 0 ? cargo->before_window : halo_place(&cargo->places, &cargo->batch, (uint64_t)row);
    reader_locate(cargo->job->reader, place, &cargo->error);
}

static void explain_failure(Cargo *cargo, Outcome outcome, bool folded_before)
{
    const CheckMessage *message = &cargo->job->program->messages[outcome.check];
    bool is_given = folded_before && !outcome.row;
    error_set(&cargo->error, is_given ? ERROR_USAGE : ERROR_DATA, "%s", message->problem);
    if (message->column_count)
        error_in_column(&cargo->error, message->columns[message->column_count > 1 ? outcome.element : 0]);
    if (is_given)
        error_prepend(&cargo->error, "--before: ");
    else
        locate(cargo, outcome.row - folded_before);
}

bool cargo_compute(Cargo *cargo, const Backend *backend, Relay *relay)
{
    const Job *job = cargo->job;
    Results *results = &cargo->results;
    Window window = cargo->window;
    Error *err = &cargo->error;
    bool folds_before = job->folds_before && window.count && !window.first_row;
    bool ends_run = job->program->folding == FOLDING_BY_RUN && window.ends_input && window.first_row;
    bool has_work = (window.count || ends_run) && program_has_work(job->program);
    window.first -= folds_before;
    window.first_row -= folds_before;
    window.count += folds_before;
    Outcome outcome = {.rows = window.count};
    if (!cargo->runner && !(backend->open_runner(backend, &cargo->runner, err) &&
                            results_open(results, job->program, backend->memory, err)))
        return false;
    if (!results_prepare(results, &window, err) ||
        (has_work && !cargo->runner->run(cargo->runner, &window, relay, results->outputs, &outcome, err)))
        return false;
    if (outcome.failed)
        explain_failure(cargo, outcome, folds_before);
    if (folds_before)
        results_drop_first(results);
    cargo->rows = (Rows){.tables = results->tables,
                         .text = window.text,
                         .count = outcome.rows - (folds_before && outcome.rows),
                         .first_row = cargo->window.first_row,
                         .files_opened = cargo->batch.start.file + 1,
                         .last = cargo->batch.last && !err->kind};
    return results_select(results, job, &cargo->rows, err);
}

void cargo_encode(Cargo *cargo)
{
    const Job *job = cargo->job;
    const Rows *rows = &cargo->rows;
    Encoded *encoded = &cargo->encoded;
    if (!job->writer) {
        encoded->rows = rows->kept_count;
        return;
    }
    encoded->bytes.length = 0;
    bool is_encoded = job->writer->encode(job->writer, rows, encoded, &cargo->error);
    cargo->has_more = is_encoded && encoded->rows < rows->kept_count;
    if (is_encoded || cargo->error.kind != ERROR_DATA)
        return;
    int64_t row = (int64_t)rows_kept_at(rows, encoded->rows);
    if (job->run_ends != NO_OUTPUT)
        row = ((const int64_t *)cargo->results.outputs[job->run_ends])[row] - (int64_t)rows->first_row;
    locate(cargo, row);
}

void cargo_close(Cargo *cargo)
{
    if (cargo->runner)
        cargo->runner->close(cargo->runner);
    results_close(&cargo->results);
    batch_free(&cargo->batch);
    buffer_free(&cargo->places);
    buffer_free(&cargo->encoded.buffer);
}
