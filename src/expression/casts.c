/* The functions that change a number's type or its decimals. */
#include "expression/functions.h"

#include "kernels/value/values.h"

Term term_round(const BuildContext *context, const Term *arguments)
{
    int64_t digits = 0;
    if (context->node->arg_count == 1)
        return term_function(context, NODE_ROUND, arguments[0]);
    if (!node_integer(context->node->args[1], &digits) || digits < -NUMBER_MAX_DECIMALS || digits > NUMBER_MAX_DECIMALS)
        return term_refuse(context, "the digits must be a whole constant from %d to %d", -NUMBER_MAX_DECIMALS,
                           NUMBER_MAX_DECIMALS);
    Term x = term_quantity(context, arguments[0]);
    ScalarType own = term_type(context, x), domain = type_is_float(own) ? TYPE_F64 : TYPE_NUMBER;
    if (x.is_null || (type_is_integer(own) && digits >= 0))
        return term_function(context, NODE_ROUND, x);
    Program *program = context->program;
    Value places = domain == TYPE_F64 ? program_constant(program, domain, &(F64){(F64)digits})
                                      : program_constant(program, domain, &(NUMBER){(U64)digits, 0});
    Term result =
        term_from(context, program_binary(program, OP_ROUND_TO, term_cast(context, x, domain).value, places), x, x);
    if (type_is_integer(own))
        return term_narrowed(context, result, own == TYPE_U64 ? TYPE_U64 : TYPE_I64);
    return domain == TYPE_NUMBER && digits < 0 ? term_kept_exact(context, result) : result;
}

/* Wraps `x` into `type`, and fails the rows where that changes its value. */
static Term as_integer(const BuildContext *context, Term x, ScalarType type)
{
    Program *program = context->program;
    bool is_float = type_is_float(term_type(context, x));
    x = is_float ? term_cast(context, x, TYPE_F64) : x;
    Value bits = type_is_integer(term_type(context, x)) ? program_cast(program, x.value, TYPE_I64)
                                                        : program_unary(program, OP_INTEGER_BITS, x.value);
    Term result = term_from(context, program_cast(program, bits, type), x, x);
    Term changed = term_compare(context, NODE_UNEQUAL, is_float ? term_cast(context, result, TYPE_F64) : result, x);
    return term_failing(context, result, changed.value,
                        arena_printf(program->arena,
                                     "the value is not a whole number that fits %s; to drop a fraction, use round(x)",
                                     type_name(type)));
}

Term term_convert(const BuildContext *context, const Term *arguments)
{
    ScalarType type = context->node->function->type;
    Term x = term_quantity(context, arguments[0]);
    if (x.is_null)
        return x;
    if (type == TYPE_BOOL)
        x = term_truth(context, x);
    else if (type_is_integer(type) && term_type(context, x) != type)
        return as_integer(context, x, type);
    else if (term_type(context, x) != type)
        x = term_cast(context, x.literal ? x : term_cast(context, x, TYPE_F64), type);
    return term_from(context, x.value, x, x);
}
