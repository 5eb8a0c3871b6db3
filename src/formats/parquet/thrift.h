/* formats/parquet/thrift.h: Thrift's compact protocol, in which Parquet keeps its metadata.
 *
 * A table maps the fields of a Thrift struct to the members of a C struct, and serves to read and to write it. The
 * first member of that struct is a uint32_t named `present`, with the bit FIELD(id) set for each field that is there.
 * Reading allocates nothing: strings and lists point into the encoded bytes.
 */
#pragma once

#include "base/buffer.h"
#include "formats/parquet/encodings/cursor.h"

#define FIELD(id) (UINT32_C(1) << (id))
#define HAS_FIELD(record, id) (((record).present & FIELD(id)) != 0)

/* The comments give the member's type. */
typedef enum {
    THRIFT_END,     /* ends a table */
    THRIFT_BOOL,    /* bool */
    THRIFT_I8,      /* int8_t */
    THRIFT_I32,     /* int32_t, also for an enum */
    THRIFT_I64,     /* int64_t */
    THRIFT_BINARY,  /* STRING */
    THRIFT_STRUCT,  /* the struct that `fields` describes */
    THRIFT_ENCODED, /* STRING: a struct, left as it is encoded */
    THRIFT_MARK,    /* none: a struct of which only the presence matters */
    THRIFT_LIST,    /* ThriftList of items of the kind `item` */
} ThriftKind;

typedef struct {
    size_t count;
    STRING items; /* encoded, one after another */
} ThriftList;

/* A table lists its fields in the order of their ids, which are below 32. */
typedef struct ThriftField {
    uint8_t id;
    bool is_required; /* so it is written whatever `present` says */
    ThriftKind kind, item;
    uint32_t offset;
    const struct ThriftField *fields;
} ThriftField;

/* Reads a struct into `record`, which must be zeroed. Fields that the table lacks are passed over. False if the bytes
 * are no such struct. */
MUST_CHECK bool thrift_read(ByteCursor *cursor, const ThriftField *fields, void *record);

/* Takes a struct as it is encoded. */
MUST_CHECK bool thrift_take(ByteCursor *cursor, STRING *encoded);

MUST_CHECK bool thrift_write(const ThriftField *fields, const void *record, Buffer *out, Error *err);

/* These append an item for a ThriftList. */
MUST_CHECK bool thrift_write_integer(int64_t value, Buffer *out, Error *err);
MUST_CHECK bool thrift_write_binary(STRING bytes, Buffer *out, Error *err);

static inline STRING buffer_contents(const Buffer *buffer)
{
    return (STRING){buffer->data, buffer->size};
}
