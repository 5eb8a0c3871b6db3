/* base/order.h: comparisons for sorting by several keys. */
#pragma once

#include <stddef.h>

/* -1, 0 or 1, as `a` is below, equal to or above `b`. */
#define ORDER_OF(a, b) (((a) > (b)) - ((a) < (b)))

/* The first of the `orders` that is not 0, if any. */
static inline int first_order(const int *orders, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (orders[i])
            return orders[i];
    return 0;
}
