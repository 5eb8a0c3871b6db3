/* `bench`: plans a command as usual, and times its program on generated records that are already where it runs. */
#include "cli/bench_data.h"
#include "cli/commands.h"
#include "cpu/backend.h"
#include "engine/results.h"
#include "plan/plan.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

enum { DEFAULT_BYTES = 256 << 20, DEFAULT_REPEATS = 11, DEFAULT_RUN_LENGTH = 4, MAX_ROWS = INT32_MAX };

/* A program on one back end. */
typedef struct {
    Backend *backend;
    Runner *runner;
    Results results;
} Trial;

static bool trial_run(Trial *trial, const Program *program, const Window *window, Error *err)
{
    Fault fault;
    return trial->backend->open_runner(trial->backend, &trial->runner, err) &&
           results_open(&trial->results, program, NULL, err) && results_prepare(&trial->results, window, err) &&
           trial->runner->run(trial->runner, window, trial->results.outputs, &fault, err) &&
           (fault.row == window->count || fail(err, ERROR_SYSTEM, "a check failed at record %zu", fault.row));
}

static void trial_close(Trial *trial)
{
    if (trial->runner)
        trial->runner->close(trial->runner);
    results_close(&trial->results);
    if (trial->backend)
        trial->backend->close(trial->backend);
}

/* NaN payloads may differ between back ends. */
static bool same_value(ScalarType type, const uint8_t *a, const uint8_t *b)
{
    char left[VALUE_TEXT_MAX], right[VALUE_TEXT_MAX];
    *print_value(left, type, a) = *print_value(right, type, b) = '\0';
    return strcmp(left, right) == 0;
}

static bool verify(Arena *arena, const Program *program, const Window *window, const Results *results, Error *err)
{
    Trial plain = {0};
    bool ok =
        cpu_backend_open(arena, program, "scalar", &plain.backend, err) && trial_run(&plain, program, window, err);
    for (size_t i = 0; ok && i < program->output_count; i++) {
        const Buffer *got = &results->buffers[i], *expected = &plain.results.buffers[i];
        ScalarType type = program_type(program, program->outputs[i]);
        size_t size = type_size(type), at = memcmp(got->data, expected->data, got->size) == 0 ? got->size : 0;
        for (; ok && at < got->size; at += size)
            ok = memcmp(got->data + at, expected->data + at, size) == 0 ||
                 same_value(type, got->data + at, expected->data + at) ||
                 fail(err, ERROR_SYSTEM, "the result differs from the scalar loops', at byte %zu of output %zu", at, i);
    }
    trial_close(&plain);
    return ok;
}

static int time_order(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static bool measure(Arena *arena, const Options *options, const char *name, Trial *trial, const Window *window,
                    Error *err)
{
    size_t repeats = options->repeats ? options->repeats : DEFAULT_REPEATS;
    double *kernels = ARENA_NEW(arena, double, repeats), *copies = ARENA_NEW(arena, double, repeats);
    for (size_t i = 0; i <= repeats; i++) /* the first warms up, and the last takes its place */
        if (!trial->runner->time(trial->runner, window, trial->results.outputs, &kernels[i % repeats],
                                 &copies[i % repeats], err))
            return false;
    qsort(kernels, repeats, sizeof *kernels, time_order);
    qsort(copies, repeats, sizeof *copies, time_order);
    const Program *program = trial->results.program;
    size_t read = window->total * program->stride, written = 0;
    for (size_t i = 0; i < program->output_count; i++)
        written += trial->results.buffers[i].size;
    double seconds = kernels[repeats / 2], rate = (double)(read + written) / seconds * 1e-9;
    double copy_rate = 2 * (double)read / copies[repeats / 2] * 1e-9;
    const Backend *backend = trial->backend;
    if (options->json)
        printf("{\"primitive\":\"%s\",\"backend\":\"%s\",\"target\":\"%s\",\"rows\":%zu,\"bytes_read\":%zu,"
               "\"bytes_written\":%zu,\"seconds\":%.6g,\"seconds_min\":%.6g,\"seconds_max\":%.6g,\"gb_per_s\":%.6g,"
               "\"copy_gb_per_s\":%.6g,\"share_of_copy\":%.4g}\n",
               name, backend->name, backend->target, window->total, read, written, seconds, kernels[0],
               kernels[repeats - 1], rate, copy_rate, rate / copy_rate);
    else
        printf("%-9s  %-4s %-6s  %10zu  %9.3f  %8.1f  %9.1f  %4.0f%%\n", name, backend->name, backend->target,
               window->total, seconds * 1e3, rate, copy_rate, 100 * rate / copy_rate);
    return true;
}

static void print_table_heading(void)
{
    printf("%-9s  %-11s  %10s  %9s  %8s  %9s  %5s\n", "primitive", "back end", "rows", "median ms", "GB/s", "copy GB/s",
           "share");
}

static bool bench_one(Arena *arena, const Options *options, const Command *command, const Window *window, bool is_first,
                      Error *err)
{
    Request request = options->request;
    request.primitive = command->primitive;
    Plan plan;
    Trial trial = {0};
    bool ok = plan_open(arena, &request, &plan, err) &&
              open_backend(arena, options, plan.job.program, &trial.backend, err) &&
              trial_run(&trial, plan.job.program, window, err) &&
              verify(arena, plan.job.program, window, &trial.results, err);
    if (ok && is_first && !options->json)
        print_table_heading();
    ok = ok && measure(arena, options, command->name, &trial, window, err);
    trial_close(&trial);
    plan_close(&plan);
    return ok;
}

/* Compares the first field with a constant. */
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
static bool settle(Arena *arena, Options *options, const Command **chosen, Error *err)
{
    static const char *no_input[] = {"/dev/null"};
    Request *request = &options->request;
    NameList *words = &request->paths;
    *chosen = words->count ? command_find(words->names[0]) : NULL;
    size_t allowed = !*chosen || !(*chosen)->primitive ? 0 : (*chosen)->primitive == PRIMITIVE_COMPARE ? 2 : 1;
    if (words->count > allowed)
        return fail(err, ERROR_USAGE, "bench takes diff, flags, or compare and a comparison, not %s",
                    quoted(words->names[allowed]).text);
    request->expression = words->count == 2 ? words->names[1] : NULL;
    request->paths = (NameList){no_input, 1};
    request->from = request->to = FORMAT_BINARY;
    request->only = !request->filter;
    if (!options->schema_name && !options->types)
        options->types = "v:i32";
    if (!options_settle(arena, options, err))
        return false;
    if (!request->expression)
        request->expression = default_comparison(arena, request->schema->leaves);
    return request->schema->stride || fail(err, ERROR_USAGE, "bench needs a layout that binary records can have");
}

bool run_bench(Arena *arena, Options *options, Error *err)
{
    const Command *chosen;
    if (!settle(arena, options, &chosen, err))
        return false;
    const Layout *layout = options->request.schema;
    size_t rows = howmany(MIN(options->bench_bytes ? options->bench_bytes : DEFAULT_BYTES, INT64_MAX), layout->stride);
    if (rows > MAX_ROWS)
        return fail(err, ERROR_USAGE, "--size: that is %zu records; the limit is %d", rows, MAX_ROWS);
    Buffer records = {0};
    bool ok = buffer_reset(&records, rows * layout->stride, err);
    if (ok)
        bench_generate(layout, options->run_length ? options->run_length : DEFAULT_RUN_LENGTH, records.data, rows);
    Window window = {.records = records.data, .total = rows, .count = rows};
    for (const Command *command = commands; ok && command->primitive; command++)
        if (!chosen || command == chosen)
            ok = bench_one(arena, options, command, &window, chosen || command == commands, err);
    buffer_free(&records);
    return ok;
}
