/* job/read_ahead.h: brings the start of the input from its disk into the page cache, while a GPU starts. */
#pragma once

#include "batch/reader.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct {
    Reader *reader;
    pthread_t thread;
    bool is_started;
    atomic_bool stopping;
} ReadAhead;

/* Starts a thread that reads ahead. This is only a hint, so it cannot fail. Do not use the reader until
 * `read_ahead_stop`. */
void read_ahead_start(ReadAhead *ahead, Reader *reader);

/* Stops the thread, and waits for it. */
void read_ahead_stop(ReadAhead *ahead);
