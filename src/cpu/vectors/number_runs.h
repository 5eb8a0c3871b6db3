/* cpu/vectors/number_runs.h: the sum, minimum or maximum of each run in a tile of short untyped numbers.
 *
 * The numbers become integer keys with a common count of decimals, whose low bits say what else the result needs. A NaN
 * is a missing value, and gets a key that does not count.
 */
#pragma once

#include "cpu/vectors/fast_paths.h"
#include "kernels/text/powers_of_ten.h"
#include "kernels/value/number_math.h"

#include <sys/param.h>

#if SET_HAS_VECTORS

enum { KEY_ROW_BITS = 12, MOST_KEYED_ROWS = (1 << KEY_ROW_BITS) - 1 };

/* The digits that a key has room for. */
static inline unsigned key_digit_bits(FoldKind kind)
{
    return 62 - (fold_is_sum(kind) ? 2 : 1) * KEY_ROW_BITS;
}

/* For a sum, a key's low bit says that the number has all the decimals. For an extreme, the greatest key wins, and its
 * low bits give its row: the first of equal numbers, or the last NaN. */
#define KEY_OF(kind, digits, has_all, row)                                                                             \
    (fold_is_sum(kind) ? (digits) << KEY_ROW_BITS | (has_all)                                                          \
                       : (((kind) == FOLD_MIN ? -(digits) : (digits)) << KEY_ROW_BITS) + (MOST_KEYED_ROWS - (row)))

/* False unless all the numbers are short and have just that many `decimals`. */
ALWAYS_INLINE bool make_like_keys(FoldKind kind, const NUMBER *numbers, size_t count, U64 decimals, I64 *restrict keys)
{
    U64 unlike = 0, biased = 0;
    for (size_t row = 0; row < count; row++) {
        unlike |= numbers[row].tag ^ decimals;
        biased |= numbers[row].bits + ((U64)1 << key_digit_bits(kind));
        keys[row] = (I64)KEY_OF(kind, numbers[row].bits, 1, row);
    }
    return !(unlike | biased >> (key_digit_bits(kind) + 1));
}

/* Sets `*decimals` to the most that any number has. False if some number has no key. */
ALWAYS_INLINE bool make_mixed_keys(FoldKind kind, const NUMBER *numbers, size_t count, U64 *decimals, I64 *keys)
{
    U64 most = 0;
    for (size_t row = 0; row < count; row++)
        most = MAX(most, numbers[row].tag & -(U64)(numbers[row].tag <= NUMBER_MAX_DECIMALS));
    Lanes unusual = WORDS(0), biased = WORDS(0);
    for (size_t next = 0; next < count; next += LANE_COUNT) {
        size_t row = MIN(next, count - LANE_COUNT);
        LanePairs in = load_pairs(numbers + row);
        Lanes is_nan =
            is_equal(in.seconds, WORDS(NUMBER_FLOAT)) & is_greater(in.firsts & INT64_MAX, WORDS(f64_bits(INFINITY)));
        Lanes digits = lined_up(in.firsts & ~is_nan, (most - in.seconds) & ~is_nan, &unusual);
        Lanes rows = load_lanes((const U64[]){0, 1, 2, 3}) + row;
        Lanes own = KEY_OF(kind, digits, is_equal(in.seconds, WORDS(most)) & 1, rows);
        biased |= digits + ((U64)1 << key_digit_bits(kind));
        store_lanes(fold_is_sum(kind) ? own : choose_bytes(is_nan, rows + INT64_MIN, own), keys + row);
    }
    *decimals = most;
    return all_zero(unusual | biased >> (key_digit_bits(kind) + 1));
}

static inline I64 greatest_key(const I64 *keys, size_t count)
{
#ifdef __AVX512F__
    /* Most runs end within the first step, so their lengths are seldom mispredicted. */
    __m512i best = _mm512_set1_epi64(INT64_MIN);
    for (size_t at = 0; at < count; at += 32) {
        U32 within = _bzhi_u32(UINT32_MAX, (U32)MIN(count - at, 32));
#pragma GCC unroll 4
        for (size_t i = 0; i < 32; i += 8)
            best = _mm512_mask_max_epi64(best, (__mmask8)(within >> i), best, _mm512_loadu_si512(keys + at + i));
    }
    return _mm512_reduce_max_epi64(best);
#else
    I64 best = INT64_MIN;
    for (size_t i = 0; i < count; i++) {
        best = MAX(best, keys[i]);
        __asm__("" : "+r"(best)); /* runs are too short for the compiler's vectors */
    }
    return best;
#endif
}

/* The sum of a run in which no number has all the `decimals`. */
static __attribute__((noinline)) NUMBER sum_of_fewer_decimals(const NUMBER *numbers, size_t count, I64 digits,
                                                              U64 decimals)
{
    U64 own = 0;
    for (size_t i = 0; i < count; i++)
        own = numbers[i].tag <= decimals ? MAX(own, numbers[i].tag) : own;
    return number_make(digits ? (U64)(digits / (I64)SMALL_POWERS[decimals - own]) : 0, own);
}

/* `keys` are running totals by now, if the fold is a sum. The run is not empty. */
ALWAYS_INLINE NUMBER result_of_run(FoldKind kind, const NUMBER *numbers, const I64 *keys, size_t start, size_t end,
                                   U64 decimals)
{
    if (fold_is_sum(kind)) {
        I64 total = keys[end - 1] - keys[(ptrdiff_t)start - 1];
        return total & MOST_KEYED_ROWS
                   ? number_make((U64)(total >> KEY_ROW_BITS), decimals)
                   : sum_of_fewer_decimals(numbers + start, end - start, total >> KEY_ROW_BITS, decimals);
    }
    I64 best = greatest_key(keys + start, end - start);
    return numbers[(best < INT64_MIN + MOST_KEYED_ROWS ? best : ~best) & MOST_KEYED_ROWS];
}

/* Writes a result for the rows before each of the `cuts`, back to the cut before, and sets `*last` to that of the rows
 * after the last cut. A cut at row 0 gets no result. False if the numbers need the general code. */
ALWAYS_INLINE bool fold_number_runs(FoldKind kind, const NUMBER *numbers, size_t count, const uint32_t *cuts,
                                    size_t cut_count, NUMBER *out, NUMBER *last)
{
    enum { LEAST_ROWS = 16, OVERREAD_KEYS = 32 };
    if (count < LEAST_ROWS || count > MOST_KEYED_ROWS ||
        (numbers->tag > NUMBER_MAX_DECIMALS && !number_is_nan(*numbers)))
        return false;
    I64 room[1 + MOST_KEYED_ROWS + OVERREAD_KEYS], *keys = room + 1;
    U64 decimals = numbers->tag;
    bool may_be_alike = decimals <= NUMBER_MAX_DECIMALS && numbers[1].tag == decimals && numbers[2].tag == decimals;
    if (!(may_be_alike && make_like_keys(kind, numbers, count, decimals, keys)) &&
        !make_mixed_keys(kind, numbers, count, &decimals, keys))
        return false;
    I64 total = room[0] = 0;
    if (fold_is_sum(kind)) {
#pragma GCC unroll 4
        for (size_t row = 0; row < count; row++)
            keys[row] = total += keys[row];
    }
    memset(keys + count, 0, OVERREAD_KEYS * sizeof *keys);
    size_t start = 0;
    for (size_t cut = cut_count && !*cuts; cut < cut_count; start = cuts[cut++])
        out[cut] = result_of_run(kind, numbers, keys, start, cuts[cut], decimals);
    *last = result_of_run(kind, numbers, keys, start, count, decimals);
    return true;
}

#else

#define fold_number_runs(kind, numbers, count, cuts, cut_count, out, last) ((void)(cuts), false)

#endif
