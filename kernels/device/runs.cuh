// kernels/device/runs.cuh: numbers the runs of a slice, given a flag on each record that starts one. Two records are
// in the same run if their numbers are equal, however far apart they are. With blocks of 4:
//
//     flags   1 0 1 0 | 0 1 1 0 | 0 0
//     runs    1 1 2 2 | 0 1 2 2 | 0 0      count_boundaries
//     bases   0       | 2       | 4        sum_blocks
#pragma once

#include "kernels/device/fields.cuh"

// The sum of `value` over this thread and the threads before it. All RUN_BLOCK threads must call this.
INLINE U32 block_prefix(U32 value)
{
    __shared__ U32 warp_sums[RUN_BLOCK / WARP];
    value = warp_sum(value);
    if (lane() == WARP - 1)
        warp_sums[threadIdx.x / WARP] = value;
    __syncthreads();
    for (U32 warp = 0; warp < threadIdx.x / WARP; warp++)
        value += warp_sums[warp];
    return value;
}

// The flags are where the boundaries program left them: at the start of the results.
extern "C" __global__ __launch_bounds__(RUN_BLOCK) void count_boundaries(const __grid_constant__ Launch launch)
{
    I64 row = (I64)blockIdx.x * RUN_BLOCK + threadIdx.x;
    U32 count = block_prefix(row < launch.total ? memory_of(launch, REGION_RESULTS).at<BOOL>(row) : 0);
    if (row < launch.total)
        memory_of(launch, REGION_RUNS).at<U32>(4 * row) = count;
    if (threadIdx.x == RUN_BLOCK - 1)
        memory_of(launch, REGION_RUN_BASES).at<U32>(4 * (I64)blockIdx.x) = count;
}

// Launched as one block. Replaces each block's count with the sum of the counts before it. Each thread takes a range of
// the counts.
extern "C" __global__ __launch_bounds__(RUN_BLOCK) void sum_blocks(const __grid_constant__ Launch launch)
{
    const Memory bases = memory_of(launch, REGION_RUN_BASES);
    I64 blocks = (launch.total + RUN_BLOCK - 1) / RUN_BLOCK, each = (blocks + RUN_BLOCK - 1) / RUN_BLOCK;
    I64 start = each * threadIdx.x, end = start + each < blocks ? start + each : blocks;
    U32 own = 0;
    for (I64 block = start; block < end; block++)
        own += bases.at<U32>(4 * block);
    U32 sum = block_prefix(own) - own;
    for (I64 block = start; block < end; block++) {
        U32 count = bases.at<U32>(4 * block);
        bases.at<U32>(4 * block) = sum;
        sum += count;
    }
}
