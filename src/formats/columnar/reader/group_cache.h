/* formats/columnar/reader/group_cache.h: the row groups that are being read, and their decoded pages.
 *
 * Rows are numbered through the whole input. A column's rows have two kinds of user: the reader, which copies them into
 * records, and a writer, which takes the arrays themselves. So a column that only passes through is in no
 * record, and a row that waits in the halo needs nothing but its number. A page is decoded when a user first asks for
 * it, and released when all its users have visited all its rows.
 *
 * Any thread may call these functions.
 */
#pragma once

#include "formats/columnar/input.h"

#include <pthread.h>

/* One of the input's files, while it has row groups or may give more. */
typedef struct {
    Arena arena; /* it holds this struct too */
    const char *name;
    ColumnarFile *file;
    size_t *columns; /* for each of the first file's columns that is used, its number in this file */
    atomic_size_t references;
} OpenFile;

void open_file_release(OpenFile *file);

/* What becomes of one of the first file's columns. */
typedef struct {
    bool may_change_type; /* there are several files, and -t or -s declares it; its values must go through records */
    bool has_slot;
    unsigned writers; /* how many columns of the output take its arrays, or copy its chunks */
    bool keeps_type;  /* the output is columnar, and has it with the first file's type and annotations */
    bool may_be_copied;
    size_t output_column; /* if `may_be_copied` */
} ColumnUse;

typedef struct ColumnarOutput ColumnarOutput;

enum { MAX_GROUPS_AHEAD = 16 }; /* that are opened before their rows are in batches */

typedef struct {
    const ColumnSchema *schema; /* of the first file */
    const char *group_title;
    ColumnUse *uses;              /* for each column; they must not change once a group is added */
    bool has_writer;              /* it calls `group_cache_pass` for every row too */
    const ColumnarOutput *output; /* required if a column `may_be_copied` */
    bool writes_every_row;

    pthread_mutex_t lock; /* guards the groups, and all that they hold */
    pthread_cond_t has_decoded;
    Buffer entries;      /* one for each row group, in order */
    size_t closed_count; /* of those */
} GroupCache;

/* Where a row group lies. */
typedef struct {
    uint64_t number;    /* in its file */
    uint64_t skipped;   /* leading rows that are not read */
    uint64_t first_row; /* of the first that is read */
    uint64_t rows;      /* that are read; at least one */
} GroupPlace;

/* Takes over `group`, even on failure. Its rows must follow those of the last. */
MUST_CHECK bool group_cache_add(GroupCache *cache, OpenFile *file, RowGroup *group, GroupPlace place, Error *err);

/* Gives the values of `column` from `row` on, up to the end of their page or for `*rows` rows, and sets `*rows` to how
 * many it gave. Release `values`. A user visits each row once. An error names the row group and the column. */
MUST_CHECK bool group_cache_visit(GroupCache *cache, bool for_writer, size_t column, uint64_t row, size_t *rows,
                                  Array *values, Error *err);

/* Counts as a visit to some rows of one row group, but decodes nothing. */
void group_cache_skip(GroupCache *cache, size_t column, uint64_t row, uint64_t rows);

/* The type of `column` in the file that has `row`. It lasts until that row has been passed. */
const ColumnType *group_cache_type(GroupCache *cache, size_t column, uint64_t row);

/* The row after the last of the row group that has `row`. */
uint64_t group_cache_end(GroupCache *cache, uint64_t row);

/* The row group that has `row`, if the writer copies its chunk of `column`; else NULL. Sets the chunk's column there.
 */
RowGroup *group_cache_original(GroupCache *cache, size_t column, uint64_t row, size_t *original_column);

/* Starts the message with the file and the row group that have `row`, and with the column. */
void group_cache_locate(GroupCache *cache, size_t column, uint64_t row, Error *err);

/* Says that a user is done with some rows, in all columns. A row group is closed once all its rows are done with. */
void group_cache_pass(GroupCache *cache, uint64_t row, uint64_t rows);

void group_cache_close(GroupCache *cache);
