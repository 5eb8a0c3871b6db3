#include "job/auto/switcher.h"

#include "base/clock.h"
#include "base/cores.h"
#include "cuda/backend.h"
#include "job/auto/forecast.h"
#include "job/backends.h"
#include "job/batch_sizes.h"
#include "program/device.h"

#include <sys/param.h>

/* A back end's first batches also get their memory, so they are not timed. */
static const double CPU_WARM_UP = 0.01, CPU_TIMED = 0.02, GPU_WARM_UP = 0.15, GPU_TIMED = 0.15;

/* The share of their time that the threads must work, and not wait for their turns, for the GPU to relieve them. */
static const double LEAST_BUSY = 0.7;

/* One stall makes a short timing far too slow, and a GPU that is started in vain costs its whole delay. So this share
 * of that delay is taken off the time that was measured. */
static const double DOUBTED_SHARE = 0.01;

/* The GPU's time for the work between two checkpoints, as a share of the time that the CPU took. */
static double share_on_gpu(const Switcher *switcher, const Checkpoint *from, const Checkpoint *to)
{
    const TextTables *text = switcher->text;
    const bool is_spared[PHASE_COUNT] = {[PHASE_DECODE] = text && text->parser.tables,
                                         [PHASE_RUN] = true,
                                         [PHASE_ENCODE] = text && text->printer.tables};
    double seconds = to->clock - from->clock, available = seconds * switcher->cpu->threads, busy = 0, kept = 0;
    for (Phase phase = 0; phase < PHASE_COUNT; phase++) {
        double spent = to->totals.seconds[phase] - from->totals.seconds[phase];
        busy += spent;
        kept += is_spared[phase] ? 0 : spent;
    }
    if (busy < LEAST_BUSY * available)
        return 1;
    double bytes = (double)(to->read.bytes - from->read.bytes) +
                   (double)(to->totals.host_printed_bytes - from->totals.host_printed_bytes);
    return MAX(kept / busy, forecast_transfer_seconds(bytes, switcher->cpu->threads) / seconds);
}

/* The seconds saved on a job that has `left` seconds to go on the CPU, if the GPU takes `delay` to start. The CPU works
 * meanwhile, but with one core less. */
static double saving(double left, double share, double delay)
{
    double done_meanwhile = delay * (1 - 1.0 / machine_cores());
    return left - (delay + MAX(left - done_meanwhile, 0) * share + GPU_END_SECONDS);
}

static void begin_step(Switcher *switcher, SwitchStep step)
{
    switcher->step = step;
    switcher->step_began = clock_seconds();
    switcher->warm.clock = 0;
}

static void *start_gpu(void *context)
{
    Switcher *switcher = context;
    switcher->gpu_is_ready = try_gpu(switcher->arena, switcher->options, switcher->job, switcher->text, &switcher->gpu);
    if (switcher->gpu_is_ready) /* the feed is paced by the number of workers that the job will have */
        switcher->gpu->threads = switcher->base.most_threads;
    switcher->start_has_ended = true;
    return NULL;
}

/* The seconds for each stored byte since the warm-up; 0 until that has been timed for long enough. */
static double timed_pace(Switcher *switcher, const Checkpoint *now, double warm_up, double timed)
{
    const Checkpoint *warm = &switcher->warm;
    if (!warm->clock && now->clock >= switcher->step_began + warm_up)
        switcher->warm = *now;
    if (!warm->clock || now->clock < warm->clock + timed || now->read.progress <= warm->read.progress)
        return 0;
    return (now->clock - warm->clock) / (double)(now->read.progress - warm->read.progress);
}

static void time_cpu(Switcher *switcher, const Checkpoint *now)
{
    switcher->cpu_pace = timed_pace(switcher, now, CPU_WARM_UP, CPU_TIMED);
    if (!switcher->cpu_pace)
        return;
    double left = switcher->cpu_pace * ((double)switcher->total_bytes - (double)now->read.progress),
           share = share_on_gpu(switcher, &switcher->warm, now);
    if (saving(left, share, GPU_START_SECONDS) <= 0)
        return;
    if (!switcher->gpu_delay)
        switcher->gpu_delay = gpu_start_seconds(switcher->arena, switcher->options, switcher->job);
    double trusted = 1 - DOUBTED_SHARE * switcher->gpu_delay / (now->clock - switcher->warm.clock);
    if (saving(left * trusted, share, switcher->gpu_delay) <= 0)
        return;
    switcher->has_starter = pthread_create(&switcher->starter, NULL, start_gpu, switcher) == 0;
    begin_step(switcher, switcher->has_starter ? STARTING_GPU : SETTLED);
}

static const Backend *time_gpu(Switcher *switcher, const Checkpoint *now)
{
    double pace = timed_pace(switcher, now, GPU_WARM_UP, GPU_TIMED);
    if (pace)
        begin_step(switcher, SETTLED);
    return pace > switcher->cpu_pace ? switcher->cpu : switcher->gpu;
}

static const Backend *choose(Chooser *self, const Backend *current, const Totals *totals)
{
    Switcher *switcher = (Switcher *)self;
    const Backend *next = current;
    if (switcher->step == TIMING_CPU || switcher->step == TIMING_GPU) {
        Checkpoint now = {clock_seconds(), reader_tally(switcher->job->reader), *totals};
        if (switcher->step == TIMING_CPU)
            time_cpu(switcher, &now);
        else
            next = time_gpu(switcher, &now);
    }
    if (switcher->step == STARTING_GPU && switcher->start_has_ended) {
        next = switcher->gpu_is_ready ? switcher->gpu : current;
        begin_step(switcher, switcher->gpu_is_ready ? TIMING_GPU : SETTLED);
    }
    if (next != current)
        size_batches(switcher->job, next);
    return next;
}

Switcher *switcher_open(Arena *arena, const JobOptions *options, Job *job, const TextTables *text, Backend *cpu,
                        uint64_t total_bytes)
{
    Switcher *switcher = ARENA_NEW(arena, Switcher, 1);
    unsigned most_threads = options->threads ? cpu->threads : MAX(cpu->threads, CUDA_LEAST_THREADS);
    *switcher = (Switcher){{choose, most_threads}, arena, options, job, text, .cpu = cpu, .total_bytes = total_bytes};
    begin_step(switcher, TIMING_CPU);
    job->chooser = &switcher->base;
    return switcher;
}

void switcher_close(Switcher *switcher)
{
    if (switcher->has_starter)
        pthread_join(switcher->starter, NULL);
    if (switcher->gpu)
        close_backend(switcher->gpu);
}
