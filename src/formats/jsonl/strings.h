/* formats/jsonl/strings.h: between text and the JSON string that stands for it. */
#pragma once

#include "base/inline.h"
#include "formats/text/quoting.h"

enum { LONGEST_ESCAPE = sizeof "\\u001f" - 1 };

/* Signed, so that one comparison finds both control bytes and those past ASCII. */
typedef signed char ByteVector __attribute__((vector_size(16)));

/* How many bytes at the vector's start stand for themselves. */
static inline size_t json_plain_length(ByteVector bytes, int doubled)
{
    ByteVector special =
        (ByteVector)((bytes < ' ') | (bytes == '"') | (bytes == '\\') | (bytes == (signed char)doubled));
#ifdef __SSE2__
    typedef char PlainVector __attribute__((vector_size(sizeof bytes)));
    return (size_t)__builtin_ctz((unsigned)__builtin_ia32_pmovmskb128((PlainVector)special) | 1u << sizeof bytes);
#else
    U64 halves[2];
    memcpy(halves, &special, sizeof halves);
    return halves[0]   ? (size_t)__builtin_ctzll(halves[0]) / 8
           : halves[1] ? sizeof(U64) + (size_t)__builtin_ctzll(halves[1]) / 8
                       : sizeof bytes;
#endif
}

/* Writes the rest of a string, a character at a time, as `json_put_string` does. */
char *json_put_characters(char *out, const uint8_t *at, const uint8_t *end, int doubled);

/* Writes a JSON string, or returns NULL if it is not UTF-8. With `has_slack`, bytes past its end may be read. */
ALWAYS_INLINE char *json_put_string(char *out, CellValue value, bool has_slack)
{
    const uint8_t *at = value.text.bytes;
    size_t left = value.text.length, plain = sizeof(ByteVector);
    *out++ = '"';
    while (plain == sizeof(ByteVector) && (has_slack || left >= sizeof(ByteVector))) {
        ByteVector bytes;
        memcpy(&bytes, at, sizeof bytes);
        memcpy(out, &bytes, sizeof bytes);
        plain = json_plain_length(bytes, value.doubled);
        if (plain >= left) {
            out[left] = '"';
            return out + left + 1;
        }
        at += plain, out += plain, left -= plain;
    }
    return json_put_characters(out, at, left ? at + left : at, value.doubled);
}

/* The length of the escape that starts with the backslash at `at`; 0 if it is not one that JSON has. */
size_t json_escape_length(const uint8_t *at);

/* Writes the text of a valid string, given without its quotes. It is never longer. Half a surrogate pair gets the three
 * bytes that UTF-8 would give it, so that different strings stay different. */
STRING json_unescape(STRING string, uint8_t *out);
