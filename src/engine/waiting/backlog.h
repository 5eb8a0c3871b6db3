/* engine/waiting/backlog.h: the batches that wait, in input order, and the late values that have come for them.
 *
 * Both are kept in memory up to a budget, and beyond it in a temporary file. A late value is never put into a batch
 * that waits, since that batch may be in the file. It joins a list that is read when the batch comes to the front. So
 * the file is only appended to, and read once.
 */
#pragma once

#include "engine/waiting/held_batch.h"

/* One batch in the backlog. */
typedef struct {
    HeldBatch *held;  /* owned; NULL if the batch is in the file, or has been taken */
    uint64_t start;   /* the file's size when the batch came: all that it has in the file lies beyond */
    uint64_t missing; /* how many late values are still to come */
    Queue late;       /* late values that have come */
    uint64_t filed;   /* 1 + the offset of the last piece of `late` that was moved to the file, or 0 */
    bool is_taken;
} WaitingBatch;

enum { SPARE_BATCHES = 4 };

typedef struct {
    Queue batches;     /* of WaitingBatch */
    uint32_t front;    /* the number of the first; batches are numbered modulo 2^32 */
    size_t budget;     /* bytes for the batches in memory; late values may take a share of that again */
    size_t held_bytes; /* of the batches in memory */
    size_t late_bytes; /* of the late values in memory */
    HeldBatch *spares[SPARE_BATCHES];
    size_t spare_count;
    int fd;            /* of the file, or -1 until it is needed */
    uint64_t size;     /* of the file */
    uint64_t released; /* the file's blocks before this offset have been given back */
} Backlog;

static inline size_t backlog_count(const Backlog *backlog)
{
    return queue_size(&backlog->batches) / sizeof(WaitingBatch);
}

static inline WaitingBatch *backlog_at(const Backlog *backlog, uint32_t number)
{
    return (WaitingBatch *)(backlog->batches.data + backlog->batches.first) + (uint32_t)(number - backlog->front);
}

/* Adds the rows of `held`, and leaves other memory there. `missing` late values are to come for them. */
MUST_CHECK bool backlog_add(Backlog *backlog, HeldBatch *held, uint64_t missing, Error *err);

/* Moves the late values to the file if they take more than their share of memory. */
MUST_CHECK bool backlog_limit_late_values(Backlog *backlog, Error *err);

/* Takes what is new of the first batch: its rows, which are swapped into `held`, and its late values. Drops the batch
 * if nothing more is to come. `news` must then go to `backlog_read`. */
void backlog_take(Backlog *backlog, HeldBatch *held, WaitingBatch *news);

/* Completes `held` and `news->late` from the file. It may run while another thread adds to the backlog. */
MUST_CHECK bool backlog_read(int fd, WaitingBatch *news, HeldBatch *held, Error *err);

/* Gives back the disk space of the batches that have been dropped and read. */
void backlog_release(Backlog *backlog);

void backlog_close(Backlog *backlog);
