#include "engine/carry_handle.h"

static void await_turn(CarryHandle *handle)
{
    handle->waited += turns_await_timed(handle->shared->turns, handle->batch);
}

/* Moves the carry to or from the worker without copying it. */
static void swap_carries(CarryHandle *handle)
{
    Carry own = handle->taken;
    handle->taken = handle->shared->current;
    handle->shared->current = own;
}

static const uint8_t *take(CarryExchange *self, STRING *text)
{
    CarryHandle *handle = (CarryHandle *)self;
    if (!handle->has_taken)
        await_turn(handle);
    handle->has_taken = true;
    swap_carries(handle);
    *text = (STRING){handle->taken.text.data, handle->taken.text.size};
    return handle->taken.states.data;
}

static bool give(CarryExchange *self, const uint8_t *states, Error *err)
{
    CarryHandle *handle = (CarryHandle *)self;
    SharedCarry *shared = handle->shared;
    handle->gave_own_run = shared->owns_run && states[shared->program->instructions[shared->owns_run].state];
    bool is_set = carry_set(&shared->current, shared->program, states, 1, err);
    handle->has_given = is_set && !handle->keeps_turn;
    if (handle->has_given)
        turns_end(handle->shared->turns, handle->batch);
    return is_set;
}

void carry_handle_open(CarryHandle *handle, SharedCarry *shared)
{
    *handle = (CarryHandle){.exchange = {take, give}, .shared = shared};
}

bool carry_handle_end_turn(CarryHandle *handle)
{
    bool has_given = handle->has_given;
    if (!handle->has_taken)
        await_turn(handle);
    else if (!has_given)
        swap_carries(handle);
    if (!has_given)
        turns_end(handle->shared->turns, handle->batch);
    handle->has_taken = handle->has_given = false;
    return has_given;
}

void carry_handle_close(CarryHandle *handle)
{
    carry_free(&handle->taken);
}
