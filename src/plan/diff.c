/* `diff`: an operation on each record and its neighbour. */
#include "plan/planner.h"

typedef struct {
    Planner *planner;
    Operator op;
    Edge edge;
    int64_t shift;
    Value has_neighbour;
} Diff;

static Operator operator_for(const Request *request)
{
    static const Operator plain[] = {
        [DIFF_SUB] = OP_SUB, [DIFF_ADD] = OP_ADD,     [DIFF_XOR] = OP_XOR,   [DIFF_MIN] = OP_MIN,
        [DIFF_MAX] = OP_MAX, [DIFF_RATIO] = OP_RATIO, [DIFF_PCT] = OP_CHANGE};
    Operator op = plain[request->op];
    if (!request->wrap && !request_replaces_bytes(request))
        return op;
    return op == OP_SUB ? OP_SUB_WRAPPED : op == OP_ADD ? OP_ADD_WRAPPED : op;
}

static Operator operator_on(Operator op, ScalarType type)
{
    if (op != OP_SUB_WRAPPED && op != OP_ADD_WRAPPED)
        return op;
    if (type_is_float(type))
        return op == OP_SUB_WRAPPED ? OP_SUB : OP_ADD;
    return type == TYPE_BOOL ? OP_XOR : op; /* modulo 2 */
}

static Edge edge_for(const Request *request)
{
    bool is_rate = request->op == DIFF_RATIO || request->op == DIFF_PCT;
    bool is_encoding = request->wrap || request->replace || (request->to == FORMAT_BINARY && !is_rate);
    return request->edge ? request->edge : is_encoding ? EDGE_KEEP : EDGE_EMPTY;
}

static void check_range(const Diff *diff, FieldList fields, Term own, Term other, Term result)
{
    Planner *planner = diff->planner;
    Program *program = planner->program;
    ScalarType type = program_type(program, own.value);
    bool widens = diff->op == OP_SUB || diff->op == OP_ADD;
    Value computed = planner_and(planner, diff->has_neighbour, result.present);
    if (program_type(program, result.value) == TYPE_NUMBER) {
        planner_check(planner, planner_and(planner, computed, program_unary(program, OP_IS_LOST, result.value)), fields,
                      "the result cannot be exact in 64 bits; to round it, declare the column f64 with -t");
    } else if (widens && (type == TYPE_I64 || type == TYPE_U64)) {
        Operator overflows = diff->op == OP_SUB ? OP_SUB_OVERFLOWS : OP_ADD_OVERFLOWS;
        Value failed = planner_and(planner, computed, program_binary(program, overflows, own.value, other.value));
        if (type == TYPE_U64 && diff->edge == EDGE_KEEP) {
            Value most = program_constant(program, TYPE_U64, &(U64){INT64_MAX});
            failed =
                program_select(program, diff->has_neighbour, failed, program_binary(program, OP_LESS, most, own.value));
        }
        planner_check(planner, failed, fields, "the result does not fit i64; to wrap around instead, use --wrap");
    }
}

static Term with_edge(const Diff *diff, Term own, Term result)
{
    Program *program = diff->planner->program;
    ScalarType type = program_type(program, result.value);
    if (diff->edge == EDGE_DROP)
        return result;
    if (diff->edge == EDGE_EMPTY)
        return (Term){result.value, planner_and(diff->planner, diff->has_neighbour, result.present)};
    Term edge = diff->edge == EDGE_KEEP ? (Term){program_cast(program, own.value, type), own.present}
                                        : (Term){program_constant(program, type, NULL), VALUE_TRUE};
    return (Term){program_select(program, diff->has_neighbour, result.value, edge.value),
                  program_select(program, diff->has_neighbour, result.present, edge.present)};
}

static Term combine(const Diff *diff, FieldList fields, Term own, Term other)
{
    Program *program = diff->planner->program;
    Operator op = operator_on(diff->op, program_type(program, own.value));
    Term result = {program_binary(program, op, own.value, other.value),
                   planner_and(diff->planner, own.present, other.present)};
    check_range(diff, fields, own, other, result);
    return with_edge(diff, own, result);
}

static Term diff_fields(const Diff *diff, FieldList fields)
{
    FieldUse use = diff->op == OP_XOR ? USE_BITS : USE_NUMBER;
    Term own = planner_load(diff->planner, fields, use, 0);
    return combine(diff, fields, own, planner_load(diff->planner, fields, use, diff->shift));
}

/* The char fields of binary input, as one array of all their bytes. */
static Term diff_bytes(const Diff *diff, FieldList fields, uint32_t width)
{
    Planner *planner = diff->planner;
    uint32_t *offsets = ARENA_NEW(planner->arena, uint32_t, width), size = width / fields.count;
    for (uint32_t byte = 0; byte < width; byte++)
        offsets[byte] = planner->fields[fields.items[byte / size]].offset + byte % size;
    planner_load(planner, fields, USE_TEXT, diff->shift); /* --before or --after must give them */
    Operand bytes = {TYPE_U8, 1, false, offsets};
    Term own = {program_load(planner->program, bytes, width, 0), VALUE_TRUE};
    return combine(diff, fields, own, (Term){program_load(planner->program, bytes, width, diff->shift), VALUE_TRUE});
}

static bool check_field(const Diff *diff, const Leaf *field, Error *err)
{
    const Request *request = diff->planner->request;
    bool is_binary = request->from == FORMAT_BINARY && request->to == FORMAT_BINARY;
    if (type_is_text(field->type) && !(is_binary && diff->op == OP_XOR))
        return fail(err, ERROR_USAGE,
                    "column %s is text, and diff needs numbers; to find where it changes, use flags -k",
                    quoted(field->name).text);
    if (request_replaces_bytes(request) && (diff->op == OP_RATIO || diff->op == OP_CHANGE) && field->type != TYPE_F64)
        return fail(err, ERROR_USAGE, "--replace: the result is f64, which does not fit in place of %s field %s",
                    type_name(field->type), quoted(field->name).text);
    return true;
}

/* Every column of numbers but the keys. */
static bool default_fields(Planner *planner, FieldList keys, FieldList *fields, Error *err)
{
    size_t count = planner->index.count;
    bool *is_candidate = memset(ARENA_NEW(planner->arena, bool, count), true, count), has_untyped = false,
         has_values = false;
    for (size_t i = 0; i < keys.count; i++)
        is_candidate[keys.items[i]] = false;
    for (size_t field = 0; field < count; field++)
        has_untyped |= planner->fields[field].type == TYPE_NUMBER && is_candidate[field];
    Error problem = {0};
    ColumnSample *samples =
        has_untyped ? csv_reader_sample((CsvReader *)planner->reader, is_candidate, &problem) : NULL;
    for (size_t field = 0; field < count; field++) {
        bool is_sampled = samples && planner->fields[field].type == TYPE_NUMBER;
        has_values |= !samples || samples[field].has_value;
        if (is_candidate[field] &&
            (is_sampled ? samples[field].starts_with_number : !type_is_text(planner->fields[field].type)))
            *ARENA_PUSH(planner->arena, fields->items, fields->count) = field;
    }
    if (fields->count || !(problem.kind || has_values))
        return true;
    *err = problem;
    if (!problem.kind)
        error_set(err, ERROR_USAGE, "diff found no column of numbers%s; name one with -f%s",
                  keys.count ? " but the keys" : "",
                  samples ? ", or see --skip, -d, --decimal-comma and --thousands" : "");
    return false;
}

static Result result_for(Planner *planner, size_t field, Term term)
{
    const Leaf *leaf = &planner->fields[field];
    bool is_bits = planner->request->op == DIFF_XOR && leaf->type != TYPE_NUMBER;
    ScalarType type = is_bits ? leaf->type : program_type(planner->program, term.value);
    return (Result){
        .name = planner->request->replace ? leaf->name : field_name_with_suffix(planner->arena, leaf->name, "_diff"),
        .term = term,
        .type = type,
        .size = is_bits ? leaf->size : (uint32_t)type_size(type),
        .field = field,
    };
}

bool plan_diff(Planner *planner, Error *err)
{
    const Request *request = planner->request;
    FieldList keys = {0}, fields = {0}, families = {0};
    if (!planner_find(planner, request->keys, &keys, NULL, err) ||
        !planner_find(planner, request->fields, &fields, &families, err) ||
        (!request->fields.count && !default_fields(planner, keys, &fields, err)))
        return false;
    int64_t shift = request->right ? (int64_t)request->lag : -(int64_t)request->lag;
    Diff diff = {planner, operator_for(request), edge_for(request), shift, plan_same_run(planner, keys, shift)};
    for (size_t i = 0; i < fields.count; i++)
        if (!check_field(&diff, &planner->fields[fields.items[i]], err))
            return false;
    planner->results = ARENA_NEW(planner->arena, Result, fields.count);
    planner->result_count = fields.count;
    Groups groups = planner_group(planner, &fields, NULL);
    for (const FieldList *places = groups.groups; groups.count--; places++) {
        FieldList group = planner_pick(planner, fields, *places);
        const Leaf *leaf = &planner->fields[group.items[0]];
        uint32_t step = leaf->type == TYPE_CHAR ? leaf->size : 1, width = step * (uint32_t)group.count;
        Term term = leaf->type == TYPE_CHAR ? diff_bytes(&diff, group, width) : diff_fields(&diff, group);
        for (uint32_t i = 0; i < group.count; i++) {
            size_t place = places->items[i];
            Result *result = &planner->results[place];
            *result = result_for(planner, group.items[i], term);
            result->family = families.count ? families.items[place] : place;
            result->element = i * step;
        }
    }
    if (diff.edge == EDGE_DROP)
        planner->keep = diff.has_neighbour;
    return true;
}
