#include "job/batch_sizes.h"

#include "engine/worker_batch.h"

#include <sys/param.h>

/* The bytes of input in a batch. A row may take a byte or two of input, yet its record and results take many times
 * that, and more under --by. So the size is also limited by the memory that the rows will need. */
static size_t batch_bytes_for(const Job *job, const Reader *reader, const Backend *backend)
{
    enum { DEVICE_MADE_BYTES = 4 << 20, DEVICE_RUN_BYTES = 24 << 20, LEAST_GROUPED_BYTES = 384 << 10, FEW_THREADS = 4 };
    if (backend_parses(backend) &&
        !job_computes_from_host(job)) /* with few threads, larger batches mean fewer waits for the device */
        return backend->batch_bytes * (backend->threads <= FEW_THREADS ? 2 : 1);
    size_t made = program_output_bytes(job->program) + (reader->decodes_rows ? reader->stride : 0) +
                  (job->grouping ? job->program->stride + sizeof(STRING) : 0) +
                  (job->handover ? job->handover->stride : 0);
    for (size_t i = 0; i < job->passes.column_count; i++)
        made += column_row_bytes(job->passes.columns[i]);
    /* On the host, the records should stay near the cache. A device sends back a row only for each run. */
    size_t most_made = !backend->memory                          ? 3 * backend->batch_bytes
                       : job->program->folding == FOLDING_BY_RUN ? DEVICE_RUN_BYTES
                                                                 : DEVICE_MADE_BYTES;
    size_t rows = 1 + most_made / MAX(made, 1);
    /* Each group of a batch costs a visit to the group store, however few its rows. */
    size_t best =
        MAX(backend->batch_bytes,
            job->grouping || (job->earlier_count && job->earlier->grouping) ? (size_t)LEAST_GROUPED_BYTES : 0);
    return (size_t)MIN((double)best, (double)rows * reader_row_bytes(reader));
}

/* The same for a batch that goes straight from a file to a device; 0 if none can. Where few rows come back, it is
 * long, since only the device holds it. */
static size_t direct_bytes_for(const Job *job, const Backend *backend, size_t batch_bytes)
{
    enum { LEAST_BATCHES = 4, MOST_BYTES = 16 << 20 };
    const Reader *reader = job->reader;
    if (!records_stay_on_device(job, backend) ||
        source_remaining(&reader->source) < LEAST_BATCHES * (int64_t)batch_bytes)
        return 0;
    if (job->writer && job_writes_every_row(job))
        return batch_bytes;
    size_t rows = DIRECT_MADE_BYTES / (1 + 2 * reader->stride + program_output_bytes(job->program));
    return (size_t)MIN(MOST_BYTES, (double)rows * reader_row_bytes(reader));
}

void size_batches(const Job *job, const Backend *backend)
{
    ReadLimits *limits = &job->reader->limits;
    limits->batch_bytes = batch_bytes_for(job, job->reader, backend);
    for (size_t i = 0; i < job->earlier_count; i++)
        limits->batch_bytes = MIN(limits->batch_bytes, batch_bytes_for(&job->earlier[i], job->reader, backend));
    limits->direct_bytes = direct_bytes_for(job, backend, limits->batch_bytes);
    limits->batches_ahead = backend->threads > 1 ? backend->threads : 0;
}
