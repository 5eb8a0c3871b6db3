/* formats/parquet/write/range_dictionary.h: the dictionary of numbers that lie close together.
 *
 * It serves integers, and doubles that stand for short decimals. A table with a place for each number in their range
 * needs no hashing. Its entries also come out sorted, and so compress to a third of the size.
 *
 *     values 1.25 1.21 1.25 1.22      places 4 0 4 1      entries 1.21 1.22 1.25      indexes 2 0 2 1
 */
#pragma once

#include "formats/parquet/write/dictionary.h"

typedef struct {
    size_t most_places;
    double scale;            /* the power of ten that makes the doubles whole; 0 for integers */
    uint64_t origin;         /* the whole number at place 0 */
    int32_t least, greatest; /* of the places so far */
} NumberRange;

/* Fits the range to the first values, of which there must be some. False if it cannot serve them. */
bool number_range_start(NumberRange *range, const StoredColumn *column, const StoredValues *first, size_t most_places);

/* Gives each value its place. False if one has none, or the range has grown too wide. */
bool number_range_add(NumberRange *range, const StoredValues *values, uint32_t *places);

/* Turns all the places that were given into indexes, and fills the empty `dictionary` with their entries. */
MUST_CHECK bool number_range_finish(const NumberRange *range, Buffer *places, ChunkDictionary *dictionary, Error *err);
