/* Compiled once for each instruction set, like loops.c. Each loop is inlined twice: for arrays, whose elements go side
 * by side in vectors, and for single values, whose state then stays in registers. */
#include "cpu/fold_loops.h"

#include "base/inline.h"
#include "cpu/loops.h"
#include "cpu/short_numbers.h"
#include "cpu/vectors/number_runs.h"
#include "cpu/vectors/vector_sums.h"
#include "kernels/value/folds.h"

/* As `fold_stretches`, for the maximum of flags if `decisive` is 1, and else their minimum. */
static bool fold_flag_runs(BOOL decisive, const BOOL *flags, size_t rows, const uint32_t *cuts, size_t cut_count,
                           BOOL *out, BOOL *last)
{
    enum { LEAST_RUN_ROWS = 8 };         /* on average; shorter runs are not worth a search each */
    if (!memchr(flags, !*flags, rows)) { /* validity flags mostly are all equal */
        *last = *flags;
        if (cut_count)
            memset(out, *flags, cut_count);
        return true;
    }
    if (cut_count > rows / LEAST_RUN_ROWS)
        return false;
    size_t start = 0;
    for (size_t cut = 0; cut < cut_count; start = cuts[cut++])
        out[cut] = decisive == (memchr(flags + start, decisive, cuts[cut] - start) != NULL);
    *last = decisive == (memchr(flags + start, decisive, rows - start) != NULL);
    return true;
}

/* Folds a tile of flags or short untyped numbers without a step for each row, if it can. It gives each stretch between
 * cuts one value that folds as the stretch does, in `out` and for the last in `last`. */
ALWAYS_INLINE bool fold_stretches(FoldKind kind, ScalarType type, FoldArguments in, const uint32_t *cuts,
                                  size_t cut_count, void *out, void *last)
{
    bool is_extreme = kind == FOLD_MIN || kind == FOLD_MAX;
    if (type == TYPE_NUMBER && (is_extreme || fold_is_sum(kind)))
        return fold_number_runs(kind, in.values, in.rows, cuts, cut_count, out, last);
    return type == TYPE_BOOL && is_extreme && in.rows &&
           fold_flag_runs(kind == FOLD_MAX, in.values, in.rows, cuts, cut_count, out, last);
}

/* clang-format off */
#define EACH_ELEMENT for (size_t element = 0, at = row * width; element < width; element++, at++)
#define SECOND(kind) (fold_second_type(kind) == TYPE_F64 ? ((const F64 *)in.seconds)[at] : ((const BOOL *)in.seconds)[at])
#define LIFTED(name, kind, T) LIFT_##name(((const T *)in.values)[at], SECOND(kind))

#define DEFINE_LOOPS(name, kind, R, T, State) \
    ALWAYS_INLINE void scan_rows_##name(FoldArguments in, State *restrict states, size_t width, const BOOL *restarts, \
                                        bool exclusive, R *restrict out) \
    { \
        for (size_t row = 0; row < in.rows; row++) { \
            BOOL restart = restarts[row]; \
            EACH_ELEMENT { \
                State before = states[element], own = LIFTED(name, kind, T); \
                states[element] = restart ? own : COMBINE_##name(before, own); \
                out[at] = FINISH_##name(exclusive ? before : states[element]); \
            } \
        } \
    } \
    \
    /* Folds the rows from `row` up to `end` into the states. */ \
    ALWAYS_INLINE void extend_##name(FoldArguments in, State *restrict states, size_t width, size_t row, size_t end) \
    { \
        if (kind == FOLD_FIRST || row == end) \
            return; \
        if (has_vector_sum(kind, TYPE_##T) && width == 1 && end - row >= MIN_VECTOR_SUM_ROWS) { \
            union { Total total; State state; } rest = {vector_sum(TYPE_##T, (const T *)in.values + row, end - row)}; \
            *states = COMBINE_##name(*states, rest.state); \
            return; \
        } \
        for (; row < end; row++) { \
            if (TYPE_##T == TYPE_NUMBER && width == 1 && (row = fold_short_numbers(kind, states, in.values, row, end)) == end) \
                break; \
            EACH_ELEMENT states[element] = COMBINE_##name(states[element], LIFTED(name, kind, T)); \
        } \
    } \
    \
    ALWAYS_INLINE void restart_##name(FoldArguments in, State *restrict states, size_t width, size_t row) \
    { \
        EACH_ELEMENT states[element] = LIFTED(name, kind, T); \
    } \
    \
    ALWAYS_INLINE void reduce_rows_##name(FoldArguments in, State *restrict states, size_t width, bool fresh, \
                                          const uint32_t *cuts, size_t cut_count, R *restrict out) \
    { \
        if (fresh) \
            restart_##name(in, states, width, 0); \
        for (size_t cut = 0, row = fresh;; row = cuts[cut++] + 1) { \
            size_t end = cut < cut_count ? cuts[cut] : in.rows; \
            extend_##name(in, states, width, kind == FOLD_LAST && row < end ? end - 1 : row, end); \
            for (size_t element = 0; cut < cut_count && element < width; element++) \
                *out++ = FINISH_##name(states[element]); \
            if (end == in.rows) \
                break; \
            restart_##name(in, states, width, end); \
        } \
    } \
    \
    static void scan_##name(const FoldArguments *in, const BOOL *restarts, bool exclusive, void *out) \
    { \
        State state = *(State *)in->states; \
        if (in->width > 1) { \
            scan_rows_##name(*in, in->states, in->width, restarts, exclusive, out); \
        } else { \
            scan_rows_##name(*in, &state, 1, restarts, exclusive, out); \
            *(State *)in->states = state; \
        } \
    } \
    \
    static void reduce_##name(const FoldArguments *in, bool fresh, const uint32_t *cuts, size_t cut_count, void *out) \
    { \
        State state = *(State *)in->states; \
        T last; \
        if (in->width > 1) { \
            reduce_rows_##name(*in, in->states, in->width, fresh, cuts, cut_count, out); \
        } else if (fold_stretches(kind, TYPE_##T, *in, cuts, cut_count, out, &last)) { \
            if (cut_count && *cuts && !fresh) \
                state = COMBINE_##name(state, LIFT_##name(*(T *)out, 0)); \
            if (cut_count && !fresh) \
                *(R *)out = FINISH_##name(state); \
            *(State *)in->states = cut_count || fresh ? LIFT_##name(last, 0) : COMBINE_##name(state, LIFT_##name(last, 0)); \
        } else { \
            reduce_rows_##name(*in, &state, 1, fresh, cuts, cut_count, out); \
            *(State *)in->states = state; \
        } \
    } \
    \
    static void combine_##name(const FoldArguments *later, const void *earlier) \
    { \
        State *states = later->states; \
        for (size_t element = 0; element < later->width; element++) \
            states[element] = COMBINE_##name(((const State *)earlier)[element], states[element]); \
    }
/* clang-format on */

#define LOOPS_OF(op, R, T, State, lift, combine, finish) DEFINE_LOOPS(op##_##T, FOLD_##op, R, T, State)
#define ENTRY(op, R, T, State, lift, combine, finish) {scan_##op##_##T, reduce_##op##_##T, combine_##op##_##T},

FOR_EACH_FOLD(LOOPS_OF)

const FoldLoops FOR_THIS_SET(fold_loops_)[] = {FOR_EACH_FOLD(ENTRY)};
