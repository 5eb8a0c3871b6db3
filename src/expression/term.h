/* expression/term.h: a program's values with the meaning that users give them: missing or not, a time or a number,
 * and what can go wrong in computing them. */
#pragma once

#include "expression/syntax.h"
#include "program/checks.h"

#define UNBOUNDED_TEXT UINT32_MAX

typedef struct Term {
    Value value;
    Value present;              /* the validity: false where the value is missing */
    Value is_time;              /* true where the value is a time since 1970; in untyped columns, varies by row */
    TimeUnit unit;              /* if set, the value is an i64 count of this unit; else a time is a NUMBER of seconds */
    uint32_t text_size;         /* the most bytes that a STRING has */
    bool is_constant;           /* made of constants alone, so a fraction is exact only beside a NUMBER */
    bool is_duration;           /* a literal duration such as 1h, or a constant made from one */
    bool is_null;               /* always missing, and of any type */
    uint8_t step_unit;          /* a literal duration's StepUnit (kernels/value/zone.h) */
    Checks checks;              /* they count only where the term is used: if(b != 0, a % b, 0) never fails */
    const char *literal;        /* if the term is one constant, its text (for a time, its seconds); else NULL */
    const struct Term *as_time; /* for constant text that can be read as a time: that time; else NULL */
    const struct Shifted *shifted; /* set by `term_neighbour`; stale once the term is changed */
} Term;

typedef struct Coverage Coverage;

/* What arithmetic on integers gives. A user's operator must be able to give its operands' type. */
typedef enum {
    INTEGERS_AS_I64,
    INTEGERS_KEEP_U64, /* a u64 and another integer that cannot be negative give a u64 */
    INTEGERS_WRAP,     /* any integer beside a u64 gives a u64, and nothing overflows */
} IntegerRule;

/* Where in the command a term is being built, for messages. Only the first error is kept, and building goes on with
 * nulls. */
typedef struct {
    Program *program;
    Error *err;
    const Node *node;           /* the node being built; NULL outside an expression */
    const char *const *columns; /* without a node: the column of each element */
    size_t column_count;
    const Coverage *coverage; /* the rows that aggregates cover; NULL for the program's own folds */
    IntegerRule integers;
} BuildContext;

static inline Term term_of(Value value)
{
    return (Term){.value = value, .present = VALUE_TRUE};
}

static inline ScalarType term_type(const BuildContext *context, Term term)
{
    return program_type(context->program, term.value);
}

static inline Value flag_and(const BuildContext *context, Value a, Value b)
{
    return program_binary(context->program, OP_AND, a, b);
}

static inline Value flag_or(const BuildContext *context, Value a, Value b)
{
    return program_binary(context->program, OP_OR, a, b);
}

static inline Value flag_not(const BuildContext *context, Value a)
{
    return program_unary(context->program, OP_NOT, a);
}

/* term.c */

/* The constant that is always missing. */
Term term_null(const BuildContext *context);

/* A constant from decimal text: an i64 or u64 if it is such an integer, else a NUMBER. */
Term term_number(const BuildContext *context, const char *literal);

/* A constant of text. */
Term term_text(const BuildContext *context, const char *literal);

/* Sets ERROR_USAGE, and returns null. */
Term term_refuse(const BuildContext *context, const char *format, ...) PRINTF_LIKE(2);

/* The result of an operation: present where both operands are, with the checks of both. */
Term term_from(const BuildContext *context, Value value, Term a, Term b);

/* What a failure in this context says. */
CheckMessage term_message(const BuildContext *context, const char *problem);

/* Adds a check: a row fails with `problem` where the term is present and `failed` is true. */
Term term_failing(const BuildContext *context, Term term, Value failed, const char *problem);

/* As `term_failing`, but the command is refused at once if `wrong` is always true. */
Term term_forbidding(const BuildContext *context, Term term, Value wrong, const char *problem);

/* The checks of `a`, then those of `b` limited to the rows where `guard` is true. */
static inline Checks checks_merge(const BuildContext *context, Checks a, Checks b, Value guard)
{
    return checks_union(context->program, a, b, guard);
}

/* `chosen` where `flag` is true, else `other`. Both must have one type and unit, unless one is null. */
Term term_select(const BuildContext *context, Value flag, Term chosen, Term other);

/* The term of the record `shift` rows on; missing where `reaches` is false. It must not be computed from the program's
 * own folds. */
Term term_shifted(const BuildContext *context, Term term, int64_t shift, Value reaches);

/* The term, with all that is computed from the program's own folds moved into a stage, so that it can be shifted and
 * folded. `is_accumulated` says whether there was any such thing. */
Term term_staged(const BuildContext *context, Term term, bool *is_accumulated);

/* As `term_shifted`, and remembers the source for `term_unshifted`. */
Term term_neighbour(const BuildContext *context, Term term, int64_t shift, Value reaches);

/* If the term is a neighbour in the direction of `*shift`, returns its source and adds its distance to `*shift`. Else
 * returns the term. So prev(prev(x)) is built as prev(x, 2), and a chain of them does not copy itself at each link. */
Term term_unshifted(Term term, int64_t *shift);

/* One of an array's elements, by an i64 `index` that is in range. */
Term term_element(const BuildContext *context, Term array, Term index);

/* True where the term is present and not NaN. */
Value term_has_value(const BuildContext *context, Term term);

/* As `term_has_value`, for a term that was loaded with USE_PRESENCE. If it is untyped, its value says that it is NaN.
 */
Value term_has_cell_value(const BuildContext *context, Term term, bool is_untyped);

/* A bool that is true where the term differs from the previous record's as keys do. It has the term's checks. */
Term term_differs_as_key(const BuildContext *context, Term term);

/* convert.c */

/* A bool that is true where a number is not 0. */
Term term_truth(const BuildContext *context, Term term);

/* The term as a number with no unit. Text and times are refused. */
Term term_quantity(const BuildContext *context, Term term);

/* The term with no unit: a count of some unit becomes a NUMBER of seconds. */
Term term_without_unit(const BuildContext *context, Term term);

/* The term with no unit, as `type`. That must be f64, or hold every value of the term. */
Term term_cast(const BuildContext *context, Term term, ScalarType type);

/* A number as an f64. Text and times are refused. */
Term term_as_f64(const BuildContext *context, Term term);

/* A NUMBER as `type`, which is i64 or u64. Rows where it does not fit fail. */
Term term_narrowed(const BuildContext *context, Term term, ScalarType type);

/* The index as an i64. Rows where it is not a whole number below `extent` fail. */
Term term_index(const BuildContext *context, Term index, size_t extent);

/* Adds a check that fails rows where a NUMBER could not be kept exact. */
Term term_kept_exact(const BuildContext *context, Term term);

/* The term as an i64 count of `unit`, which must be a second or finer, and no coarser than the term's own. */
Term term_in_unit(const BuildContext *context, Term term, TimeUnit unit);

/* Converts both terms to the finer of their units, and returns true. That needs one to have a unit, or both to be
 * quoted times; and each must be a whole count of some unit. */
bool terms_share_unit(const BuildContext *context, Term *a, Term *b);

/* Quoted ISO 8601 text as a time; any other term as it is. */
Term term_read_time(const BuildContext *context, Term term);

/* Reads quoted text as a time if the other term may be one. Refuses any other text beside a number or a time. */
bool terms_make_comparable(const BuildContext *context, Term *a, Term *b);

/* The value before any widening, or a constant in the narrowest type that holds it. */
Value term_narrowest(const BuildContext *context, Term term);

/* The narrowest type that holds every value of both. */
ScalarType type_for_both(ScalarType a, ScalarType b);

/* The type that arithmetic on two numbers with no unit is done in: NUMBER, f64, i64, or u64 if either term is a u64. */
ScalarType terms_domain(const BuildContext *context, Term a, Term b);

/* Whether the term is an integer that cannot be negative. */
bool term_is_unsigned(const BuildContext *context, Term term);

/* relation.c */

/* A bool for one of the six comparisons; missing where either term is. */
Term term_compare(const BuildContext *context, NodeKind relation, Term a, Term b);

/* `and` or `or`, by SQL's rules. */
Term term_connect(const BuildContext *context, NodeKind connective, Term a, Term b);

/* `chosen` where `flag` is true, else `other`, in a type that suits both. Only the term that is taken can fail a
 * row. */
Term term_choose(const BuildContext *context, Value flag, Term chosen, Term other);

/* The lesser or greater of two terms. `op` is OP_MIN or OP_MAX. */
Term term_extreme(const BuildContext *context, Operator op, Term a, Term b);

/* lists/alternatives.c */

/* One or more bools joined by `or`. Many comparisons of one value with constants become one look-up. */
Term term_any(const BuildContext *context, const Term *terms, size_t count);

/* closeness.c: builders for the table of functions */

/* isnan(x) */
Term term_is_nan(const BuildContext *context, const Term *arguments);

/* isclose(a, b, rtol, atol), whose tolerances may be left out. */
Term term_is_close(const BuildContext *context, const Term *arguments);

/* ulps(a, b) */
Term term_ulps(const BuildContext *context, const Term *arguments);

/* arithmetic.c */

/* + - * / % ** and the bit operations. */
Term term_arithmetic(const BuildContext *context, NodeKind kind, Term a, Term b);

/* Signs, abs, and round, floor and ceil to whole numbers. */
Term term_function(const BuildContext *context, NodeKind kind, Term a);

/* floor or ceil to a multiple of `step`. */
Term term_multiple(const BuildContext *context, NodeKind kind, Term a, Term step);

/* casts.c */

/* round(x) or round(x, digits). */
Term term_round(const BuildContext *context, const Term *arguments);

/* A cast such as u8(x), to the type of the function that the context's node calls. */
Term term_convert(const BuildContext *context, const Term *arguments);
