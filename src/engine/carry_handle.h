/* engine/carry_handle.h: passes the carry from each batch to the next, whichever workers have them. */
#pragma once

#include "engine/carry.h"
#include "engine/job.h"
#include "engine/turns.h"
#include "program/backend.h"

/* The carry on its way between two batches. All workers share it. */
typedef struct {
    const Program *program;
    Value owns_run; /* as the member of Job */
    const Turns *turns;
    Carry current; /* touched only by the worker that has the turn */
} SharedCarry;

/* One worker's access to the shared carry. Taking the carry starts the batch's turn, and giving it ends the turn. */
typedef struct {
    CarryExchange exchange; /* what a runner is handed */
    SharedCarry *shared;
    uint64_t batch;    /* the number of the worker's batch; set it before each batch */
    bool keeps_turn;   /* while set, giving does not end the turn: the worker's next take gets that carry back */
    Carry taken;       /* the carry that was taken last, which the batch's results may point into */
    bool has_taken;    /* the batch's turn has started */
    bool has_given;    /* the batch's turn has ended */
    bool gave_own_run; /* under --part: the run that is still open started in this part */
    double waited;     /* seconds spent waiting for turns, over all the worker's batches */
} CarryHandle;

void carry_handle_open(CarryHandle *handle, SharedCarry *shared);

/* Call this after each batch. If the batch gave no carry, because it had no slice or failed, this waits for its turn
 * and passes the carry on unchanged. Returns whether the batch gave a carry. */
bool carry_handle_end_turn(CarryHandle *handle);

void carry_handle_close(CarryHandle *handle);
