/* Turns an expression's tree into terms. An untyped cell is read in the type that the operands beside it call for. */
#include "expression/functions.h"
#include "kernels/value/zone.h"
#include "plan/binder/compiler.h"
#include "plan/binder/quoted_text.h"
#include "plan/binder/readings.h"
#include "plan/notes/time_notes.h"
#include "plan/notes/zone_notes.h"

#include <stdlib.h>

static Term compile(Compiler *compiler, const Node *node, FieldUse use);

static BuildContext context_at(const Compiler *compiler, const Node *node)
{
    return (BuildContext){.program = compiler->planner->program,
                          .err = compiler->planner->err,
                          .node = node,
                          .integers = compiler->integers};
}

static bool is_untyped(const Compiler *compiler, const Node *node)
{
    return binding_is_untyped(compiler->planner, compiler->binding, node, compiler->indexes.items[0]);
}

/* How to read the untyped cells among the node's arguments from `first` on: in the type of the earliest typed
 * argument. */
static FieldUse use_among(Compiler *compiler, const Node *node, size_t first)
{
    BuildContext context = context_at(compiler, node);
    bool has_untyped = false;
    for (size_t i = first; i < node->arg_count; i++)
        has_untyped |= is_untyped(compiler, node->args[i]);
    for (size_t i = first; has_untyped && i < node->arg_count; i++) {
        Term term =
            is_untyped(compiler, node->args[i]) ? term_null(&context) : compile(compiler, node->args[i], USE_NUMBER);
        term = quoted_text_has_slashes(term) ? term : term_read_time(&context, term);
        if (term_type(&context, term) == TYPE_STRING)
            return USE_TEXT;
        if (!term.is_null)
            return term.is_time == VALUE_TRUE ? USE_TIME : term.is_time ? USE_NUMBER_OR_TIME : USE_NUMBER;
    }
    return USE_NUMBER_OR_TIME;
}

static Term truth_of(Compiler *compiler, const Node *node)
{
    BuildContext context = context_at(compiler, node);
    return term_truth(&context, compile(compiler, node, USE_NUMBER));
}

/* A term that is good only for its validity. An untyped cell is not parsed, so it may hold any text. */
static Term presence_of(Compiler *compiler, const Node *node)
{
    return compile(compiler, node, USE_PRESENCE);
}

static Term compile_field(Compiler *compiler, const Node *node, FieldUse use)
{
    BuildContext context = context_at(compiler, node);
    Planner *planner = compiler->planner;
    const Reference *reference = &compiler->binding->references[node->number];
    if (reference->parameter && compiler->parameters) /* only an operator or a recurrence binds parameters */
        return compiler->parameters[reference->parameter - 1];
    /* Allowing for both times and numbers would add many steps to each record of a recurrence. */
    if (use == USE_NUMBER_OR_TIME && compiler->binding->is_recurrence && reference->fields.count)
        use = planner_use_like_first_value(planner, reference->fields);
    if (binding_is_null(compiler->binding, node))
        return term_null(&context);
    if (!reference->fields.count)
        return term_of(program_constant(context.program, TYPE_F64, &(F64){M_PI}));
    const Definition *definition = planner->fields.traits[reference->fields.items[0]].definition;
    if (definition && definition->keeps_type && planner->fields.leaves[reference->fields.items[0]].type == TYPE_CHAR)
        return term_refuse(&context, "the xor of text cannot be used in an expression");
    if (!reference->computed)
        return planner_load(planner, fields_pick(planner, reference->fields, compiler->indexes), use);
    Term flat_index = {0};
    for (size_t i = 0, computed = 0; i < node->arg_count; i++) {
        if (node_integer(node->args[i], &(int64_t){0}))
            continue;
        BuildContext subscript = context_at(compiler, node->args[i]);
        Term index = term_index(&subscript, compile(compiler, node->args[i], USE_NUMBER), reference->extents[computed]);
        if (computed) {
            Value extent = program_constant(context.program, TYPE_I64, &reference->extents[computed]);
            Value passed = program_binary(context.program, OP_MUL, flat_index.value, extent);
            index =
                term_from(&context, program_binary(context.program, OP_ADD, passed, index.value), flat_index, index);
        }
        flat_index = index;
        computed++;
    }
    return term_element(&context, planner_load(planner, reference->fields, use), flat_index);
}

static Term compile_neighbour(Compiler *compiler, const Node *node, FieldUse use)
{
    BuildContext context = context_at(compiler, node);
    Planner *planner = compiler->planner;
    int64_t distance = 1;
    if (node->arg_count > 1 && (!node_integer(node->args[1], &distance) || distance < 0 || distance > MAX_DISTANCE))
        return term_refuse(&context, "the distance must be a constant from 0 to %d", MAX_DISTANCE);
    if (binding_is_of_runs(compiler->binding, node))
        return term_refuse(&context, "prev and next cannot see other runs; pipe the runs into another seam");
    Term own = compile(compiler, node->args[0], use);
    if (compiler->binding->references[node->args[0]->number].parameter)
        return distance == 1 ? own : term_refuse(&context, "a recurrence can look back only one record");
    int64_t shift = node->kind == NODE_PREV ? -distance : distance;
    if (!shift)
        return own;
    own = plan_staged(planner, &context, term_unshifted(own, &shift));
    Value reaches =
        planner->boundaries.stop_neighbours ? plan_same_run(planner, shift) : program_exists(context.program, shift);
    return term_neighbour(&context, own, shift, reaches);
}

/* Two untyped cells are equal as numbers if both are numbers, and otherwise as text. */
static Term compare_cells(Compiler *compiler, const Node *node)
{
    BuildContext context = context_at(compiler, node);
    Term a = compile(compiler, node->args[0], USE_NUMBER_IF_ANY),
         b = compile(compiler, node->args[1], USE_NUMBER_IF_ANY);
    Term numbers = term_compare(&context, node->kind, a, b), left = compile(compiler, node->args[0], USE_TEXT);
    Term texts = term_compare(&context, node->kind, left, compile(compiler, node->args[1], USE_TEXT));
    if (!planner_ok(compiler->planner))
        return texts;
    for (size_t side = 0; side < 2; side++) {
        NodeKind other = node->args[1 - side]->kind;
        if (node->args[side]->kind == NODE_FIELD && (other == NODE_PREV || other == NODE_NEXT))
            note_clocks_as_text(compiler->planner, compiler->binding->references[node->args[side]->number].fields);
    }
    /* Two integers past 64 bits are most likely ids, which rounding must not make equal. */
    Value a_is_long = program_unary(context.program, OP_IS_LOST, a.value);
    Value both_long = flag_and(&context, a_is_long, program_unary(context.program, OP_IS_LOST, b.value));
    texts.value = program_select(context.program, flag_and(&context, numbers.present, flag_not(&context, both_long)),
                                 numbers.value, texts.value);
    return texts;
}

/* Prepares what is to be said of an ordering of untyped cells that may not be read as was meant. */
static void check_ordering(Compiler *compiler, const Node *node, Term left, Term right)
{
    Planner *planner = compiler->planner;
    BuildContext context = context_at(compiler, node);
    size_t origins[2], count = 0;
    for (size_t i = 0; i < 2; i++) {
        if (!is_untyped(compiler, node->args[i]))
            continue;
        const char *note = check_quoted_date(&context, planner->request->input.text.time_format, i ? left : right);
        if (note)
            planner_note(planner, VALUE_TRUE, note);
        origins[count++] = compiler->binding->origins[node->args[i]->number];
    }
    if (count == 2 && origins[0] != NO_FIELD && origins[1] != NO_FIELD)
        advise_text_order(planner, (FieldList){origins, origins[0] == origins[1] ? 1 : 2});
}

/* A duration is in seconds. If the node has one, notes a column beside it that counts in a finer unit. Multiplying by a
 * duration is how such a column is put in seconds. */
static void check_durations(Compiler *compiler, const Node *node)
{
    NodeKind kind = node->kind;
    bool relates = node_is_comparison(kind) || kind == NODE_ADD || kind == NODE_SUBTRACT || kind == NODE_DIVIDE ||
                   kind == NODE_MODULO || kind == NODE_FLOOR || kind == NODE_CEIL;
    for (size_t i = 0; relates && node->arg_count == 2 && i < 2; i++) {
        size_t beside = compiler->binding->origins[node->args[!i]->number];
        if (node->args[i]->is_duration && beside != NO_FIELD)
            note_fine_counts(compiler->planner, beside);
    }
}

static Term compile_comparison(Compiler *compiler, const Node *node)
{
    BuildContext context = context_at(compiler, node);
    if ((node->kind == NODE_EQUAL || node->kind == NODE_UNEQUAL) && is_untyped(compiler, node->args[0]) &&
        is_untyped(compiler, node->args[1]))
        return compare_cells(compiler, node);
    bool beside_null =
        binding_is_null(compiler->binding, node->args[0]) || binding_is_null(compiler->binding, node->args[1]);
    FieldUse use = beside_null ? USE_TEXT : use_among(compiler, node, 0);
    Term left = compile(compiler, node->args[0], use), right = compile(compiler, node->args[1], use);
    if (node->kind != NODE_EQUAL && node->kind != NODE_UNEQUAL)
        check_ordering(compiler, node, left, right);
    return term_compare(&context, node->kind, left, right);
}

/* Appends the conditions that `or` joins in the node, however they are bracketed. */
static void list_alternatives(Compiler *compiler, const Node *node, Term **terms, size_t *count)
{
    Planner *planner = compiler->planner;
    for (const Node **argument = node->args; argument < node->args + node->arg_count; argument++) {
        if ((*argument)->kind != NODE_OR) {
            *ARENA_PUSH(planner->arena, *terms, *count) = truth_of(compiler, *argument);
            continue;
        }
        planner->size.depth++;
        list_alternatives(compiler, *argument, terms, count);
        planner->size.depth--;
    }
}

static Term compile_or(Compiler *compiler, const Node *node)
{
    BuildContext context = context_at(compiler, node);
    Term *terms = NULL;
    size_t count = 0;
    list_alternatives(compiler, node, &terms, &count);
    return term_any(&context, terms, count);
}

static Term compile_if(Compiler *compiler, const Node *node, FieldUse use)
{
    BuildContext context = context_at(compiler, node);
    Term condition = truth_of(compiler, node->args[0]), chosen = compile(compiler, node->args[1], use);
    Term result = term_choose(&context, flag_and(&context, condition.present, condition.value), chosen,
                              compile(compiler, node->args[2], use));
    result.checks = checks_merge(&context, condition.checks, result.checks, VALUE_TRUE);
    return result;
}

/* Compiles all the node's arguments. If any may be a time, quoted text among them is read as a time too. */
static Term *compile_peers(Compiler *compiler, const Node *node, FieldUse use)
{
    BuildContext context = context_at(compiler, node);
    Term *terms = ARENA_NEW(compiler->planner->arena, Term, node->arg_count);
    bool has_time = false;
    for (size_t i = 0; i < node->arg_count; i++)
        has_time |= (terms[i] = compile(compiler, node->args[i], use)).is_time != VALUE_FALSE;
    for (size_t i = 0; has_time && i < node->arg_count; i++)
        terms[i] = term_read_time(&context, terms[i]);
    return terms;
}

static Term compile_coalesce(Compiler *compiler, const Node *node, FieldUse use)
{
    BuildContext context = context_at(compiler, node);
    Term *terms = compile_peers(compiler, node, use), rest = terms[node->arg_count - 1];
    for (size_t i = node->arg_count - 1; i--;) {
        Term presence = presence_of(compiler, node->args[i]);
        rest = term_choose(&context, presence.present, terms[i], rest);
        rest.checks = checks_merge(&context, presence.checks, rest.checks, VALUE_TRUE);
    }
    return rest;
}

static Term compile_extreme(Compiler *compiler, const Node *node)
{
    BuildContext context = context_at(compiler, node);
    Term *terms = compile_peers(compiler, node, use_among(compiler, node, 0));
    /* Two constants would make a signed i64, which a u64 after them may not fit. So they do not meet first. */
    size_t first = 0;
    while (first + 1 < node->arg_count && terms[first].literal)
        first++;
    first = first > 1 && term_type(&context, terms[first]) == TYPE_U64 ? first : 0;
    Term best = terms[first];
    for (size_t i = 0; i < node->arg_count; i++)
        if (i != first)
            best = term_extreme(&context, node->kind == NODE_MIN ? OP_MIN : OP_MAX, best, terms[i]);
    return best;
}

static Term compile_arithmetic(Compiler *compiler, const Node *node)
{
    BuildContext context = context_at(compiler, node);
    NodeKind kind = node->kind;
    bool is_sum = kind == NODE_ADD || kind == NODE_SUBTRACT, has_step = kind == NODE_FLOOR || kind == NODE_CEIL;
    if (node->arg_count == 1)
        return term_function(&context, kind, compile(compiler, node->args[0], USE_NUMBER));
    bool has_months = node->args[1]->step_unit == STEP_OF_MONTHS;
    Term left = compile(compiler, node->args[0],
                        has_months           ? USE_TIME
                        : is_sum || has_step ? USE_NUMBER_OR_TIME
                                             : USE_NUMBER);
    bool takes_time = is_sum && (kind == NODE_ADD) != (term_read_time(&context, left).is_time == VALUE_TRUE);
    takes_time |= is_sum && left.is_time > VALUE_TRUE;
    Term right = compile(compiler, node->args[1], takes_time ? USE_NUMBER_OR_TIME : USE_NUMBER);
    if (has_step && left.is_time == VALUE_TRUE)
        compiler->planner->notes.uses_calendar |=
            has_months || !right.literal || step_depends_on_zone(strtod(right.literal, NULL));
    return has_step ? term_multiple(&context, kind, left, right) : term_arithmetic(&context, kind, left, right);
}

static Term compile_afresh(Compiler *compiler, const Node *node, FieldUse use)
{
    BuildContext context = context_at(compiler, node);
    Term first;
    switch (node->kind) {
    case NODE_CALL:
        compiler->planner->notes.uses_calendar |= node->function->takes_time;
        return function_apply(&context, compile_peers(compiler, node,
                                                      node->function->takes_text   ? USE_TEXT
                                                      : node->function->takes_time ? USE_TIME
                                                                                   : USE_NUMBER));
    case NODE_NUMBER:
        first = term_number(&context, node->text);
        first.is_duration = node->is_duration;
        first.step_unit = node->step_unit;
        return first;
    case NODE_TEXT:
        return plan_quoted_text(&context, compiler->planner->request->input.text.time_format, node->text);
    case NODE_TRUE:
    case NODE_FALSE:
        return (Term){node->kind == NODE_TRUE, VALUE_TRUE, .literal = node->kind == NODE_TRUE ? "1" : "0",
                      .is_constant = true};
    case NODE_FIELD:
        return compile_field(compiler, node, use);
    case NODE_READ_NUMBER:
    case NODE_READ_SECONDS:
    case NODE_READ_TIME:
        return compile_reading(compiler->planner, &context, compiler->binding, compiler->indexes);
    case NODE_ROW:
        return term_of(binding_is_of_runs(compiler->binding, node) ? compiler->planner->names.run_start
                                                                   : program_row(context.program));
    case NODE_AGGREGATE:
    case NODE_DELTA:
    case NODE_CHANGED:
        return compile_running(compiler, node, use);
    case NODE_PREV:
    case NODE_NEXT:
        return compile_neighbour(compiler, node, use);
    case NODE_OR:
        return compile_or(compiler, node);
    case NODE_AND:
        first = truth_of(compiler, node->args[0]);
        return term_connect(&context, NODE_AND, first, truth_of(compiler, node->args[1]));
    case NODE_NOT:
        first = truth_of(compiler, node->args[0]);
        return term_from(&context, flag_not(&context, first.value), first, first);
    case NODE_ISNULL:
        first = presence_of(compiler, node->args[0]);
        return (Term){flag_not(&context, first.present), VALUE_TRUE, .checks = first.checks};
    case NODE_IF:
        return compile_if(compiler, node, is_untyped(compiler, node) ? use : use_among(compiler, node, 1));
    case NODE_COALESCE:
        return compile_coalesce(compiler, node, is_untyped(compiler, node) ? use : use_among(compiler, node, 0));
    case NODE_MIN:
    case NODE_MAX:
        return compile_extreme(compiler, node);
    default:
        return node_is_comparison(node->kind) ? compile_comparison(compiler, node) : compile_arithmetic(compiler, node);
    }
}

static Term compile(Compiler *compiler, const Node *node, FieldUse use)
{
    Planner *planner = compiler->planner;
    BuildContext context = context_at(compiler, node);
    use = is_untyped(compiler, node) ? use : USE_NUMBER;
    const Term **known = &compiler->compiled[node->number][use];
    if (*known)
        return **known;
    if (!planner_is_within_limits(planner, &context))
        return term_null(&context);
    Term *term = ARENA_NEW(planner->arena, Term, 1);
    planner->size.depth++;
    *term = compile_afresh(compiler, node, use);
    planner->size.depth--;
    check_durations(compiler, node);
    return planner_is_within_limits(planner, &context) ? *(*known = term) : term_null(&context);
}

Term compile_node(Compiler *compiler, const Node *node, FieldUse use)
{
    return compile(compiler, node, use);
}

static Term load(Planner *planner, const Definition *self, FieldList indexes, FieldUse use)
{
    const Binding *binding = self->context;
    const Expression *expression = binding->expression;
    Compiler compiler = {planner, binding, indexes,
                         .compiled = arena_alloc(planner->arena, expression->node_count, sizeof *compiler.compiled)};
    if (binding->is_recurrence)
        return compile_running(&compiler, NULL, use);
    return binding->is_condition ? truth_of(&compiler, expression->root) : compile(&compiler, expression->root, use);
}

static bool passes_cells_on(const Planner *planner, const Definition *self, size_t index)
{
    const Binding *binding = self->context;
    return !binding->is_condition && !binding->is_recurrence &&
           binding_is_untyped(planner, binding, binding->expression->root, index);
}

Term compile_operator(Planner *planner, const Binding *binding, const Term *arguments, IntegerRule integers)
{
    const Expression *expression = binding->expression;
    Compiler compiler = {planner,
                         binding,
                         {ARENA_NEW(planner->arena, size_t, 1), 1},
                         arena_alloc(planner->arena, expression->node_count, sizeof *compiler.compiled),
                         arguments,
                         integers};
    return compile(&compiler, expression->root, USE_NUMBER_OR_TIME);
}

FieldList define_expression(Planner *planner, const Binding *binding)
{
    Definition definition = {.load = load, .is_untyped = passes_cells_on, .context = binding};
    FieldList fields = planner_define(planner, definition, binding->arrays, binding->array_count);
    size_t root = binding->expression->root->number;
    for (size_t i = 0; i < fields.count; i++) {
        planner->fields.traits[fields.items[i]].origin = binding->origins[root];
        planner->fields.traits[fields.items[i]].has_step = binding->references[root].has_step;
    }
    return fields;
}

FieldList define_named(Planner *planner, const Binding *binding, const char *name)
{
    FieldList fields = define_expression(planner, binding);
    for (size_t i = 0; i < fields.count; i++) {
        planner->fields.leaves[fields.items[i]].name =
            binding->array_count ? arena_printf(planner->arena, "%s[%zu]", name, i) : name;
        planner->fields.traits[fields.items[i]].given_name = name;
    }
    return fields;
}
