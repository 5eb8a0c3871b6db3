/* `bench`: plans a command as usual, and times its program on generated records that are already where it runs. */
#include "cli/bench_data.h"
#include "cli/commands.h"
#include "cpu/backend.h"
#include "engine/results.h"
#include "operations.h"
#include "plan/plan.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

enum { DEFAULT_BYTES = 256 << 20, DEFAULT_REPEATS = 11, DEFAULT_RUN_LENGTH = 4, MAX_ROWS = INT32_MAX };

/* A program on one back end. */
typedef struct {
    Relay relay; /* a single window starts from zeros, and hands on to none */
    const uint8_t *zeros;
    Backend *backend;
    Runner *runner;
    Results results;
    size_t rows_out;
} Trial;

static const uint8_t *take_zeros(Relay *self, STRING *text)
{
    *text = (STRING){0};
    return ((Trial *)self)->zeros;
}

static bool give_to_none(Relay *self, const uint8_t *states, Error *err)
{
    (void)self, (void)states, (void)err;
    return true;
}

static bool trial_run(Trial *trial, const Program *program, const Window *window, Error *err)
{
    Outcome outcome;
    trial->relay = (Relay){take_zeros, give_to_none};
    trial->zeros = ARENA_NEW(program->arena, uint8_t, program->carry_size);
    if (!trial->backend->open_runner(trial->backend, &trial->runner, err) ||
        !results_open(&trial->results, program, NULL, err) || !results_prepare(&trial->results, window, err) ||
        !trial->runner->run(trial->runner, window, &trial->relay, trial->results.outputs, &outcome, err))
        return false;
    trial->rows_out = outcome.rows;
    return !outcome.failed || fail(err, ERROR_DATA, "generated record %" PRId64 ": %s", outcome.row,
                                   program->messages[outcome.check].problem);
}

static void trial_close(Trial *trial)
{
    if (trial->runner)
        trial->runner->close(trial->runner);
    results_close(&trial->results);
    if (trial->backend)
        trial->backend->close(trial->backend);
}

/* NaN payloads may differ between back ends, and so may the last digits of a float sum. Both sums are compensated, so
 * they are held to the last digits of the sum itself. */
static bool same_value(const Instruction *output, const uint8_t *a, const uint8_t *b)
{
    if (output->type == TYPE_STRING)
        return text_order(*(const STRING *)a, *(const STRING *)b) == 0;
    if (output->type == TYPE_F64 && output->late &&
        fabs(*(const F64 *)a - *(const F64 *)b) <= 1e-15 * fmax(fabs(*(const F64 *)a), 1))
        return true;
    char left[VALUE_TEXT_MAX], right[VALUE_TEXT_MAX];
    *print_value(left, output->type, a) = *print_value(right, output->type, b) = '\0';
    return strcmp(left, right) == 0;
}

static bool verify(Arena *arena, const Program *program, const Window *window, const Trial *trial, Error *err)
{
    Trial plain = {0};
    bool ok =
        cpu_backend_open(arena, program, "scalar", &plain.backend, err) && trial_run(&plain, program, window, err) &&
        (plain.rows_out == trial->rows_out ||
         fail(err, ERROR_SYSTEM, "there are %zu rows, but %zu from the scalar loops", trial->rows_out, plain.rows_out));
    for (size_t i = 0; ok && i < program->output_count; i++) {
        const uint8_t *got = trial->results.outputs[i], *expected = plain.results.outputs[i];
        const Instruction *output = &program->instructions[program->outputs[i]];
        size_t size = type_size(output->type), end = plain.rows_out * output->width * size;
        for (size_t at = memcmp(got, expected, end) == 0 ? end : 0; ok && at < end; at += size)
            ok = memcmp(got + at, expected + at, size) == 0 || same_value(output, got + at, expected + at) ||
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
        if (!trial->runner->time(trial->runner, window, &trial->relay, trial->results.outputs, &kernels[i % repeats],
                                 &copies[i % repeats], err))
            return false;
    qsort(kernels, repeats, sizeof *kernels, time_order);
    qsort(copies, repeats, sizeof *copies, time_order);
    const Program *program = trial->results.program;
    size_t read = window->total * program->stride, written = 0;
    for (size_t i = 0; i < program->output_count; i++)
        written += trial->rows_out * program_row_bytes(program, program->outputs[i]);
    double seconds = kernels[repeats / 2], rate = (double)(read + written) / seconds * 1e-9;
    double copy_rate = 2 * (double)read / copies[repeats / 2] * 1e-9;
    const Backend *backend = trial->backend;
    if (options->json)
        printf("{\"primitive\":\"%s\",\"backend\":\"%s\",\"target\":\"%s\",\"rows\":%zu,\"rows_out\":%zu,\"bytes_"
               "read\":%zu,"
               "\"bytes_written\":%zu,\"seconds\":%.6g,\"seconds_min\":%.6g,\"seconds_max\":%.6g,\"gb_per_s\":%.6g,"
               "\"copy_gb_per_s\":%.6g,\"share_of_copy\":%.4g}\n",
               name, backend->name, backend->target, window->total, trial->rows_out, read, written, seconds, kernels[0],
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
    request.only = !request.filter && !request.select.count && request.primitive != PRIMITIVE_RUNS;
    Plan plan;
    Trial trial = {0};
    bool ok = plan_open(arena, &request, &plan, err) &&
              open_backend(arena, options, plan.job.program, &trial.backend, err) &&
              trial_run(&trial, plan.job.program, window, err) && verify(arena, plan.job.program, window, &trial, err);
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
        return fail(err, ERROR_USAGE, "bench takes diff, flags, runs, scan, eval, or compare and a comparison, not %s",
                    quoted(words->names[allowed]).text);
    request->expression = words->count == 2 ? words->names[1] : NULL;
    request->paths = (NameList){no_input, 1};
    request->from = request->to = FORMAT_BINARY;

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
    Window window = {.records = records.data, .total = rows, .count = rows, .ends_input = true};
    for (const Command *command = commands; ok && command->primitive; command++)
        if (chosen ? command == chosen : command->primitive <= PRIMITIVE_COMPARE)
            ok = bench_one(arena, options, command, &window, chosen || command == commands, err);
    buffer_free(&records);
    return ok;
}
