#include "engine/turns.h"

#include "base/clock.h"

#include <sched.h>
#include <stdlib.h>

/* Waking a thread is slow beside a turn, and each turn waits for the last. */
static const double SPIN_SECONDS = 100e-6;

bool turns_open(Turns *turns, size_t count, Error *err)
{
    *turns = (Turns){calloc(count, sizeof(sem_t)), 0};
    for (; turns->gates && turns->count < count; turns->count++)
        sem_init(&turns->gates[turns->count], 0, !turns->count);
    return turns->gates || fail_no_memory(err);
}

void turns_await(const Turns *turns, uint64_t batch)
{
    sem_t *gate = &turns->gates[batch % turns->count];
    bool has_turn = sem_trywait(gate) == 0;
    for (double end = clock_seconds() + SPIN_SECONDS; !has_turn && clock_seconds() < end;
         has_turn = sem_trywait(gate) == 0)
        sched_yield();
    while (!has_turn)
        has_turn = sem_wait(gate) == 0; /* else it was interrupted */
}

void turns_end(const Turns *turns, uint64_t batch)
{
    sem_post(&turns->gates[(batch + 1) % turns->count]);
}

void turns_close(Turns *turns)
{
    for (size_t i = 0; i < turns->count; i++)
        sem_destroy(&turns->gates[i]);
    free(turns->gates);
}
