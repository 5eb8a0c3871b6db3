/* `diff`: an operation on each record and its neighbour. */
#include "commands/operands.h"
#include "commands/operator/operator.h"
#include "commands/table.h"

#include <sys/param.h>

static const Keyword ops[] = {{"sub", OP_SUB}, {"add", OP_ADD},     {"xor", OP_XOR},    {"min", OP_MIN},
                              {"max", OP_MAX}, {"ratio", OP_RATIO}, {"pct", OP_CHANGE}, {0}};

typedef struct {
    Operator op;
    Edge edge;
    int64_t shift;
    Value has_neighbour;
    UserOperator own; /* takes the place of `op`, if the user gives an expression */
} Diff;

/* The operator to use for `type`: the wrapping form of `op`, if the request wraps. */
static Operator operator_on(const Request *request, Operator op, ScalarType type)
{
    if (!request_wraps(request) || (op != OP_SUB && op != OP_ADD) || type_is_float(type))
        return op;
    return type == TYPE_BOOL ? OP_XOR : op == OP_SUB ? OP_SUB_WRAPPED : OP_ADD_WRAPPED; /* a bool wraps at 2 */
}

/* --edge, or its default: `keep` where the output may be a delta coding, which `scan` must be able to undo. */
static Edge edge_for(const Request *request, Operator op)
{
    bool is_rate = op == OP_RATIO || op == OP_CHANGE;
    bool is_encoding =
        request->command.wrap || request->command.replace || (format_is_binary(request->output.format) && !is_rate);
    return request->command.edge ? request->command.edge : is_encoding ? EDGE_KEEP : EDGE_EMPTY;
}

/* Whether timestamps are taken, and their results written, as bare counts of their unit. */
static bool encodes_times(const Request *request, Operator op)
{
    return (op == OP_SUB && format_is_binary(request->output.format)) ||
           ((op == OP_SUB || op == OP_ADD) && request_wraps(request));
}

static Term load_operand(Planner *planner, const BuildContext *context, Operator op, FieldList fields)
{
    const Request *request = planner->request;
    if (op == OP_XOR)
        return plan_load_bits(planner, fields);
    bool takes_times = op == OP_SUB || op == OP_MIN || op == OP_MAX;
    /* When bytes are replaced, NaT is coded like any other count, so that `scan` can restore the values around it. */
    bool codes_nat = planner->fields.leaves[fields.items[0]].has_nat && request_replaces_bytes(request) &&
                     encodes_times(request, op);
    Term own = planner_load(planner, fields, codes_nat ? USE_BITS : takes_times ? USE_NUMBER_OR_TIME : USE_NUMBER);
    if (!own.unit || !own.is_time)
        return takes_times ? term_without_unit(context, own) : term_quantity(context, own);
    if (encodes_times(request, op))
        return (Term){own.value, own.present, .unit = own.unit, .checks = own.checks};
    return op == OP_SUB  ? term_in_unit(context, own, MAX(own.unit, UNIT_S))
           : takes_times ? own
                         : term_quantity(context, own);
}

/* Applies the operator to `own` and its neighbour, and checks the result on the rows that have a neighbour. */
static Term combine(Planner *planner, const BuildContext *context, const Diff *diff, Term own)
{
    Program *program = context->program;
    ScalarType type = term_type(context, own);
    Operator op = operator_on(planner->request, diff->op, type);
    Term other = term_shifted(context, own, diff->shift, VALUE_TRUE);
    Term result = {program_binary(program, op, own.value, other.value), flag_and(context, own.present, other.present),
                   .is_time = diff->op == OP_SUB ? VALUE_FALSE : own.is_time, .unit = own.unit};
    Term checked = term_failing(context, result, program_binary(program, OP_DIFFERS, own.is_time, other.is_time),
                                "it has both times and numbers");
    if (term_type(context, result) == TYPE_NUMBER)
        checked = term_kept_exact(context, checked);
    if ((op == OP_SUB || op == OP_ADD) && (type == TYPE_I64 || type == TYPE_U64)) {
        static const char problem[] = "the result does not fit i64; to wrap around instead, use --wrap";
        Value overflows =
            program_binary(program, op == OP_SUB ? OP_SUB_OVERFLOWS : OP_ADD_OVERFLOWS, own.value, other.value);
        checked = term_failing(context, checked, overflows, problem);
        if (type == TYPE_U64 && diff->edge == EDGE_KEEP) {
            Value is_large =
                program_binary(program, OP_LESS, program_constant(program, TYPE_U64, &(U64){INT64_MAX}), own.value);
            planner_check(planner, term_failing(context, own, is_large, problem),
                          flag_not(context, diff->has_neighbour));
        }
    }
    planner_check(planner, checked, diff->has_neighbour);
    return result;
}

static Term load(Planner *planner, const Definition *self, FieldList indexes, FieldUse use)
{
    (void)use;
    const Diff *diff = self->context;
    FieldList fields = planner_sources(planner, self, indexes);
    BuildContext context = planner_context(planner, fields);
    Term own = load_operand(planner, &context, diff->op, fields);
    planner_check(planner, own, VALUE_TRUE);
    own.checks = NO_CHECKS;
    Term result = combine(planner, &context, diff, own);
    if (diff->edge == EDGE_EMPTY)
        result.present = flag_and(&context, diff->has_neighbour, result.present);
    if (diff->edge == EDGE_EMPTY || diff->edge == EDGE_DROP)
        return result;
    if (diff->edge == EDGE_KEEP &&
        own.is_time != result.is_time) { /* the edge keeps a time, but the other rows get durations */
        own = term_without_unit(&context, own);
        result = term_without_unit(&context, result);
    }
    Term edge = own;
    if (diff->edge == EDGE_KEEP)
        edge.value = program_cast(context.program, own.value, term_type(&context, result));
    else
        edge = (Term){program_constant(context.program, term_type(&context, result), NULL), VALUE_TRUE,
                      .is_time = result.unit ? result.is_time : VALUE_FALSE};
    return term_select(&context, diff->has_neighbour, result, edge);
}

/* The `result` of a user's operator, with what --edge gives the rows that have no neighbour. */
static Term with_edge(Planner *planner, const BuildContext *context, const Diff *diff, Term own, Term result)
{
    ScalarType type = term_type(context, result), own_type = term_type(context, own);
    /* As with `ratio`, a value of another kind than its field is no delta coding. */
    bool is_other_kind = type == TYPE_STRING || type == TYPE_BOOL ||
                         (type_is_float(type) && !type_is_float(own_type)) ||
                         (own.unit && own.is_time != result.is_time);
    Edge edge = is_other_kind ? edge_for(planner->request, OP_RATIO) : diff->edge;
    result.checks = checks_merge(context, NO_CHECKS, result.checks, diff->has_neighbour);
    if (edge == EDGE_EMPTY || edge == EDGE_DROP)
        return term_select(context, diff->has_neighbour, result, term_null(context));
    if (type == TYPE_STRING)
        return term_refuse(context, "the operator gives text, so it needs --edge empty or drop");
    if (edge == EDGE_ZERO) {
        own = (Term){program_constant(context->program, type, NULL), VALUE_TRUE,
                     .is_time = result.unit ? result.is_time : VALUE_FALSE};
    } else if (type != own_type || own.unit != result.unit || (own.unit && own.is_time != result.is_time)) {
        own = term_without_unit(context, own);
        result = term_without_unit(context, result);
        type = type_is_float(type) && !own.is_time ? TYPE_F64
                                                   : type_for_both(term_type(context, result), term_type(context, own));
        own = term_cast(context, own, type);
        result = term_cast(context, result, type);
    }
    return term_select(context, diff->has_neighbour, result, own);
}

static Term load_own_operator(Planner *planner, const Definition *self, FieldList indexes, FieldUse use)
{
    (void)use;
    const Diff *diff = self->context;
    size_t count = diff->own.count, index = (size_t)self->variant;
    FieldList fields = planner_sources(planner, self, indexes);
    BuildContext context = planner_context(planner, fields);
    Term arguments[2 * MAX_STATE_FIELDS], *own = arguments + (diff->shift < 0 ? count : 0),
                                          *other = arguments + (diff->shift < 0 ? 0 : count);
    for (size_t i = 0; i < count; i++) {
        own[i] = planner_load(planner, fields_pick(planner, diff->own.lists[i], indexes), USE_NUMBER_OR_TIME);
        planner_check(planner, own[i], VALUE_TRUE);
        own[i].checks = NO_CHECKS;
        other[i] = term_shifted(&context, own[i], diff->shift, VALUE_TRUE);
    }
    Term result = operator_result(planner, fields, operator_apply(planner, &diff->own, index, arguments));
    return planner_ok(planner) ? with_edge(planner, &context, diff, own[index], result) : result;
}

static bool add_results(Planner *planner, const Diff *diff, const char *suffix)
{
    const Request *request = planner->request;
    Operator op = diff->op;
    FieldList fields = {0}, families = {0};
    if (!plan_operands(planner, op == OP_XOR ? TEXT_AS_BYTES : TEXT_REFUSED, &fields, &families))
        return false;
    for (size_t i = 0; i < fields.count && request_replaces_bytes(request) && (op == OP_RATIO || op == OP_CHANGE);
         i++) {
        const Leaf *field = &planner->fields.leaves[fields.items[i]];
        if (field->type != TYPE_F64)
            return fail(planner->err, ERROR_USAGE,
                        "--replace: the result is f64, which does not fit in place of %s field %s",
                        type_name(field->type), quoted(field->name).text);
    }
    Definition definition = {.load = load,
                             .sources = fields,
                             .keeps_type = op == OP_XOR,
                             .writes_ticks = encodes_times(request, op),
                             .context = diff};
    planner_add_results(planner, definition, suffix, &families);
    return true;
}

static bool plan_diff(Planner *planner)
{
    const Request *request = planner->request;
    Operator op = (Operator)planner->parsed->op;
    if (!plan_boundaries(planner, false))
        return false;
    Diff *diff = ARENA_NEW(planner->arena, Diff, 1);
    int64_t shift = request->command.right ? (int64_t)request->command.lag : -(int64_t)request->command.lag;
    *diff = (Diff){op, edge_for(request, op), shift, .has_neighbour = plan_same_run(planner, shift)};
    const char *suffix = request->command.replace ? NULL : diff_command.result_suffix;
    if (has_user_operator(planner) ? !operator_open(planner, &diff->own) : !add_results(planner, diff, suffix))
        return false;
    if (has_user_operator(planner))
        operator_add_results(planner, &diff->own, (Definition){.load = load_own_operator, .context = diff}, suffix);
    if (request->settings.may_suggest_by && request->command.keys.count && !request->command.when.count &&
        !request->command.by.count)
        planner->notes.shares_run = plan_same_run(planner, request->command.right ? 1 : -1);
    if (diff->edge == EDGE_DROP)
        planner->keep = diff->has_neighbour;
    return planner_ok(planner);
}

const Command diff_command = {
    .usage = {.name = "diff",
              .arguments = "[OPTIONS] [FILE...]",
              .summary = "Subtract each record's neighbour from it, or combine the two another way",
              .examples = "seam diff -k station -f temp samples/readings.csv\n"
                          "seam diff --by state -f temp samples/readings.csv\n"
                          "seam diff -f temp --lag 2 --op pct --precision 3 --only samples/readings.csv\n"
                          "seam diff -s samples/probe.json -f ticks --replace --to bin samples/probe.bin | wc -c\n",
              .options = OPTIONS_DIFF | OPTIONS_RECORDS,
              .ops = ops},
    .plan = plan_diff,
    .result_suffix = "_diff",
    .takes_fields = true,
};
