/* Parses an expression by precedence climbing. A function that returns NULL has set the error. */
#include "expression/functions.h"
#include "expression/words.h"
#include "number/calendar_step.h"
#include "schema/name_list.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

typedef enum { ANY, OR, AND, NOT, COMPARISON, BIT_OR, BIT_XOR, BIT_AND, SHIFT, SUM, PRODUCT, SIGN, POWER } Precedence;

typedef struct {
    const char *sign;
    NodeKind kind;
    Precedence precedence;
} Infix;

/* The first match is taken, so "<<" must come before "<". */
static const Infix infixes[] = {
    {"or", NODE_OR, OR},
    {"||", NODE_OR, OR},
    {"and", NODE_AND, AND},
    {"&&", NODE_AND, AND},
    {"<<", NODE_SHIFT_LEFT, SHIFT},
    {">>", NODE_SHIFT_RIGHT, SHIFT},
    {"==", NODE_EQUAL, COMPARISON},
    {"!=", NODE_UNEQUAL, COMPARISON},
    {"<=", NODE_AT_MOST, COMPARISON},
    {">=", NODE_AT_LEAST, COMPARISON},
    {"<", NODE_LESS, COMPARISON},
    {">", NODE_GREATER, COMPARISON},
    {"|", NODE_BIT_OR, BIT_OR},
    {"^", NODE_BIT_XOR, BIT_XOR},
    {"&", NODE_BIT_AND, BIT_AND},
    {"+", NODE_ADD, SUM},
    {"-", NODE_SUBTRACT, SUM},
    {"**", NODE_POWER, POWER},
    {"*", NODE_MULTIPLY, PRODUCT},
    {"/", NODE_DIVIDE, PRODUCT},
    {"%", NODE_MODULO, PRODUCT},
};

typedef struct {
    Arena *arena;
    Expression *expression;
    const char *at;
    size_t depth;
    Error *err;
} Parser;

#define FAIL_AT(parser, at, ...)                                                                                       \
    (error_set((parser)->err, ERROR_USAGE, __VA_ARGS__), expression_locate((parser)->expression, at, (parser)->err),   \
     NULL)

static const char *after_blanks(const char *text)
{
    return text + strspn(text, " \t\r\n\v\f");
}

static bool take(Parser *parser, char sign)
{
    parser->at = after_blanks(parser->at);
    bool found = *parser->at == sign;
    parser->at += found;
    return found;
}

static const Infix *infix_at(const char *text)
{
    for (const Infix *infix = infixes; infix < infixes + COUNT_OF(infixes); infix++)
        if (isalpha((unsigned char)*infix->sign) ? word_is(text, infix->sign)
                                                 : strncmp(text, infix->sign, strlen(infix->sign)) == 0)
            return infix;
    return NULL;
}

static const Node *fail_to_go_on(Parser *parser, const char *expected)
{
    const char *hint = *parser->at == '='        ? "; equality is =="
                       : word_length(parser->at) ? "; a name with blanks goes in backticks"
                                                 : "";
    return FAIL_AT(parser, parser->at, "expected an operator or %s%s", expected, hint);
}

static void add_argument(Parser *parser, Node *node, const Node *argument)
{
    *ARENA_PUSH(parser->arena, node->args, node->arg_count) = argument;
    node->height = MAX(node->height, argument->height + 1);
}

static const Node *complete(Parser *parser, Node node)
{
    if (node.height > MAX_NESTING)
        return FAIL_AT(parser, node.at, "the expression nests more than %d deep", MAX_NESTING);
    Expression *expression = parser->expression;
    Node *kept = ARENA_NEW(parser->arena, Node, 1);
    *kept = node;
    kept->expression = expression;
    kept->number = expression->node_count;
    return *ARENA_PUSH(parser->arena, expression->nodes, expression->node_count) = kept;
}

/* An operator's node. `left` is NULL for a prefix operator. A NULL `right` did not parse, and gives NULL. */
static const Node *operation(Parser *parser, NodeKind kind, const char *at, const Node *left, const Node *right)
{
    Node node = {.kind = kind, .at = at};
    if (!right)
        return NULL;
    if (left)
        add_argument(parser, &node, left);
    add_argument(parser, &node, right);
    return complete(parser, node);
}

static const Node *parse_above(Parser *parser, Precedence floor);

/* The unit of the step that `text` starts with; STEP_OF_SECONDS if it starts with none. */
static StepUnit step_at(const char *text, CalendarStep *step)
{
    size_t length = word_length(text);
    return text[length] != '[' && calendar_step_parse(text, length, step) ? step->unit : STEP_OF_SECONDS;
}

/* Parses the next argument of `call`. Months and years can only be the whole step of floor or ceil. */
static const Node *parse_argument(Parser *parser, const Node *call)
{
    CalendarStep step;
    const char *at = after_blanks(parser->at), *end = after_blanks(at + word_length(at));
    bool takes_step = (call->kind == NODE_FLOOR || call->kind == NODE_CEIL) && call->arg_count == 1;
    if (!takes_step || step_at(at, &step) != STEP_OF_MONTHS || (*end && *end != ')'))
        return parse_above(parser, ANY);
    parser->at = end;
    return complete(parser, (Node){.kind = NODE_NUMBER,
                                   .text = word_of_number(parser->arena, step.size),
                                   .is_duration = true,
                                   .step_unit = STEP_OF_MONTHS,
                                   .at = at});
}

/* Parses a function's arguments, from just past the opening bracket. */
static const Node *parse_call(Parser *parser, const char *at)
{
    const Function *function = function_find(parser->arena, at, parser->err);
    if (!function) {
        expression_locate(parser->expression, at, parser->err);
        return NULL;
    }
    Node call = {.kind = function->kind, .function = function, .at = at};
    while (!take(parser, ')')) {
        if (call.arg_count && !take(parser, ','))
            return fail_to_go_on(parser, "\",\" or \")\"");
        const Node *argument = parse_argument(parser, &call);
        if (!argument)
            return NULL;
        if (call.arg_count == MAX_ARGUMENTS)
            return FAIL_AT(parser, at, "a function takes at most %d arguments", MAX_ARGUMENTS);
        add_argument(parser, &call, argument);
    }
    call.function = function = function_for_count(parser->arena, function, call.arg_count);
    call.kind = function->kind;
    if (call.arg_count < function->least || call.arg_count > function->most)
        return FAIL_AT(parser, at, "wrong number of arguments: write %s", function->usage);
    return complete(parser, call);
}

static const char *take_word(Parser *parser)
{
    size_t length = word_length(parser->at);
    parser->at += length;
    return arena_copy(parser->arena, parser->at - length, length);
}

static const Node *parse_subscripts(Parser *parser, Node field)
{
    for (size_t pieces = 0; take(parser, '[');) {
        const Node *subscript = parse_above(parser, ANY);
        if (!subscript)
            return NULL;
        if (!take(parser, ']'))
            return fail_to_go_on(parser, "\"]\"");
        if (field.arg_count == MAX_SUBSCRIPTS)
            return FAIL_AT(parser, subscript->at, "a name has at most %d subscripts", MAX_SUBSCRIPTS);
        add_argument(parser, &field, subscript);
        *ARENA_PUSH(parser->arena, field.pieces, pieces) = take_word(parser);
    }
    return complete(parser, field);
}

static const Node *parse_atom(Parser *parser)
{
    const char *at = parser->at;
    Node node = {.kind = NODE_FIELD, .at = at};
    if (take(parser, '(')) {
        const Node *inner = parse_above(parser, ANY);
        return !inner || take(parser, ')') ? inner : fail_to_go_on(parser, "\")\"");
    }
    if (*at == '"' || *at == '`') {
        if (!(node.text = text_unquote(parser->arena, &parser->at)))
            return FAIL_AT(parser, at, "this quote is not closed");
        node.kind = *at == '"' ? NODE_TEXT : NODE_FIELD;
        return *at == '"' ? complete(parser, node) : parse_subscripts(parser, node);
    }
    if (word_is_date(at))
        return FAIL_AT(parser, at, "a date goes in double quotes; to subtract, put blanks around the signs");
    node.step_unit = step_at(at, &(CalendarStep){0});
    if (node.step_unit == STEP_OF_MONTHS)
        return FAIL_AT(parser, at,
                       "months and years vary in length, so they can only be the step of floor or ceil, as in "
                       "floor(t, 1mo); a field that starts with a digit goes in backticks");
    bool has_subscript = at[word_length(at)] == '[';
    if (!has_subscript && (node.text = word_number(parser->arena, &parser->at, &node.is_duration))) {
        node.kind = NODE_NUMBER;
        return complete(parser, node);
    }
    if (!word_length(at))
        return FAIL_AT(parser, at, "expected a field, a number, or text in double quotes");
    if (isdigit((unsigned char)*at))
        return FAIL_AT(
            parser, at,
            "this is not a number, or a duration in ns, us, ms, s, m, h, d or w; floor and ceil also take whole "
            "months and years, as in 3mo or 1y; a field that starts with a digit goes in backticks");
    node.text = take_word(parser);
    if (take(parser, '('))
        return parse_call(parser, at);
    if (has_subscript || !(word_is(at, "true") || word_is(at, "false")))
        return parse_subscripts(parser, node);
    node.kind = word_is(at, "true") ? NODE_TRUE : NODE_FALSE;
    return complete(parser, node);
}

/* Whether the text starts with the operator `not`. With no operand after it, the word is a field's name. */
static bool starts_with_not(const char *text)
{
    if (!word_is(text, "not"))
        return false;
    const char *rest = after_blanks(text + strlen("not"));
    return *rest == '-' || *rest == '+' || (!infix_at(rest) && !strchr("[]),", *rest));
}

static const Node *parse_operand(Parser *parser)
{
    const char *at = parser->at = after_blanks(parser->at);
    if (*at == '!' || starts_with_not(at)) {
        parser->at += *at == '!' ? 1 : strlen("not");
        return operation(parser, NODE_NOT, at, NULL, parse_above(parser, NOT));
    }
    if (!take(parser, '-') && !take(parser, '+'))
        return parse_atom(parser);
    bool is_duration;
    const char *end = parser->at, *number = word_number(parser->arena, &end, &is_duration);
    if (!number || strncmp(after_blanks(end), "**", 2) == 0) /* -2 ** 2 is -(2 ** 2) */
        return operation(parser, *at == '-' ? NODE_NEGATE : NODE_PLUS, at, NULL, parse_above(parser, SIGN));
    parser->at = end;
    const char *text = *at == '-' ? arena_printf(parser->arena, "-%s", number) : number;
    return complete(parser, (Node){.kind = NODE_NUMBER, .text = text, .is_duration = is_duration, .at = at});
}

/* If the text starts with `in` or `not in` and then a bracket, where that bracket is; else NULL. */
static const char *list_after(const char *text)
{
    text = word_is(text, "not") ? after_blanks(text + strlen("not")) : text;
    const char *bracket = word_is(text, "in") ? after_blanks(text + strlen("in")) : "";
    return *bracket == '(' || *bracket == '[' ? bracket : NULL;
}

/* Parses what follows `x` in `x in (a, b)` or `x not in (a, b)`. `in` becomes x == a or x == b. */
static const Node *parse_membership(Parser *parser, const Node *x)
{
    const char *at = parser->at;
    parser->at = list_after(at);
    if (!take(parser, '('))
        return FAIL_AT(parser, parser->at, "the list goes in parentheses, as in x in (1, 2)");
    Node matches = {.kind = NODE_OR, .at = at};
    do {
        const char *item = after_blanks(parser->at);
        const Node *match = operation(parser, NODE_EQUAL, item, x, parse_above(parser, ANY));
        if (!match)
            return NULL;
        add_argument(parser, &matches, match);
    } while (take(parser, ',') && *after_blanks(parser->at) != ')');
    if (!take(parser, ')'))
        return fail_to_go_on(parser, "\",\" or \")\"");
    const Node *any = matches.arg_count == 1 ? matches.args[0] : complete(parser, matches);
    return word_is(at, "not") ? operation(parser, NODE_NOT, at, NULL, any) : any;
}

/* Parses an expression whose operators all bind more tightly than `floor`. */
static const Node *parse_above(Parser *parser, Precedence floor)
{
    if (++parser->depth > MAX_NESTING)
        return FAIL_AT(parser, parser->at, "the expression nests more than %d deep", MAX_NESTING);
    const Node *left = parse_operand(parser), *compared = NULL;
    while (left) {
        const char *at = parser->at = after_blanks(parser->at);
        if (floor < COMPARISON && list_after(at)) {
            left = compared ? operation(parser, NODE_AND, at, left, parse_membership(parser, compared))
                            : parse_membership(parser, left);
            compared = NULL;
            continue;
        }
        const Infix *infix = infix_at(at);
        if (!infix || infix->precedence <= floor)
            break;
        parser->at += strlen(infix->sign);
        const Node *right = parse_above(parser, infix->precedence == POWER ? SIGN : infix->precedence);
        if (compared && infix->precedence == COMPARISON) /* a < b < c is a < b and b < c */
            left = operation(parser, NODE_AND, at, left, operation(parser, infix->kind, at, compared, right));
        else
            left = operation(parser, infix->kind, at, left, right);
        compared = infix->precedence == COMPARISON ? right : NULL;
    }
    parser->depth--;
    return left;
}

bool expression_parse(Arena *arena, const char *option, const char *text, size_t start, const Expression **parsed,
                      Error *err)
{
    Expression *expression = ARENA_NEW(arena, Expression, 1);
    *expression = (Expression){.option = option, .text = text, .positions = text_positions(arena, text)};
    *parsed = expression;
    Parser parser = {arena, expression, text + start, 0, err};
    expression->root = parse_above(&parser, ANY);
    return expression->root && (!*parser.at || fail_to_go_on(&parser, "the end"));
}
