// kernels/device/recurrence.cuh: a thread works through each Stretch in order. The generator gives a Policy with:
//
//     Inputs, load(launch, row)           one row's inputs
//     State, store(launch, row, state)    one row's columns
//     resume(stretch), keep(stretch, state)
//     U32 step(state, inputs)             advances the state by a row, and returns the failure's code
#pragma once

#include "kernels/device/recurrence_launch.h"
#include "kernels/device/tuple.cuh"

// A row of a column of `region`. The columns that come earlier take `before` bytes for each row.
template <class T> INLINE T &column_at(const Launch &launch, int region, I64 before, I64 row)
{
    return memory_of(launch, region).at<T>(before * launch.pitch + row * (I64)sizeof(T));
}

template <class T> INLINE T leading_bytes(const NUMBER &cell)
{
    T value;
    memcpy(&value, &cell, sizeof value);
    return value;
}

template <class Policy> INLINE void run_stretch(const Launch &launch)
{
    constexpr int AHEAD = 8; // rows whose loads are under way together, since nothing else hides their latency
    const I64 index = (I64)blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= launch.count)
        return;
    Stretch &stretch = memory_of(launch, REGION_CHUNKS).at<Stretch>(index * (I64)sizeof(Stretch));
    const I64 first = stretch.first, end = first + stretch.count;
    auto state = Policy::resume(stretch);
    for (I64 row = first; row < end; row += AHEAD) {
        typename Policy::Inputs inputs[AHEAD];
        EACH (i, AHEAD)
            inputs[i] = Policy::load(launch, min(row + i, end - 1));
        EACH (i, AHEAD) {
            if (row + i >= end)
                break;
            if (const U32 failure = Policy::step(state, inputs[i])) {
                stretch.failure = failure;
                stretch.failed_row = (U32)(row + i);
                return;
            }
            Policy::store(launch, row + i, state);
        }
    }
    Policy::keep(stretch, state);
}
