/* job/auto/forecast.h: estimates of what a job would take on the GPU. None of them starts CUDA. */
#pragma once

#include "cuda/source/generator.h"
#include "engine/job.h"
#include "job/options.h"
#include "program/backend.h"

/* What a process takes to start CUDA, and to end with it. */
#define GPU_START_SECONDS 0.22
#define GPU_END_SECONDS 0.10

/* What it takes to compile the kernel that was generated for `program`. */
double forecast_compile_seconds(const Kernel *kernel, const Program *program);

/* The seconds that the GPU would save between its start and its end; 0 or less if the GPU would not help. */
double forecast_saving(const JobOptions *options, const Job *job, const TextTables *text);

/* The least time in which `threads` threads move that many bytes between files and the device. */
double forecast_transfer_seconds(double bytes, unsigned threads);

/* A generous estimate of the device memory that the first batches will take on `backend`. */
size_t forecast_device_bytes(const Job *job, const Backend *backend);
