/* plan/by_note.h: the note that suggests --by when the keys of `diff -k` look interleaved.
 *
 * A small program of its own compares the keys of the input's first rows, on the CPU, as those rows stream past. So the
 * note makes no pipe wait, and is the same on every back end and at every batch size.
 */
#pragma once

#include "engine/job.h"

typedef struct {
    Sampler base;
    Backend *backend;
    uint64_t shared_rows; /* sampled rows for which the output was true */
} ByNote;

/* `shares_run` is a value of the job's program, which must be finished. Makes the note the job's sampler. */
MUST_CHECK bool by_note_plan(Job *job, Value shares_run, const char *isa, ByNote **note, Error *err);

/* The note's text after a run that read `rows_read` rows, or NULL if there is nothing to say. `note` may be NULL. */
const char *by_note_text(Arena *arena, const ByNote *note, uint64_t rows_read);
