/* Compiled once for each instruction set, with SET as its name. The compiler does the vectorising. */
#include "cpu/loops.h"

#include "base/cache_line.h"
#include "batch/flags.h"
#include "cpu/math_loops.h"
#include "cpu/time_loops.h"
#include "cpu/vectors/fast_paths.h"
#include "cpu/vectors/narrow.h"
#include "kernels/value/operations.h"
#include "schema/scalar.h"

#include <sys/param.h>

enum { PREFETCH_DISTANCE = 2048, IN_SET_ROWS = 512 };

/* An operand may be the records themselves, on their way from memory. The processor's own prefetcher stops at the end
 * of each page. */
static inline void prefetch_ahead(const void *block, size_t size)
{
    for (size_t at = 0; at < size; at += CACHE_LINE)
        __builtin_prefetch((const char *)block + at + PREFETCH_DISTANCE);
}

/* gcc unrolls the loop once it is vectorised. clang would do so first, and then vectorise it badly. */
#ifdef __clang__
#define UNROLLED
#else
#define UNROLLED _Pragma("GCC unroll 2")
#endif

/* clang-format off */
#define MASK_OF(T) __typeof__(__builtin_choose_expr(sizeof(T) == 4, (I32)0, (I64)0))

#define DEFINE_LOOP(op, function, R, T, ...) \
    static void loop_##function(void *restrict results, const LoopArguments *arguments, size_t count) \
    { \
        R *out = results; \
        const T *a = arguments->values[0], *b = arguments->values[1]; \
        const BOOL *flags = arguments->values[2]; \
        size_t a_step = arguments->is_constant[0] ? 0 : BLOCK, b_step = arguments->is_constant[1] ? 0 : BLOCK; \
        for (; count >= BLOCK; count -= BLOCK, out += BLOCK, a += a_step, b += b_step, flags += BLOCK) { \
            if (try_fast_path(op, TYPE_##T, TYPE_##R, out, a, b)) \
                continue; \
            prefetch_ahead(a_step ? a : b, BLOCK * sizeof(T)); \
            if (SET_HAS_VECTORS && TYPE_##R == TYPE_BOOL && (sizeof(T) == 4 || sizeof(T) == 8)) { \
                _Alignas(CACHE_LINE) MASK_OF(T) masks[BLOCK]; \
                for (size_t i = 0; i < BLOCK; i++) \
                    masks[i] = *(const BOOL *)(const R[]){function(__VA_ARGS__)} ? -1 : 0; \
                narrow_masks(masks, sizeof(T), out); \
            } else { \
                UNROLLED for (size_t i = 0; i < BLOCK; i++) \
                    out[i] = function(__VA_ARGS__); \
            } \
        } \
        for (size_t i = 0; i < count; i++) \
            out[i] = function(__VA_ARGS__); \
    }

/* As IN_SET_T for each row. A branch on whether a key is found would often be mispredicted, so the rows that have one
 * are listed first, and then compared with their members. An I64 is its key, and needs no comparing. */
#define IN_SET_LOOP(T) \
    __attribute__((flatten)) static void loop_IN_SET_##T(void *restrict results, const LoopArguments *arguments, size_t count) \
    { \
        for (size_t first = 0; first < count; first += IN_SET_ROWS) { \
            const U32 *table = (const U32 *)((const STRING *)arguments->values[1])->bytes; \
            const T *values = (const T *)arguments->values[0] + first; \
            BOOL *out = (BOOL *)results + first; \
            size_t rows = MIN(count - first, IN_SET_ROWS); \
            U32 members[IN_SET_ROWS], found[IN_SET_ROWS]; \
            for (size_t i = 0; i < rows; i++) { \
                U64 key = key_of_##T(values[i]); \
                const SetSlot *slot = set_slot(table, set_hash(key)); \
                out[i] = slot_has_key(slot, key); \
                members[i] = slot->member; \
            } \
            size_t found_count = TYPE_##T == TYPE_I64 ? 0 : flags_list(out, rows, found); \
            for (const U32 *row = found; row < found + found_count; row++) \
                out[*row] = is_member_##T(values[*row], table + members[*row]); \
        } \
    }
/* clang-format on */

#define UNARY_LOOP(op, R, T, expression) DEFINE_LOOP(OP_##op, op##_##T##_##R, R, T, a[i])
#define BINARY_LOOP(op, R, T, expression) DEFINE_LOOP(OP_##op, op##_##T##_##R, R, T, a[i], b[i])
#define SELECT_LOOP(T) DEFINE_LOOP(OP_SELECT, SELECT_##T##_##T, T, T, a[i], b[i], flags[i])

FOR_EACH_OPERATION(UNARY_LOOP, BINARY_LOOP, SELECT_LOOP)
FOR_EACH_SET_TYPE(IN_SET_LOOP)

#define ENTRY(op, R, T, expression) loop_##op##_##T##_##R,
#define SELECT_ENTRY(T) loop_SELECT_##T##_##T,
#define MATH_ENTRY(op, R, T, expression) MATH_LOOP(op),
#define TIMED_ENTRY(op, expression) loop_##op##_OF_TIME,
#define IN_SET_ENTRY(T) loop_IN_SET_##T,

Loop *const FOR_THIS_SET(loops_)[] = {FOR_EACH_OPERATION(ENTRY, ENTRY, SELECT_ENTRY)
                                          FOR_EACH_MATH_OPERATION(MATH_ENTRY, MATH_ENTRY, MATH_ENTRY)
                                              FOR_EACH_TIME_OPERATION(TIMED_ENTRY) FOR_EACH_SET_TYPE(IN_SET_ENTRY)};

/* With the stride a constant, the compiler takes whole vectors apart. It reads no further than the last value. */
#define GATHER_CASE(T, step)                                                                                           \
    case sizeof(T) * MAX_GATHER_STRIDE + sizeof(T) * (step):                                                           \
        for (size_t i = 0; i < count; i++)                                                                             \
            ((T *)out)[i] = ((const T *)first)[i * (step)];                                                            \
        return true;

#define GATHER_CASES(T) GATHER_CASE(T, 2) GATHER_CASE(T, 3) GATHER_CASE(T, 4)

enum { MAX_GATHER_STRIDE = 64 };

bool FOR_THIS_SET(gather_)(void *restrict out, const void *restrict first, size_t size, size_t stride, size_t count)
{
    if (stride >= MAX_GATHER_STRIDE || (uintptr_t)first % size)
        return false;
    switch (size * MAX_GATHER_STRIDE + stride) {
        GATHER_CASES(U8)
        GATHER_CASE(U8, 8)
        GATHER_CASES(U16)
        GATHER_CASES(U32)
        GATHER_CASES(U64)
    default:
        return false;
    }
}
