#include "plan/comparison.h"

#include "number/number_text.h"
#include "record/name_list.h"

#include <ctype.h>
#include <strings.h>

typedef struct {
    Arena *arena;
    const char *start, *at;
} Parser;

static bool fail_here(const Parser *parser, const char *problem, Error *err)
{
    return fail(err, ERROR_USAGE, "in %s, at position %td: %s", quoted(parser->start).text,
                parser->at - parser->start + 1, problem);
}

static void skip_spaces(Parser *parser)
{
    while (isspace((unsigned char)*parser->at))
        parser->at++;
}

static size_t word_length(const char *text)
{
    size_t length = 0;
    for (;; length++) {
        unsigned char byte = (unsigned char)text[length];
        size_t digits = byte == '[' ? strspn(text + length + 1, "0123456789") : 0;
        if (digits && text[length + 1 + digits] == ']')
            length += digits + 1;
        else if (!isalnum(byte) && byte != '_' && byte != '.' && byte < 0x80)
            return length;
    }
}

static size_t number_length(const char *text)
{
    size_t length = *text == '-' || *text == '+';
    length += word_length(text + length);
    if (length && tolower((unsigned char)text[length - 1]) == 'e' && (text[length] == '-' || text[length] == '+'))
        length += 1 + word_length(text + length + 1);
    NUMBER number;
    return parse_value(TYPE_NUMBER, text, length, &number) == PARSE_SYNTAX ? 0 : length;
}

static bool parse_side(Parser *parser, Side *side, Error *err)
{
    skip_spaces(parser);
    const char *at = parser->at;
    if (*at == '"' || *at == '`') {
        *side = (Side){*at == '"' ? SIDE_TEXT : SIDE_FIELD, text_unquote(parser->arena, &parser->at)};
        return side->text || fail_here(parser, "this quote is not closed", err);
    }
    size_t number = number_length(at), length = number ? number : word_length(at);
    if (!length)
        return fail_here(parser, "expected a field, a number, or text in double quotes", err);
    if (!number && isdigit((unsigned char)*at))
        return fail_here(parser, "this is not a number; a field that starts with a digit goes in backticks", err);
    *side = (Side){number ? SIDE_NUMBER : SIDE_FIELD, arena_copy(parser->arena, at, length)};
    if (strcasecmp(side->text, "true") == 0 || strcasecmp(side->text, "false") == 0)
        *side = (Side){SIDE_NUMBER, tolower((unsigned char)*at) == 't' ? "1" : "0"};
    parser->at += length;
    return true;
}

bool comparison_parse(Arena *arena, const char *text, Comparison *comparison, Error *err)
{
    static const struct {
        const char *sign;
        Relation relation, turned;
    } signs[] = {{"==", IS_EQUAL, IS_EQUAL},      {"!=", IS_UNEQUAL, IS_UNEQUAL}, {"<=", IS_AT_MOST, IS_AT_LEAST},
                 {">=", IS_AT_LEAST, IS_AT_MOST}, {"<", IS_LESS, IS_GREATER},     {">", IS_GREATER, IS_LESS}};
    Parser parser = {arena, text, text};
    Side left, right;
    if (!parse_side(&parser, &left, err))
        return false;
    skip_spaces(&parser);
    size_t found = 0;
    while (found < COUNT_OF(signs) && strncmp(parser.at, signs[found].sign, strlen(signs[found].sign)) != 0)
        found++;
    if (found == COUNT_OF(signs))
        return fail_here(&parser, "expected one of == != < <= > >= (a name with odd characters goes in backticks)",
                         err);
    parser.at += strlen(signs[found].sign);
    if (!parse_side(&parser, &right, err))
        return false;
    skip_spaces(&parser);
    if (*parser.at)
        return fail_here(&parser, "expected the end: compare takes one comparison of fields and constants", err);
    if (left.kind != SIDE_FIELD && right.kind != SIDE_FIELD)
        return fail(err, ERROR_USAGE, "in %s: neither side is a field; names go bare or in backticks",
                    quoted(text).text);
    *comparison = left.kind == SIDE_FIELD ? (Comparison){left, signs[found].relation, right}
                                          : (Comparison){right, signs[found].turned, left};
    return true;
}
