/* Each step takes the position of a piece of JSON and returns its end, or NULL after `reject`. */
#include "formats/jsonl/scanner.h"

#include "base/utf8.h"
#include "formats/jsonl/strings.h"

#include <sys/param.h>

#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

typedef const uint8_t *Position;

__attribute__((cold)) static Position reject(JsonScanner *scanner, Position at, const char *problem)
{
    scanner->problem = *at == '\n' || (at[0] == '\r' && at[1] == '\n') ? "the line ends within the object" : problem;
    scanner->problem_at = at;
    return NULL;
}

static inline Position skip_blanks(Position at)
{
    while (*at == ' ' || *at == '\t' || *at == '\r')
        at++;
    return at;
}

static inline U64 word_at(Position at)
{
    U64 word;
    memcpy(&word, at, sizeof word);
    return word;
}

/* Eight at a time, since a loop over a number's bytes would end at a mispredicted branch. */
static inline Position skip_digits(Position at)
{
    const U64 ones = 0x0101010101010101;
    for (;; at += sizeof(U64)) {
        U64 values = word_at(at) ^ '0' * ones, others = ((values + (0x80 - 10) * ones) | values) & 0x80 * ones;
        if (others)
            return at + __builtin_ctzll(others) / 8;
    }
}

/* NULL if no number starts here. */
ALWAYS_INLINE Position skip_number(Position at)
{
    Position digits = at + (*at == '-');
    at = skip_digits(digits);
    if (UNLIKELY((at == digits) | ((*digits == '0') & (at > digits + 1))))
        return NULL;
    if (*at == '.') {
        at = skip_digits(digits = at + 1);
        if (UNLIKELY(at == digits))
            return NULL;
    }
    if (UNLIKELY((*at | ' ') == 'e')) {
        at = skip_digits(digits = at + 1 + (at[1] == '+' || at[1] == '-'));
        return at == digits ? NULL : at;
    }
    return at;
}

/* Passes an escape, or the characters past ASCII that come next. */
static Position skip_special(JsonScanner *scanner, Position at)
{
    if (*at < ' ')
        return reject(scanner, at, "a string has a control character that is not escaped");
    if (*at == '\\') {
        size_t length = json_escape_length(at);
        return length ? at + length : reject(scanner, at, "a string has an escape that JSON lacks");
    }
    for (size_t length; *at >= 0x80; at += length)
        if (!(length = utf8_read(at, sizeof(uint32_t), &(uint32_t){0})))
            return reject(scanner, at, "a string is not UTF-8");
    return at;
}

/* Adds TOKEN_HAS_ESCAPE to `flags` if need be. */
ALWAYS_INLINE Position skip_string(JsonScanner *scanner, Position at, uint32_t *flags)
{
    for (at++;;) {
        ByteVector bytes;
        memcpy(&bytes, at, sizeof bytes);
        size_t plain = json_plain_length(bytes, '"');
        at += plain;
        if (*at == '"')
            return at + 1;
        if (plain == sizeof bytes)
            continue;
        *flags |= *at == '\\' ? TOKEN_HAS_ESCAPE : 0;
        if (!(at = skip_special(scanner, at)))
            return NULL;
    }
}

static Position skip_word(JsonScanner *scanner, Position at)
{
#define SKIP(word)                                                                                                     \
    if (memcmp(at, word, sizeof(word) - 1) == 0)                                                                       \
    return at + sizeof(word) - 1
    SKIP("null");
    SKIP("true");
    SKIP("false");
    SKIP("NaN");
    SKIP("Infinity");
    SKIP("-Infinity");
#undef SKIP
    return reject(scanner, at, strchr("+-.0123456789", *at) && *at ? "a number is malformed" : "a value is expected");
}

bool json_is_literal(STRING text)
{
    uint8_t padded[256 + sizeof "-Infinity"] = {0};
    if (text.length + sizeof "-Infinity" > sizeof padded)
        return false;
    Position end = skip_number(memcpy(padded, text.bytes, text.length));
    return (end ? end : skip_word(&(JsonScanner){0}, padded)) == padded + text.length;
}

/* From before a member's key to its value. `name` gets the key as it is spelt. */
static Position skip_key(JsonScanner *scanner, Position at, STRING *name, uint32_t *flags)
{
    if (*(at = skip_blanks(at)) != '"')
        return reject(scanner, at, "a key in double quotes is expected");
    Position end = skip_string(scanner, at, flags);
    if (!end)
        return NULL;
    *name = (STRING){at + 1, (size_t)(end - at) - 2};
    return *(at = skip_blanks(end)) == ':' ? skip_blanks(at + 1) : reject(scanner, at, "a colon is expected");
}

static Position skip_container(JsonScanner *scanner, Position at, unsigned depth);

ALWAYS_INLINE Position skip_value(JsonScanner *scanner, Position at, unsigned depth, uint32_t *flags)
{
    if (*at == '"')
        return skip_string(scanner, at, flags);
    Position end = *at <= '9' ? skip_number(at) : NULL;
    return end ? end : *at == '{' || *at == '[' ? skip_container(scanner, at, depth + 1) : skip_word(scanner, at);
}

static const char TOO_DEEP[] = "objects and arrays nest more than 500 deep";

/* Passes an array, or an object whose keys do not matter. */
static Position skip_container(JsonScanner *scanner, Position at, unsigned depth)
{
    if (depth > MAX_DEPTH)
        return reject(scanner, at, TOO_DEEP);
    uint8_t closer = *at == '{' ? '}' : ']';
    uint32_t flags = 0;
    if (*(at = skip_blanks(at + 1)) == closer)
        return at + 1;
    for (;; at++) {
        at = closer == '}' ? skip_key(scanner, at, &(STRING){0}, &flags) : skip_blanks(at);
        if (!at || !(at = skip_value(scanner, at, depth, &flags)))
            return NULL;
        if (*(at = skip_blanks(at)) == closer)
            return at + 1;
        if (*at != ',')
            return reject(scanner, at, closer == '}' ? "a comma or } is expected" : "a comma or ] is expected");
    }
}

static inline bool is_as_guessed(const KeyGuess *guess, const JsonKey *parent, Position at)
{
    enum { MASKED = sizeof guess->masks };
    U64 differences = ((word_at(at) ^ word_at(guess->bytes)) & guess->masks[0]) |
                      ((word_at(at + sizeof(U64)) ^ word_at(guess->bytes + sizeof(U64))) & guess->masks[1]);
    return !differences && guess->parent == parent &&
           (guess->length <= MASKED || memcmp(at + MASKED, guess->bytes + MASKED, guess->length - MASKED) == 0);
}

static void set_guess(KeyGuess *guess, const JsonKey *parent, JsonKey *key, STRING bytes)
{
    if (bytes.length > sizeof guess->bytes)
        return;
    *guess = (KeyGuess){.parent = parent, .key = key, .length = (uint32_t)bytes.length};
    memcpy(guess->bytes, bytes.bytes, bytes.length);
    memset(guess->masks, 0xFF, MIN(bytes.length, sizeof guess->masks));
}

/* A key with a NUL could not be named, so it keeps its escapes, as does a very long one. */
static JsonKey *look_up(JsonScanner *scanner, JsonKey *parent, STRING name, bool has_escape)
{
    uint8_t room[1024];
    if (has_escape && name.length <= sizeof room) {
        STRING text = json_unescape(name, room);
        name = memchr(text.bytes, '\0', text.length) ? name : text;
    }
    return scanner->learning ? json_key_add(scanner->learning, parent, name)
                             : json_key_find(scanner->keys, parent, name);
}

static void note_stray(JsonScanner *scanner, const JsonKey *parent, STRING name, Position value)
{
    if (!scanner->stray.parent && *value != 'n') {
        scanner->stray.parent = parent;
        scanner->stray.name = name;
    }
}

/* From an object's brace or a member's end, to the next member's value. `*key` is NULL for a key that is not known. */
static Position read_key(JsonScanner *scanner, Position at, JsonKey *parent, KeyGuess *guess, JsonKey **key)
{
    STRING name;
    uint32_t flags = 0;
    Position value = skip_key(scanner, skip_blanks(at) + 1, &name, &flags);
    if (!value)
        return NULL;
    if (!(*key = look_up(scanner, parent, name, flags)))
        note_stray(scanner, parent, name, value);
    else if (scanner->learning)
        set_guess(guess, parent, *key, (STRING){at, (size_t)(value - at)});
    return value;
}

static bool is_taken_apart(const JsonScanner *scanner, const JsonKey *key, Position object)
{
    return key->has_members || (scanner->learning && !key->is_text && *skip_blanks(object + 1) != '}');
}

/* The keys are changed only while they are learnt, by one thread. */
static Position scan_object(JsonScanner *scanner, Position at, JsonKey *parent, unsigned depth)
{
    if (UNLIKELY(depth > MAX_DEPTH))
        return reject(scanner, at, TOO_DEEP);
    if (UNLIKELY(scanner->learning))
        parent->has_object = true;
    Position start = at;
    for (KeyGuess *guess = &parent->first_member;;) {
        JsonKey *key = guess->key;
        if (is_as_guessed(guess, parent, at)) {
            at += guess->length;
            at = UNLIKELY(*at <= ' ') ? skip_blanks(at) : at;
        } else {
            Position next = skip_blanks(at + (at == start));
            if (*next == '}')
                return next + 1;
            if (at != start && *next != ',')
                return reject(scanner, next, "a comma or } is expected");
            if (!(at = read_key(scanner, at, parent, guess, &key)))
                return NULL;
        }
        Position value = at;
        uint32_t flags = 0;
        bool descends = UNLIKELY(*at == '{') && key && is_taken_apart(scanner, key, at);
        if (!(at = descends ? scan_object(scanner, at, key, depth + 1) : skip_value(scanner, at, depth, &flags)))
            return NULL;
        if (UNLIKELY(!key)) {
            /* The guess of a first member starts with the brace, so it is good no longer. No key follows the root. */
            guess = guess == &parent->first_member ? (KeyGuess *)&scanner->keys->root.next : guess;
            continue;
        }
        guess = &key->next;
        if (descends)
            continue;
        Token token = {(uint32_t)(value - scanner->text), (uint32_t)(at - value) | flags};
        if (UNLIKELY(key->column == NO_COLUMN))
            note_stray(scanner, key, (STRING){0}, value);
        if (UNLIKELY(scanner->visit))
            scanner->visit(scanner, key, token);
        else
            scanner->tokens[key->place] = token;
    }
}

/* Files that were joined may each start with a byte order mark. */
static Position skip_line_start(Position at)
{
    return skip_blanks(at + (memcmp(at, UTF8_BOM, sizeof UTF8_BOM - 1) == 0 ? sizeof UTF8_BOM - 1 : 0));
}

bool json_line_is_blank(const uint8_t *at)
{
    return *skip_line_start(at) == '\n';
}

void json_scan_record(JsonScanner *scanner, Span record)
{
    scanner->stray.parent = NULL;
    scan_object(scanner, scanner->text + record.offset, (JsonKey *)&scanner->keys->root, 1);
}

LineKind json_scan_line(JsonScanner *scanner, size_t *offset)
{
    Position line = scanner->text + *offset, start = *line == '{' ? line : skip_line_start(line), end = start;
    LineKind kind = *start == '\n' ? LINE_BLANK : LINE_RECORD;
    scanner->stray.parent = NULL;
    if (kind == LINE_RECORD)
        end = *start == '{' ? scan_object(scanner, start, (JsonKey *)&scanner->keys->root, 1)
                            : reject(scanner, start, "the line is not a JSON object");
    scanner->record = (Span){(U32)(start - scanner->text), end ? (U32)(end - start) : 0};
    if (end && *(end = skip_blanks(end)) != '\n')
        end = reject(scanner, end, "more follows the object");
    if (!end) {
        kind = LINE_BAD;
        end = rawmemchr(start, '\n');
    }
    scanner->line = (Span){(U32)*offset, (U32)(end - line) - (end > line && end[-1] == '\r')};
    *offset = (size_t)(end + 1 - scanner->text);
    return kind;
}
