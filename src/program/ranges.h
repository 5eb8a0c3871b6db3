/* program/ranges.h: proves that a user's operator cannot overflow, from the ranges that its integers stay within.
 *
 * In a * b % 1000003 on i32 fields, the operands and the results all fit 32 bits, so every product fits 64. The fold
 * then needs neither the test for overflow nor a status to carry it.
 */
#pragma once

#include "program/checks.h"

/* Whether no check can fail in a fold of `count` fields, whose values start within `operand_types`. For field `i`,
 * `results` is computed from the parameters numbered `i` and `count + i`. False if that cannot be shown. */
bool combine_never_fails(Program *program, const ScalarType *operand_types, const Value *results, size_t count,
                         Checks checks);
