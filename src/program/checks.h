/* program/checks.h: checks that are not yet in the program, because it is not yet known on which rows they count.
 *
 * They form a graph whose parts are shared, so uniting two sets takes one node however large they are. In
 *
 *     y = a % b           Y = check(b == 0)
 *     z = if(c, y, -y)    Z = union(union(none, Y, c), Y, not c)
 *
 * the remainder is checked once, on the rows where `c or not c` is true.
 */
#pragma once

#include "program/program.h"

/* A set of checks, in the order in which they are reported if several fail on one row. */
typedef uint32_t Checks;

enum { NO_CHECKS };

/* The one check that fails where `failed` is true. */
Checks checks_of(Program *program, Value failed, CheckMessage message);

/* The checks of `first`, then those of `second` limited to the rows where `guard` is true. */
Checks checks_union(Program *program, Checks first, Checks second, Value guard);

/* A set of checks, taken apart so that the values which it is made of can be replaced. */
typedef struct {
    Checks *nodes;
    Value *values; /* one for each node; the caller changes them */
    size_t count;
} CheckParts;

/* The arrays are allocated in `scratch`. */
CheckParts checks_take_apart(Program *program, Checks checks, Arena *scratch);

Checks checks_put_together(Program *program, CheckParts parts);

/* Checks as bools of the program, in the order in which they are reported. */
typedef struct {
    Value *failures;
    CheckMessage *messages;
    size_t count;
} CheckList;

CheckList checks_list(Program *program, Checks checks);

/* True only if both sets fail on the same conditions, whatever their messages. It may be false for such sets that were
 * built in different ways. */
bool checks_are_alike(Program *program, Checks a, Checks b);

/* Makes them checks of `to`, which is `program` or gets a copy of all that they need. It takes time in proportion to
 * the set, so unite the sets first and apply them once. */
void checks_apply(Program *program, Checks checks, Program *to);
