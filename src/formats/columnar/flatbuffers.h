/* formats/columnar/flatbuffers.h: as much of FlatBuffers as Arrow's metadata needs.
 *
 * A table starts with the distance back to its vtable, which lists where each of its fields lies, or 0 for an absent
 * one. A field that is a table, a vector or a string holds the distance forward to it.
 */
#pragma once

#include "base/buffer.h"
#include "kernels/value/values.h"

/* Reading never leaves the bytes. Whatever points outside them reads as absent, and sets `is_corrupt`. */
typedef struct {
    STRING bytes;
    bool is_corrupt;
} FlatReader;

/* A table or a vector. An absent one has the position 0, and no fields or items. */
typedef struct {
    FlatReader *reader;
    size_t position; /* of a table, or of a vector's first item */
    size_t count;    /* of a vector's items */
} FlatObject;

FlatObject flat_root(FlatReader *reader);

/* A field of `size` bytes, as a signed integer. */
int64_t flat_integer(FlatObject table, unsigned field, size_t size, int64_t if_absent);

FlatObject flat_table(FlatObject table, unsigned field);
FlatObject flat_vector(FlatObject table, unsigned field, size_t item_size);
STRING flat_string(FlatObject table, unsigned field);

enum { FLAT_LINK = 4 }; /* the size of a field or item that points to something */

/* An item of a vector of tables. */
FlatObject flat_table_at(FlatObject vector, size_t index);

/* The `index`th 8 bytes of a vector of structs, which must have them. */
int64_t flat_word_at(FlatObject vector, size_t index);

/* Appends to `out`, whose size must be a multiple of 8 at the start. After a failure, which sets `err`, nothing more is
 * written. Each object is given the position of the link that is to point to it, so parents come first. */
typedef struct {
    Buffer *out;
    Error *err;
    bool has_failed;
} FlatWriter;

typedef struct {
    size_t size; /* 0 leaves the field out */
    int64_t value;
    size_t position; /* set by `flat_add_table` */
} FlatField;

/* Returns the position of the link to the root table. */
size_t flat_start(FlatWriter *writer);

void flat_add_table(FlatWriter *writer, size_t link, FlatField *fields, size_t count);

/* Copies `items`, or if that is NULL leaves room for links. Returns the position of the first item. */
size_t flat_add_vector(FlatWriter *writer, size_t link, const void *items, size_t count, size_t item_size);

void flat_add_string(FlatWriter *writer, size_t link, STRING text);

/* Pads the bytes to a multiple of 8. */
MUST_CHECK bool flat_finish(FlatWriter *writer);
