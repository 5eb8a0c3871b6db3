/* kernels/device/csv_pen.h: writes cells byte by byte. Text is written twice: with no capacity, to measure it, and then
 * to store it. */
#pragma once

#include "kernels/device/csv_launch.h"
#include "kernels/text/cell_text.h"

typedef struct {
    U8 *out;
    U64 room;
    U64 length; /* so far, stored or not */
} Pen;

PORTABLE Pen measuring_pen(void)
{
    Pen pen = {NULL, 0, 0};
    return pen;
}

PORTABLE Pen pen_in(const TextLaunch *launch, int region, U64 offset, U64 length)
{
    STRING room = bytes_in(launch, region, offset, length);
    Pen pen = {(U8 *)room.bytes, room.length, 0};
    return pen;
}

PORTABLE void put_byte(Pen *pen, int byte)
{
    if (pen->length < pen->room)
        pen->out[pen->length] = (U8)byte;
    pen->length++;
}

PORTABLE void put_bytes(Pen *pen, STRING text)
{
    if (pen->out && pen->length + text.length <= pen->room)
        for (U64 i = 0; i < text.length; i++)
            pen->out[pen->length + i] = text.bytes[i];
    pen->length += text.length;
}

/* Writes `value` as a cell, in quotes if it needs them. */
PORTABLE_LARGE void put_cell_value(Pen *pen, CsvMarks marks, STRING value)
{
    bool needs_quotes = false;
    for (U64 i = 0; i < value.length; i++) {
        int byte = value.bytes[i];
        needs_quotes |= byte == marks.separator || byte == marks.quote || byte == '\n' || byte == '\r';
    }
    if (!needs_quotes) {
        put_bytes(pen, value);
        return;
    }
    put_byte(pen, marks.quote);
    for (U64 i = 0; i < value.length; i++) {
        if (value.bytes[i] == marks.quote)
            put_byte(pen, marks.quote);
        put_byte(pen, value.bytes[i]);
    }
    put_byte(pen, marks.quote);
}
