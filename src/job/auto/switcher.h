/* job/auto/switcher.h: moves a running job from the CPU to the GPU, if its own pace shows that this would pay.
 *
 *     time the CPU -> start the GPU, while the CPU goes on -> time the GPU -> keep the faster
 */
#pragma once

#include "engine/pipeline.h"
#include "job/options.h"

#include <pthread.h>
#include <stdatomic.h>

/* How far a job had got at one moment. */
typedef struct {
    double clock;
    ReadTally read;
    Totals totals;
} Checkpoint;

typedef enum { TIMING_CPU, STARTING_GPU, TIMING_GPU, SETTLED } SwitchStep;

typedef struct Switcher {
    Chooser base;
    Arena *arena;
    const JobOptions *options;
    const Job *job;
    const TextTables *text;
    Backend *cpu, *gpu;
    uint64_t total_bytes; /* of stored input */

    SwitchStep step;
    double step_began;
    Checkpoint warm;  /* where the timing of this step starts; its clock is 0 until then */
    double cpu_pace;  /* seconds for each stored byte of input */
    double gpu_delay; /* `gpu_start_seconds`; 0 until it is needed */

    pthread_t starter;
    bool has_starter;
    atomic_bool start_has_ended;
    bool gpu_is_ready; /* valid once `start_has_ended` */
} Switcher;

/* Makes the job's chooser. The job must have no groups, passes or earlier rounds. */
Switcher *switcher_open(Arena *arena, const JobOptions *options, Job *job, const TextTables *text, Backend *cpu,
                        uint64_t total_bytes);

/* Waits for a GPU that is still starting, and closes it. */
void switcher_close(Switcher *switcher);
