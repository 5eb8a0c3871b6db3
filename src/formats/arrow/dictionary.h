/* formats/arrow/dictionary.h: the dictionary of a column that is being written. Its arrays may each have a dictionary
 * of their own, or none, so their values are numbered afresh. A dictionary's values keep their order. */
#pragma once

#include "batch/key_table.h"
#include "formats/arrow/body.h"

/* Starts zeroed. */
typedef struct {
    KeyTable values;
    size_t written;  /* how many of the values the reader of the output has */
    bool is_started; /* a message has been written for it, perhaps with no values */
    Array latest;    /* the dictionary of the latest array that had one */
    Buffer numbers;  /* for each value of `latest`, its uint32_t number in `values` */
} OutputDictionary;

/* Adds to the chunk its buffer of indexes, and to the dictionary the values that are new. With `may_replace`, the
 * values start afresh unless the chunk's first dictionary is the latest one, or extends it. */
MUST_CHECK bool dictionary_add_indexes(OutputDictionary *dictionary, const ColumnType *type, bool may_replace,
                                       OutputChunk *chunk, Error *err);

/* Makes an array of the values from `first` on. Release it. */
MUST_CHECK bool dictionary_values(const OutputDictionary *dictionary, const ColumnType *type, size_t first,
                                  Array *values, Error *err);

void dictionary_free(OutputDictionary *dictionary);
