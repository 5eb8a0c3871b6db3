// Lets clang-tidy read the kernels, which otherwise only NVRTC sees: CUDA's built-ins, then a use of each template.
// NOLINTBEGIN(bugprone-reserved-identifier)
#define __CUDACC__
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __forceinline__ inline __attribute__((always_inline))
#define __noinline__ __attribute__((noinline))
#define __launch_bounds__(...)
#define __grid_constant__
#define NULL nullptr
#define memcpy __builtin_memcpy

struct Index {
    unsigned x;
};
extern __device__ const Index threadIdx, blockIdx, blockDim, gridDim;
__device__ unsigned long long atomicMin(unsigned long long *, unsigned long long);
__device__ unsigned long long atomicAdd(unsigned long long *, unsigned long long);
__device__ unsigned long long __umul64hi(unsigned long long, unsigned long long);
template <class T> __device__ T min(T, T);
template <class T> __device__ T max(T, T);
__device__ double ceil(double), copysign(double, double), fabs(double), floor(double), fmod(double, double);
__device__ double fma(double, double, double), round(double), sqrt(double), trunc(double);
__device__ double frexp(double, int *), ldexp(double, int);
__device__ int __any_sync(unsigned, int), __clz(int), __ffs(unsigned), __popc(unsigned), __syncthreads_or(int);
__device__ int __clzll(long long), __ffsll(long long);
__device__ unsigned __ballot_sync(unsigned, int), __shfl_up_sync(unsigned, unsigned, unsigned);
__device__ void __nanosleep(unsigned), __syncwarp();
__device__ unsigned __byte_perm(unsigned, unsigned, unsigned);
__device__ unsigned __funnelshift_r(unsigned, unsigned, unsigned);
__device__ unsigned __shfl_sync(unsigned, unsigned, int);
// NOLINTEND(bugprone-reserved-identifier)

#define CHECKED 1
#define WINDOW_FOLD MEAN_F64
#define WINDOW_VALUE F64
#define WINDOW_RESULT F64
#define WINDOW_METHOD WINDOWS_SHARED
#include "kernels/device/csv.cuh"
#include "kernels/device/encode_tile.cuh"
#include "kernels/device/fold_arrays.cuh"
#include "kernels/device/quantile.cuh"
#include "kernels/device/recurrence.cuh"
#include "kernels/device/runs.cuh"
#include "kernels/device/window.cuh"
#include "kernels/value/math_operations.h"

template <int RECORD_BYTES> struct Example {
    static constexpr int STRIDE = RECORD_BYTES, THREADS = 128, ROWS = 2, STEPS = 2, STAGED = 1, MARGIN = 16;
    static constexpr int UNGUARDED = 1, FOLDS = 0, RESULT_BYTES = 0;

    template <class Rows> static INLINE void compute(const Rows &rows)
    {
        store(rows, 0, neighbour_field<I32, 1, true, -1>(rows));
        STRING text = fetch_char(rows, row_of(rows, 0), 0, owners(rows), false);
        store_element(rows.launch, 4, run_of(rows, 0), fetch<F64, 1, false>(rows, 0, text.length));
        report(rows, constant<I64>(rows.launch, 0), pooled<U32>(rows.launch, 0), 0);
    }
};

template <int FOLDING_> struct ExampleArrays {
    static constexpr U32 WIDTH = 40;
    static constexpr int FOLDING = FOLDING_, STRIDE = 160, THREADS = 128, RESUMES = 1;
    static constexpr int AT_ONCE = 4, AT_EDGE = 1, KEEPS_FOLDS = 0;
    typedef SUM_F32::State State;
    typedef F32 Loaded;

    static __device__ State combine(State, State), load_carry(const Launch &, I64, U32);
    static __device__ void store_carry(const Launch &, I64, U32, State);

    template <class Rows> static INLINE Loaded load(const Rows &rows, I64 row)
    {
        return fetch<F32, 4, false>(rows, row, 4 * rows.element) +
               kept_fold<F32, FOLDING, WIDTH>(rows.launch, 5, row, 0);
    }
    template <class Rows> static __device__ State lift(const Rows &, Loaded);
    template <class Rows> static __device__ void finish(const Rows &, Loaded, State, I64, I64);
};

struct Folding {
    static constexpr int STRIDE = 8, THREADS = 128, ROWS = 3, STEPS = 1, STAGED = 1, MARGIN = 16;
    static constexpr int UNGUARDED = 1, FOLDS = 1, RESUMES = 0, RESULT_BYTES = 4;
    typedef SUM_I32::State State;
    typedef I32 Operand;

    static INLINE State lift(Operand operand)
    {
        return SUM_I32::lift(operand, 1);
    }
    static __device__ State combine(State, State), load_carry(const Launch &, I64), span(Operand, Operand, I64);
    static __device__ void store_carry(const Launch &, I64, State);

    template <class Rows> static INLINE Operands<Folding, Rows::COUNT> operands(const Rows &rows)
    {
        return {own_field<I32, 0, false>(rows), own_field<BOOL, 4, false>(rows)};
    }

    static INLINE void finish(const EndedRun &ended, const State &state)
    {
        store(ended, 0, Values<U64, 1>{{SUM_I32::finish<NUMBER>(state).bits}});
        pass_on(ended, PASSED_OTHERS, Values<I64, 1>{{modulo_by<7>(ended.first)}});
    }

    template <class Rows> static INLINE void compute(const Rows &rows)
    {
        auto folded = operands(rows);
        check(rows, 0, folded.restarts);
        pass_on(rows, PASSED_RESTART, Values<BOOL, 1>{});
        encode_rows(rows);
        reduce_rows(rows, folded);
        Scan<false, Rows> scan(rows, folded);
        scan.renew(folded.values[0]);
        scan.next(0, folded.values[0]);
        store(rows, 0, folded.values);
    }
};

__global__ void run_examples(const Launch launch)
{
    run_tile<Example<9>>(launch);
    run_tile<Example<16>>(launch);
    run_tile<Folding>(launch);
    prefetch_strips<160, 128, 2>(launch);
    fold_strip<ExampleArrays<BY_RUN>>(launch, tile_memory<Folding>(launch), 0, 0, 0);
    fold_strip<ExampleArrays<INCLUSIVE>>(launch, tile_memory<Folding>(launch), 0, 0, 0);
}
