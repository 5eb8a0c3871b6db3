/* The commands that read records and write records: plan, pick a back end, run, and put the output in place. */
#include "cli/commands.h"

#include "base/clock.h"
#include "cli/progress.h"
#include "cuda/generator.h"
#include "job/forecast.h"
#include "plan/plan.h"
#include "program/device.h"
#include "schema/syntax/schema.h"

#include <inttypes.h>
#include <sys/param.h>

static bool take_expression(Request *request, Error *err)
{
    if (request->primitive != PRIMITIVE_COMPARE)
        return true;
    if (!request->paths.count)
        return fail(err, ERROR_USAGE, "compare needs a comparison, such as 'temp > 30'");
    request->expression = request->paths.names[0];
    request->paths.count--;
    memmove(request->paths.names, request->paths.names + 1, request->paths.count * sizeof(const char *));
    return true;
}

static bool write_schema(const Layout *layout, Sink *sink, Error *err)
{
    sink->compression = COMPRESSION_NONE; /* whatever its name: -s reads it as it is */
    Buffer text = {0};
    FILE *memory = buffer_open_stream(&text);
    if (!memory)
        return fail_no_memory(err);
    bool ok = !layout->leaf_count || schema_print_json(layout, memory, err);
    ok = buffer_close_stream(memory, err) && ok && sink_write(sink, text.data, text.size, err);
    buffer_free(&text);
    return ok;
}

static bool write_count(uint64_t count, Sink *sink, Error *err)
{
    char line[VALUE_TEXT_MAX];
    return sink_write(sink, line, (size_t)sprintf(line, "%" PRIu64 "\n", count), err);
}

static void print_stats(const Job *job, const Backend *backend, const Totals *totals, uint64_t bytes_out,
                        double start_up, double total)
{
    static const char *const stages[STAGE_COUNT] = {"read", "decode", "run", "encode", "write"};
    fprintf(stderr,
            "{\"backend\":\"%s\",\"target\":\"%s\",\"threads\":%u,\"batches\":%" PRIu64 ",\"rows\":%" PRIu64
            ",\"rows_out\":%" PRIu64 ",\"bytes_in\":%" PRIu64 ",\"bytes_out\":%" PRIu64
            ",\"host_parsed_bytes\":%" PRIu64 ",\"host_printed_bytes\":%" PRIu64 ",\"seconds\":{\"start\":%.6f",
            backend->name, backend->target, totals->threads, totals->batches, totals->rows_read, totals->rows_kept,
            reader_bytes(job->reader), bytes_out, totals->host_parsed_bytes, totals->host_printed_bytes, start_up);
    for (Stage stage = 0; stage < STAGE_COUNT; stage++)
        fprintf(stderr, ",\"%s\":%.6f", stages[stage], totals->seconds[stage]);
    fprintf(stderr, ",\"total\":%.6f}}\n", total);
}

/* A byte or two of input can be a row, whose record and results are many times that. Under --by, it is widened too. */
static size_t batch_bytes_for(const Job *job, const Backend *backend)
{
    enum { MADE_BYTES = 4 << 20, DEVICE_RUN_BYTES = 24 << 20, LEAST_GROUPED_BYTES = 384 << 10, FEW_THREADS = 4 };
    const Reader *reader = job->reader;
    if (backend_parses(backend) && !job->grouping) /* with few threads, few can work while one waits for the device */
        return backend->batch_bytes * (backend->threads <= FEW_THREADS ? 2 : 1);
    size_t made = program_output_bytes(job->program) + (reader->is_text ? reader->stride : 0) +
                  (job->grouping ? job->program->stride + sizeof(STRING) : 0);
    bool fetches_runs = backend->memory && job->program->folding == FOLDING_BY_RUN; /* only those there are */
    size_t rows = 1 + (fetches_runs ? DEVICE_RUN_BYTES : MADE_BYTES) / MAX(made, 1);
    /* Each group of a batch costs a visit to the ledger, however few its rows. */
    size_t best = MAX(backend->batch_bytes, job->grouping ? (size_t)LEAST_GROUPED_BYTES : 0);
    return (size_t)MIN((double)best, (double)rows * forecast_row_bytes(reader));
}

static void print_notes(Arena *arena, const Options *options, const Plan *plan, const Totals *totals)
{
    enum { LEAST_ROWS = 4, RARITY = 10 };
    const Job *job = &plan->job;
    for (size_t input = 0; input < reader_input_count(job->reader); input++)
        print_note(reader_input(job->reader, input)->note);
    print_note(plan->note);
    print_note(options->note);
    if (job->tallied != NO_OUTPUT && totals->rows_read >= LEAST_ROWS && totals->tally <= totals->rows_read / RARITY)
        print_note(
            arena_printf(arena,
                         "with -k, only %" PRIu64 " of %" PRIu64
                         " rows have a neighbour with the same key; if the keys are interleaved, --by may be meant",
                         totals->tally, totals->rows_read));
}

static bool write_records(const Options *options, const Job *job, const Backend *backend, Sink *sink, Totals *totals,
                          Error *err)
{
    sink->threads = backend->threads;
    sink->is_only_copy = options->in_place;
    Progress progress = progress_start(options, job->reader, sink);
    bool ok = pipeline_run(job, backend, sink, &progress.base, totals, err);
    ok = part_check_sizes(options, err) && ok;
    progress_end(&progress, ok);
    return ok && (!options->request.count || write_count(totals->rows_kept, sink, err)) && sink_finish(sink, err);
}

/* The records are put in place last: after a failure they are as they were, so --in-place can be run again. */
static bool run_plan(Arena *arena, const Options *options, const Plan *plan, Backend *backend, double began, Error *err)
{
    const char *schema_out = options->request.schema_out;
    Sink sink = {.fd = -1}, schema_sink = {.fd = -1};
    Totals totals;
    if (options->threads)
        backend->threads = (unsigned)options->threads;
    plan->job.reader->limits.batch_bytes = batch_bytes_for(&plan->job, backend);
    double start_up = clock_seconds() - began;
    bool ok = sink_open(arena, options->output, &sink, err) &&
              (!schema_out ||
               (sink_open(arena, schema_out, &schema_sink, err) && write_schema(&plan->output, &schema_sink, err))) &&
              write_records(options, &plan->job, backend, &sink, &totals, err) &&
              (!schema_out || sink_commit(&schema_sink, err)) && sink_commit(&sink, err);
    sink_close(&sink);
    sink_close(&schema_sink);
    if (ok)
        print_notes(arena, options, plan, &totals);
    if (ok && options->stats)
        print_stats(&plan->job, backend, &totals, sink.bytes, start_up, clock_seconds() - began);
    return ok;
}

bool run_stream(Arena *arena, Options *options, Error *err)
{
    double began = clock_seconds();
    Plan plan = {0};
    Backend *backend = NULL;
    bool ok = take_expression(&options->request, err) && options_settle(arena, options, err);
    options->request.tallies_neighbours = true;
    options->request.stays_on_cpu = options->backend != BACKEND_CUDA && !options->dump_kernel;
    ok =
        ok && (options->part ? part_open(arena, options, &plan, err) : plan_open(arena, &options->request, &plan, err));
    ok = part_check_sizes(options, err) && ok;
    if (ok && options->dump_kernel)
        fputs(kernel_generate(arena, plan.job.program, options->checked).source, stdout);
    else if (ok)
        ok = open_backend(arena, options, &plan, &backend, err) && run_plan(arena, options, &plan, backend, began, err);
    if (backend)
        backend->close(backend);
    plan_close(&plan);
    return ok;
}
