#include "expression/aggregate.h"

#include "expression/coverage.h"
#include "number/number_text.h"

static Value fold(const BuildContext *context, FoldKind kind, Value value)
{
    return covered_fold(context, kind, value, VALUE_TRUE);
}

/* The term, once its parts have been replaced by those of some other row. */
static Term detached(Term term)
{
    term.checks = NO_CHECKS;
    term.literal = NULL;
    term.as_time = NULL;
    return term;
}

Term aggregate_pick(const BuildContext *context, FoldKind kind, Term term, Value flag)
{
    Value *parts[] = {&term.value, &term.present, &term.is_time};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (*parts[i] > VALUE_TRUE)
            *parts[i] = covered_fold(context, kind, *parts[i], flag);
    return detached(term);
}

Value aggregate_any(const BuildContext *context, Value flag)
{
    return flag <= VALUE_TRUE ? flag : fold(context, FOLD_MAX, flag);
}

Value aggregate_count(const BuildContext *context, Value flag)
{
    return fold(context, flag == VALUE_TRUE ? FOLD_LENGTH : FOLD_SUM, flag);
}

/* The term's value, with `*neutral` where it is missing. A NULL `neutral` stands for NaN, or for 0 in an integer. */
static Value filled(const BuildContext *context, Term term, const U64 *neutral)
{
    ScalarType type = term_type(context, term);
    U64 bytes[2] = {neutral ? *neutral : 0};
    if (!neutral && !type_is_integer(type))
        parse_value(type, "nan", strlen("nan"), bytes);
    return program_select(context->program, term.present, term.value, program_constant(context->program, type, bytes));
}

static Value summand(const BuildContext *context, Term term)
{
    ScalarType type = term_type(context, term);
    return program_cast(context->program, filled(context, term, NULL),
                        type == TYPE_F16 || type == TYPE_BF16 ? TYPE_F32 : type);
}

static Term narrowed_sum(const BuildContext *context, Value sum, ScalarType type)
{
    Value fits = program_unary(context->program, type == TYPE_U64 ? OP_FITS_U64 : OP_FITS_I64, sum);
    const char *problem = arena_printf(
        context->program->arena, "the sum does not fit %s; to round it, add up a float such as -e 'y=x / 1'%s",
        type_name(type), context->coverage || context->program->folding == FOLDING_BY_RUN ? "" : ", or use --wrap");
    return term_failing(context, term_of(program_cast(context->program, sum, type)), flag_not(context, fits), problem);
}

Term aggregate_total(const BuildContext *context, FoldKind kind, Term term)
{
    Program *program = context->program;
    ScalarType type = term_type(context, term);
    if (kind == FOLD_XOR || (kind == FOLD_SUM_WRAPPED && type_is_integer(type)))
        return (Term){fold(context, type == TYPE_BOOL ? FOLD_XOR : kind, filled(context, term, &(U64){0})),
                      .present = aggregate_any(context, term.present)};
    Term total = term_of(fold(context, type == TYPE_NUMBER ? kind : FOLD_SUM, summand(context, term)));
    if (type_is_float(type)) {
        total.present = flag_not(context, program_unary(program, OP_IS_MINUS_ZERO, total.value));
        if (program->folding ==
            FOLDING_EXCLUSIVE) /* turns the -0 of an empty sum into 0; only an exclusive scan shows it */
            total.value = program_binary(program, OP_ADD, total.value, program_constant(program, TYPE_F64, NULL));
        return kind == FOLD_SUM_WRAPPED ? term_cast(context, total, type) : total;
    }
    if (type == TYPE_NUMBER)
        total = term_kept_exact(context, total);
    else if (term_type(context, total) == TYPE_NUMBER)
        total = narrowed_sum(context, total.value, type == TYPE_U64 ? TYPE_U64 : TYPE_I64);
    total.present = aggregate_any(context, term_has_value(context, term));
    return total;
}

/* Marks the aggregate `result` as a time where its operand `term` is one. A run that mixes times and numbers fails. */
static Term as_its_operands(const BuildContext *context, Term result, Term term)
{
    result.is_time = term.is_time;
    if (term.is_time <= VALUE_TRUE)
        return result;
    Value has_value = term_has_value(context, term);
    result.is_time = aggregate_any(context, flag_and(context, has_value, term.is_time));
    Value has_number = aggregate_any(context, flag_and(context, has_value, flag_not(context, term.is_time)));
    return term_failing(context, result, flag_and(context, result.is_time, has_number),
                        "the run has both times and numbers");
}

Term aggregate_extreme(const BuildContext *context, FoldKind kind, Term term)
{
    ScalarType type = term_type(context, term);
    U64 most = type == TYPE_BOOL       ? 1
               : type_is_integer(type) ? UINT64_MAX >> (64 - 8 * type_size(type) + type_is_signed(type))
                                       : 0;
    U64 neutral = kind == FOLD_MIN ? most : type_is_signed(type) ? ~most : 0;
    Term best = term_of(fold(context, kind, filled(context, term, type_is_integer(type) ? &neutral : NULL)));
    best.present = type_is_integer(type) ? aggregate_any(context, term.present) : term_has_value(context, best);
    best.unit = term.unit;
    return as_its_operands(context, best, term);
}

/* Makes `middle`, an f64 that lies among the values of `term`, a time where those are times. */
static Term among_operands(const BuildContext *context, Term middle, Term term)
{
    Program *program = context->program;
    if (term.is_time == VALUE_FALSE)
        return middle;
    /* An f64 of seconds since 1970 has no finer digits that mean anything. */
    middle = as_its_operands(context, term_cast(context, middle, TYPE_NUMBER), term);
    Value decimals = program_constant(program, TYPE_NUMBER, &(NUMBER){unit_decimals(UNIT_US), 0});
    Value rounded = program_binary(program, OP_TO_DECIMAL, middle.value, decimals);
    middle.value = program_select(program, middle.is_time, rounded, middle.value);
    return term.unit ? term_in_unit(context, middle, UNIT_US) : term_kept_exact(context, middle);
}

/* The term as an f64 that is NaN where the term is missing. */
static Value as_float(const BuildContext *context, Term term)
{
    return filled(context, term_cast(context, term, TYPE_F64), NULL);
}

/* As `as_float`, but a NUMBER if an f64 might round the term. */
static Value as_exact(const BuildContext *context, Term term)
{
    ScalarType type = term_type(context, term);
    term.unit = UNIT_NONE;
    return type_is_float(type) || type_size(type) < sizeof(I64)
               ? as_float(context, term)
               : filled(context, term_cast(context, term, TYPE_NUMBER), NULL);
}

/* The f64 result of a stage or fold that gives -0 where it has no values, and never otherwise. */
static Term unless_empty(const BuildContext *context, Value value)
{
    return (Term){value, .present = flag_not(context, program_unary(context->program, OP_IS_MINUS_ZERO, value))};
}

Term aggregate_mean(const BuildContext *context, Term term)
{
    Program *program = context->program;
    Term seconds = term_without_unit(context, term);
    if (context->coverage && (context->coverage->is_window || type_is_float(term_type(context, term)))) {
        Value mean = fold(context, FOLD_MEAN, as_exact(context, seconds)); /* one stage for the sum and the count */
        return among_operands(context, unless_empty(context, mean), term);
    }
    Value operand = summand(context, seconds), count = aggregate_count(context, term_has_value(context, seconds));
    Value total = fold(
        context, fold_find(FOLD_SUM_ROUNDED, program_type(program, operand)) ? FOLD_SUM_ROUNDED : FOLD_SUM, operand);
    ScalarType type = program_type(program, total) == TYPE_NUMBER ? TYPE_NUMBER : TYPE_F64;
    total = program_cast(program, total, type);
    Term mean = term_of(
        program_binary(program, type == TYPE_NUMBER ? OP_MEAN : OP_RATIO, total, program_cast(program, count, type)));
    if (term_has_value(context, seconds) != VALUE_TRUE)
        mean.present = program_binary(program, OP_UNEQUAL, count, program_constant(program, TYPE_I64, NULL));
    return among_operands(context, mean, term);
}

Term aggregate_product(const BuildContext *context, Term term)
{
    return (Term){fold(context, FOLD_PRODUCT, as_float(context, term)),
                  .present = aggregate_any(context, term_has_value(context, term))};
}

Term aggregate_variance(const BuildContext *context, Term term)
{
    Program *program = context->program;
    Value variance = fold(context, FOLD_VARIANCE, as_exact(context, term));
    Value is_negative = program_binary(program, OP_LESS, variance, program_constant(program, TYPE_F64, NULL));
    return (Term){variance, .present = flag_not(context, is_negative)};
}

Term aggregate_deviation(const BuildContext *context, Term term)
{
    Term deviation = aggregate_variance(context, term);
    deviation.value = program_unary(context->program, OP_SQRT, deviation.value);
    return deviation;
}

Term aggregate_quantile(const BuildContext *context, Term term, F64 fraction)
{
    return among_operands(context, unless_empty(context, covered_quantile(context, as_float(context, term), fraction)),
                          term);
}

Term aggregate_smoothed(const BuildContext *context, Term term, Term alpha)
{
    return unless_empty(context, covered_fold(context, FOLD_SMOOTH, as_float(context, term), alpha.value));
}

Term aggregate_filled(const BuildContext *context, Term term, Value has_value)
{
    term.checks = NO_CHECKS;
    return term_select(context, aggregate_any(context, has_value),
                       aggregate_pick(context, FOLD_LATEST, term, has_value), term);
}

/* The term at the first row from this one on that `has_value`; missing if the run has none. */
static Term next_value(const BuildContext *context, Term term, Value has_value)
{
    term.present = flag_and(context, term.present, has_value);
    Value *parts[] = {&term.value, &term.present, &term.is_time};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (*parts[i] > VALUE_TRUE)
            *parts[i] = covered_ahead(context, *parts[i], has_value);
    return detached(term);
}

Term aggregate_filled_back(const BuildContext *context, Term term, Value has_value)
{
    Term later = next_value(context, term, has_value);
    return term_select(context, later.present, later, detached(term));
}

Term aggregate_interpolated(const BuildContext *context, Term term, Term time, Value has_value)
{
    if (term.is_null)
        return term;
    term = detached(term);
    time = detached(time);
    Term x0 = term_as_f64(context, aggregate_pick(context, FOLD_LATEST, term, has_value)),
         x1 = term_as_f64(context, next_value(context, term, has_value)),
         t0 = aggregate_pick(context, FOLD_LATEST, time, has_value), t1 = next_value(context, time, has_value);
    t0.present = aggregate_any(context, has_value);
    Term elapsed = term_as_f64(context, term_arithmetic(context, NODE_SUBTRACT, time, t0)),
         span = term_as_f64(context, term_arithmetic(context, NODE_SUBTRACT, t1, t0));
    Term slope = term_arithmetic(context, NODE_DIVIDE, term_arithmetic(context, NODE_SUBTRACT, x1, x0), span);
    Term line = term_arithmetic(context, NODE_ADD, term_arithmetic(context, NODE_MULTIPLY, slope, elapsed), x0);
    if (context->err->kind)
        return line;
    /* Where no time passes, or both values are one infinity, the formula has no answer. */
    Program *program = context->program;
    Value is_flat =
        flag_or(context, program_binary(program, OP_EQUAL, x0.value, x1.value),
                program_binary(program, OP_EQUAL, elapsed.value, program_constant(program, TYPE_F64, NULL)));
    line.value = program_select(program, is_flat, x0.value, line.value);
    line.present = flag_and(context, t0.present, t1.present);
    return term_choose(context, has_value, term, line);
}

/* True where `term` has a value that beats all the earlier ones of its run. */
static Value sets_record(const BuildContext *context, FoldKind kind, Term term)
{
    Coverage so_far = context->coverage ? *context->coverage : (Coverage){.restart = context->program->restart};
    so_far.is_whole_run = false;
    BuildContext running = *context;
    running.coverage = &so_far;
    Term best = aggregate_extreme(&running, kind, term);
    best.checks = NO_CHECKS;
    best = term_shifted(context, best, -1, flag_not(context, so_far.restart));
    Value beats = program_binary(context->program, OP_LESS, kind == FOLD_MIN ? term.value : best.value,
                                 kind == FOLD_MIN ? best.value : term.value);
    return flag_and(context, term_has_value(context, term), flag_or(context, flag_not(context, best.present), beats));
}

Term aggregate_at_extreme(const BuildContext *context, FoldKind kind, Term term, Term wanted)
{
    if (context->coverage && context->coverage->is_window) {
        Value distance = fold(context, kind == FOLD_MIN ? FOLD_SINCE_MIN : FOLD_SINCE_MAX, as_exact(context, term));
        Value *parts[] = {&wanted.value, &wanted.present, &wanted.is_time};
        for (size_t i = 0; i < COUNT_OF(parts); i++)
            *parts[i] = *parts[i] > VALUE_TRUE ? covered_pick(context, *parts[i], distance) : *parts[i];
        wanted = detached(wanted);
    } else {
        wanted = aggregate_pick(context, FOLD_LATEST, wanted, sets_record(context, kind, term));
    }
    wanted.present = flag_and(context, aggregate_any(context, term_has_value(context, term)), wanted.present);
    wanted.checks = as_its_operands(context, term_of(VALUE_TRUE), term).checks;
    return wanted;
}
