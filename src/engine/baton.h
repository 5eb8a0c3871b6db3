/* engine/baton.h: passes the carry from each batch to the next, whichever workers have them. */
#pragma once

#include "engine/carry.h"
#include "engine/job.h"
#include "engine/turns.h"
#include "program/backend.h"

/* What the workers share. */
typedef struct {
    const Job *job;
    const Turns *turns;
    Carry carry; /* belongs to whoever has the turn */
} Track;

/* One worker's. */
typedef struct {
    CarryExchange exchange;
    Track *track;
    uint64_t batch;  /* set it before each */
    bool keeps_turn; /* while it is set, a carry that is given comes back at this worker's next take */
    Carry taken;
    bool has_taken, has_given;
    bool gave_own_run; /* under --part: the run that is still open started in this part */
    double waited;     /* seconds, over all its batches */
} Baton;

void baton_open(Baton *baton, Track *track);

/* After each batch. One that had no slice, or failed before it gave its carry, leaves the next the carry that it got.
 * Returns whether it gave its own. */
bool baton_pass_on(Baton *baton);

void baton_close(Baton *baton);
