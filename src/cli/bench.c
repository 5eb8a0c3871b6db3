/* `bench`: plans a command as usual, and times its program on generated records. */
#include "cli/bench_data.h"
#include "cli/bench_trial.h"
#include "cli/commands.h"
#include "formats/formats.h"
#include "job/backends.h"

#include <math.h>
#include <sys/param.h>

enum { DEFAULT_BYTES = 256 << 20, DEFAULT_REPEATS = 11, DEFAULT_RUN_LENGTH = 4, MAX_ROWS = INT32_MAX };

typedef struct {
    size_t bytes_read, bytes_written;
    double gb_per_s, copy_gb_per_s;
    double transfer_seconds;
} Figures;

static Figures figures_of(const Trial *trial, const Timings *timings)
{
    const Program *program = trial->results.program;
    size_t read = trial->slice.total * program->stride, written = trial->rows_out * program_output_bytes(program);
    return (Figures){read, written, (double)(read + written) / timings->kernels.median * 1e-9,
                     2 * (double)read / timings->copy.median * 1e-9,
                     fmax(timings->total.median - timings->kernels.median, 0)};
}

static void print_json_spread(const char *key, Spread spread)
{
    printf(",\"%s\":%.6g,\"%s_min\":%.6g,\"%s_max\":%.6g", key, spread.median, key, spread.least, key, spread.most);
}

static void print_json(const char *name, const Trial *trial, const Timings *timings)
{
    Figures figures = figures_of(trial, timings);
    printf("{\"primitive\":\"%s\",\"backend\":\"%s\",\"target\":\"%s\"", name, trial->backend->name,
           trial->backend->target);
    printf(",\"rows\":%zu,\"rows_out\":%zu", trial->slice.total, trial->rows_out);
    printf(",\"bytes_read\":%zu,\"bytes_written\":%zu", figures.bytes_read, figures.bytes_written);
    print_json_spread("seconds", timings->kernels);
    printf(",\"gb_per_s\":%.6g,\"copy_gb_per_s\":%.6g", figures.gb_per_s, figures.copy_gb_per_s);
    printf(",\"share_of_copy\":%.4g", figures.gb_per_s / figures.copy_gb_per_s);
    printf(",\"transfer_seconds\":%.6g", figures.transfer_seconds);
    print_json_spread("total_seconds", timings->total);
    puts("}");
}

static void print_table_heading(void)
{
    printf("%-9s  %-11s  %10s  %9s  %8s  %9s  %5s  %9s  %9s  %11s  %9s\n", "primitive", "back end", "rows", "median ms",
           "GB/s", "copy GB/s", "share", "min ms", "max ms", "transfer ms", "total ms");
}

static void print_table_row(const char *name, const Trial *trial, const Timings *timings)
{
    Figures figures = figures_of(trial, timings);
    printf("%-9s  %-4s %-6s  %10zu  %9.3f  %8.1f  %9.1f  %4.0f%%", name, trial->backend->name, trial->backend->target,
           trial->slice.total, timings->kernels.median * 1e3, figures.gb_per_s, figures.copy_gb_per_s,
           100 * figures.gb_per_s / figures.copy_gb_per_s);
    printf("  %9.3f  %9.3f  %11.3f  %9.3f\n", timings->kernels.least * 1e3, timings->kernels.most * 1e3,
           figures.transfer_seconds * 1e3, timings->total.median * 1e3);
}

/* --pause: waits for a line of input. Preparing takes far longer than timing, so a script can prepare many commands
 * side by side and time each alone. */
static void pause_if_asked(const Options *options)
{
    if (!options->pause)
        return;
    putchar('\n');
    fflush(stdout);
    for (int byte = 0; byte != '\n' && byte != EOF;)
        byte = getchar();
}

static bool measure(Arena *arena, const Options *options, const char *name, Trial *trial, Error *err)
{
    Timings timings;
    pause_if_asked(options);
    if (!trial_time(arena, trial, options->repeats ? options->repeats : DEFAULT_REPEATS, &timings, err))
        return false;
    (options->json ? print_json : print_table_row)(name, trial, &timings);
    pause_if_asked(options);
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
    Trial trial = {0};
    bool ok = plan_open(arena, &request, &plan, err) &&
              (!plan.job.passes.count ||
               fail(err, ERROR_USAGE, "bench times one program, and this command has several stages; use --stats")) &&
              open_backend(arena, &options->job, &plan, &trial.backend, err) &&
              trial_start(&trial, plan.job.program, slice, err) && trial_verify(arena, &trial, err);
    if (ok && is_first && !options->json)
        print_table_heading();
    ok = ok && measure(arena, options, command->usage.name, &trial, err);
    trial_close(&trial);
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
