/* job/backends.h: picks the back end, and starts it. */
#pragma once

#include "job/options.h"
#include "plan/plan.h"

/* Opens the back end that the options name or, under `auto`, the one that would end sooner. */
MUST_CHECK bool open_backend(Arena *arena, const JobOptions *options, const Plan *plan, Backend **backend, Error *err);

/* Closes a back end that `open_backend` has set, even if that failed. */
void close_backend(Backend *backend);
