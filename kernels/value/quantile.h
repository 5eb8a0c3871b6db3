/* kernels/value/quantile.h: the parts of a quantile that both back ends share. Values are ordered by integer keys. */
#pragma once

#include "kernels/value/statistics.h"

#define NAN_KEY 0xFFFFFFFFFFFFFFFFULL /* above every number's */

/* Unsigned keys are in the order of their values, and -0 is below 0. */
PORTABLE U64 key_of_value(F64 value)
{
    U64 bits = f64_bits(value);
    return value != value ? NAN_KEY : bits ^ ((U64)((I64)bits >> 63) | (U64)1 << 63);
}

PORTABLE F64 value_of_key(U64 key)
{
    return f64_from_bits(key ^ ((U64)((I64)~key >> 63) | (U64)1 << 63));
}

/* Where a quantile lies among sorted values: `share` of the way from the one at index `rank` to the next. */
typedef struct {
    U32 rank;
    F64 share; /* from 0 up to 1; 0 at the last value */
} QuantilePosition;

/* `count` must not be 0. */
PORTABLE QuantilePosition quantile_position(U32 count, F64 fraction)
{
    F64 exact = (F64)(count - 1) * fraction;
    QuantilePosition position = {(U32)exact, exact - (F64)(U32)exact};
    return position;
}

/* The result for a window with no values. No other result is -0; NaN is what lies between -inf and inf. */
#define NO_QUANTILE (-0.0)

/* The point `share` of the way from `low` to `high`. Their difference may be infinite. Adding 0 turns -0 into 0. */
PORTABLE F64 quantile_between(F64 low, F64 high, F64 share)
{
    F64 step = high - low;
    if (share == 0 || low == high)
        return low + 0.0;
    return (share == 0.5 || step - step != 0 ? low * (1 - share) + high * share : low + step * share) + 0.0;
}
