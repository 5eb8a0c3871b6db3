/* cli/bench_data.h: records for `bench`, the same each time. */
#pragma once

#include "schema/layout.h"

/* Fills `count` records with random values that no operation overflows on. A record repeats the one before it often
 * enough to give runs of `run_length` on average. */
void bench_generate(const Layout *layout, uint64_t run_length, uint8_t *records, size_t count);
