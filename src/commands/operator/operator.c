#include "commands/operator/operator.h"

#include "commands/operands.h"

/* The names of the fields of `a`, and then of `b`. */
static NameList parameter_names(Planner *planner)
{
    NameList fields = planner->parsed->operator_names, names = {0};
    for (const char *side = "ab"; *side; side++)
        for (size_t i = 0; i < planner->parsed->operators.count; i++)
            *ARENA_PUSH(planner->arena, names.names, names.count) =
                fields.count ? arena_printf(planner->arena, "%c.%s", *side, fields.names[i])
                             : arena_printf(planner->arena, "%c", *side);
    return names;
}

/* Refuses a name such as `a` or `b.x` that is none of the `parameters`. */
static bool check_parameters(Planner *planner, const Expression *expression, NameList parameters)
{
    for (size_t i = 0; i < expression->node_count; i++) {
        const Node *node = expression->nodes[i];
        if (!node_names_operand(node) || parameter_number(planner->arena, node, parameters))
            continue;
        error_set(planner->err, ERROR_USAGE, "the operator has no %s, only",
                  quoted(node_field_name(planner->arena, node, NULL)).text);
        for (size_t each = 0; each < parameters.count; each++)
            error_append(planner->err, "%s %s", each ? "," : "", parameters.names[each]);
        error_append(planner->err, "; for a state of several fields, give --op NAME=EXPR for each");
        expression_locate(expression, node->at, planner->err);
        return false;
    }
    return true;
}

static bool find_named_fields(Planner *planner, UserOperator *op)
{
    NameList names = planner->parsed->operator_names;
    for (size_t i = 0; i < op->count; i++) {
        if (!planner_find_name(planner, names.names[i], EXPLAIN_FULLY, &op->lists[i]) ||
            !check_operands(planner, TEXT_REFUSED, op->lists[i]))
            return false;
        if (op->lists[i].count != op->lists[0].count)
            return fail(planner->err, ERROR_USAGE, "--op: %s has %zu elements, but %s has %zu",
                        quoted(names.names[i]).text, op->lists[i].count, quoted(names.names[0]).text,
                        op->lists[0].count);
        for (size_t earlier = 0; earlier < i; earlier++)
            if (op->lists[earlier].items[0] == op->lists[i].items[0])
                return fail(planner->err, ERROR_USAGE, "--op: %s is given twice", quoted(names.names[i]).text);
    }
    return true;
}

bool operator_open(Planner *planner, UserOperator *op)
{
    const ParsedExpressions *parsed = planner->parsed;
    *op = (UserOperator){.count = parsed->operators.count, .list_count = parsed->operators.count};
    if (op->count > MAX_STATE_FIELDS)
        return fail(planner->err, ERROR_USAGE, "--op: a state has at most %d fields", MAX_STATE_FIELDS);
    NameList parameters = parameter_names(planner);
    for (size_t i = 0; i < op->count; i++) {
        const Expression *expression = parsed->operators.items[i];
        if (!check_parameters(planner, expression, parameters) ||
            !(op->bindings[i] = bind_operator(planner, expression, parameters)))
            return false;
        if (op->bindings[i]->array_count)
            return fail(planner->err, ERROR_USAGE, "--op: in %s, only a and b may be arrays",
                        quoted(expression->text).text);
    }
    return parsed->operator_names.count ? find_named_fields(planner, op)
                                        : plan_operands(planner, TEXT_REFUSED, &op->lists[0], &op->families);
}

Term operator_apply(Planner *planner, const UserOperator *op, size_t index, const Term *arguments)
{
    return compile_operator(planner, op->bindings[index], arguments,
                            request_wraps(planner->request) ? INTEGERS_WRAP : INTEGERS_KEEP_U64);
}

Term operator_result(Planner *planner, FieldList fields, Term result)
{
    BuildContext context = planner_context(planner, fields);
    const Leaf *field = &planner->fields.leaves[fields.items[0]];
    ScalarType type = term_type(&context, result);
    if (!request_wraps(planner->request) || !planner_ok(planner))
        return result;
    bool replaces = request_replaces_bytes(planner->request), counts_time = field->unit || result.unit;
    if (type_is_integer(type) && type_is_integer(field->type) && field->type != TYPE_BOOL && !counts_time &&
        (replaces || type != TYPE_BOOL))
        result.value =
            program_cast(context.program, program_cast(context.program, result.value, TYPE_I64), field->type);
    else if (replaces && type_is_float(field->type) && type != TYPE_STRING && type != field->type)
        result = term_cast(&context, term_as_f64(&context, result), field->type);
    else if (replaces && (type != field->type || field->unit != result.unit))
        return term_refuse(&context, "--replace: the result is %s, which does not fit in place of %s",
                           type == TYPE_NUMBER ? "a decimal" : type_name(type),
                           field->unit ? "a time" : type_name(field->type));
    return result;
}

/* For an operator that has names: flags the expressions whose results are wanted, which are all unless there is -f. */
static bool choose_results(Planner *planner, const UserOperator *op, bool *is_wanted)
{
    NameList named = planner->request->command.fields;
    for (size_t i = 0; i < op->count; i++)
        is_wanted[i] = !named.count || !planner->parsed->operator_names.count;
    for (size_t name = 0; planner->parsed->operator_names.count && name < named.count; name++) {
        FieldList found = {0};
        size_t i = 0;
        if (!planner_find_name(planner, named.names[name], EXPLAIN_FULLY, &found))
            return false;
        while (i < op->count && (op->lists[i].items[0] != found.items[0] || op->lists[i].count != found.count))
            i++;
        if (i == op->count)
            return fail(planner->err, ERROR_USAGE, "-f: %s has no --op NAME=EXPR of its own",
                        quoted(named.names[name]).text);
        is_wanted[i] = true;
    }
    return true;
}

void operator_add_results(Planner *planner, const UserOperator *op, Definition definition, const char *suffix)
{
    bool is_wanted[MAX_STATE_FIELDS] = {0};
    if (!choose_results(planner, op, is_wanted))
        return;
    size_t first_family = planner->results.count;
    for (size_t i = 0; i < op->count; i++) {
        definition.sources = op->lists[i];
        definition.variant = (int)i;
        if (!is_wanted[i] || !definition.sources.count)
            continue;
        FieldList defined = planner_define(planner, definition, op->lists, op->list_count);
        for (size_t at = 0; at < defined.count; at++)
            planner_name_result(planner, defined.items[at], definition.sources.items[at], suffix,
                                first_family + (op->families.count ? op->families.items[at] : i));
    }
}
