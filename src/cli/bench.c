/* `bench`: plans a command as usual, and times its program on generated records. */
#include "cli/bench_data.h"
#include "cli/bench_sequencer.h"
#include "cli/commands.h"
#include "formats/formats.h"
#include "job/backends.h"
#include "plan/plan.h"

#include <math.h>
#include <sys/param.h>

enum { DEFAULT_BYTES = 256 << 20, DEFAULT_REPEATS = 11, DEFAULT_RUN_LENGTH = 4, MAX_ROWS = INT32_MAX };

/* One row of the output: a command's program, or a pass that comes before it. */
typedef struct {
    const char *name;
    const Backend *backend;
    size_t rows, rows_out;
    size_t bytes_read, bytes_written;
    size_t bytes_copied; /* by the plain copy that the kernels are compared with */
    Timings timings;
} Measurement;

typedef struct {
    double gb_per_s, copy_gb_per_s;
    double transfer_seconds;
} Figures;

static Figures figures_of(const Measurement *measured)
{
    const Timings *timings = &measured->timings;
    return (Figures){(double)(measured->bytes_read + measured->bytes_written) / timings->kernels.median * 1e-9,
                     2 * (double)measured->bytes_copied / timings->copy.median * 1e-9,
                     fmax(timings->total.median - timings->kernels.median, 0)};
}

static void print_json_spread(const char *key, Spread spread)
{
    printf(",\"%s\":%.6g,\"%s_min\":%.6g,\"%s_max\":%.6g", key, spread.median, key, spread.least, key, spread.most);
}

static void print_json(const Measurement *measured)
{
    Figures figures = figures_of(measured);
    printf("{\"primitive\":\"%s\",\"backend\":\"%s\",\"target\":\"%s\"", measured->name, measured->backend->name,
           measured->backend->target);
    printf(",\"rows\":%zu,\"rows_out\":%zu", measured->rows, measured->rows_out);
    printf(",\"bytes_read\":%zu,\"bytes_written\":%zu", measured->bytes_read, measured->bytes_written);
    print_json_spread("seconds", measured->timings.kernels);
    printf(",\"gb_per_s\":%.6g,\"copy_gb_per_s\":%.6g", figures.gb_per_s, figures.copy_gb_per_s);
    printf(",\"share_of_copy\":%.4g", figures.gb_per_s / figures.copy_gb_per_s);
    printf(",\"transfer_seconds\":%.6g", figures.transfer_seconds);
    print_json_spread("total_seconds", measured->timings.total);
    puts("}");
}

static void print_table_heading(void)
{
    printf("%-9s  %-11s  %10s  %9s  %8s  %9s  %5s  %9s  %9s  %11s  %9s\n", "primitive", "back end", "rows", "median ms",
           "GB/s", "copy GB/s", "share", "min ms", "max ms", "transfer ms", "total ms");
}

static void print_table_row(const Measurement *measured)
{
    Figures figures = figures_of(measured);
    printf("%-9s  %-4s %-6s  %10zu  %9.3f  %8.1f  %9.1f  %4.0f%%", measured->name, measured->backend->name,
           measured->backend->target, measured->rows, measured->timings.kernels.median * 1e3, figures.gb_per_s,
           figures.copy_gb_per_s, 100 * figures.gb_per_s / figures.copy_gb_per_s);
    printf("  %9.3f  %9.3f  %11.3f  %9.3f\n", measured->timings.kernels.least * 1e3,
           measured->timings.kernels.most * 1e3, figures.transfer_seconds * 1e3, measured->timings.total.median * 1e3);
}

/* One command that is being timed. */
typedef struct {
    Arena *arena;
    const Options *options;
    size_t repeats;
    bool wants_heading;
    Columns columns; /* of the passes so far */
    Buffer text;     /* what the columns' Spans point into */
    Buffer packed;   /* the records of a program that reads columns */
} Bench;

/* --pause: waits for a line of input. Preparing takes far longer than timing, so a script can prepare many commands
 * side by side and time each alone. */
static void pause_if_asked(const Bench *bench)
{
    if (!bench->options->pause)
        return;
    putchar('\n');
    fflush(stdout);
    for (int byte = 0; byte != '\n' && byte != EOF;)
        byte = getchar();
}

static void before_timing(Bench *bench)
{
    if (bench->wants_heading)
        print_table_heading();
    bench->wants_heading = false;
    pause_if_asked(bench);
}

static void after_timing(const Bench *bench, const Measurement *measured)
{
    (bench->options->json ? print_json : print_table_row)(measured);
    pause_if_asked(bench);
}

/* Times the program of `backend`. If the program is that of a `pass`, this fills the pass's columns. */
static bool measure_program(Bench *bench, const char *name, Backend *backend, Slice slice, size_t stride,
                            Packing packing, const Pass *pass, Error *err)
{
    const Program *program = backend->program;
    Trial trial = {.backend = backend};
    bool ok = columns_pack(&bench->columns, packing, stride, &slice, &bench->packed, err) &&
              trial_start(&trial, program, &slice, err) && trial_verify(bench->arena, &trial, err);
    size_t read = slice.total * program->stride;
    Measurement measured = {name,
                            backend,
                            slice.total,
                            trial.rows_out,
                            read,
                            trial.rows_out * program_output_bytes(program),
                            .bytes_copied = read};
    if (ok)
        before_timing(bench);
    ok = ok && trial_time(bench->arena, &trial, bench->repeats, &measured.timings, err) &&
         (!pass || columns_take(&bench->columns, pass, (RowRange){0, slice.total}, trial.results.buffers, err));
    if (ok)
        after_timing(bench, &measured);
    trial_close(&trial);
    return ok;
}

static bool measure_sequencer(Bench *bench, const Pass *pass, Sequencer *sequencer, const Backend *backend, size_t rows,
                              Error *err)
{
    const PassColumn *types = bench->columns.passes->columns;
    bool on_gpu = backend->memory && !pass_only_moves_data(pass);
    Measurement measured = {stage_kind_name(pass->stage->kind),
                            on_gpu || !backend->memory ? backend : &(Backend){.name = "cpu", .target = "scalar"},
                            .rows = rows, .rows_out = rows};
    for (size_t i = 0; i < pass->stage->input_count; i++)
        measured.bytes_read += rows * column_row_bytes(types[pass->inputs[i]]);
    for (size_t i = 0; i < pass->column_count; i++)
        measured.bytes_written += rows * column_row_bytes(types[pass->first_column + i]);
    measured.bytes_copied =
        rows * column_row_bytes(types[pass->stage->input_count ? pass->inputs[0] : pass->first_column]);
    SequencerTrial trial = {sequencer, on_gpu, &bench->columns, pass, .rows = {0, rows}};
    bool ok = sequencer_trial_start(bench->arena, &trial, err);
    if (ok)
        before_timing(bench);
    ok = ok && sequencer_trial_time(bench->arena, &trial, bench->repeats, &measured.timings, err);
    if (ok)
        after_timing(bench, &measured);
    sequencer_trial_close(&trial);
    return ok;
}

static bool measure_passes(Bench *bench, const Job *job, Backend *backend, const Slice *slice, Error *err)
{
    if (!columns_open(&bench->columns, &job->passes, NULL, &bench->text, err))
        return false;
    for (size_t i = 0; i < job->passes.count; i++) {
        const Pass *pass = &job->passes.items[i];
        PassBackend *own = &backend->passes[i];
        if (!columns_prepare(&bench->columns, pass, slice->total, (RowRange){0, slice->total}, err) ||
            !(own->backend ? measure_program(bench, stage_kind_name(STAGE_PROGRAM), own->backend, *slice,
                                             job->reader->stride, pass->packing, pass, err)
                           : measure_sequencer(bench, pass, own->sequencer, backend, slice->total, err)))
            return false;
    }
    return true;
}

static bool bench_one(Arena *arena, const Options *options, const Command *command, const Slice *slice, bool is_first,
                      Error *err)
{
    Request request = options->job.request;
    /* bench takes --op and --agg whatever it times, so a command that has no use for them still checks them. */
    Command timed = *command;
    timed.usage.ops = timed.usage.ops ? timed.usage.ops : diff_command.usage.ops;

    request.command.kind = &timed;
    request.output.only = !request.command.filter && !request.output.select.count && !command->writes_runs;
    Plan plan;
    Backend *backend = NULL;
    Bench bench = {arena, options, options->repeats ? options->repeats : DEFAULT_REPEATS,
                   .wants_heading = is_first && !options->json};
    const Job *job = &plan.job;
    bool ok = plan_open(arena, &request, &plan, err) &&
              (!job->earlier_count ||
               fail(err, ERROR_USAGE, "bench times kernels, not rows that wait for later ones; use --stats")) &&
              (options->job.backend == BACKEND_CUDA ? open_gpu(arena, &options->job, job, NULL, &backend, err)
                                                    : open_cpu(arena, &options->job, job, &backend, err)) &&
              measure_passes(&bench, job, backend, slice, err) &&
              measure_program(&bench, command->usage.name, backend, *slice, job->reader->stride, job->passes.packing,
                              NULL, err);
    if (backend)
        close_backend(backend);
    columns_close(&bench.columns);
    buffer_free(&bench.text);
    buffer_free(&bench.packed);
    plan_close(&plan);
    return ok;
}

/* An expression that compares `leaf` with a constant. */
static const char *default_comparison(Arena *arena, const Leaf *leaf)
{
    const char *name = "";
    for (const char *byte = leaf->name; *byte; byte++)
        name = arena_printf(arena, "%s%c%s", name, *byte, *byte == '`' ? "`" : "");
    return arena_printf(arena, "`%s` < %s", name,
                        type_is_text(leaf->type)  ? "\"m\""
                        : leaf->type == TYPE_BOOL ? "1"
                                                  : "100");
}

/* Turns the options into those of a command from an empty binary file to binary results. */
static bool resolve_bench_options(Arena *arena, Options *options, const Command **chosen, Error *err)
{
    static const char *no_input[] = {"/dev/null"};
    Request *request = &options->job.request;
    NameList *words = &request->input.paths;
    *chosen = words->count ? command_find(words->names[0]) : NULL;
    size_t allowed = !*chosen || !(*chosen)->plan ? 0 : (*chosen)->takes_comparison ? 2 : 1;
    if (words->count > allowed)
        return fail(err, ERROR_USAGE, "bench takes diff, flags, runs, scan, eval, or compare and a comparison, not %s",
                    quoted(words->names[allowed]).text);
    if (request->command.by.count)
        return fail(err, ERROR_USAGE, "bench times kernels, and --by sorts out its groups before them; use --stats");
    request->command.expression = words->count == 2 ? words->names[1] : NULL;
    request->input.paths = (NameList){no_input, 1};
    request->input.format = request->output.format = format_find("bin");

    if (!options->job.request.input.schema_name && !options->job.request.input.types)
        options->job.request.input.types = "v:i32";
    if (!resolve_options(arena, &options->job, err))
        return false;
    if (!request->command.expression)
        request->command.expression = default_comparison(arena, request->input.schema->leaves);
    return request->input.schema->stride || fail(err, ERROR_USAGE, "bench needs a layout that binary records can have");
}

bool run_bench(Arena *arena, Options *options, Error *err)
{
    const Command *chosen;
    if (!resolve_bench_options(arena, options, &chosen, err))
        return false;
    const Layout *layout = options->job.request.input.schema;
    size_t rows = howmany(MIN(options->bench_bytes ? options->bench_bytes : DEFAULT_BYTES, INT64_MAX), layout->stride);
    if (rows > MAX_ROWS)
        return fail(err, ERROR_USAGE, "--size: that is %zu records; the limit is %d", rows, MAX_ROWS);
    Buffer records = {0};
    bool ok = buffer_reset(&records, rows * layout->stride, err);
    if (ok)
        bench_generate(layout, options->run_length ? options->run_length : DEFAULT_RUN_LENGTH, records.data, rows);
    Slice slice = {.records = records.data, .total = rows, .count = rows, .ends_input = true};
    const Command *const defaults[] = {&diff_command, &flags_command, &compare_command};
    for (size_t i = 0; ok && i < (chosen ? 1 : COUNT_OF(defaults)); i++)
        ok = bench_one(arena, options, chosen ? chosen : defaults[i], &slice, i == 0, err);
    buffer_free(&records);
    return ok;
}
