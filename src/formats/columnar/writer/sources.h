/* formats/columnar/writer/sources.h: where the columns of columnar output get their values. */
#pragma once

#include "formats/columnar/output.h"
#include "formats/columnar/reader/reader.h"

/* What the records hold of an input's field besides its value. An offset is NO_FLAG if there is no such slot. */
typedef struct {
    uint32_t null_level;
    uint32_t category;
    Categories *categories;
} FormSlots;

/* One for each column of the output. */
typedef struct {
    /* If the values lie in records or results: one of these for each value of a row. Else NULL. */
    const OutputColumn *values;
    const FormSlots *forms; /* one for each of those, if the column is the input's; else NULL */

    /* Otherwise they are taken from the input's arrays, by row number. */
    size_t column;
    bool is_flattened; /* the column has only `element` of the input's values in a row, and none of their parents */
    size_t element;
} ColumnSource;

typedef struct {
    const ColumnSchema *schema;
    const ColumnSource *items;
    GroupCache *cache; /* NULL if no column is taken from arrays */
    bool copies_chunks;
} ColumnSources;

/* Sets the output's schema, and has the reader and the program supply its columns. `layout` describes them. */
MUST_CHECK bool sources_choose(const WriterRequest *request, ColumnarOutput *output, ColumnSources *sources,
                               Layout *layout, Error *err);

/* Makes an array of the first `*count` kept rows of `from`. On ERROR_DATA it has those before the bad one, and `*count`
 * is lowered to match. Release `array` in any case. */
MUST_CHECK bool array_from_rows(const ColumnType *type, const OutputColumn *from, const Rows *rows, size_t *count,
                                Array *array, Error *err);

/* Appends to `arrays` the Arrays that hold `column` of the first `*count` kept rows, except in chunks that are copied.
 * An ERROR_DATA lowers `*count` to the bad row. `scratch` is working memory. */
MUST_CHECK bool sources_gather(const ColumnSources *sources, size_t column, const Rows *rows, size_t *count,
                               Buffer *arrays, Buffer *scratch, Error *err);

/* A quicker way for some columns of untyped numbers. `arrays` has an empty Buffer for each column, and those that stay
 * empty are left to `sources_gather`. */
MUST_CHECK bool sources_gather_numbers(const ColumnSources *sources, const Rows *rows, Buffer *arrays, Buffer *scratch,
                                       Error *err);
