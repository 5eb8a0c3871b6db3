/* engine/waiting/waiting_rows.h: the rows between two rounds (program/rounds.h). One round's pipeline adds batches in
 * place of writing them. The next round's pipeline reads them, in the same order, once they have their late values. */
#pragma once

#include "engine/waiting/late_values.h"

#include <pthread.h>

struct WaitingRows {
    Reader reader;    /* what the later round reads from */
    Reader *upstream; /* what the earlier round reads from */
    bool is_live;     /* the input may pause, so the known rows of a batch do not wait for the rest of it */

    pthread_mutex_t lock; /* guards the members below, up to `receiver` */
    pthread_cond_t changed;
    Backlog backlog;
    LateValues sender;
    bool has_ended;    /* no more batches will be added */
    bool is_cancelled; /* no more batches are wanted */
    Error error;       /* why the earlier round has ended too soon, if it has */
    size_t last_file;  /* of the latest batch, even one with no rows */

    LateValues receiver; /* this member and the rest are the reader's alone */
    HeldBatch front;     /* the batch that is being read */
    size_t given, known; /* how many of its rows have been read; how many have their values */
};

/* `budget` is the bytes that waiting rows may take in memory. Close `rows` even if this fails. */
MUST_CHECK bool waiting_rows_open(WaitingRows *rows, const Handover *handover, Reader *upstream, size_t budget,
                                  bool is_live, Error *err);

/* Adds the rows of `held`, and leaves it empty. Call it for every batch in input order, with that batch's `file`. */
MUST_CHECK bool waiting_rows_add(WaitingRows *rows, HeldBatch *held, size_t file, Error *err);

/* Says that no more batches will be added. Unless `error` is NULL, the reader gives the rows up to the first that still
 * waits, and then fails with it. */
void waiting_rows_end(WaitingRows *rows, const Error *error);

void waiting_rows_close(WaitingRows *rows);
