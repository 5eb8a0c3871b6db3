/* Says which call is to go wrong, as tests/helpers/fault_sweep.py asks through the environment. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static inline bool is_set_to(const char *variable, const char *value)
{
    const char *set = getenv(variable);
    return set && strcmp(set, value) == 0;
}

static inline long number_in(const char *variable)
{
    const char *set = getenv(variable);
    return set ? strtol(set, NULL, 10) : 0;
}

/* Counts calls if they are of the kind FAULT_IN. True of number FAULT_AT, and with FAULT_LASTS of all later ones too.
 * It then makes the folder FAULT_MARK, to show that there were that many. */
static inline bool fault_strikes(const char *kind)
{
    static atomic_long calls;
    if (!is_set_to("FAULT_IN", kind))
        return false;
    long call = ++calls, chosen = number_in("FAULT_AT");
    const char *mark = getenv("FAULT_MARK");
    if (call == chosen && mark)
        mkdir(mark, S_IRWXU);
    return call == chosen || (call > chosen && number_in("FAULT_LASTS"));
}
