#include "job/run.h"

#include "engine/waiting/rounds.h"
#include "job/auto/choice.h"
#include "job/auto/switcher.h"
#include "job/backends.h"
#include "job/batch_sizes.h"
#include "job/read_ahead.h"
#include "schema/syntax/schema.h"

#include <inttypes.h>

static bool write_schema(JobRun *run, Error *err)
{
    const Writer *writer = run->plan.job.writer;
    Sink *sink = &run->schema_sink;
    sink->is_only_copy = run->sink.is_only_copy; /* the new records may be unreadable without their schema */
    sink->compression = COMPRESSION_NONE;        /* whatever the file is called, since -s does not decompress */
    Buffer text = {0};
    FILE *memory = buffer_open_stream(&text);
    if (!memory)
        return fail_no_memory(err);
    bool ok = !writer || schema_print_json(&writer->layout, memory, err);
    ok = buffer_close_stream(memory, err) && ok && sink_write(sink, text.data, text.size, err);
    buffer_free(&text);
    return ok;
}

static bool write_count(uint64_t count, Sink *sink, Error *err)
{
    char line[VALUE_TEXT_MAX];
    return sink_write(sink, line, (size_t)sprintf(line, "%" PRIu64 "\n", count), err);
}

static void open_flaw_log(JobRun *run)
{
    const Job *job = &run->plan.job;
    const Program *program = job->program;
    FlawLog *log = job->reader->flaw_log = &run->flaw_log;
    *log = flaw_log_make(&run->options->request.input);
    log->minds_holes = program->reach_before || program->reach_after || program_folds(program) || job->grouping ||
                       job->earlier_count || input_is_zipped(&run->options->request.input);
    if (run->options->request.input.text.bad_rows == BAD_ROWS_STOP)
        return;
    log->first = job->part_range.first_own;
    log->end = job->part_range.has_later ? job->part_range.end : log->end;
}

bool run_plan(Arena *arena, JobOptions *options, JobRun *run, Error *err)
{
    *run = (JobRun){.arena = arena, .options = options, .sink.fd = -1, .schema_sink.fd = -1, .rejects_sink.fd = -1};
    if (!resolve_options(arena, options, err))
        return false;
    run->replaced_input = find_replaced_input(arena, &options->request);
    options->request.settings.may_suggest_by = true;
    options->request.settings.stays_on_cpu = options->backend != BACKEND_CUDA && !options->dump_kernel;
    bool ok = options->part ? part_open(arena, options, &run->split_files, &run->plan, err)
                            : plan_open(arena, &options->request, &run->plan, err);
    if (ok)
        open_flaw_log(run);
    return part_check_sizes(run->split_files, err) && ok;
}

bool run_open_backend(JobRun *run, Error *err)
{
    const JobOptions *options = run->options;
    Job *job = &run->plan.job;
    const TextTables *text = options->backend == BACKEND_CPU ? NULL : plan_text_tables(run->arena, &run->plan);
    bool is_auto = options->backend == BACKEND_AUTO;
    uint64_t total_bytes = is_auto ? reader_total_bytes(job->reader) : 0;
    AutoChoice choice = is_auto ? auto_choose(run->arena, options, job, text, total_bytes) : AUTO_CPU;
    ReadAhead ahead = {0};
    if (options->backend == BACKEND_CUDA || choice == AUTO_GPU)
        read_ahead_start(&ahead, job->reader);
    bool is_open = options->backend == BACKEND_CUDA
                       ? open_gpu(run->arena, options, job, text, &run->backend, err)
                       : (choice == AUTO_GPU && try_gpu(run->arena, options, job, text, &run->backend)) ||
                             open_cpu(run->arena, options, job, &run->backend, err);
    read_ahead_stop(&ahead);
    if (!is_open)
        return false;
    for (size_t input = 0, inputs = reader_input_count(job->reader); input < inputs; input++)
        reader_input(job->reader, input)->source.threads = (unsigned)(run->backend->threads / inputs);
    size_batches(job, run->backend);
    if (choice == AUTO_SWITCH)
        run->switcher = switcher_open(run->arena, options, job, text, run->backend, total_bytes);
    return true;
}

bool run_open_output(JobRun *run, Error *err)
{
    const OutputRequest *output = &run->options->request.output;
    if (!sink_open(run->arena, output->path, &run->sink, err))
        return false;
    run->sink.threads = run->backend->threads;
    run->sink.is_only_copy = run->replaced_input.exists;
    const char *rejects_path = run->options->rejects_path;
    if (rejects_path && !(sink_open(run->arena, rejects_path, &run->rejects_sink, err) &&
                          flaw_log_list_in(&run->flaw_log, &run->rejects_sink, output->spreadsheet, err)))
        return false;
    return !output->schema_path ||
           (sink_open(run->arena, output->schema_path, &run->schema_sink, err) && write_schema(run, err));
}

bool run_records(JobRun *run, Watcher *watcher, Error *err)
{
    bool ok = rounds_run(&run->plan.job, run->backend, &run->sink, watcher, &run->totals, err);
    return part_check_sizes(run->split_files, err) && ok;
}

/* The records are put in place last: after a failure they are as they were, so --in-place can be run again. */
bool run_commit(JobRun *run, Error *err)
{
    const OutputRequest *output = &run->options->request.output;
    return (!output->count || write_count(run->totals.rows_kept, &run->sink, err)) && sink_finish(&run->sink, err) &&
           (!run->options->rejects_path || sink_finish(&run->rejects_sink, err)) &&
           (!output->schema_path || sink_finish(&run->schema_sink, err)) &&
           check_input_unchanged(&run->replaced_input, &run->sink, err) &&
           (!run->options->rejects_path || sink_commit(&run->rejects_sink, err)) &&
           (!output->schema_path || sink_commit(&run->schema_sink, err)) && sink_commit(&run->sink, err);
}

void run_close(JobRun *run)
{
    sink_close(&run->sink);
    sink_close(&run->schema_sink);
    sink_close(&run->rejects_sink);
    flaw_log_free(&run->flaw_log);
    if (run->switcher)
        switcher_close(run->switcher);
    if (run->backend)
        close_backend(run->backend);
    plan_close(&run->plan);
}
