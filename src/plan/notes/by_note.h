/* plan/notes/by_note.h: the note that suggests --by when the keys of `diff -k` look interleaved. */
#pragma once

#include "plan/notes/row_counter.h"

/* Starts counting the rows for which `shares_run` is true, as `row_counter_plan` does. */
MUST_CHECK bool by_note_plan(Job *job, Value shares_run, const char *isa, RowCounter **shared, Error *err);

/* The note's text after a run that read `rows_read` rows, or NULL if there is nothing to say. `shared` may be NULL. */
const char *by_note_text(Arena *arena, const RowCounter *shared, uint64_t rows_read);
