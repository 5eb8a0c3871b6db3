/* engine/carry.h: the folds' states between two slices, with copies of the text that they point to. */
#pragma once

#include "base/buffer.h"
#include "program/program.h"

/* Starts zeroed. */
typedef struct {
    Buffer states, text;
} Carry;

/* The `count` sets of `states`, and their text, must not be the carry's own. NULL stands for zeros, as before the first
 * row. */
MUST_CHECK bool carry_set(Carry *carry, const Program *program, const uint8_t *states, size_t count, Error *err);

void carry_free(Carry *carry);
