#include "engine/turns.h"

#include "base/clock.h"

#include <sched.h>
#include <stdlib.h>

/* Waking a thread takes longer than most turns. So the next in line is woken as a turn starts, and polls for this long
 * before it sleeps again. */
static const double AWAKE_SECONDS = 500e-6;

bool turns_open(Turns *turns, size_t count, Error *err)
{
    *turns = (Turns){calloc(count, sizeof(Gate)), 0};
    for (; turns->gates && turns->count < count; turns->count++) {
        sem_init(&turns->gates[turns->count].is_next, 0, !turns->count);
        sem_init(&turns->gates[turns->count].may_go, 0, !turns->count);
    }
    return turns->gates || fail_no_memory(err);
}

static void await_signal(sem_t *signal, double awake_seconds)
{
    bool has_come = sem_trywait(signal) == 0;
    for (double end = clock_seconds() + awake_seconds; !has_come && clock_seconds() < end;
         has_come = sem_trywait(signal) == 0)
        sched_yield();
    while (!has_come)
        has_come = sem_wait(signal) == 0; /* fails only if a signal interrupts it */
}

void turns_await(const Turns *turns, uint64_t batch)
{
    Gate *gate = &turns->gates[batch % turns->count];
    await_signal(&gate->is_next, 0);
    await_signal(&gate->may_go, AWAKE_SECONDS);
    sem_post(&turns->gates[(batch + 1) % turns->count].is_next);
}

double turns_await_timed(const Turns *turns, uint64_t batch)
{
    double start = clock_seconds();
    turns_await(turns, batch);
    return clock_seconds() - start;
}

void turns_end(const Turns *turns, uint64_t batch)
{
    sem_post(&turns->gates[(batch + 1) % turns->count].may_go);
}

void turns_close(Turns *turns)
{
    for (size_t i = 0; i < turns->count; i++) {
        sem_destroy(&turns->gates[i].is_next);
        sem_destroy(&turns->gates[i].may_go);
    }
    free(turns->gates);
}
