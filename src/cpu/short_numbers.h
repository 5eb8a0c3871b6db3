/* cpu/short_numbers.h: folds the usual untyped numbers into a state in place, with no second state to combine. */
#pragma once

#include "base/inline.h"
#include "kernels/text/powers_of_ten.h"
#include "kernels/value/sums.h"
#include "program/fold.h"

/* Folds untyped numbers from `row` on into the state of a sum, a minimum or a maximum. It stops at a number that is
 * long, inexact or of unsuitable decimals, and returns that number's row, or else `end`. */
ALWAYS_INLINE size_t fold_short_numbers(FoldKind kind, void *state, const NUMBER *numbers, size_t row, size_t end)
{
    if (kind == FOLD_MIN || kind == FOLD_MAX) {
        NUMBER *best = state;
        I64 digits = (I64)best->bits;
        for (U64 tag = best->tag; tag <= NUMBER_MAX_DECIMALS && row < end && numbers[row].tag == tag; row++) {
            I64 next = (I64)numbers[row].bits;
            digits = (kind == FOLD_MIN ? next < digits : next > digits) ? next : digits;
        }
        best->bits = (U64)digits;
    } else if (fold_is_sum(kind) && number_sum_can_grow(*(NumberSum *)state)) {
        NumberSum *total = state;
        I128 digits = wide_value(total->digits);
        for (U64 more; row < end && (more = total->decimals - numbers[row].tag) < 8 && number_is_short(numbers[row]);
             row++)
            digits += (I128)(I64)numbers[row].bits * (I64)SMALL_POWERS[more];
        total->digits = wide_make(digits);
    }
    return row;
}
