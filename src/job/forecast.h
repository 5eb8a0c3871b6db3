/* job/forecast.h: whether a job would end sooner on the GPU, for `--backend auto`. Forecasting never starts CUDA. */
#pragma once

#include "job/options.h"
#include "plan/plan.h"

/* The seconds that the GPU would save once its kernels are compiled; 0 or less if the GPU would not help. */
double forecast_saving(const JobOptions *options, const Plan *plan, const TextTables *text);

/* A generous estimate of the device memory that the first batches will take on `backend`. */
size_t forecast_device_bytes(const JobOptions *options, const Plan *plan, const Backend *backend);
