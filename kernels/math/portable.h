/* kernels/math/portable.h: the machine's numbers, by the same names in C and CUDA. Every .h under kernels/ compiles
 * both as C11 and as CUDA with no system headers. */
#pragma once

/* PORTABLE marks a function that compiles for both the CPU and the GPU. */
#ifdef __CUDACC__
#define PORTABLE static __device__ inline
#define PORTABLE_COLD static __device__ __noinline__ /* rare 128-bit work, which is slow to compile inline */
#define PORTABLE_LARGE PORTABLE_COLD                 /* large code with many callers; a CPU still inlines it */
#define PORTABLE_TABLE static __device__ const
typedef unsigned char U8;
typedef unsigned short U16;
typedef unsigned int U32;
typedef unsigned long long U64;
typedef signed char I8;
typedef short I16;
typedef int I32;
typedef long long I64;
#else
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#define PORTABLE static inline __attribute__((unused))
#define PORTABLE_COLD static __attribute__((unused, noinline))
#define PORTABLE_LARGE PORTABLE
#define PORTABLE_TABLE static const
typedef uint8_t U8;
typedef uint16_t U16;
typedef uint32_t U32;
typedef uint64_t U64;
typedef int8_t I8;
typedef int16_t I16;
typedef int32_t I32;
typedef int64_t I64;
#endif

typedef __int128 I128;
typedef unsigned __int128 U128;
typedef float F32;
typedef double F64;

#define DEFINE_BIT_CAST(name, To, From)                                                                                \
    PORTABLE To name(From from)                                                                                        \
    {                                                                                                                  \
        To to;                                                                                                         \
        memcpy(&to, &from, sizeof to);                                                                                 \
        return to;                                                                                                     \
    }

DEFINE_BIT_CAST(f32_bits, U32, F32)
DEFINE_BIT_CAST(f64_bits, U64, F64)
DEFINE_BIT_CAST(f32_from_bits, F32, U32)
DEFINE_BIT_CAST(f64_from_bits, F64, U64)
