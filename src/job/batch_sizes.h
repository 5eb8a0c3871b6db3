/* job/batch_sizes.h: how much input a batch takes. */
#pragma once

#include "engine/job.h"
#include "program/backend.h"

enum { DIRECT_MADE_BYTES = 96 << 20 }; /* the most that a device makes of a long batch: its records and results */

/* Sets the limits of the job's reader to suit the back end. No other thread may be using the reader. */
void size_batches(const Job *job, const Backend *backend);
