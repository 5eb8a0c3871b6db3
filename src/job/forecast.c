/* The costs are those of docs/performance.md, in nanoseconds of one core. Only text is worth the trip. */
#include "job/forecast.h"

#include "base/cores.h"
#include "io/path.h"
#include "program/device.h"

#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

static const double GPU_START = 0.45e9, GPU_BYTE = 0.09; /* these two are not shared among the cores */
static const double READ_BYTE = 0.25, SEND_BYTE = 0.08, SPLIT_BYTE = 0.3, WRITE_BYTE = 0.3, PIPE_BYTE = 0.5;
static const double DECOMPRESS_BYTE[] = {[COMPRESSION_GZIP] = 2.8, [COMPRESSION_ZSTD] = 0.9}, TRANSCODE_BYTE = 3;
static const double COMPRESS_BYTE[] = {[COMPRESSION_GZIP] = 10, [COMPRESSION_ZSTD] = 4};
static const double ROW = 3, PARSED_CELL = 5, PRINTED_CELL = 4, SLOW_CELL = 30, FOLD = 2.5;

/* The bytes that the reader will get, going by how those that it has had grew in their filters. */
static double input_bytes(const Source *source)
{
    uint64_t taken = source_progress(source);
    return (double)source_total(source) * (taken ? (double)source->bytes / (double)taken : 1);
}

/* Only one thread at a time does this work, whatever the back end. */
static double cost_of_filtering_byte(const Source *source)
{
    double most = 0;
    for (size_t file = 0; file < source->count; file++)
        most = MAX(most, DECOMPRESS_BYTE[path_compression(source->paths[file])]);
    return most + (source->encoding ? TRANSCODE_BYTE : 0);
}

static double cost_of_output_byte(const char *path)
{
    struct stat status;
    if (!path_stat(path, STDOUT_FILENO, &status))
        return WRITE_BYTE;
    return S_ISCHR(status.st_mode) ? 0 : S_ISREG(status.st_mode) ? WRITE_BYTE : PIPE_BYTE;
}

/* Cores beyond the first few are often halves of one, and share its memory. */
static double speed_of(unsigned cores)
{
    return cores <= 4 ? cores : 4 + 0.6 * (cores - 4);
}

/* A batch's records are there twice, as parsed and amid their halo. Its results are there as values and as text. */
size_t forecast_device_bytes(const JobOptions *options, const Plan *plan, const Backend *backend)
{
    enum { RUNNER_BYTES = 32 << 20, INDEX_BYTES = 16, TEXT_PER_VALUE_BYTE = 3 };
    const Program *program = plan->job.program;
    double row_bytes = reader_row_bytes(plan->job.reader);
    double rows = 2 * (double)backend->batch_bytes / row_bytes + (double)(program->reach_before + program->reach_after);
    size_t made = 2 * program->stride + INDEX_BYTES + (1 + TEXT_PER_VALUE_BYTE) * program_output_bytes(program);
    return (options->threads ? options->threads : backend->threads) *
           (RUNNER_BYTES + (size_t)(rows * (2 * row_bytes + (double)made)));
}

double forecast_saving(const JobOptions *options, const Plan *plan, const TextTables *text)
{
    enum { USUAL_CELL_BYTES = 6, LEAST_ROWS = 1000 };
    const Job *job = &plan->job;
    const Reader *reader = job->reader;
    if (job->grouping || reader->zip_input_count || options->request.settings.isa || options->batch_rows || !text ||
        (reader->decodes_rows && !text->parser.tables))
        return 0;
    double row_bytes = reader_row_bytes(reader);
    double rows = MIN(input_bytes(&reader->source) / row_bytes, (double)reader->limits.limit);
    if (!(rows >= LEAST_ROWS))
        return 0;
    double spared = FOLD * (double)job->program->fold_count, out_bytes = 0;
    if (reader->decodes_rows)
        spared += ROW + SPLIT_BYTE * row_bytes + PARSED_CELL * (double)text->parser.cell_count;
    bool writes_most_rows = job->keep == NO_OUTPUT && job->program->folding != FOLDING_BY_RUN;
    for (size_t i = 0; writes_most_rows && i < text->printer.column_count; i++) {
        const OutputColumn *column = &text->printer.columns[i];
        spared += type_is_float(column->type) || column->unit ? SLOW_CELL : PRINTED_CELL;
        out_bytes += column->is_verbatim && !i ? row_bytes : USUAL_CELL_BYTES;
    }
    unsigned allowed = machine_cores();
    double cores = speed_of(options->threads ? MIN((unsigned)options->threads, allowed) : allowed);
    double writing = out_bytes * cost_of_output_byte(options->request.output.path),
           filtering = row_bytes * cost_of_filtering_byte(&reader->source), serial = MAX(writing, filtering);
    double moving = writing + filtering + READ_BYTE * row_bytes +
                    out_bytes * COMPRESS_BYTE[path_compression(options->request.output.path)];
    double on_cpu = MAX(serial, (moving + spared) / cores),
           on_gpu = MAX(MAX(serial, GPU_BYTE * row_bytes), (moving + SEND_BYTE * row_bytes) / cores);
    return (rows * (on_cpu - on_gpu) - GPU_START) * 1e-9;
}
