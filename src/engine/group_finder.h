/* engine/group_finder.h: the groups of --by, for the repeated hours of batch/repeated_hours.h. */
#pragma once

#include "batch/repeated_hours.h"
#include "program/program.h"

/* Sets `hours->groups` from the finished program of keys. A key that is computed from a local time is left out, since
 * that time is not yet known; if no key remains, neither do the groups. */
MUST_CHECK bool group_finder_open(RepeatedHours *hours, const Program *keys, const char *isa, Error *err);
