/* kernels/device/csv_writer.h: writes cells byte by byte. Text is written twice: with no capacity, to measure it, and
 * then to store it. */
#pragma once

#include "kernels/device/csv_launch.h"
#include "kernels/text/cell_text.h"

typedef struct {
    U8 *out;
    U64 capacity;
    U64 length; /* so far, stored or not */
} ByteWriter;

PORTABLE ByteWriter measuring_writer(void)
{
    ByteWriter writer = {NULL, 0, 0};
    return writer;
}

PORTABLE ByteWriter writer_in(const TextLaunch *launch, int region, U64 offset, U64 length)
{
    STRING target = bytes_in(launch, region, offset, length);
    ByteWriter writer = {(U8 *)target.bytes, target.length, 0};
    return writer;
}

PORTABLE void put_byte(ByteWriter *writer, int byte)
{
    if (writer->length < writer->capacity)
        writer->out[writer->length] = (U8)byte;
    writer->length++;
}

PORTABLE void put_bytes(ByteWriter *writer, STRING text)
{
    if (writer->out && writer->length + text.length <= writer->capacity)
        for (U64 i = 0; i < text.length; i++)
            writer->out[writer->length + i] = text.bytes[i];
    writer->length += text.length;
}

/* Writes `value` as a cell, in quotes if it needs them. */
PORTABLE_LARGE void put_cell_value(ByteWriter *writer, CsvMarks marks, STRING value)
{
    bool needs_quotes = false;
    for (U64 i = 0; i < value.length; i++) {
        int byte = value.bytes[i];
        needs_quotes |= byte == marks.separator || byte == marks.quote || byte == '\n' || byte == '\r';
    }
    if (!needs_quotes) {
        put_bytes(writer, value);
        return;
    }
    put_byte(writer, marks.quote);
    for (U64 i = 0; i < value.length; i++) {
        if (value.bytes[i] == marks.quote)
            put_byte(writer, marks.quote);
        put_byte(writer, value.bytes[i]);
    }
    put_byte(writer, marks.quote);
}
