#include "plan/binder/binding.h"

#include "expression/functions.h"
#include "plan/notes/step_note.h"

#include <stdlib.h>

static bool is_known(Planner *planner, const char *name)
{
    return scopes_find(planner->arena, planner->names.scopes, SCOPE_COUNT, name, &(FieldList){0}) != FIELD_UNKNOWN;
}

/* How many elements the array has; 0 if there is none. */
static size_t extent_of(Planner *planner, const char *array)
{
    FieldList leaves = {0};
    size_t least = 0, most = 0;
    if (scopes_find(planner->arena, planner->names.scopes, SCOPE_COUNT, array, &leaves) == FIELD_FOUND)
        most = leaves.count == 1 ? planner->fields.count
                                 : leaves.count; /* the one match may be a single field that has the array's name */
    while (least < most) {
        size_t middle = most - (most - least) / 2;
        if (is_known(planner, arena_printf(planner->arena, "%s[%zu]", array, middle - 1)))
            least = middle;
        else
            most = middle - 1;
    }
    return least;
}

/* Finds the extent of each computed subscript, and checks that each constant subscript is in range. */
static bool measure_subscripts(Planner *planner, const Node *node, Explanation explanation, Reference *reference)
{
    reference->extents = ARENA_NEW(planner->arena, size_t, node->arg_count);
    for (size_t i = 0; i < node->arg_count; i++) {
        Node prefix = *node;
        prefix.arg_count = i;
        const char *array = node_field_name(planner->arena, &prefix, NULL);
        size_t extent = extent_of(planner, array);
        int64_t index;
        if (!extent)
            return planner_find_name(planner, array, explanation, &(FieldList){0}) &&
                   fail(planner->err, ERROR_USAGE, "%s is not an array", quoted(array).text);
        bool is_integer = node_integer(node->args[i], &index);
        if (!is_integer && node->args[i]->kind != NODE_NUMBER)
            reference->extents[reference->computed++] = extent;
        else if (!is_integer || index < 0 || (size_t)index >= extent)
            return fail(planner->err, ERROR_USAGE, "index %s is out of range: %s has elements 0 to %zu",
                        is_integer ? arena_printf(planner->arena, "%lld", (long long)index) : node->args[i]->text,
                        quoted(array).text, extent - 1);
    }
    return true;
}

/* Lists the field for each combination of the computed subscripts, in row-major order. */
static bool find_candidates(Planner *planner, const Node *node, Explanation explanation, Reference *reference)
{
    size_t *indices = ARENA_NEW(planner->arena, size_t, reference->computed);
    FieldList *fields = &reference->fields;
    for (size_t turning = 1; turning;) {
        const char *name = node_field_name(planner->arena, node, indices);
        size_t count = fields->count;
        if (!planner_find_name(planner, name, explanation, fields))
            return false;
        if (fields->count != count + 1 ||
            planner->fields.traits[fields->items[count]].kind != planner->fields.traits[fields->items[0]].kind)
            return fail(planner->err, ERROR_USAGE,
                        "a computed index must pick among single values of one type, unlike %s", quoted(name).text);
        for (turning = reference->computed; turning && ++indices[turning - 1] == reference->extents[turning - 1];
             turning--)
            indices[turning - 1] = 0;
    }
    return true;
}

static bool has_computed_subscript(const Node *node)
{
    for (size_t i = 0; i < node->arg_count; i++)
        if (node->args[i]->kind != NODE_NUMBER && !node_integer(node->args[i], &(int64_t){0}))
            return true;
    return false;
}

static int element_order(const void *left, const void *right, void *leaves)
{
    return strverscmp(((const Leaf *)leaves)[*(const size_t *)left].name,
                      ((const Leaf *)leaves)[*(const size_t *)right].name);
}

/* Sorts an array's elements by index. Text input may have the columns in any order, such as v[1], v[10], v[2]. */
static void sort_elements(Planner *planner, FieldList fields)
{
    const char *first = planner->fields.leaves[fields.items[0]].name;
    size_t stem = (size_t)(field_subscript(first) - first);
    for (size_t i = 0; i < fields.count; i++) {
        const char *name = planner->fields.leaves[fields.items[i]].name;
        if (field_subscript(name) != name + stem || !name[stem] || strncmp(name, first, stem) != 0)
            return;
    }
    qsort_r(fields.items, fields.count, sizeof *fields.items, element_order, planner->fields.leaves);
}

/* Puts `fields`, the members of the record `name`, in the order of the record `model`. False unless both have the same
 * members. */
static bool order_like(Planner *planner, const char *model, const char *name, FieldList fields)
{
    Scope *input = &planner->names.scopes[SCOPE_INPUT];
    FieldList members = {0}, paired = {0};
    scopes_find(planner->arena, input, 1, model, &members);
    for (size_t i = 0; members.count == fields.count && i < members.count && paired.count == i; i++) {
        const char *whole = planner->fields.leaves[members.items[i]].name;
        if (strlen(whole) <= strlen(model))
            return false;
        scopes_find(planner->arena, input, 1, arena_printf(planner->arena, "%s%s", name, whole + strlen(model)),
                    &paired);
    }
    if (!paired.count || paired.count != fields.count)
        return false;
    memcpy(fields.items, paired.items, fields.count * sizeof *fields.items);
    return true;
}

/* Named files may have the same columns in different orders. Each file takes the order of the earliest that has them
 * all. */
static void order_like_earlier_file(Planner *planner, const char *name, FieldList fields)
{
    const InputRequest *files = planner->request->input.members;
    size_t field = fields.items[0];
    if (fields.count == 1 || !files || field >= planner->fields.input_count)
        return;
    size_t own = reader_input_of(planner->reader, &field);
    for (size_t earlier = 0; earlier < own; earlier++)
        if (files[earlier].name && order_like(planner,
                                              arena_printf(planner->arena, "%s%s", files[earlier].name,
                                                           name + strnlen(name, strlen(files[own].name))),
                                              name, fields))
            return;
}

static bool bind_field(Planner *planner, const Node *node, Explanation explanation, Binding *binding)
{
    Reference *reference = &binding->references[node->number];
    const char *name = node_field_name(planner->arena, node, NULL);
    bool is_found = is_known(planner, name);
    reference->is_key &= is_found && !has_computed_subscript(node);
    if (!is_found && (node_is_word(node, "null") || node_is_word(node, "pi")))
        return true;
    if ((!is_found || has_computed_subscript(node)) && !measure_subscripts(planner, node, explanation, reference))
        return false;
    if (reference->computed)
        return find_candidates(planner, node, explanation, reference);
    if (!planner_find_name(planner, name, explanation, &reference->fields))
        return false;
    FieldList fields = reference->fields;
    if (reference->is_key)
        return true;
    order_like_earlier_file(planner, name, fields);
    sort_elements(planner, fields);
    if (fields.count > 1 && binding->width && binding->width != fields.count)
        return fail(planner->err, ERROR_USAGE, "%s has %zu elements, but what comes before has %zu", quoted(name).text,
                    fields.count, binding->width);
    if (fields.count > 1)
        binding->width = fields.count;
    /* An array of one element is still an array. */
    const Leaf *only = &planner->fields.leaves[fields.items[0]];
    if (fields.count > 1 ||
        field_find_leaf(&(FieldIndex){.leaves = only, .count = 1, .sorted = &only}, name, &(size_t){0}) != FIELD_FOUND)
        *ARENA_PUSH(planner->arena, binding->arrays, binding->array_count) = fields;
    return true;
}

/* Whether the node is the right side of == or !=, where a bare word is often meant as text. */
static bool is_compared_with(const Expression *expression, const Node *node)
{
    const Node *next = node->number + 1 < expression->node_count ? expression->nodes[node->number + 1] : NULL;
    return next && (next->kind == NODE_EQUAL || next->kind == NODE_UNEQUAL);
}

/* Tells each node what its parents mean for it. */
static void mark_arguments(Binding *binding)
{
    for (size_t i = binding->expression->node_count; i--;) {
        const Node *node = binding->expression->nodes[i];
        for (size_t index = 0; index < node->arg_count; index++) {
            const Node *argument = node->args[index];
            Reference *reference = &binding->references[argument->number];
            reference->is_in_run_aggregate = binding->references[i].is_in_run_aggregate || node_covers_run(node);
            reference->parent = node;
            reference->enclosing = node->kind == NODE_PREV || node->kind == NODE_NEXT || node_is_running(node->kind) ||
                                           node_reads_cells(node->kind)
                                       ? node
                                       : binding->references[i].enclosing;
            reference->is_key = node->kind == NODE_CHANGED && argument->kind == NODE_FIELD;
        }
    }
}

/* Refuses a call that needs records where there are runs. */
static bool check_running_call(Planner *planner, const Binding *binding, const Node *call)
{
    return node_covers_run(call) || !binding_is_of_runs(binding, call) ||
           fail(planner->err, ERROR_USAGE, "%s cannot see other runs; pipe the runs into another seam",
                call->function->name);
}

static bool bind_node(Planner *planner, const Node *node, Explanation explanation, Binding *binding)
{
    if (node->kind != NODE_FIELD)
        return !node_is_running(node->kind) || check_running_call(planner, binding, node);
    if (binding_is_of_runs(binding, node) == binding->is_of_runs)
        return bind_field(planner, node, explanation, binding);
    Names of_runs = planner->names;
    planner->names = *of_runs.of_records;
    bool is_bound = bind_field(planner, node, explanation, binding);
    *of_runs.of_records = planner->names;
    planner->names = of_runs;
    return is_bound;
}

/* The origin of a node whose arguments have theirs. */
static size_t origin_of(const Planner *planner, const Binding *binding, const Node *node)
{
    FieldList fields = binding->references[node->number].fields;
    switch (node->kind) {
    case NODE_FIELD:
        return fields.count ? planner->fields.traits[fields.items[0]].origin : NO_FIELD;
    case NODE_SUBTRACT:
    case NODE_ADD:
    case NODE_MIN:
    case NODE_MAX:
    case NODE_COALESCE:
    case NODE_NEGATE:
    case NODE_ABS:
    case NODE_PREV:
    case NODE_NEXT:
    case NODE_DELTA:
        return binding->origins[node->args[0]->number];
    default:
        return NO_FIELD;
    }
}

size_t parameter_number(Arena *arena, const Node *node, NameList parameters)
{
    const char *name = node->kind == NODE_FIELD && parameters.count ? node_field_name(arena, node, NULL) : NULL;
    for (size_t i = 0; name && i < parameters.count; i++)
        if (strcmp(name, parameters.names[i]) == 0)
            return i + 1;
    return 0;
}

/* Whether the node is what a `prev` looks back at. */
static bool is_looked_back_at(const Binding *binding, const Node *node)
{
    const Node *parent = binding->references[node->number].parent;
    return parent && parent->kind == NODE_PREV && parent->args[0] == node;
}

/* A parameter has a value only for the record in hand, so no call may look at it in other records. */
static bool bind_parameter(Planner *planner, const Node *node, bool is_own_name, Binding *binding)
{
    const Node *whole = is_own_name ? binding->references[node->number].parent : node,
               *call = binding->references[whole->number].enclosing;
    binding->is_recurrence = is_own_name;
    if (!call)
        return true;
    const char *name = node_field_name(planner->arena, node, NULL);
    return is_own_name
               ? fail(planner->err, ERROR_USAGE,
                      "prev(%s) cannot go within %s, since %s is still being computed; a later -e may use it so", name,
                      call->function->name, name)
               : fail(planner->err, ERROR_USAGE, "%s cannot go within %s", name, call->function->name);
}

/* With `is_own_name`, the one parameter is the name of a let, and counts only as the argument of `prev`. */
static Binding *bind(Planner *planner, const Expression *expression, Explanation explanation, NameList parameters,
                     bool is_own_name)
{
    Binding *binding = ARENA_NEW(planner->arena, Binding, 1);
    binding->expression = expression;
    binding->references = ARENA_NEW(planner->arena, Reference, expression->node_count);
    binding->origins = ARENA_NEW(planner->arena, size_t, expression->node_count);
    binding->is_of_runs = planner->names.are_of_runs;
    mark_arguments(binding);
    for (size_t i = 0; i < expression->node_count && planner_ok(planner); i++) {
        const Node *node = expression->nodes[i];
        size_t parameter = binding->references[i].parameter =
            is_own_name && !is_looked_back_at(binding, node) ? 0 : parameter_number(planner->arena, node, parameters);
        if (parameter ? bind_parameter(planner, node, is_own_name, binding)
                      : bind_node(planner, node, explanation, binding)) {
            binding->origins[i] = origin_of(planner, binding, node);
            binding->references[i].has_step = node_has_step(planner, binding, node);
            continue;
        }
        if (is_compared_with(expression, node) && !node->arg_count && !is_known(planner, node->text))
            error_append(planner->err, "; text goes in double quotes");
        expression_locate(expression, node->at, planner->err);
    }
    return planner_ok(planner) ? binding : NULL;
}

Binding *bind_expression(Planner *planner, const Expression *expression, Explanation explanation)
{
    return bind(planner, expression, explanation, (NameList){0}, false);
}

Binding *bind_let(Planner *planner, const Expression *expression, const char *name, Explanation explanation)
{
    return bind(planner, expression, explanation, (NameList){&name, !is_known(planner, name)}, true);
}

Binding *bind_operator(Planner *planner, const Expression *expression, NameList parameters)
{
    return bind(planner, expression, EXPLAIN_FULLY, parameters, false);
}

bool binding_is_null(const Binding *binding, const Node *node)
{
    return node->kind == NODE_FIELD && !binding->references[node->number].fields.count && node_is_word(node, "null");
}

bool binding_is_untyped(const Planner *planner, const Binding *binding, const Node *node, size_t index)
{
    if (node->kind == NODE_FIELD) {
        const Reference *reference = &binding->references[node->number];
        FieldList fields = reference->fields;
        return fields.count &&
               planner->fields.traits[fields.items[fields.count == 1 || reference->computed ? 0 : index]].is_untyped;
    }
    if (node->kind == NODE_PREV || node->kind == NODE_NEXT)
        return binding_is_untyped(planner, binding, node->args[0], index);
    const Aggregate *aggregate = node->kind == NODE_AGGREGATE ? node->function->aggregate : NULL;
    if (aggregate && (aggregate->takes == TAKES_ANYTHING || aggregate->second == SECOND_RESULT))
        return binding_is_untyped(planner, binding, node->args[aggregate->second == SECOND_RESULT], index);
    bool any = false;
    for (size_t i = node->kind == NODE_IF;
         (node->kind == NODE_IF || node->kind == NODE_COALESCE) && i < node->arg_count; i++) {
        if (!binding_is_null(binding, node->args[i]) && !binding_is_untyped(planner, binding, node->args[i], index))
            return false;
        any |= !binding_is_null(binding, node->args[i]);
    }
    return any;
}
