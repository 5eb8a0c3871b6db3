/* cpu/vectors/vector_sums.h: sums of many values at once, in loops that vectorise. A loop over a fold's `combine` does
 * not. */
#pragma once

#include "base/inline.h"
#include "kernels/value/sums.h"
#include "program/fold.h"

enum { MIN_VECTOR_SUM_ROWS = 32, FLOAT_LANES = 16 };

/* `count` is below 2^31, so 64 bits hold the sum of 32-bit values, and of each half of 64-bit ones. */
#define DEFINE_INTEGER_SUM(T, Sum)                                                                                     \
    static inline WideSum vector_sum_##T(const T *values, size_t count)                                                \
    {                                                                                                                  \
        Sum low = 0, high = 0;                                                                                         \
        for (size_t i = 0; i < count; i++) {                                                                           \
            low += sizeof(T) == sizeof(U32) ? (Sum)values[i] : (Sum)(U32)values[i];                                    \
            high += sizeof(T) == sizeof(U32) ? 0 : (Sum)values[i] >> 32;                                               \
        }                                                                                                              \
        return wide_make((I128)high * ((I128)1 << 32) + low);                                                          \
    }

/* Every instruction set uses FLOAT_LANES partial sums, so all give the same result. */
#define DEFINE_FLOAT_SUM(T)                                                                                            \
    static inline FloatSum vector_sum_##T(const T *values, size_t count)                                               \
    {                                                                                                                  \
        F64 sums[FLOAT_LANES], errors[FLOAT_LANES];                                                                    \
        for (size_t lane = 0; lane < FLOAT_LANES; lane++)                                                              \
            sums[lane] = errors[lane] = -0.0;                                                                          \
        for (; count >= FLOAT_LANES; count -= FLOAT_LANES, values += FLOAT_LANES) {                                    \
            _Pragma("GCC unroll 1") for (size_t lane = 0; lane < FLOAT_LANES; lane++)                                  \
            {                                                                                                          \
                FloatSum next =                                                                                        \
                    float_sum_combine((FloatSum){sums[lane], errors[lane]}, float_sum_make(SUMMAND(values[lane])));    \
                sums[lane] = next.sum;                                                                                 \
                errors[lane] = next.error;                                                                             \
            }                                                                                                          \
        }                                                                                                              \
        FloatSum total = float_sum_make(-0.0);                                                                         \
        for (size_t lane = 0; lane < FLOAT_LANES; lane++)                                                              \
            total = float_sum_combine(total, (FloatSum){sums[lane], errors[lane]});                                    \
        for (size_t i = 0; i < count; i++)                                                                             \
            total = float_sum_combine(total, float_sum_make(SUMMAND(values[i])));                                      \
        return total;                                                                                                  \
    }

DEFINE_INTEGER_SUM(U32, U64)
DEFINE_INTEGER_SUM(I32, I64)
DEFINE_INTEGER_SUM(U64, U64)
DEFINE_INTEGER_SUM(I64, I64)
DEFINE_FLOAT_SUM(F32)
DEFINE_FLOAT_SUM(F64)

static inline bool has_vector_sum(FoldKind kind, ScalarType type)
{
    bool is_wide = type == TYPE_U32 || type == TYPE_I32 || type == TYPE_U64 || type == TYPE_I64;
    return (kind == FOLD_SUM || kind == FOLD_SUM_ROUNDED) && (is_wide || type == TYPE_F32 || type == TYPE_F64);
}

/* The state of an integer sum or a float sum, which have the same size. */
typedef union {
    WideSum wide;
    FloatSum real;
} Total;

static __attribute__((noinline)) Total vector_sum(ScalarType type, const void *values, size_t count)
{
    switch (type) {
    case TYPE_U32:
        return (Total){.wide = vector_sum_U32(values, count)};
    case TYPE_I32:
        return (Total){.wide = vector_sum_I32(values, count)};
    case TYPE_U64:
        return (Total){.wide = vector_sum_U64(values, count)};
    case TYPE_I64:
        return (Total){.wide = vector_sum_I64(values, count)};
    case TYPE_F32:
        return (Total){.real = vector_sum_F32(values, count)};
    default:
        return (Total){.real = vector_sum_F64(values, count)};
    }
}
