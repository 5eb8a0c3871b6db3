/* engine/blame.h: words a cargo's error, and says where in the input it lies. */
#pragma once

#include "engine/cargo.h"

/* For a failed check of `program`. */
void blame_check(Cargo *cargo, const Program *program, Outcome outcome);

/* These put the place before the message. `row` counts from the slice's first; a run may have ended at -1. */
void blame_row(Cargo *cargo, int64_t row);
void blame_run(Cargo *cargo, size_t result_row);
