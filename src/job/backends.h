/* job/backends.h: starts a back end for a job. */
#pragma once

#include "engine/job.h"
#include "job/options.h"
#include "program/backend.h"

MUST_CHECK bool open_cpu(Arena *arena, const JobOptions *options, const Job *job, Backend **backend, Error *err);

/* `text` may be NULL. */
MUST_CHECK bool open_gpu(Arena *arena, const JobOptions *options, const Job *job, const TextTables *text,
                         Backend **backend, Error *err);

/* As `open_gpu`, for `auto`. False, with `backend` NULL, if the GPU does not start or has no room for the job. It
 * leaves the reader alone, so the job may be running. */
bool try_gpu(Arena *arena, const JobOptions *options, const Job *job, const TextTables *text, Backend **backend);

/* How long `open_gpu` is likely to take. That depends on whether the job's kernels are in the cache. */
double gpu_start_seconds(Arena *arena, const JobOptions *options, const Job *job);

/* Closes a back end that has been set, even if opening it failed. */
void close_backend(Backend *backend);
