/* engine/carry_handle.h: passes the carry from each batch to the next, whichever workers have them. */
#pragma once

#include "engine/carry.h"
#include "engine/job.h"
#include "engine/turns.h"
#include "program/backend.h"

/* What the workers share. */
typedef struct {
    const Job *job;
    const Turns *turns;
    Carry current; /* belongs to whoever has the turn */
} SharedCarry;

/* One worker's. */
typedef struct {
    CarryExchange exchange;
    SharedCarry *shared;
    uint64_t batch;  /* set it before each */
    bool keeps_turn; /* while it is set, a carry that is given comes back at this worker's next take */
    Carry taken;
    bool has_taken, has_given;
    bool gave_own_run; /* under --part: the run that is still open started in this part */
    double waited;     /* seconds, over all its batches */
} CarryHandle;

void carry_handle_open(CarryHandle *handle, SharedCarry *shared);

/* After each batch. One that had no slice, or failed before it gave its carry, leaves the next the carry that it got.
 * Returns whether it gave its own. */
bool carry_handle_end_turn(CarryHandle *handle);

void carry_handle_close(CarryHandle *handle);
