/* Takes the place of job/auto's timing. Under `--backend auto`, two batches go to the CPU, the next two to the GPU, and
 * so on. */
#include "job/auto/choice.h"
#include "job/auto/switcher.h"
#include "job/backends.h"
#include "job/batch_sizes.h"

#include <stdlib.h>

static unsigned batches;

static const Backend *alternate(Chooser *self, const Backend *current, const Totals *totals)
{
    (void)current, (void)totals;
    const Switcher *switcher = (Switcher *)self;
    const Backend *backend = batches++ / 2 % 2 ? switcher->gpu : switcher->cpu;
    size_batches(switcher->job, backend);
    return backend;
}

AutoChoice auto_choose(Arena *arena, const JobOptions *options, const Job *job, const TextTables *text,
                       uint64_t total_bytes)
{
    (void)arena, (void)options, (void)text, (void)total_bytes;
    if (job_computes_from_host(job))
        abort();
    return AUTO_SWITCH;
}

Switcher *switcher_open(Arena *arena, const JobOptions *options, Job *job, const TextTables *text, Backend *cpu,
                        uint64_t total_bytes)
{
    Switcher *switcher = ARENA_NEW(arena, Switcher, 1);
    *switcher = (Switcher){.job = job, .cpu = cpu, .total_bytes = total_bytes};
    if (!try_gpu(arena, options, job, text, &switcher->gpu))
        abort();
    switcher->base =
        (Chooser){alternate, cpu->threads > switcher->gpu->threads ? cpu->threads : switcher->gpu->threads};
    job->chooser = &switcher->base;
    return switcher;
}

void switcher_close(Switcher *switcher)
{
    close_backend(switcher->gpu);
}
