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

/* It is only a hint, so it cannot fail. Leave the reader alone until it is stopped. */
void read_ahead_start(ReadAhead *ahead, Reader *reader);
void read_ahead_stop(ReadAhead *ahead);
