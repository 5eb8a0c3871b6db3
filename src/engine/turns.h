/* engine/turns.h: lets batches through a step in the order of their numbers, from 0. */
#pragma once

#include "base/error.h"

#include <semaphore.h>
#include <stdint.h>

typedef struct {
    sem_t is_next, may_go;
} Gate;

/* No more batches are in flight than there are gates, so batch n waits at gate n % count. */
typedef struct {
    Gate *gates;
    size_t count;
} Turns;

/* Close them even if this fails. */
MUST_CHECK bool turns_open(Turns *turns, size_t count, Error *err);

void turns_await(const Turns *turns, uint64_t batch);
void turns_end(const Turns *turns, uint64_t batch);
void turns_close(Turns *turns);
