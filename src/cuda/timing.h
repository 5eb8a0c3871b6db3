/* cuda/timing.h: times the GPU's kernels apart from the transfers. Only `seam bench` needs it. */
#pragma once

#include "program/backend.h"

/* Repeats the last `run` of a CUDA runner on the data that is still on the device. Sets `kernels` to the seconds that
 * the kernels take, and `copy` to the seconds that a plain copy of the records takes there. */
MUST_CHECK bool cuda_time_last_run(Runner *runner, double *kernels, double *copy, Error *err);

/* Times the last `run` of a CUDA sequencer, as `cuda_time_last_run` does. The copy is of the sequencer's values. */
MUST_CHECK bool cuda_time_sequencer(Sequencer *sequencer, double *kernels, double *copy, Error *err);
