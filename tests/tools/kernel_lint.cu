// Lets clang-tidy read the kernels, which otherwise only NVRTC sees: CUDA's built-ins, then a use of each template.
// NOLINTBEGIN(bugprone-reserved-identifier)
#define __CUDACC__
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __forceinline__ inline __attribute__((always_inline))
#define __noinline__ __attribute__((noinline))
#define __launch_bounds__(threads)
#define __grid_constant__
#define memcpy __builtin_memcpy

struct Index {
    unsigned x;
};
extern __device__ const Index threadIdx, blockIdx;
__device__ unsigned long long atomicMin(unsigned long long *, unsigned long long);
__device__ unsigned __byte_perm(unsigned, unsigned, unsigned);
__device__ unsigned __funnelshift_r(unsigned, unsigned, unsigned);
__device__ unsigned __shfl_sync(unsigned, unsigned, int);
// NOLINTEND(bugprone-reserved-identifier)

#define CHECKED 1
#include "runs.cuh"

template <int RECORD_BYTES> struct Example {
    static constexpr int STRIDE = RECORD_BYTES, THREADS = 128, ROWS = 2, STEPS = 2, STAGED = 1, MARGIN = 16;

    template <class Rows> static INLINE void compute(const Rows &rows)
    {
        store(rows, 0, beside<I32, 1, true, -1>(rows));
        STRING text = fetch_char(rows, rows.first, 0, owners(rows));
        store_element(rows.launch, 4, run_of(rows, 0), fetch<F64, 1, false>(rows, 0, text.length));
        report(rows.launch, constant<I64>(rows.launch, 0), 0, 0);
    }
};

__global__ void run_examples(const Launch launch)
{
    run_tile<Example<9>>(launch);
    run_tile<Example<16>>(launch);
}
