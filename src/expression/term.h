/* expression/term.h: a program's values with the meaning that users give them: missing or not, a time or a number,
 * and what can go wrong in computing them. */
#pragma once

#include "expression/syntax.h"
#include "program/program.h"

/* A row fails where `failed` is true, but only if the term is used there: if(b != 0, a % b, 0) never does. */
typedef struct {
    Value failed;
    CheckMessage message;
} PendingCheck;

/* The first `count` of a list that later terms may have added to. */
typedef struct {
    PendingCheck *items;
    size_t count;
    size_t *added; /* to the list in all */
} PendingChecks;

#define UNBOUNDED_TEXT UINT32_MAX

typedef struct Term {
    Value value;
    Value present;
    Value is_time;              /* since 1970; in untyped columns that varies from row to row */
    TimeUnit unit;              /* the value is an i64 that counts these; without one, a time is a NUMBER of seconds */
    uint32_t text_size;         /* the most bytes that a STRING has */
    const char *literal;        /* a single constant, as text; a time's is its seconds */
    bool is_constant;           /* made of constants alone, so a fraction is as exact as the number beside it */
    bool is_duration;           /* a literal one, whose constant multiples are exact */
    bool is_null;               /* always missing, and of any type */
    const struct Term *as_time; /* what text that was chosen among quoted times is beside a time */
    PendingChecks checks;
} Term;

/* Where in the command a term is being built. Only the first error is kept, and building goes on with nulls. */
typedef struct {
    Program *program;
    Error *err;
    const Node *node;           /* in an expression */
    const char *const *columns; /* or else for these columns: one for each element */
    size_t column_count;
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

Term term_null(const BuildContext *context);
Term term_number(const BuildContext *context, const char *literal);
Term term_text(const BuildContext *context, const char *literal);

/* Sets ERROR_USAGE, and returns null. */
Term term_refuse(const BuildContext *context, const char *format, ...) PRINTF_LIKE(2);

/* The result of an operation: present where both operands are, with the hazards of both. */
Term term_from(const BuildContext *context, Value value, Term a, Term b);

/* Rows fail where the term is present and `failed` is true. */
Term term_failing(const BuildContext *context, Term term, Value failed, const char *problem);

/* The same, but refused at once if `wrong` is always true. */
Term term_forbidding(const BuildContext *context, Term term, Value wrong, const char *problem);

/* `a`, and those of `b` where `guard` is true. */
PendingChecks checks_merge(const BuildContext *context, PendingChecks a, PendingChecks b, Value guard);

/* `chosen` where `flag` is true, else `other`. They have one type and unit, unless one is null. */
Term term_select(const BuildContext *context, Value flag, Term chosen, Term other);

/* The term of the record `shift` rows on, and missing unless `reaches`. It must not be late. */
Term term_shifted(const BuildContext *context, Term term, int64_t shift, Value reaches);

/* One of an array's elements, by an i64 `index` that is in range. */
Term term_element(const BuildContext *context, Term array, Term index);

/* True where the term is present and not NaN. */
Value term_has_value(const BuildContext *context, Term term);

/* convert.c */

/* A bool that is true where a number is not 0. */
Term term_truth(const BuildContext *context, Term term);

/* Refuses text and times, and leaves no unit. */
Term term_quantity(const BuildContext *context, Term term);

/* Leaves no unit: a count of one becomes a NUMBER of seconds. */
Term term_without_unit(const BuildContext *context, Term term);

/* To a type that holds it, or to f64. It has no unit. */
Term term_cast(const BuildContext *context, Term term, ScalarType type);

/* A NUMBER as i64 or u64; rows where it is neither fail. */
Term term_narrowed(const BuildContext *context, Term term, ScalarType type);

/* As an i64 below `extent`; rows where it is none fail. */
Term term_index(const BuildContext *context, Term index, size_t extent);

/* Fails rows where a NUMBER is lost. */
Term term_kept_exact(const BuildContext *context, Term term);

/* As a count of `unit`, which is a second or finer than the term's own. */
Term term_in_unit(const BuildContext *context, Term term, TimeUnit unit);

/* If one has a unit, or both are quoted times, and the other is a whole count of some unit, gives both the finer and
 * returns true. */
bool terms_share_unit(const BuildContext *context, Term *a, Term *b);

/* Quoted ISO 8601 text as a time; any other term as it is. */
Term term_read_time(const BuildContext *context, Term term);

/* Reads quoted text as a time, if it stands beside what may be one. Refuses any other text beside a number. */
bool terms_make_comparable(const BuildContext *context, Term *a, Term *b);

/* The value before any widening, or a constant in the narrowest type that holds it. */
Value term_narrowest(const BuildContext *context, Term term);

/* The narrowest type that holds every value of both. */
ScalarType type_for_both(ScalarType a, ScalarType b);

/* What arithmetic on two plain numbers is done in: NUMBER, f64, i64, or u64 if either is that. */
ScalarType terms_domain(const BuildContext *context, Term a, Term b);

/* Whether the term is an integer that cannot be negative. */
bool term_is_unsigned(const BuildContext *context, Term term);

/* relation.c */

Term term_compare(const BuildContext *context, NodeKind relation, Term a, Term b);

/* `and` or `or`, by SQL's rules. */
Term term_connect(const BuildContext *context, NodeKind connective, Term a, Term b);

/* `chosen` where `flag` is true, else `other`, in a type that suits both. Only the one taken can fail. */
Term term_choose(const BuildContext *context, Value flag, Term chosen, Term other);

/* `op` is OP_MIN or OP_MAX. */
Term term_extreme(const BuildContext *context, Operator op, Term a, Term b);

/* arithmetic.c */

/* + - * / % and the bit operations. */
Term term_arithmetic(const BuildContext *context, NodeKind kind, Term a, Term b);

/* Signs, abs, sqrt, and round, floor and ceil to whole numbers. */
Term term_function(const BuildContext *context, NodeKind kind, Term a);

/* floor or ceil to a multiple of `step`. */
Term term_multiple(const BuildContext *context, NodeKind kind, Term a, Term step);
