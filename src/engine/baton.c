#include "engine/baton.h"

#include "base/clock.h"

static void await_turn(Baton *baton)
{
    double start = clock_seconds();
    turns_await(baton->track->turns, baton->batch);
    baton->waited += clock_seconds() - start;
}

static void swap_carries(Baton *baton)
{
    Carry own = baton->taken;
    baton->taken = baton->track->carry;
    baton->track->carry = own;
}

static const uint8_t *take(CarryExchange *self, STRING *text)
{
    Baton *baton = (Baton *)self;
    if (!baton->has_taken)
        await_turn(baton);
    baton->has_taken = true;
    swap_carries(baton);
    *text = (STRING){baton->taken.text.data, baton->taken.text.size};
    return baton->taken.states.data;
}

static bool give(CarryExchange *self, const uint8_t *states, Error *err)
{
    Baton *baton = (Baton *)self;
    const Job *job = baton->track->job;
    baton->gave_own_run = job->owns_run && states[job->program->instructions[job->owns_run].state];
    bool is_set = carry_set(&baton->track->carry, job->program, states, 1, err);
    baton->has_given = is_set && !baton->keeps_turn;
    if (baton->has_given)
        turns_end(baton->track->turns, baton->batch);
    return is_set;
}

void baton_open(Baton *baton, Track *track)
{
    *baton = (Baton){.exchange = {take, give}, .track = track};
}

bool baton_pass_on(Baton *baton)
{
    bool has_given = baton->has_given;
    if (!baton->has_taken)
        await_turn(baton);
    else if (!has_given)
        swap_carries(baton);
    if (!has_given)
        turns_end(baton->track->turns, baton->batch);
    baton->has_taken = baton->has_given = false;
    return has_given;
}

void baton_close(Baton *baton)
{
    carry_free(&baton->taken);
}
