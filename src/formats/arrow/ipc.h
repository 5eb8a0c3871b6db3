/* formats/arrow/ipc.h: the parts of Arrow's IPC format. Message.fbs and File.fbs define the numbers.
 *
 *     message   -1, the metadata's length, the metadata (FlatBuffers), the body
 *     stream    a schema message, dictionary and record batch messages, then -1 and 0
 *     file      "ARROW1\0\0", a stream, a footer that says where its messages are, the footer's length, "ARROW1"
 *
 * A batch lists a node for each type of the schema, depth first, and the buffers of those nodes in the body.
 */
#pragma once

#include "formats/columnar/arrow_schema.h"
#include "formats/columnar/output.h"

#define ARROW_MAGIC "ARROW1"
enum { MAGIC_BYTES = sizeof ARROW_MAGIC - 1, ARROW_ALIGN = 8 };

enum { BATCH_LENGTH, BATCH_NODES, BATCH_BUFFERS, BATCH_COMPRESSION, BATCH_VIEW_BUFFERS };
enum { DICTIONARY_ID, DICTIONARY_BATCH, DICTIONARY_IS_DELTA };
enum { FOOTER_VERSION, FOOTER_SCHEMA, FOOTER_DICTIONARIES, FOOTER_BATCHES };

typedef struct {
    I64 length, null_count;
} Node;

/* A buffer's place in the body. */
typedef struct {
    I64 offset, length;
} BodyRange;

/* A message's place in a file. */
typedef struct {
    I64 offset;
    I32 metadata_length, padding; /* the length counts the prefix */
    I64 body_length;
} Block;

/* One string of a column of views. A short one lies in the view itself, from `prefix` on. */
typedef struct {
    I32 length;
    U8 prefix[4];
    I32 buffer, offset;
} View;

enum { MAX_INLINE_BYTES = 12 };

extern const ColumnarInput arrow_input;

bool arrow_make_writer(const WriterRequest *request, Writer **writer, Error *err);
