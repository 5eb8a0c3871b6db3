/* formats/columnar/output.h: what a columnar format implements in order to be written.
 *
 * The shared writer chooses the columns' types, turns rows into arrays, and gathers them into row groups:
 *
 *     start -> for each row group { encode_chunk for each column, in parallel -> write_group, in order } -> finish
 */
#pragma once

#include "batch/writer_request.h"
#include "formats/columnar/input.h"
#include "formats/columnar/task_pool.h"

/* One column of one row group. */
typedef struct {
    size_t column;
    /* Its values, in pieces of any lengths but 0, some of which may have dictionaries; see `array_join`. They last
     * until the row group is written. */
    const Array *arrays;
    size_t array_count;

    /* If the chunk is to be copied instead, it has no arrays: the input's row group with just these rows, and the
     * chunk's column there. Else NULL. */
    RowGroup *original;
    size_t original_column;

    /* For `encode_chunk` to fill, and `write_group` to read. They start empty, and the shared writer frees them. */
    Buffer bytes;
    Buffer facts; /* such as sizes and statistics */
} OutputChunk;

typedef struct ColumnarOutput ColumnarOutput;
struct ColumnarOutput {
    /* Set by the format. */

    /* The rows of a full row group; one with long text ends sooner. With 0, the rows of each batch are written at once,
     * as one row group unless they have much text. Where chunks are copied, the row groups are the input's. */
    size_t group_rows;
    bool
        expands_dictionaries; /* it copies out the values of any array's dictionary, unless the column's type has one */

    /* May be NULL. The input whose chunks this format can copy, when every row is written. */
    const ColumnarInput *copies_from;
    /* Required with `copies_from`, on any thread. Whether that column of `group` can stand as `column` of the output.
     */
    bool (*can_copy)(const ColumnarOutput *self, size_t column, const RowGroup *group, size_t original_column);

    /* Called once `schema` is set, while planning. It may refuse the schema, and gives the bytes that start the file.
     */
    bool (*start)(ColumnarOutput *self, Arena *arena, STRING *header, Error *err);
    /* On any thread, for copied chunks too. It may spread its work with `task_pool_run`. */
    bool (*encode_chunk)(const ColumnarOutput *self, OutputChunk *chunk, TaskPool *pool, Error *err);
    /* Gets a chunk for each column, and at least one row. One thread at a time. `sink->bytes` is the offset in the
     * file. */
    bool (*write_group)(ColumnarOutput *self, OutputChunk *chunks, uint64_t rows, Sink *sink, Error *err);
    bool (*finish)(ColumnarOutput *self, Sink *sink, Error *err); /* only if the run has succeeded */
    STRING failure_mark; /* written instead if it has failed, where readers would take the output so far for whole */
    /* May be NULL. Frees what the calls after `start` have gathered. Called once, however the run has ended. */
    void (*close)(ColumnarOutput *self);

    /* Set by the shared writer, before `start`. */

    /* A column that passes through has the input's type. It keeps `native` only if that input is `copies_from`. No
     * column is COLUMN_UNSUPPORTED. Values are null only where the schema allows it. */
    ColumnSchema schema;
};

/* The body of a columnar Format's `make_writer`. `output` lives in the request's arena. */
MUST_CHECK bool columnar_writer_make(const WriterRequest *request, ColumnarOutput *output, Writer **writer, Error *err);
