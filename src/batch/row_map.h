/* batch/row_map.h: the rows of several regular files as one range of bytes, so that a reader can take just some. */
#pragma once

#include "batch/row_seeker.h"

/* The start of a row, or the end of the last. */
typedef struct {
    uint64_t byte; /* counted through the rows of all the files, leaving out their headers */
    uint64_t row;
} RowMark;

typedef struct {
    const Reader *reader;
    Extent *extents; /* one for each file */
    uint64_t bytes;  /* of all the extents */
} RowMap;

/* Reads every file's header. Afterwards the reader, which must have a `seeker`, serves only the map. */
MUST_CHECK bool row_map_open(Arena *arena, Reader *reader, RowMap *map, Error *err);

/* Moves `*byte` on to the next start of a row, unless it is at one. `known` is a later start of a row, or the end. */
MUST_CHECK bool row_map_align(const RowMap *map, uint64_t *byte, uint64_t known, Error *err);

/* The first byte from `byte` on where the format would have a part start. */
uint64_t row_map_find_cut(const RowMap *map, uint64_t byte);

/* Moves `mark` on, row by row, until it has reached the byte or the row of `goal`, or the files end. */
MUST_CHECK bool row_map_walk(const RowMap *map, RowMark *mark, RowMark goal, Error *err);

/* Makes a second `reader` of the same files, which has given no chunk yet, take just the rows from `first` up to `end`.
 * If the byte of `end` is UINT64_MAX, it reads on to the end. */
MUST_CHECK bool row_map_narrow(const RowMap *map, Reader *reader, RowMark first, RowMark end, Error *err);
