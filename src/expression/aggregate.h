/* expression/aggregate.h: terms that are accumulated over runs. They pass over missing values and NaN, and are missing
 * until there has been something else. An operand's hazards are not theirs: the caller checks those on its own rows. */
#pragma once

#include "expression/term.h"

/* `kind` is FOLD_FIRST or FOLD_LAST, which take the term as it is, or FOLD_LATEST with its flag. */
Term aggregate_pick(const BuildContext *context, FoldKind kind, Term term, Value flag);

/* Whether `flag` has been true in the run. */
Value aggregate_any(const BuildContext *context, Value flag);

/* How often it has. */
Value aggregate_count(const BuildContext *context, Value flag);

/* Of a plain number. `kind` is FOLD_SUM, FOLD_SUM_WRAPPED or FOLD_XOR; the last two keep the term's type. While the
 * result is missing, its value is 0. */
Term aggregate_total(const BuildContext *context, FoldKind kind, Term term);

/* Of numbers or of times. `kind` is FOLD_MIN or FOLD_MAX. */
Term aggregate_extreme(const BuildContext *context, FoldKind kind, Term term);
Term aggregate_mean(const BuildContext *context, Term term);
