/* A user's operator in `scan` and `runs`, as a fold.
 *
 * Back ends know no missing values and a routine cannot fail, so a state may get one more member, its status. That
 * says whether any record has had a value, and keeps a failure until the command's own checks see it. */
#include "commands/operands.h"
#include "commands/operator/operator.h"
#include "plan/binder/compiler.h"
#include "plan/output/output.h"
#include "program/ranges.h"

/* A fold, and all that it was made from. */
typedef struct {
    ScalarType operand_types[MAX_STATE_FIELDS]; /* before they are widened to those of the state */
    OperatorFold op_fold;
} MadeFold;

typedef struct {
    UserOperator op;
    bool *has_fraction;    /* by field number, for those that are untyped numbers */
    MadeFold **made_folds; /* equal operands must share one, so that the program has their fold once */
    size_t made_count;
    bool is_defined; /* all the results have been defined, and so all the operands tried */
} OperatorFolds;

/* The type of the field's values, as they are `loaded`. */
static ScalarType operand_type(const Planner *planner, const OperatorFolds *self, size_t field, Term loaded)
{
    ScalarType type = program_type(planner->program, loaded.value);
    return type != TYPE_NUMBER ? type : self->has_fraction[field] ? TYPE_F64 : TYPE_I64;
}

/* The type of a state that holds an operand's values. */
static ScalarType state_type(ScalarType operand)
{
    return type_is_float(operand) ? TYPE_F64 : operand == TYPE_BOOL || operand == TYPE_U64 ? operand : TYPE_I64;
}

/* The type of a state that must also hold the operator's `result`. */
static ScalarType widened(ScalarType state, ScalarType result)
{
    if (result == TYPE_NUMBER || type_is_float(result))
        return TYPE_F64;
    return state == TYPE_BOOL && result != TYPE_BOOL ? TYPE_I64 : state;
}

/* A result of the operator, as a member of `type`. */
static Term as_member(const BuildContext *context, Term result, ScalarType type, bool wraps)
{
    ScalarType own = term_type(context, result);
    bool changes_sign = own == TYPE_U64 ? type == TYPE_I64 : type == TYPE_U64 && type_is_signed(own);
    Value is_missing = flag_not(context, result.present);
    result = changes_sign && !wraps ? term_narrowed(context, term_cast(context, result, TYPE_NUMBER), type)
                                    : term_cast(context, result, type);
    result.present = VALUE_TRUE;
    return term_forbidding(context, result, is_missing, "an operator may not give a missing value");
}

/* Widens `types` until they hold the operator's results, and sets `arguments` and `results` for them. */
static bool settle_types(Planner *planner, const UserOperator *op, ScalarType *types, Term *arguments, Term *results)
{
    for (bool has_changed = true; has_changed && planner_ok(planner);) {
        for (uint32_t i = 0; i < 2 * op->count; i++)
            arguments[i] = term_of(program_parameter(planner->program, i, types[i % op->count]));
        has_changed = false;
        for (size_t i = 0; i < op->count; i++) {
            BuildContext context = {planner->program, planner->err, .node = op->bindings[i]->expression->root};
            results[i] = term_quantity(&context, operator_apply(planner, op, i, arguments));
            ScalarType type = widened(types[i], term_type(&context, results[i]));
            has_changed |= type != types[i];
            types[i] = type;
        }
    }
    return planner_ok(planner);
}

static Value has_value(Program *program, Value status)
{
    return program_binary(program, OP_UNEQUAL, status, program_constant(program, program_type(program, status), NULL));
}

/* Adds a status to the members of both `sides`, and to those of `combined`. A side with no value is passed over. */
static void add_status(Program *program, const OperatorFold *op_fold, Value *sides[2], Value *combined)
{
    size_t count = op_fold->field_count;
    Value code = op_fold->failure.code;
    ScalarType type = program_type(program, code);
    Value a = sides[0][count] = program_parameter(program, 2 * MAX_STATE_FIELDS, type),
          b = sides[1][count] = program_parameter(program, 2 * MAX_STATE_FIELDS + 1, type);
    Value has_a = op_fold->skips_missing ? has_value(program, a) : VALUE_TRUE,
          has_b = op_fold->skips_missing ? has_value(program, b) : VALUE_TRUE;
    for (size_t i = 0; i < count; i++)
        combined[i] =
            program_select(program, has_b, program_select(program, has_a, combined[i], sides[1][i]), sides[0][i]);
    combined[count] = program_binary(program, OP_MAX, a, b);
    if (!op_fold->failure.count)
        return;
    code = program_select(program, program_binary(program, OP_AND, has_a, has_b), code,
                          program_constant(program, type, NULL));
    combined[count] = program_binary(program, OP_MAX, combined[count], code);
}

/* Sets the rest of `made->op_fold`. `gives_flag` says whether the first expression is a condition. */
static bool make_fold(Planner *planner, const UserOperator *op, MadeFold *made, bool *gives_flag)
{
    Program *program = planner->program;
    OperatorFold *op_fold = &made->op_fold;
    ScalarType types[MAX_STATE_FIELDS] = {0};
    Term arguments[2 * MAX_STATE_FIELDS] = {0}, results[MAX_STATE_FIELDS] = {0};
    for (size_t i = 0; i < op->count; i++)
        types[i] = state_type(made->operand_types[i]);
    if (!settle_types(planner, op, types, arguments, results))
        return false;
    *gives_flag = program_type(program, results[0].value) == TYPE_BOOL;
    size_t count = op->count;
    Checks checks = NO_CHECKS;
    Value combined[MAX_MEMBERS] = {0}, parameters[2 * MAX_MEMBERS] = {0};
    for (size_t i = 0; i < count; i++) {
        BuildContext context = {program, planner->err, .node = op->bindings[i]->expression->root};
        Term member = as_member(&context, results[i], types[i], request_wraps(planner->request));
        combined[i] = member.value;
        checks = checks_union(program, checks, member.checks, VALUE_TRUE);
    }
    if (combine_never_fails(program, made->operand_types, combined, count, checks))
        checks = NO_CHECKS;
    op_fold->failure = failure_code(program, checks, first_failure_status(op_fold));
    size_t members = count + (op_fold->skips_missing || op_fold->failure.count);
    for (size_t i = 0; i < 2 * count; i++)
        parameters[i / count * members + i % count] = arguments[i].value;
    if (members > count)
        add_status(program, op_fold, (Value *[]){parameters, parameters + members}, combined);
    const Routine *routine = routine_extract(program, parameters, 2 * members, combined, members);
    if (planner_ok(planner) && (!routine || routine->input_count))
        return fail(planner->err, ERROR_USAGE,
                    "--op: in %s, a and b stand for stretches of records, so it can use only them and numbers; to use "
                    "another field, give that an --op NAME=EXPR too",
                    planner->command->usage.name);
    op_fold->fold = planner_ok(planner) ? fold_of_routine(planner->arena, routine) : NULL;
    return planner_ok(planner);
}

/* The fold for operands of these types; NULL on failure. `field` is one of the first operand's. */
static const OperatorFold *find_fold(Planner *planner, OperatorFolds *self, MadeFold wanted, size_t field)
{
    for (size_t i = 0; i < self->made_count; i++)
        if (self->made_folds[i]->op_fold.skips_missing == wanted.op_fold.skips_missing &&
            memcmp(self->made_folds[i]->operand_types, wanted.operand_types, sizeof wanted.operand_types) == 0)
            return &self->made_folds[i]->op_fold;
    MadeFold *made = memcpy(ARENA_NEW(planner->arena, MadeFold, 1), &wanted, sizeof wanted);
    bool gives_flag;
    if (!make_fold(planner, &self->op, made, &gives_flag))
        return NULL;
    *ARENA_PUSH(planner->arena, self->made_folds, self->made_count) = made;
    /* A condition such as `a != b` is meant for a column of zeros and ones. */
    ScalarType type = planner->fields.leaves[field].type;
    bool is_flag = gives_flag || type == TYPE_BOOL, is_unsigned = type_is_integer(type) && !type_is_signed(type);
    if (self->op.count == 1)
        try_on_generated_values(
            planner, &made->op_fold,
            (Domain){!is_flag, !is_flag && !is_unsigned, !is_flag && type_is_float(wanted.operand_types[0])});
    return &made->op_fold;
}

/* An untyped number as an i64, in a column whose first rows have only whole numbers. */
static Term as_whole_number(Planner *planner, const BuildContext *context, FieldList fields, Term term)
{
    Program *program = planner->program;
    Value trimmed = program_unary(program, OP_TRIM, term.value);
    const char *advice = fields.count == 1 && fields.items[0] < planner->fields.input_count
                             ? advice_to_declare(planner, fields, "f64")
                             : "give it the type f64";
    term = term_failing(context, term, flag_not(context, program_unary(program, OP_FITS_I64, trimmed)),
                        arena_printf(planner->arena,
                                     "the first rows made the state of --op an i64, which this value does not fit; %s",
                                     advice));
    term.value = program_cast(program, trimmed, TYPE_I64);
    return term;
}

static Term load_operand(Planner *planner, FieldList fields)
{
    BuildContext context = planner_context(planner, fields);
    Term term = plan_staged(planner, &context, term_quantity(&context, planner_load(planner, fields, USE_NUMBER)));
    return term_type(&context, term) == TYPE_BOOL ? term : plan_initial_totals(planner, &context, fields, term);
}

static Value operand_as(Planner *planner, FieldList fields, Term term, ScalarType type)
{
    BuildContext context = planner_context(planner, fields);
    if (term_type(&context, term) == TYPE_NUMBER && type == TYPE_I64)
        term = as_whole_number(planner, &context, fields, term);
    planner_check(planner, term, planner->command->writes_runs ? planner->is_counted : VALUE_TRUE);
    return program_cast(planner->program, term.value, type);
}

/* A member's result, which is missing or fails as the `status` says. */
static Term result_of(const BuildContext *context, const OperatorFold *op_fold, Value value, Value status)
{
    Program *program = context->program;
    Term result = term_of(value);
    for (uint32_t i = 0; i < op_fold->failure.count; i++) {
        Value code =
            program_constant(program, program_type(program, status), &(U32){first_failure_status(op_fold) + i});
        BuildContext place = *context;
        place.column_count = op_fold->field_count == 1 ? place.column_count : 0; /* the message names the expression */
        result = term_failing(&place, result, program_binary(program, OP_EQUAL, status, code),
                              op_fold->failure.messages[i].problem);
    }
    result.present = op_fold->skips_missing ? has_value(program, status) : VALUE_TRUE;
    return result;
}

static Term load(Planner *planner, const Definition *definition, FieldList indexes, FieldUse use)
{
    (void)use;
    OperatorFolds *self = (OperatorFolds *)definition->context;
    Program *program = planner->program;
    size_t count = self->op.count, own = (size_t)definition->variant;
    FieldList fields[MAX_STATE_FIELDS] = {0};
    Term operands[MAX_STATE_FIELDS];
    MadeFold wanted = {.op_fold.field_count = count};
    Value is_present = VALUE_TRUE, members[MAX_MEMBERS] = {0};
    for (size_t i = 0; i < count; i++) {
        fields[i] = fields_pick(planner, self->op.lists[i], indexes);
        operands[i] = load_operand(planner, fields[i]);
        if (!planner_ok(planner))
            return operands[i];
        wanted.operand_types[i] = operand_type(planner, self, fields[i].items[0], operands[i]);
        is_present = planner_and(planner, is_present, operands[i].present);
    }
    wanted.op_fold.skips_missing = is_present != VALUE_TRUE;
    BuildContext context = planner_context(planner, fields[own]);
    const OperatorFold *op_fold = find_fold(planner, self, wanted, item_at(self->op.lists[0], indexes.items[0]));
    if (!op_fold)
        return term_null(&context);
    for (size_t i = 0; i < count; i++)
        members[i] = operand_as(planner, fields[i], operands[i], routine_result_type(op_fold->fold->combine, i));
    if (!self->is_defined)
        try_on_first_records(planner, op_fold, members, planner_and(planner, is_present, planner->is_counted));
    ScalarType status_type = program_type(program, op_fold->failure.code);
    members[count] =
        program_select(program, is_present, program_constant(program, status_type, &(U32){good_status(op_fold)}),
                       program_constant(program, status_type, NULL));
    program_user_fold(program, op_fold->fold, members);
    Term result = result_of(&context, op_fold, members[own], members[count]);
    if (program->folding == FOLDING_EXCLUSIVE)
        result = term_select(&context, program->restart, term_null(&context), result);
    if (program->folding != FOLDING_BY_RUN)
        result.present =
            program->folding == FOLDING_INCLUSIVE ? is_present : flag_and(&context, is_present, result.present);
    return operator_result(planner, fields[own], result);
}

/* Settles which untyped fields are floats. Those must not be one array with the others, so each list of fields gets a
 * list of stand-ins beside it, whose kinds tell them apart. */
static void find_fractions(Planner *planner, OperatorFolds *self)
{
    UserOperator *op = &self->op;
    FieldList untyped = {0};
    for (const FieldList *list = op->lists; list < op->lists + op->count; list++)
        for (size_t i = 0; i < list->count; i++)
            if (planner->fields.leaves[list->items[i]].type == TYPE_NUMBER)
                *ARENA_PUSH(planner->arena, untyped.items, untyped.count) = list->items[i];
    if (!untyped.count)
        return;
    self->has_fraction = plan_find_fractions(planner, untyped);
    const size_t stand_ins[] = {planner_define_value(planner, NULL, VALUE_FALSE),
                                planner_define_value(planner, NULL, VALUE_TRUE)};
    for (const FieldList *list = op->lists; list < op->lists + op->count; list++) {
        FieldList *kinds = &op->lists[op->list_count++];
        for (size_t i = 0; i < list->count; i++)
            *ARENA_PUSH(planner->arena, kinds->items, kinds->count) = stand_ins[self->has_fraction[list->items[i]]];
    }
}

bool plan_operator_folds(Planner *planner, const char *suffix)
{
    OperatorFolds *self = ARENA_NEW(planner->arena, OperatorFolds, 1);
    if (!operator_open(planner, &self->op))
        return false;
    find_fractions(planner, self);
    operator_add_results(planner, &self->op, (Definition){.load = load, .context = self}, suffix);
    self->is_defined = true;
    return planner_ok(planner);
}
