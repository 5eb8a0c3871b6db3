/* formats/parquet/encodings/cursor.h: bytes that are read from the front, and integers of varying length. */
#pragma once

#include "kernels/value/values.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A read that fails for lack of bytes leaves none. */
typedef struct {
    const uint8_t *next, *end;
} ByteCursor;

static inline ByteCursor cursor_on(STRING bytes)
{
    return (ByteCursor){bytes.bytes, bytes.length ? bytes.bytes + bytes.length : bytes.bytes};
}

static inline size_t cursor_left(const ByteCursor *cursor)
{
    return (size_t)(cursor->end - cursor->next);
}

static inline STRING cursor_rest(const ByteCursor *cursor)
{
    return (STRING){cursor->next, cursor_left(cursor)};
}

static inline bool cursor_take(ByteCursor *cursor, uint64_t count, STRING *taken)
{
    bool fits = count <= cursor_left(cursor);
    *taken = (STRING){cursor->next, fits ? count : 0};
    cursor->next = fits ? cursor->next + count : cursor->end;
    return fits;
}

static inline bool cursor_byte(ByteCursor *cursor, uint8_t *byte)
{
    if (cursor->next == cursor->end)
        return false;
    *byte = *cursor->next++;
    return true;
}

/* Takes a length of four bytes, and then that many bytes. */
static inline bool cursor_take_sized(ByteCursor *cursor, STRING *taken)
{
    uint32_t length;
    if (!cursor_take(cursor, sizeof length, taken))
        return false;
    memcpy(&length, taken->bytes, sizeof length);
    return cursor_take(cursor, length, taken);
}

enum { VARINT_MAX = 10 };

/* ULEB128: seven bits in each byte, lowest first. The top bit says that another byte follows. */
static inline bool varint_read(ByteCursor *cursor, uint64_t *value)
{
    uint8_t byte;
    *value = 0;
    for (unsigned shift = 0; shift < 64 && cursor_byte(cursor, &byte); shift += 7) {
        *value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return true;
    }
    return false;
}

/* Returns the end of what it has written. */
static inline uint8_t *varint_write(uint8_t *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *out++ = (uint8_t)(value | 0x80);
    *out++ = (uint8_t)value;
    return out;
}

/* Zigzag numbers the integers in the order 0, -1, 1, -2... */
static inline bool zigzag_read(ByteCursor *cursor, int64_t *value)
{
    uint64_t number;
    bool ok = varint_read(cursor, &number);
    *value = (int64_t)(number >> 1 ^ -(number & 1));
    return ok;
}

static inline uint8_t *zigzag_write(uint8_t *out, int64_t value)
{
    return varint_write(out, (uint64_t)value << 1 ^ (uint64_t)(value >> 63));
}
