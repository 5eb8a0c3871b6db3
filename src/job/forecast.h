/* job/forecast.h: whether a job would end sooner on the GPU, for `--backend auto`. It starts nothing. */
#pragma once

#include "job/options.h"
#include "plan/plan.h"

/* The seconds that the GPU would save once its kernels are compiled; not above 0 if it is no use to the job. */
double forecast_saving(const JobOptions *options, const Plan *plan, const TextTables *text);

/* Rather more device memory than the first batches will take on `backend`. */
size_t forecast_device_bytes(const JobOptions *options, const Plan *plan, const Backend *backend);
