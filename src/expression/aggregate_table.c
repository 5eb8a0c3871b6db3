#include "expression/aggregate_table.h"

#include "expression/aggregate.h"
#include "expression/functions.h"

/* clang-format off */
#define BUILDER(name, result) \
    static Term build_##name(const BuildContext *context, const AggregateOperands *in) { return result; }

BUILDER(sum,      aggregate_total(context, FOLD_SUM, in->x))
BUILDER(min,      aggregate_extreme(context, FOLD_MIN, in->x))
BUILDER(max,      aggregate_extreme(context, FOLD_MAX, in->x))
BUILDER(mean,     aggregate_mean(context, in->x))
BUILDER(count,    term_of(aggregate_count(context, in->has_value)))
BUILDER(first,    aggregate_pick(context, FOLD_FIRST, in->x, VALUE_TRUE))
BUILDER(last,     aggregate_pick(context, FOLD_LAST, in->x, VALUE_TRUE))
BUILDER(prod,     aggregate_product(context, in->x))
BUILDER(var,      aggregate_variance(context, in->x))
BUILDER(std,      aggregate_deviation(context, in->x))
BUILDER(median,   aggregate_quantile(context, in->x, 0.5))
BUILDER(quantile, aggregate_quantile(context, in->x, in->fraction))
BUILDER(argmin,   aggregate_at_extreme(context, FOLD_MIN, in->x, in->second))
BUILDER(argmax,   aggregate_at_extreme(context, FOLD_MAX, in->x, in->second))
BUILDER(ewma,     aggregate_smoothed(context, in->x, in->second))
BUILDER(ffill,    aggregate_filled(context, in->x, in->has_value))
BUILDER(bfill,    aggregate_filled_back(context, in->x, in->has_value))
BUILDER(interp,   aggregate_interpolated(context, in->x, in->second, in->has_value))

const Aggregate aggregates[] = {
    {"sum",      "x",        ALL_FORMS,               TAKES_NUMBERS,            SECOND_NONE,     build_sum},
    {"min",      "x",        ALL_FORMS,               TAKES_NUMBERS_OR_TIMES,   SECOND_NONE,     build_min},
    {"max",      "x",        ALL_FORMS,               TAKES_NUMBERS_OR_TIMES,   SECOND_NONE,     build_max},
    {"mean",     "x",        ALL_FORMS,               TAKES_NUMBERS_OR_SECONDS, SECOND_NONE,     build_mean},
    {"count",    "x",        ALL_FORMS,               TAKES_PRESENCE,           SECOND_NONE,     build_count},
    {"first",    "x",        FORM_RUN,                TAKES_ANYTHING,           SECOND_NONE,     build_first},
    {"last",     "x",        FORM_RUN,                TAKES_ANYTHING,           SECOND_NONE,     build_last},
    {"prod",     "x",        ALL_FORMS,               TAKES_NUMBERS,            SECOND_NONE,     build_prod},
    {"var",      "x",        ALL_FORMS,               TAKES_NUMBERS,            SECOND_NONE,     build_var},
    {"std",      "x",        ALL_FORMS,               TAKES_NUMBERS,            SECOND_NONE,     build_std},
    {"median",   "x",        FORM_RUN | FORM_ROLLING, TAKES_NUMBERS_OR_SECONDS, SECOND_NONE,     build_median},
    {"quantile", "x, p",     FORM_RUN | FORM_ROLLING, TAKES_NUMBERS_OR_SECONDS, SECOND_FRACTION, build_quantile},
    {"argmin",   "x, y",     ALL_FORMS,               TAKES_NUMBERS_OR_TIMES,   SECOND_RESULT,   build_argmin},
    {"argmax",   "x, y",     ALL_FORMS,               TAKES_NUMBERS_OR_TIMES,   SECOND_RESULT,   build_argmax},
    {"ewma",     "x, alpha", FORM_RUNNING,            TAKES_NUMBERS,            SECOND_WEIGHT,   build_ewma},
    {"ffill",    "x",        FORM_RUNNING,            TAKES_ANYTHING,           SECOND_NONE,     build_ffill},
    {"bfill",    "x",        FORM_RUNNING,            TAKES_ANYTHING,           SECOND_NONE,     build_bfill},
    {"interp",   "x, t",     FORM_RUNNING,            TAKES_NUMBERS,            SECOND_TIME,     build_interp},
    {0},
};
/* clang-format on */

const Aggregate *aggregate_find(const char *name)
{
    for (const Aggregate *aggregate = aggregates; aggregate->name; aggregate++)
        if (strcmp(aggregate->name, name) == 0)
            return aggregate;
    return NULL;
}

bool aggregate_adds_up(const Aggregate *aggregate)
{
    return aggregate->build == build_sum || aggregate->build == build_mean;
}

Function aggregate_function(Arena *arena, const Aggregate *aggregate, AggregateForm form)
{
    const char *prefix = form == FORM_ROLLING                           ? "rolling_"
                         : form == FORM_RUN || form == aggregate->forms ? ""
                                                                        : "cum",
               *name = arena_printf(arena, "%s%s", prefix, aggregate->name), *own = aggregate->arguments;
    size_t count = 1 + (aggregate->second != SECOND_NONE);
    Function function = {
        name,        count, count, arena_printf(arena, "%s(%s)", name, own), NODE_AGGREGATE, .aggregate = aggregate,
        .form = form};
    if (form == FORM_ROLLING) {
        function.least += 1;
        function.most += 2;
        function.usage = arena_printf(arena, "%s(%s, n) or %s(%s, span, t)", name, own, name, own);
    } else if (aggregate->second == SECOND_WEIGHT) {
        function.most += 1;
        function.usage = arena_printf(arena, "%s or %s(x, halflife, t)", function.usage, name);
    }
    return function;
}

FieldUse aggregate_use(const Aggregate *aggregate, FieldUse use)
{
    static const FieldUse uses[] = {[TAKES_NUMBERS] = USE_NUMBER,
                                    [TAKES_NUMBERS_OR_TIMES] = USE_NUMBER_OR_TIME,
                                    [TAKES_NUMBERS_OR_SECONDS] = USE_NUMBER_OR_TIME,
                                    [TAKES_PRESENCE] = USE_PRESENCE};
    return aggregate->takes == TAKES_ANYTHING ? use : uses[aggregate->takes];
}

Term aggregate_operand(const BuildContext *context, const Aggregate *aggregate, Term x)
{
    if (!aggregate_parses(aggregate))
        return x;
    if (term_type(context, x) == TYPE_STRING)
        return term_refuse(context, "it is text, and %s needs numbers; see first, last and count", aggregate->name);
    if (aggregate->takes == TAKES_NUMBERS)
        return term_quantity(context, x);
    return aggregate->takes == TAKES_NUMBERS_OR_SECONDS && x.unit == UNIT_D ? term_in_unit(context, x, UNIT_S) : x;
}
