/* formats/jsonl/scanner.h: the grammar. One pass over a line checks all of it, and finds the values of known keys.
 *
 * The grammar is that of RFC 8259, with the NaN, Infinity and -Infinity that Python writes. Every line must end with
 * '\n', which no step passes, so no step needs to know where the text ends. BUFFER_SLACK bytes must be readable after
 * it.
 */
#pragma once

#include "formats/jsonl/keys.h"

enum { MAX_DEPTH = 500 };

/* A value as it is spelt, within the scanned text. Its length is 0 for a key that is absent. */
typedef struct {
    uint32_t offset;
    uint32_t size; /* its length, with TOKEN_HAS_ESCAPE added for a string that has a backslash */
} Token;

#define TOKEN_HAS_ESCAPE (UINT32_C(1) << 31)

static inline Span token_span(Token token)
{
    return (Span){token.offset, token.size & ~TOKEN_HAS_ESCAPE};
}

typedef enum { LINE_BLANK, LINE_RECORD, LINE_BAD } LineKind;

typedef struct JsonScanner JsonScanner;
struct JsonScanner {
    /* Set by the caller. */
    const JsonKeys *keys;
    const uint8_t *text;
    Token *tokens;      /* gets the token of each known key at its `place`, unless there is `visit` */
    JsonKeys *learning; /* `keys` again, to add new keys and guesses to them; or NULL */
    void (*visit)(JsonScanner *self, JsonKey *key, Token token); /* gets the tokens in their order; may be NULL */

    /* Set by the scan of a line. */
    Span line;   /* without its line end */
    Span record; /* from brace to brace */
    struct {
        const JsonKey *parent; /* NULL if there is none */
        STRING name;           /* as it is spelt; empty if the key is `parent` itself */
    } stray;                   /* the first key that has a value, other than null, but no column */
    const char *problem;       /* of a bad line */
    const uint8_t *problem_at;
};

/* Scans the line that starts at `*offset`, and moves that to the next line. */
LineKind json_scan_line(JsonScanner *scanner, size_t *offset);

/* Scans a record again that was found valid. It needs no line end. */
void json_scan_record(JsonScanner *scanner, Span record);

/* Whether the line that starts at `at` would be LINE_BLANK. */
bool json_line_is_blank(const uint8_t *at);

/* Whether the text is a value that needs no quotes: a number, or a word such as true. */
bool json_is_literal(STRING text);
