/* formats/arrow/messages.h: the messages of a stream or a file, and their bodies. */
#pragma once

#include "formats/arrow/record_batch.h"

typedef struct {
    Source *source;
    size_t file;   /* among the source's */
    int fd;        /* for reading by position; -1 if the file cannot be read so */
    uint64_t size; /* with `fd`: where the file ends */
    Buffer metadata;
    FlatReader reader; /* of `metadata` */
} MessageSource;

/* It lasts until the next message is read. */
typedef struct {
    MessageKind kind; /* 0 at the end of a stream */
    bool has_end_marker;
    int64_t version;
    FlatObject header;
    uint64_t body_length;
    uint64_t body_position; /* in the file, if the message was found by its block; else 0, and the body comes next */
} Message;

/* Reads `size` more bytes of the stream, or as many as it has. Memory grows only as they arrive. */
MUST_CHECK bool stream_read(Source *source, uint64_t size, Buffer *into, Error *err);

/* Reads the next message of a stream. `start` has its first 4 bytes, or fewer at the end. */
MUST_CHECK bool message_read(MessageSource *from, STRING start, Message *message, Error *err);

/* Reads the message that a footer's block points to. */
MUST_CHECK bool message_read_block(MessageSource *from, Block block, Message *message, Error *err);

/* Gives the batch its body, and moves past that. From a pipe it keeps only the buffers of the columns marked in
 * `is_used`. With a NULL `batch` it keeps nothing. */
MUST_CHECK bool message_take_body(MessageSource *from, const Message *message, const bool *is_used, RecordBatch *batch,
                                  Error *err);
