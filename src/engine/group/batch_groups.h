/* engine/group/batch_groups.h: sorts one batch's rows into groups, without waiting for any other batch.
 *
 * While there are few groups, those of the worker's earlier batches keep their numbers, even if they have no row in
 * this batch. That saves looking them up in the group store again.
 *
 *     keys       b a b c a b
 *     of_row     0 1 0 2 1 0
 *     members    0 2 5 1 4 3        with gaps:  _ 0 2 5 _ 1 4 _ 3
 *     starts     0     3   5 6                    1       5     8   10
 */
#pragma once

#include "batch/key_table.h"
#include "program/program.h"

/* Starts zeroed, and is kept from batch to batch. Lists of rows, groups and indexes hold uint32_t. */
typedef struct {
    size_t gap; /* 0 or 1: unused entries before each group's members, for a row that resumes the group's carry */

    size_t rows, group_count;
    bool are_single;        /* row n is group n */
    size_t kept_count;      /* leading groups that have the same numbers as in the worker's last batch */
    KeyTable table;         /* numbers the groups */
    Buffer of_row;          /* for each row, its group */
    Buffer members;         /* the rows, group after group */
    Buffer starts;          /* for each group, the index of its first member; then one entry more */
    const STRING *new_keys; /* of the groups after the kept ones */
    Buffer keys;            /* room for a STRING for each row or group */
    Buffer key_bytes;       /* the text of keys that had to be put together */
} BatchGroups;

/* Sets `of_row` from the `outputs` of the program `keys`. The outputs must lie in Buffers, whose slack may be read.
 * With `are_single`, each row is taken as a new group, whatever its key. */
MUST_CHECK bool batch_groups_find(BatchGroups *groups, const Program *keys, void *const *outputs, size_t rows,
                                  bool are_single, Error *err);

/* Gives the first `rows` rows the groups that they have in `from`. */
MUST_CHECK bool batch_groups_copy(BatchGroups *groups, const BatchGroups *from, size_t rows, Error *err);

/* Makes each row a group of its own, with no key. */
MUST_CHECK bool batch_groups_make_singles(BatchGroups *groups, size_t rows, Error *err);

/* Sets `members` and `starts` from `of_row`. */
MUST_CHECK bool batch_groups_list_members(BatchGroups *groups, Error *err);

void batch_groups_free(BatchGroups *groups);

/* How many rows of the batch the group has. The members must be listed. */
static inline size_t batch_groups_size(const BatchGroups *groups, size_t group)
{
    return numbers_in(&groups->starts)[group + 1] - groups->gap - numbers_in(&groups->starts)[group];
}
