/* engine/group/batch_groups.h: the groups that one batch has, and the rows of each. It waits for no other batch.
 * While there are few groups, it keeps those of the worker's earlier batches, with or without rows in this one.
 *
 *     keys       b a b c a b
 *     groups     0 1 0 2 1 0
 *     members    0 2 5 1 4 3        with gaps:  _ 0 2 5 _ 1 4 _ 3
 *     starts     0     3   5 6                    1       5     8   10
 */
#pragma once

#include "engine/group/key_table.h"
#include "program/program.h"

/* Starts zeroed, and is kept from batch to batch. All the lists are of uint32_t. */
typedef struct {
    size_t gap; /* 0 or 1: free places before each group's members */

    size_t rows, group_count;
    size_t kept_count; /* the first groups, which have the numbers that they had in the last census */
    KeyTable table;    /* numbers the groups */
    Buffer of_row, members, starts;
    Buffer keys, key_bytes;
} BatchGroups;

/* `outputs` are those of the program `keys`, in Buffers. */
MUST_CHECK bool batch_groups_find(BatchGroups *groups, const Program *keys, void *const *outputs, size_t rows,
                                  Error *err);

/* Makes each row a group of its own, with no key. */
MUST_CHECK bool batch_groups_make_singles(BatchGroups *groups, size_t rows, Error *err);

/* After either: sets `members` and `starts`. */
MUST_CHECK bool batch_groups_list_members(BatchGroups *groups, Error *err);

void batch_groups_free(BatchGroups *groups);

static inline uint32_t *numbers_in(const Buffer *list)
{
    return (uint32_t *)list->data;
}

static inline size_t batch_groups_size(const BatchGroups *groups, size_t group)
{
    return numbers_in(&groups->starts)[group + 1] - groups->gap - numbers_in(&groups->starts)[group];
}
