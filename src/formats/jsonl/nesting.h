/* formats/jsonl/nesting.h: how to write a record of the input's columns, nested as its first records are.
 *
 *     columns t, pos.x, pos.y      leads  ,"t":   ,"pos":{"x":   ,"y":      end  }
 */
#pragma once

#include "formats/jsonl/reader.h"

typedef struct {
    size_t column;
    STRING lead; /* all that stands between the last value and this one; BUFFER_SLACK bytes past it can be read */
} NestedValue;

typedef struct {
    NestedValue *values; /* one for each column, in the order to write them */
    size_t count;
    STRING end; /* closes the objects that are open after the last value, but not the record */
} JsonNesting;

/* Call it at most once for a reader, whose names must be UTF-8. */
JsonNesting json_nesting(JsonReader *reader);
