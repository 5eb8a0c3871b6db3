/* expression/calendar.h: what an expression computes on the calendar and clock of the program's zone. */
#pragma once

#include "expression/term.h"

/* Whether floor and ceil of `a` to this step need the calendar or a zone, wherever `a` is a time. */
bool step_follows_calendar(const BuildContext *context, Term a, Term step);

/* floor or ceil for such a step. `op` is OP_FLOOR or OP_CEIL, and neither term has a unit. The result has `unit`. */
Term term_calendar_multiple(const BuildContext *context, Operator op, Term a, Term step, TimeUnit unit);

/* year(t), hour(t) and the like, by the operation of the function that the context's node calls. */
Term term_time_part(const BuildContext *context, const Term *arguments);

/* A count of days as the timestamp(s) at which that date starts in the program's zone. */
Term term_start_of_date(const BuildContext *context, Term date);

/* Refuses a quoted time that the zone's clocks skipped. */
Term term_refuse_skipped_time(const BuildContext *context, const char *text);
