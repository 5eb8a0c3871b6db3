/* engine/cargo.h: a batch, and all that one worker makes of it out of turn. Its memory is kept from batch to batch. */
#pragma once

#include "engine/results.h"

/* Starts zeroed, but for `job`. */
typedef struct {
    const Job *job;
    Batch batch;
    Error error; /* the earliest that is known in the batch; the rows before it still go on */

    /* Set by the halo. */
    Window window;
    Buffer places;
    Place before_window; /* of the row before its first */

    Runner *runner;
    Results results;
    Rows rows;
    Encoded encoded;
    bool has_more; /* rows to encode, once those bytes are written */
} Cargo;

/* Before each batch. */
void cargo_clear(Cargo *cargo);

/* Runs the program over the window, and selects the rows to write. False if there are none to encode. */
bool cargo_compute(Cargo *cargo, const Backend *backend, Relay *relay);

void cargo_encode(Cargo *cargo);
void cargo_close(Cargo *cargo);
