/* formats/arrow/record_batch.h: a record batch that is being read, as a row group. */
#pragma once

#include "formats/arrow/ipc.h"
#include "io/block_codec.h"

/* Some bytes of a body. Until they are loaded, `bytes` is NULL and `position` says where they are in the file. */
typedef struct {
    const uint8_t *bytes;
    uint64_t position, size;
    ArrayMemory *memory; /* one reference, which keeps `bytes` alive */
} BodyBytes;

/* A node of the batch, and its buffers. */
typedef struct {
    Node node;
    BodyRange *ranges;
    size_t range_count;
} PlacedNode;

typedef struct {
    size_t *nodes;      /* for each type of the column's path, its index among the batch's nodes */
    BodyBytes *buffers; /* from `list_pages` on: the bitmap of each parent, then the leaf's own buffers */
    size_t buffer_count;
    Array dictionary; /* the values, which may be null */
} BatchColumn;

typedef struct {
    RowGroup base;
    Arena arena; /* it holds this struct too */
    const ColumnSchema *schema;
    BlockCodec codec;
    uint64_t body_length;
    BodyRange *ranges; /* of all the buffers */
    size_t range_count;
    PlacedNode *nodes;
    BatchColumn *columns;

    /* The body is in `body`, where `ranges` point; or if that is NULL, at `body_position` of the file `fd`. */
    ArrayMemory *body;
    const Source *source;
    size_t file;
    int fd; /* borrowed */
    uint64_t body_position;
} RecordBatch;

/* Reads and checks the metadata of a batch. The caller then says where its body is, and gives columns their
 * dictionaries. `exhausted` is for the batch's arena. */
MUST_CHECK bool record_batch_open(const ColumnSchema *schema, FlatObject table, uint64_t body_length,
                                  void (*exhausted)(void), RecordBatch **batch, Error *err);

/* pages.c: the members of RowGroup. */
bool arrow_list_pages(RowGroup *self, size_t column, Buffer *page_rows, Error *err);
bool arrow_decode_page(RowGroup *self, size_t column, size_t page, Array *values, Error *err);
