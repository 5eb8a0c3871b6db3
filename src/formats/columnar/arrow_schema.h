/* formats/columnar/arrow_schema.h: a schema as Arrow's IPC format writes it. Parquet files keep one too, in base64
 * under the key "ARROW:schema", for what Parquet's own types cannot say: zones, durations, dictionaries. */
#pragma once

#include "formats/columnar/flatbuffers.h"
#include "formats/columnar/type.h"

/* Reads a whole message, with the marker and the length that start it. Nothing in `root` points into `message`. */
MUST_CHECK bool arrow_schema_read(Arena *arena, STRING message, ColumnType *root, Error *err);

/* Appends such a message to `out`, whose size must be a multiple of 8. A dictionary's id is the number of its column.
 */
MUST_CHECK bool arrow_schema_write(const ColumnType *root, Buffer *out, Error *err);

/* The rest is for the other messages of Arrow, and its footer. Message.fbs and Schema.fbs define the numbers. */

enum { ARROW_V4 = 3, ARROW_V5 = 4 };
enum { ARROW_MARKER = -1, ARROW_PREFIX_BYTES = 8 }; /* a message starts with that i32, and an i32 length */
enum { MESSAGE_VERSION, MESSAGE_KIND, MESSAGE_HEADER, MESSAGE_BODY_LENGTH };
typedef enum { MESSAGE_SCHEMA = 1, MESSAGE_DICTIONARY, MESSAGE_RECORDS } MessageKind;

MUST_CHECK bool arrow_schema_from_table(Arena *arena, FlatObject schema, int64_t version, ColumnType *root, Error *err);
void arrow_schema_add_table(FlatWriter *writer, size_t link, const ColumnType *root);

/* Returns the link to the message's header. Pass `start`, the size of the output before it, to `arrow_message_end`. */
size_t arrow_message_start(FlatWriter *writer, MessageKind kind, uint64_t body_length);
MUST_CHECK bool arrow_message_end(FlatWriter *writer, size_t start);
