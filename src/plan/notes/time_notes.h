/* plan/notes/time_notes.h: notes on numbers that seem to be times in another unit or form than they are read in. */
#pragma once

#include "expression/term.h"
#include "plan/command.h"

/* The input's `field` stands beside a duration, which is in seconds. Notes if it holds finer counts since 1970. */
void note_fine_counts(Planner *planner, size_t field);

/* The input's `field` is a timestamp that the command loads as `counts`. Notes counts outside the years 0 to 9999,
 * since those are likely to be dates such as 20240131. */
void note_distant_times(Planner *planner, size_t field, Term counts);
