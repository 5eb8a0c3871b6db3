/* batch/flags.h: dense arrays of bools, each 0 or 1. */
#pragma once

#include "kernels/value/values.h"

#include <stddef.h>

size_t flags_count(const BOOL *flags, size_t count);

/* Puts the index of each flag that is set in `indexes`, and returns how many there are. */
size_t flags_list(const BOOL *flags, size_t count, uint32_t *indexes);
