#include "commands/operands.h"

#include "formats/text/cell_value.h"
#include "plan/notes/step_note.h"

/* Finds every column of numbers but the keys. An untyped column counts if its first value is a number. */
static bool default_fields(Planner *planner, TextRule text_rule, FieldList *fields)
{
    size_t count = planner->fields.input_count;
    bool *is_candidate = memset(ARENA_NEW(planner->arena, bool, planner->fields.count), true, count),
         has_untyped = false, has_values = false;
    for (size_t i = 0; i < planner->boundaries.keys.count; i++)
        is_candidate[planner->boundaries.keys.items[i]] = false;
    for (size_t field = 0; field < count; field++)
        has_untyped |= planner->fields.traits[field].is_untyped && is_candidate[field];
    Error problem = {0};
    ColumnSample *samples = has_untyped ? planner_sample(planner, is_candidate, &problem) : NULL;
    if (!planner_ok(planner))
        return false;
    for (size_t field = 0; field < count; field++) {
        const Leaf *leaf = &planner->fields.leaves[field];
        bool is_sampled = samples && planner->fields.traits[field].is_untyped;
        has_values |= !samples || samples[field].has_value;
        if (is_candidate[field] &&
            (is_sampled ? samples[field].starts_with_number : !type_is_text(leaf->type) && !leaf->unit))
            *ARENA_PUSH(planner->arena, fields->items, fields->count) = field;
    }
    for (size_t i = 0; i < fields->count; i++)
        is_candidate[fields->items[i]] = false;
    plan_left_out(planner, is_candidate, *fields, text_rule == TEXT_TAKEN && planner->request->command.replace);
    if (fields->count || !(problem.kind || has_values))
        return true;
    *planner->err = problem;
    if (!problem.kind)
        error_set(planner->err, ERROR_USAGE, "%s found no column of numbers%s; name one with -f%s",
                  planner->command->usage.name, planner->boundaries.keys.count ? " but the keys" : "",
                  samples ? ", or see --skip, -d, --decimal-comma and --thousands" : "");
    if (!problem.kind && planner->reader->header_advice)
        error_append(planner->err, "%s", planner->reader->header_advice);
    return false;
}

bool check_operands(Planner *planner, TextRule text_rule, FieldList fields)
{
    const Request *request = planner->request;
    for (size_t i = 0; i < fields.count; i++) {
        const Leaf *leaf = &planner->fields.leaves[fields.items[i]];
        bool is_input = fields.items[i] < planner->fields.input_count;
        bool has_bytes =
            is_input && format_is_binary(request->input.format) && format_is_binary(request->output.format);
        if (type_is_text(leaf->type) && text_rule != TEXT_TAKEN && !(text_rule == TEXT_AS_BYTES && has_bytes))
            return fail(planner->err, ERROR_USAGE,
                        "column %s is text, and %s needs numbers; to find where it changes, use flags -k",
                        quoted(leaf->name).text, planner->command->usage.name);
        if (request->command.replace && !is_input)
            return fail(planner->err, ERROR_USAGE, "--replace: %s is computed, so it has no place in the record",
                        quoted(leaf->name).text);
    }
    return true;
}

bool plan_operands(Planner *planner, TextRule text_rule, FieldList *fields, FieldList *families)
{
    NameList names = planner->request->command.fields;
    return planner_find(planner, names, fields, families) &&
           (names.count || default_fields(planner, text_rule, fields)) && check_operands(planner, text_rule, *fields);
}

Term plan_initial_totals(Planner *planner, const BuildContext *context, FieldList fields, Term term)
{
    Program *program = planner->program;
    if (!planner->command->before_starts_folds || !planner->request->command.before ||
        fields.items[0] >= planner->fields.input_count || leaf_is_untyped(&planner->fields.leaves[fields.items[0]]))
        return term;
    ScalarType type = term_type(context, term);
    Leaf total = {.type = type_is_float(type) ? TYPE_F64 : type == TYPE_U64 ? TYPE_U64 : TYPE_I64};
    U64 *totals = ARENA_NEW(planner->arena, U64, fields.count);
    for (size_t i = 0; i < fields.count && planner_ok(planner); i++) {
        const char *text = planner->edge_values[SIDE_BEFORE][fields.items[i]];
        bool is_missing =
            text && planner->fields.traits[fields.items[i]].is_cell && cell_means_missing(text, strlen(text));
        planner->fields.traits[fields.items[i]].has_initial_total = true;
        if (text && !is_missing && !cell_parse_argument(&total, NULL, text, &totals[i], planner->err)) {
            error_in_column(planner->err, context->columns[i]);
            error_prepend(planner->err, "--before: ");
        }
    }
    Value initial = program_constants(program, total.type, totals, (uint32_t)fields.count);
    term.value = program_select(program, planner->is_counted, program_cast(program, term.value, total.type), initial);
    return term;
}

Term plan_load_bits(Planner *planner, FieldList fields)
{
    const Leaf *leaf = &planner->fields.leaves[fields.items[0]];
    if (leaf->type != TYPE_CHAR) {
        BuildContext context = planner_context(planner, fields);
        bool sees_nat = leaf->has_nat && !request_replaces_bytes(planner->request);
        Term term = planner_load(planner, fields, sees_nat ? USE_NUMBER : USE_BITS);
        if (leaf->unit)
            return (Term){term.value, term.present, .checks = term.checks};
        term = term_quantity(&context, term);
        return term_type(&context, term) == TYPE_NUMBER ? term_narrowed(&context, term, TYPE_I64) : term;
    }
    uint32_t width = leaf->size * (uint32_t)fields.count, *offsets = ARENA_NEW(planner->arena, uint32_t, width);
    for (uint32_t byte = 0; byte < width; byte++)
        offsets[byte] = planner->fields.leaves[fields.items[byte / leaf->size]].offset + byte % leaf->size;
    return term_of(program_load(
        planner->program, (Operand){TYPE_U8, 1, false, offsets, fields.items, fields.count, false, false}, width));
}

Value plan_has_value(Planner *planner, const BuildContext *context, FieldList fields)
{
    return term_has_cell_value(context, planner_load(planner, fields, USE_PRESENCE),
                               planner->fields.traits[fields.items[0]].is_untyped);
}

AggregateOperands plan_aggregate_operands(Planner *planner, const BuildContext *context, const Aggregate *aggregate,
                                          FieldList fields, FieldUse use)
{
    if (aggregate_adds_up(aggregate))
        note_fields_added_up(planner, fields);
    Term x = aggregate_operand(context, aggregate, planner_load(planner, fields, aggregate_use(aggregate, use)));
    return (AggregateOperands){x, .has_value = aggregate->takes == TAKES_PRESENCE
                                                   ? plan_has_value(planner, context, fields)
                                                   : term_has_value(context, x)};
}
