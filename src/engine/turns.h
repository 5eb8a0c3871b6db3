/* engine/turns.h: lets batches through a step in the order of their numbers, from 0. */
#pragma once

#include "base/error.h"

#include <semaphore.h>
#include <stdint.h>

/* Where one batch waits for its turn. */
typedef struct {
    sem_t is_next; /* posted when the batch before starts its turn */
    sem_t may_go;  /* posted when the batch before ends its turn */
} Gate;

/* No more batches are in flight than there are gates, so batch n waits at gate n % count. */
typedef struct {
    Gate *gates;
    size_t count;
} Turns;

/* `count` is the most batches in flight. Close the turns even if this fails. */
MUST_CHECK bool turns_open(Turns *turns, size_t count, Error *err);

/* Waits until all batches before `batch` have ended their turns. */
void turns_await(const Turns *turns, uint64_t batch);

/* As `turns_await`, and returns the seconds that it took. */
double turns_await_timed(const Turns *turns, uint64_t batch);

/* Lets the batch after `batch` through. */
void turns_end(const Turns *turns, uint64_t batch);

/* Call this once no thread waits. */
void turns_close(Turns *turns);
