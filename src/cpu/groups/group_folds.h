/* cpu/groups/group_folds.h: the folds of a program that follows links. The rows stay in input order, and each is folded
 * straight into the carry of its group. */
#pragma once

#include "cpu/evaluator.h"

/* For a program that folds by run: sets the tile's `cuts` to the rows that end an earlier run of their group, and its
 * `arrivals`. `lists` has room for two entries for each row. */
void group_folds_list_rows(const Evaluator *evaluator, Tile *tile, uint32_t *lists, uint32_t *cuts);

/* With many groups, their carries have left the nearest caches, and a fold's loop is too long to overlap the misses. */
void group_folds_prefetch(const Evaluator *evaluator, const Tile *tile);

/* Advances the carries of the tile's groups. Writes a result for each row, or by run for each of the tile's `cuts`. */
void group_folds_compute(const Evaluator *evaluator, Value fold, const Tile *tile, uint8_t *out);
