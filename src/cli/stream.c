/* The commands that read records and write records: takes a run through its steps, and reports on it. */
#include "cli/commands.h"

#include "base/clock.h"
#include "batch/repeated_hours.h"
#include "cli/progress.h"
#include "job/passes.h"
#include "job/run.h"

#include <inttypes.h>

static bool take_expression(Request *request, Error *err)
{
    if (!request->command.kind->takes_comparison)
        return true;
    if (!request->input.paths.count)
        return fail(err, ERROR_USAGE, "%s needs a comparison, such as 'temp > 30'", request->command.kind->usage.name);
    request->command.expression = request->input.paths.names[0];
    request->input.paths.count--;
    memmove(request->input.paths.names, request->input.paths.names + 1,
            request->input.paths.count * sizeof(const char *));
    return true;
}

static void print_stats(const Job *job, const Totals *totals, uint64_t bytes_out, double start_up, double total)
{
    static const char *const phases[PHASE_COUNT] = {"read", "decode", "run", "encode", "write"};
    fprintf(stderr,
            "{\"backend\":\"%s\",\"target\":\"%s\",\"threads\":%u,\"batches\":%" PRIu64 ",\"rows\":%" PRIu64
            ",\"rows_out\":%" PRIu64 ",\"bytes_in\":%" PRIu64 ",\"bytes_out\":%" PRIu64
            ",\"host_parsed_bytes\":%" PRIu64 ",\"host_printed_bytes\":%" PRIu64 ",\"seconds\":{\"start\":%.6f",
            totals->backend->name, totals->backend->target, totals->threads, totals->batches, totals->rows_read,
            totals->rows_kept, reader_tally(job->reader).bytes, bytes_out, totals->host_parsed_bytes,
            totals->host_printed_bytes, start_up);
    for (Phase phase = 0; phase < PHASE_COUNT; phase++)
        fprintf(stderr, ",\"%s\":%.6f", phases[phase], totals->seconds[phase]);
    fprintf(stderr, ",\"total\":%.6f}}\n", total);
}

static void print_notes(Arena *arena, const Options *options, const Plan *plan, const Totals *totals)
{
    const Job *job = &plan->job;
    for (size_t input = 0; input < reader_input_count(job->reader); input++)
        print_note(reader_input(job->reader, input)->note);
    print_note(options->job.note);
    if (job->writer && job->writer->note)
        print_note(job->writer->note(job->writer));
    NameList due = notes_due(arena, &plan->notes, totals->rows_read);
    repeated_hours_add_notes(arena, job->reader, &due);
    for (size_t i = 0; i < due.count; i++)
        print_note(due.names[i]);
}

static bool run_and_report(Arena *arena, const Options *options, JobRun *run, double began, Error *err)
{
    if (!run_open_backend(run, err))
        return false;
    double start_up = clock_seconds() - began;
    if (!run_open_output(run, err))
        return false;
    Progress progress = progress_start(options, run->plan.job.reader, &run->sink);
    bool ok = run_records(run, &progress.base, err);
    progress_end(&progress, ok);
    if (!ok || !run_commit(run, err))
        return false;
    print_notes(arena, options, &run->plan, &run->totals);
    print_flaws(arena, &run->flaw_log);
    if (options->stats)
        print_stats(&run->plan.job, &run->totals, run->sink.bytes, start_up, clock_seconds() - began);
    return true;
}

bool run_stream(Arena *arena, Options *options, Error *err)
{
    double began = clock_seconds();
    if (!take_expression(&options->job.request, err))
        return false;
    JobRun run;
    bool ok = run_plan(arena, &options->job, &run, err);
    if (ok && options->job.dump_kernel)
        fputs(job_kernels(arena, &run.plan.job, options->job.checked, false).sources, stdout);
    else if (ok)
        ok = run_and_report(arena, options, &run, began, err);
    run_close(&run);
    if (!ok)
        advise_naming_file(arena, &options->job.request.input, err);
    return ok;
}
