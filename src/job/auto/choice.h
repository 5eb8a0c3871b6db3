/* job/auto/choice.h: how `--backend auto` starts a job. */
#pragma once

#include "engine/job.h"
#include "job/options.h"

typedef enum {
    AUTO_CPU,
    AUTO_GPU,
    AUTO_SWITCH, /* on the CPU, with a Switcher */
} AutoChoice;

/* Never starts CUDA. It may sample the first rows. `total_bytes` is `reader_total_bytes`. */
AutoChoice auto_choose(Arena *arena, const JobOptions *options, const Job *job, const TextTables *text,
                       uint64_t total_bytes);
