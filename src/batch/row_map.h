/* batch/row_map.h: finds rows in regular files without decoding them, so that a reader can take just some. */
#pragma once

#include "batch/reader.h"

/* The start of a row, or the end of the last. */
typedef struct {
    uint64_t byte; /* among the bytes of all the files' rows, which leaves out their headers */
    uint64_t row;
} RowMark;

typedef struct {
    const Reader *reader;
    Extent *extents; /* one for each file */
    uint64_t bytes;
} RowMap;

/* Reads every file's header, after which the reader serves only the map. */
MUST_CHECK bool row_map_open(Arena *arena, Reader *reader, RowMap *map, Error *err);

/* Moves `*byte` on to the next start of a row, unless it is at one. `known` is such a place after it, if only the end.
 */
MUST_CHECK bool row_map_align(const RowMap *map, uint64_t *byte, uint64_t known, Error *err);

/* Moves `mark` on, row by row, until it has reached `goal` by its byte or by its row, or the files end. */
MUST_CHECK bool row_map_walk(const RowMap *map, RowMark *mark, RowMark goal, Error *err);

/* Makes another `reader` of the same files, from which no batch is cut yet, take just the rows from `first` on. Unless
 * the byte of `end` is UINT64_MAX, they end there. */
MUST_CHECK bool row_map_narrow(const RowMap *map, Reader *reader, RowMark first, RowMark end, Error *err);
