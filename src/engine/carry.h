/* engine/carry.h: the folds' states between two slices, with copies of the text that they point to. */
#pragma once

#include "base/buffer.h"
#include "program/program.h"

/* A carry that owns its memory. Starts zeroed. */
typedef struct {
    Buffer states, text;
} Carry;

/* Copies `count` carries from `states`, with their text. Neither may lie in `carry` itself. NULL `states` stands for
 * zeros, as before the first row. */
MUST_CHECK bool carry_set(Carry *carry, const Program *program, const uint8_t *states, size_t count, Error *err);

void carry_free(Carry *carry);
