/* formats/parquet/write/dictionary.h: the distinct values of a chunk, numbered as they first appear. */
#pragma once

#include "formats/parquet/write/values.h"

/* Starts zeroed, but for `most`. */
typedef struct {
    size_t most;      /* entries */
    bool is_given_up; /* it would have more than `most`, or take too many bytes, or its keys collide too often */
    size_t count;
    Buffer keys;       /* a uint64_t for each entry: a number itself, or the hash of a string */
    Buffer text, ends; /* of the strings; `ends` has a uint32_t for each, after a 0 */
    Buffer slots;      /* a hash table of uint32_t: an entry's index plus 1, or 0 */
    unsigned slot_bits;

    const Array *source; /* the dictionary of the last array that had one */
    Buffer renumbered;   /* a uint32_t for each of its entries: the index here plus 1, or 0 */
    Buffer unseen, added;
} ChunkDictionary;

/* Appends a uint32_t to `indexes` for each of the values, unless the dictionary is given up. */
MUST_CHECK bool chunk_dictionary_add(ChunkDictionary *dictionary, const StoredColumn *column,
                                     const StoredValues *values, Buffer *indexes, Error *err);

/* The same for a range. Where an array has a dictionary, each entry is looked up just once. `scratch` is overwritten.
 */
MUST_CHECK bool chunk_dictionary_add_range(ChunkDictionary *dictionary, const StoredColumn *column, ValueRange range,
                                           StoredValues *scratch, Buffer *indexes, Error *err);

/* Fills `entries`, which then point into the dictionary. */
MUST_CHECK bool chunk_dictionary_entries(const ChunkDictionary *dictionary, const StoredColumn *column,
                                         StoredValues *entries, Error *err);

void chunk_dictionary_free(ChunkDictionary *dictionary);
