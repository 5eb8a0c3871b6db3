/* formats/arrow/body.h: arrays as the nodes and buffers of a record batch that is to be written. */
#pragma once

#include "formats/arrow/ipc.h"

/* One step in writing a body. A chunk's `facts` are a list of these. */
typedef struct {
    enum {
        PART_NODE,
        PART_BYTES,        /* more of the current buffer */
        PART_BUFFER_END,   /* which may be empty */
        PART_VIEW_BUFFERS, /* `size` says how many buffers of text a column of views has */
    } kind;
    Node node;
    const uint8_t *bytes; /* in an array; or if NULL, at `offset` in the chunk's own `bytes` */
    size_t offset, size;
} BodyPart;

/* Adds the nodes of the column, and of those parents that no earlier column has, each with its bitmap of nulls.
 * `earlier` is the column before, or NULL. */
MUST_CHECK bool body_add_nodes(const SchemaColumn *column, const SchemaColumn *earlier, OutputChunk *chunk, Error *err);

/* Adds the buffers that follow the bitmap, for a type with no dictionary. They may point into the chunk's arrays. */
MUST_CHECK bool body_add_values(const ColumnType *type, OutputChunk *chunk, Error *err);

/* Adds a buffer of `size` bytes, for the caller to fill at once. NULL on failure. */
uint8_t *body_add_buffer(OutputChunk *chunk, size_t size, Error *err);

size_t chunk_length(const OutputChunk *chunk);
