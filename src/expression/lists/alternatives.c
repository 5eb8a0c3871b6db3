/* Joins conditions by `or`. Those that compare one value with constants, as a list after `in` does, share their
 * validity and their checks, and if they are many they become one look-up in a set. */
#include "expression/term.h"

#include "expression/lists/set_table.h"
#include "kernels/value/half.h"

/* Vectors compare a row with constants of about this many bytes in all, in the time of one look-up. */
enum { LEAST_SET_BYTES = 128 };

/* A flag that is `subject == constant`. */
typedef struct {
    Value subject; /* VALUE_FALSE if the flag is something else */
    Value constant;
} Match;

/* The single constant that the value is, or repeats for each element of an array; else NULL. */
static const Instruction *constant_of(const Program *program, Value value)
{
    const Instruction *source = &program->instructions[value];
    source = source->kind == INSTRUCTION_SPREAD ? &program->instructions[source->args[0]] : source;
    return source->kind == INSTRUCTION_CONSTANT && source->width == 1 ? source : NULL;
}

static Match match_of(const Program *program, Value flag)
{
    const Instruction *call = &program->instructions[flag];
    for (size_t side = 0; call->operation && call->operation->op == OP_EQUAL && side < 2; side++) {
        const Instruction *constant = constant_of(program, call->args[!side]);
        if (constant)
            return (Match){call->args[side], (Value)(constant - program->instructions)};
    }
    return (Match){0};
}

/* The constant in the type of a set. */
static SetMember member_of(Program *program, Value constant, ScalarType set_type)
{
    ScalarType type = program_type(program, constant);
    constant = set_type == TYPE_I64 ? program_cast(program, constant, TYPE_I64) : constant;
    const U64 *bytes = program->instructions[constant].constant;
    SetMember member;
    memcpy(&member, bytes, sizeof member);
    if (set_type == TYPE_F64 && type != TYPE_F64)
        member.real = type == TYPE_F16    ? f32_from_f16((F16)*bytes)
                      : type == TYPE_BF16 ? f32_from_bf16((BF16)*bytes)
                                          : f32_from_bits((U32)*bytes);
    return member;
}

/* Joins the flags as a balanced tree, so that many do not make a long chain. */
static Value any_flag(const BuildContext *context, const Value *flags, size_t count)
{
    if (count < 2)
        return count ? *flags : VALUE_FALSE;
    Value left = any_flag(context, flags, count / 2);
    return flag_or(context, left, any_flag(context, flags + count / 2, count - count / 2));
}

/* True where any of the flags is. Each is a Match of `subject`. The list is overwritten. */
static Value any_match(const BuildContext *context, Value subject, Value *flags, size_t count)
{
    Program *program = context->program;
    ScalarType type = program_type(program, subject);
    if (count * type_size(type) < LEAST_SET_BYTES)
        return any_flag(context, flags, count);
    type = type_is_integer(type) ? TYPE_I64 : type_is_float(type) ? TYPE_F64 : type;
    SetMember *members = ARENA_NEW(program->arena, SetMember, count);
    for (size_t i = 0; i < count; i++)
        members[i] = member_of(program, match_of(program, flags[i]).constant, type);
    bool *is_left_out = ARENA_NEW(program->arena, bool, count);
    STRING table = set_table_make(program->arena, type, members, count, is_left_out);
    Value set = program_constant(program, TYPE_STRING, &table),
          is_in_set = program_binary(program, OP_IN_SET, program_cast(program, subject, type), set);
    for (size_t i = 0; i < count; i++)
        flags[i] = is_left_out[i] ? flags[i] : VALUE_FALSE;
    return flag_or(context, is_in_set, any_flag(context, flags, count));
}

/* Joins the first term with those after it that match the same value. Sets `used` to how many terms that is. A
 * constant that the value's type cannot hold has made a term that is plainly false, and such terms join too. */
static Term join_matches(const BuildContext *context, const Term *terms, size_t count, size_t *used)
{
    Program *program = context->program;
    Value subject = VALUE_FALSE, *flags = NULL;
    size_t flag_count = 0;
    for (*used = 0; *used < count; ++*used) {
        const Term *term = &terms[*used];
        if (term->present != terms->present || !checks_are_alike(program, term->checks, terms->checks))
            break;
        if (term->value == VALUE_FALSE)
            continue;
        Value own = match_of(program, term->value).subject;
        if (!own || (subject && own != subject))
            break;
        subject = own;
        *ARENA_PUSH(program->arena, flags, flag_count) = term->value;
    }
    if (*used < 2) {
        *used = 1;
        return *terms;
    }
    /* As any `or` is, the value is false where it is missing. Arrow output stores it there too. */
    Value matches = flag_and(context, terms->present, any_match(context, subject, flags, flag_count));
    return (Term){matches, terms->present, .checks = terms->checks};
}

static Term any_term(const BuildContext *context, const Term *terms, size_t count)
{
    if (count == 1)
        return *terms;
    size_t half = (count + 1) / 2;
    Term left = any_term(context, terms, half);
    return term_connect(context, NODE_OR, left, any_term(context, terms + half, count - half));
}

Term term_any(const BuildContext *context, const Term *terms, size_t count)
{
    Term *joined = NULL;
    size_t joined_count = 0;
    for (size_t first = 0, used; first < count; first += used)
        *ARENA_PUSH(context->program->arena, joined, joined_count) =
            join_matches(context, terms + first, count - first, &used);
    return any_term(context, joined, joined_count);
}
