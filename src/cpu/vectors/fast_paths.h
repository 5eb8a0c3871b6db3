/* cpu/vectors/fast_paths.h: branch-free vector code for operations on untyped numbers and text. It takes the values
 * that real data mostly has; the general code cannot be vectorised. */
#pragma once

#include "base/inline.h"
#include "base/simd/float_lanes.h"
#include "cpu/loops.h"
#include "program/program.h"

/* try_fast_path(op, type, result, out, a, b) computes BLOCK results. If it returns false, the general code must compute
 * them. */

#if SET_HAS_VECTORS

#ifdef __AVX512DQ__
#include "number/avx512/arithmetic.h"
#endif

/* Multiplies `digits` by 10^more. Sets bits of `unusual` if `more` is above 7, or the product may reach 2^61. */
static inline Lanes lined_up(Lanes digits, Lanes more, Lanes *unusual)
{
    Lanes spare = more << 2, biased = digits + shift_down(WORDS(1LL << 61), spare), factors = small_powers(more);
    *unusual |= more >> 3 | shift_down(biased, 62 - spare);
    return low_products(digits, factors) + (low_products(digits >> 32, factors) << 32);
}

/* Adds, subtracts or compares BLOCK pairs of numbers. With `same_decimals`, it assumes that each pair has equal
 * decimals. False if any pair needs the general code. */
ALWAYS_INLINE bool apply_to_numbers(Operator op, void *out, const NUMBER *a, const NUMBER *b, bool same_decimals)
{
    Lanes unusual = WORDS(0), most_decimals = WORDS(0);
    for (size_t i = 0; i < BLOCK; i += LANE_COUNT) {
        LanePairs left = load_pairs(a + i), right = load_pairs(b + i);
        Lanes x = left.firsts, y = right.firsts, decimals = small_max(left.seconds, right.seconds);
        if (same_decimals) {
            Lanes bias = WORDS(1LL << 61);
            unusual |= (left.seconds ^ right.seconds) | ((x + bias) | (y + bias)) >> 62;
        } else {
            x = lined_up(x, decimals - left.seconds, &unusual);
            y = lined_up(y, decimals - right.seconds, &unusual);
        }
        most_decimals = small_max(most_decimals, decimals);
        if (op == OP_ADD || op == OP_SUB) {
            store_pairs(op == OP_ADD ? x + y : x - y, decimals, (uint8_t *)((NUMBER *)out + i), sizeof(NUMBER));
            continue;
        }
        Lanes holds = op == OP_LESS ? is_greater(y, x) : op == OP_LESS_EQUAL ? is_greater(x, y) : is_equal(x, y);
        U32 bits = lane_bits(holds) ^ (op == OP_LESS || op == OP_EQUAL ? 0 : ALL_LANES);
        U32 flags = bits * 0x00204081 & 0x01010101; /* a bit to each byte */
        memcpy((BOOL *)out + i, &flags, LANE_COUNT);
    }
    return all_zero(unusual | is_greater(most_decimals, WORDS(NUMBER_MAX_DECIMALS)));
}

/* digits / power, for any I64. A first quotient is corrected by its exact remainder. Sets bits of `unusual` if the
 * result is too near halfway between two floats to be sure of. */
static inline FloatLanes long_quotients(Lanes digits, FloatLanes power, Lanes *unusual)
{
    FloatLanes high = to_floats(((digits ^ WORDS(INT64_MIN)) >> 32) - (1u << 31)) * 0x1p32;
    FloatLanes low = to_floats(digits & UINT32_MAX), sum = high + low, first = sum / power;
    FloatLanes correction = (sum - first * power - product_loss(first, power) + (low - (sum - high))) / power;
    FloatLanes quotients = first + correction * (1 + 0x1p-40);
    *unusual |= (Lanes)quotients ^ (Lanes)(first + correction * (1 - 0x1p-40));
    return quotients;
}

/* Rounds BLOCK numbers to f64. Unless they `may_be_long`, one division does it. False if any needs other code. */
ALWAYS_INLINE bool numbers_to_floats(F64 *out, const NUMBER *numbers, bool may_be_long)
{
    for (size_t i = 0; i < BLOCK; i += LANE_COUNT) {
        LanePairs in = load_pairs(numbers + i);
        Lanes is_float = is_equal(in.seconds, WORDS(NUMBER_FLOAT));
        Lanes digits = in.firsts & ~is_float, decimals = in.seconds & ~is_float;
        Lanes unusual =
            is_greater(decimals, WORDS(NUMBER_MAX_DECIMALS)) | (may_be_long ? WORDS(0) : (digits + (1ull << 51)) >> 52);
        FloatLanes power = float_powers(decimals);
        FloatLanes floats = may_be_long ? long_quotients(digits, power, &unusual) : to_floats(digits) / power;
        if (!all_zero(unusual))
            return false;
        store_lanes(choose_bytes(is_float, in.firsts, (Lanes)floats), out + i);
    }
    return true;
}

/* Whether all BLOCK numbers are exact. Every second lane holds a tag. Two maximums keep the loads from waiting. */
static inline bool are_exact(const NUMBER *numbers)
{
    Lanes most = WORDS(0), other = WORDS(0);
#pragma GCC unroll 16
    for (size_t i = 0; i < BLOCK; i += LANE_COUNT) {
        most = small_max(most, load_lanes(numbers + i));
        other = small_max(other, load_lanes(numbers + i + LANE_COUNT / 2));
    }
    most = small_max(most, other);
    return most[1] <= NUMBER_UNSIGNED && most[LANE_COUNT - 1] <= NUMBER_UNSIGNED;
}

static inline bool texts_differ(STRING a, STRING b)
{
    static const U8 nothing[TEXT_OVERREAD];
    const U8 *left = a.bytes ? a.bytes : nothing, *right = b.bytes ? b.bytes : nothing;
    U64 common = common_prefix_bytes(left, right);
    if (a.length > TEXT_OVERREAD)
        return a.length != b.length || common < TEXT_OVERREAD || memcmp(left, right, a.length) != 0;
    return (a.length != b.length) | (common < a.length);
}

ALWAYS_INLINE bool apply_fast_path(Operator op, ScalarType type, ScalarType result, void *out, const void *a,
                                   const void *b)
{
    bool tests_equality = op == OP_EQUAL || op == OP_UNEQUAL || op == OP_DIFFERS;
    if (type == TYPE_STRING && tests_equality) {
        for (size_t i = 0; i < BLOCK; i++)
            ((BOOL *)out)[i] = texts_differ(((const STRING *)a)[i], ((const STRING *)b)[i]) != (op == OP_EQUAL);
        return true;
    }
    if (type == TYPE_STRING)
        return false;
    const NUMBER *left = a, *right = b;
    if (op == OP_CAST && result == TYPE_F64)
        return numbers_to_floats(out, left, false) || numbers_to_floats(out, left, true);
    if (op == OP_IS_LOST || op == OP_IS_NAN) {
        memset(out, 0, BLOCK);
        return are_exact(left);
    }
#ifdef __AVX512DQ__
    if (op == OP_ADD || op == OP_SUB) {
        if (left->tag != right->tag || left->tag == NUMBER_FLOAT || !apply_to_numbers(op, out, a, b, true))
            avx512_add_numbers(out, left, right, BLOCK, op == OP_SUB);
        return true;
    }
#endif
    return (tests_equality || op == OP_LESS || op == OP_LESS_EQUAL || op == OP_ADD || op == OP_SUB) &&
           ((left->tag == right->tag && apply_to_numbers(op, out, a, b, true)) ||
            apply_to_numbers(op, out, a, b, false));
}

/* The type is tested here, so that an unoptimised build does not inline the fast paths into the loops of other types.
 */
#define try_fast_path(op, type, result, out, a, b)                                                                     \
    (((type) == TYPE_NUMBER || (type) == TYPE_STRING) && apply_fast_path(op, type, result, out, a, b))

#else

#define try_fast_path(op, type, result, out, a, b) false

#endif
