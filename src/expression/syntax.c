#include "expression/syntax.h"

#include "base/utf8.h"
#include "expression/words.h"
#include "number/number_text.h"

#include <inttypes.h>
#include <sys/param.h>

enum { SHOWN_BYTES = 100 }; /* of the expression, on either side of an error */

const uint32_t *text_positions(Arena *arena, const char *text)
{
    uint32_t *positions = ARENA_NEW(arena, uint32_t, strlen(text) + 1);
    positions[0] = 1;
    for (size_t i = 0; text[i]; i++)
        positions[i + 1] = positions[i] + !utf8_continues(text[i]);
    return positions;
}

void expression_locate(const Expression *expression, const char *at, Error *err)
{
    size_t position = expression->positions[at - expression->text];
    const char *start = at - MIN(at - expression->text, SHOWN_BYTES), *end = at + strnlen(at, SHOWN_BYTES);
    while (start < at && utf8_continues(*start))
        start++;
    while (end > at && utf8_continues(*end))
        end--;
    error_prepend(err, "in \"%s%.*s%s\", at position %zu: ", start > expression->text ? "..." : "", (int)(end - start),
                  start, *end ? "..." : "", position);
    if (expression->option)
        error_prepend(err, "%s: ", expression->option);
}

bool node_is_word(const Node *field, const char *word)
{
    return !field->arg_count && word_is(field->at, word);
}

bool node_names_operand(const Node *node)
{
    return node->kind == NODE_FIELD && (*node->text == 'a' || *node->text == 'b') &&
           (!node->text[1] || node->text[1] == '.');
}

bool node_integer(const Node *node, int64_t *value)
{
    if (node->kind == NODE_NUMBER)
        return parse_value(TYPE_I64, node->text, strlen(node->text), value) == PARSE_OK;
    int64_t left = 0, right;
    bool is_sign = node->kind == NODE_NEGATE || node->kind == NODE_PLUS;
    if (!(is_sign || (node->kind >= NODE_ADD && node->kind <= NODE_MULTIPLY)) ||
        (!is_sign && !node_integer(node->args[0], &left)) || !node_integer(node->args[!is_sign], &right))
        return false;
    if (node->kind == NODE_MULTIPLY)
        return !__builtin_mul_overflow(left, right, value);
    if (node->kind == NODE_ADD || node->kind == NODE_PLUS)
        return !__builtin_add_overflow(left, right, value);
    return !__builtin_sub_overflow(left, right, value);
}

const char *node_field_name(Arena *arena, const Node *field, const size_t *indices)
{
    const char *name = field->text;
    for (size_t i = 0; i < field->arg_count; i++) {
        const Node *subscript = field->args[i];
        int64_t index;
        bool is_integer = node_integer(subscript, &index);
        if (!is_integer)
            index = indices ? (int64_t)*indices++ : 0;
        bool as_written =
            subscript->kind == NODE_NUMBER && (!is_integer || !subscript->text[strspn(subscript->text, "0123456789")]);
        name = as_written ? arena_printf(arena, "%s[%s]%s", name, subscript->text, field->pieces[i])
                          : arena_printf(arena, "%s[%" PRId64 "]%s", name, index, field->pieces[i]);
    }
    return name;
}
