/* A rough model of a job's time. Its costs are estimates in nanoseconds of one core, and serve only to choose a back
 * end. The GPU is chosen only where it parses or prints text. */
#include "job/forecast.h"

#include "base/cores.h"
#include "io/path.h"
#include "program/device.h"

#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

/* Costs that more cores do not shorten. */
static const double GPU_START = 0.45e9; /* starting CUDA, and ending it */
static const double GPU_BYTE = 0.09;    /* the device's time for a byte of input */

/* Costs for each byte. */
static const double READ_BYTE = 0.25;   /* from the page cache */
static const double SEND_BYTE = 0.08;   /* to the device */
static const double SPLIT_BYTE = 0.3;   /* into rows and cells */
static const double WRITE_BYTE = 0.3;   /* to a file */
static const double PIPE_BYTE = 0.5;    /* to a pipe */
static const double TRANSCODE_BYTE = 3; /* to UTF-8 */
static const double DECOMPRESS_BYTE[] = {[COMPRESSION_GZIP] = 2.8, [COMPRESSION_ZSTD] = 0.9};
static const double COMPRESS_BYTE[] = {[COMPRESSION_GZIP] = 10, [COMPRESSION_ZSTD] = 4};

/* Costs for each row, which the GPU spares the CPU. */
static const double ROW = 3;          /* a row of text, apart from its bytes and cells */
static const double PARSED_CELL = 5;  /* a cell that is read as a value */
static const double PRINTED_CELL = 4; /* a cell that is written, unless it is slow */
static const double SLOW_CELL = 30;   /* a float or a time that is written */
static const double FOLD = 2.5;       /* one running value or aggregate */

/* The bytes that the reader will get after decompression and transcoding, if the rest grows as the start did. */
static double input_bytes(const Source *source)
{
    uint64_t taken = source_progress(source);
    return (double)source_total(source) * (taken ? (double)source->bytes / (double)taken : 1);
}

/* The cost of decompressing and transcoding a byte. Only one thread at a time does this, whatever the back end. */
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

/* The speed-up from `cores`. Beyond the first few, they are often hyperthreads and compete for memory. */
static double speed_of(unsigned cores)
{
    return cores <= 4 ? cores : 4 + 0.6 * (cores - 4);
}

/* The device holds a batch's records twice: as parsed, and with their halo. It holds the results as values and as
 * text. */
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
    if (job_computes_from_host(job) || reader->join || options->request.settings.isa || options->batch_rows || !text ||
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
