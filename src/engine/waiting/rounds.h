/* engine/waiting/rounds.h: runs a job's rounds (program/rounds.h) side by side, each as a pipeline of its own.
 *
 *     input -> round 0 -> waiting rows -> round 1 -> waiting rows -> ... -> the job's own program -> output
 */
#pragma once

#include "engine/pipeline.h"

/* As `pipeline_run`, for a job that may have earlier rounds. */
MUST_CHECK bool rounds_run(const Job *job, const Backend *backend, Sink *sink, Watcher *watcher, Totals *totals,
                           Error *err);
