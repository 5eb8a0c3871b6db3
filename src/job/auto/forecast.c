/* A rough model of a job's time. Its costs are estimates in nanoseconds of one core, and serve only to choose a back
 * end. */
#include "job/auto/forecast.h"

#include "base/cores.h"
#include "engine/pipeline.h"
#include "io/path.h"
#include "job/batch_sizes.h"
#include "program/device.h"

#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

/* Costs that more cores do not shorten. */
static const double GPU_BYTE = 0.03;   /* the device's time for a byte that comes or goes */
static const double GPU_STAGE_ROW = 4; /* a row's way to a sequencer on the device and back */
static const double CPU_STAGE_ROW = 2; /* a row in a sequencer on the CPU, unless it is one of quantiles */
static const double CPU_WINDOW_QUANTILE_ROW = 35;
static const double CPU_RUN_QUANTILE_ROW = 12;

/* Costs for each byte. */
static const double READ_BYTE = 0.25;   /* from the page cache */
static const double SEND_BYTE = 0.08;   /* to the device */
static const double SPLIT_BYTE = 0.3;   /* into rows and cells */
static const double WRITE_BYTE = 0.3;   /* to a file */
static const double PIPE_BYTE = 0.5;    /* to a pipe */
static const double TRANSCODE_BYTE = 3; /* to UTF-8 */
static const double DECOMPRESS_BYTE[] = {[COMPRESSION_GZIP] = 1.5, [COMPRESSION_ZSTD] = 1.5};
static const double COMPRESS_BYTE[] = {[COMPRESSION_GZIP] = 10, [COMPRESSION_ZSTD] = 4};

/* Costs for each row, which the GPU spares the CPU. */
static const double ROW = 3;          /* a row of text, apart from its bytes and cells */
static const double PARSED_CELL = 5;  /* a cell that is read as a value */
static const double PRINTED_CELL = 4; /* a cell that is written, unless it is slow */
static const double SLOW_CELL = 30;   /* a float or a time that is written */
static const double MATHS = 3;        /* one logarithm, power or the like */
static const double FOLD = 2.5;       /* one running value or aggregate */

/* The bytes that the reader will get after decompression and transcoding, if the rest grows as the start did. */
static double input_bytes(const Source *source)
{
    uint64_t taken = source_progress(source);
    return (double)source_total(source) * (taken ? (double)source->bytes / (double)taken : 1);
}

/* The cost of decompressing and transcoding a byte. The host does this whatever the back end, and for a file of one
 * member on one thread. */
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

double forecast_transfer_seconds(double bytes, unsigned threads)
{
    return bytes * MAX(GPU_BYTE, READ_BYTE / speed_of(threads)) * 1e-9;
}

/* The device holds a batch's records twice: as parsed, and with their halo. It holds the results as values and as
 * text. A job that moves there takes all its workers along. */
size_t forecast_device_bytes(const Job *job, const Backend *backend)
{
    enum { RUNNER_BYTES = 32 << 20, INDEX_BYTES = 16, TEXT_PER_VALUE_BYTE = 3 };
    const Program *program = job->program;
    size_t made = 2 * program->stride + INDEX_BYTES + (1 + TEXT_PER_VALUE_BYTE) * program_output_bytes(program);
    return pipeline_worker_count(job, backend) *
           (RUNNER_BYTES + DIRECT_MADE_BYTES + (program->reach_before + program->reach_after) * made);
}

/* A short kernel takes a second, or nearly two if it reduces runs. Folds add to that in proportion, and other steps
 * ever more as they grow in number. */
double forecast_compile_seconds(const Kernel *kernel, const Program *program)
{
    enum { WEIGHT_PER_SECOND = 1000, FOLD_WEIGHT_PER_SECOND = 90 };
    double least = program->folding == FOLDING_BY_RUN && !kernel->main.encodes ? 1.8 : 1;
    double linear = (double)(kernel->main.weight + kernel->boundaries.weight) / WEIGHT_PER_SECOND;
    return MAX(least, linear + linear * linear / 4 + (double)kernel->main.fold_weight / FOLD_WEIGHT_PER_SECOND);
}

static double cost_of_program(const Program *program)
{
    double cost = FOLD * (double)program->fold_count;
    for (const Instruction *each = program->instructions; each < program->instructions + program->count; each++)
        if (each->live && each->operation && operator_is_math(each->operation->op))
            cost += MATHS * each->width;
    return cost;
}

static double cost_of_stage_on_cpu(const Stage *stage)
{
    if (stage->kind != STAGE_QUANTILE)
        return CPU_STAGE_ROW;
    return stage->is_of_runs ? CPU_RUN_QUANTILE_ROW : CPU_WINDOW_QUANTILE_ROW;
}

double forecast_saving(const JobOptions *options, const Job *job, const TextTables *text)
{
    enum { USUAL_CELL_BYTES = 6, LEAST_ROWS = 1000 };
    const Reader *reader = job->reader;
    double row_bytes = reader_row_bytes(reader);
    double rows = MIN(input_bytes(&reader->source) / row_bytes, (double)reader->limits.limit);
    if (!(rows >= LEAST_ROWS))
        return 0;
    double spared = cost_of_program(job->program), out_bytes = 0, cpu_stage = 0, gpu_stages = 0;
    for (const Pass *pass = job->passes.items; pass < job->passes.items + job->passes.count; pass++) {
        if (pass->program) {
            spared += cost_of_program(pass->program);
        } else if (pass->stage->kind == STAGE_RECURRENCE) { /* a long run would have one thread of the GPU */
            return 0;
        } else {
            cpu_stage = MAX(cpu_stage, cost_of_stage_on_cpu(pass->stage));
            gpu_stages += GPU_STAGE_ROW;
        }
    }
    if (reader->decodes_rows)
        spared += ROW + SPLIT_BYTE * row_bytes + PARSED_CELL * (double)text->parser.cell_count;
    for (size_t i = 0; text && job_writes_every_row(job) && i < text->printer.column_count; i++) {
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
    /* Around stages, the records and the results make extra trips between the device and the host. */
    double sent =
        row_bytes + (job->passes.count ? (double)(4 * reader->stride + 2 * program_output_bytes(job->program)) : 0);
    double on_cpu = MAX(MAX(serial, cpu_stage), (moving + spared + cpu_stage) / cores),
           on_gpu =
               MAX(MAX(serial, MAX(GPU_BYTE * sent, gpu_stages)), (moving + SEND_BYTE * sent + gpu_stages) / cores);
    return rows * (on_cpu - on_gpu) * 1e-9;
}
