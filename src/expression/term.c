#include "expression/term.h"

#include "number/number_text.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/param.h>

Term term_null(const BuildContext *context)
{
    return (Term){.value = program_constant(context->program, TYPE_I64, NULL), .is_constant = true, .is_null = true};
}

Term term_number(const BuildContext *context, const char *literal)
{
    NUMBER number;
    parse_value(TYPE_NUMBER, literal, strlen(literal), &number); /* one that is too large rounds to infinity */
    bool is_integer = number.tag != NUMBER_FLOAT && !strchr(literal, '.');
    ScalarType type = !is_integer ? TYPE_NUMBER : number.tag == NUMBER_UNSIGNED ? TYPE_U64 : TYPE_I64;
    return (Term){program_constant(context->program, type, &number), VALUE_TRUE, .literal = literal,
                  .is_constant = true};
}

Term term_text(const BuildContext *context, const char *literal)
{
    size_t length = strlen(literal);
    STRING text = {memcpy(ARENA_NEW(context->program->arena, U8, length + TEXT_OVERREAD), literal, length), length};
    return (Term){program_constant(context->program, TYPE_STRING, &text), VALUE_TRUE,
                  .text_size = (uint32_t)MAX(text.length, 1), .literal = literal, .is_constant = true};
}

Term term_refuse(const BuildContext *context, const char *format, ...)
{
    if (context->err->kind)
        return term_null(context);
    va_list arguments;
    va_start(arguments, format);
    context->err->kind = ERROR_USAGE;
    vsnprintf(context->err->message, sizeof context->err->message, format, arguments);
    va_end(arguments);
    if (context->node)
        expression_locate(context->node->expression, context->node->at, context->err);
    else if (context->column_count)
        error_in_column(context->err, context->columns[0]);
    return term_null(context);
}

static PendingChecks with_check(Arena *arena, PendingChecks list, PendingCheck check)
{
    for (size_t i = 0; i < list.count; i++)
        if (list.items[i].failed == check.failed)
            return list;
    if (!list.added || *list.added != list.count) { /* another term has extended the array, so copy it */
        PendingChecks shared = list;
        list = (PendingChecks){.added = ARENA_NEW(arena, size_t, 1)};
        for (size_t i = 0; i < shared.count; i++)
            *ARENA_PUSH(arena, list.items, list.count) = shared.items[i];
    }
    *ARENA_PUSH(arena, list.items, list.count) = check;
    *list.added = list.count;
    return list;
}

PendingChecks checks_merge(const BuildContext *context, PendingChecks a, PendingChecks b, Value guard)
{
    if (guard == VALUE_TRUE && (!a.count || (a.items == b.items && a.count <= b.count)))
        return b;
    for (size_t i = 0; i < b.count; i++) {
        PendingCheck check = {flag_and(context, guard, b.items[i].failed), b.items[i].message};
        a = check.failed == VALUE_FALSE ? a : with_check(context->program->arena, a, check);
    }
    return a;
}

Term term_from(const BuildContext *context, Value value, Term a, Term b)
{
    return (Term){value, flag_and(context, a.present, b.present), .is_constant = a.is_constant && b.is_constant,
                  .checks = checks_merge(context, a.checks, b.checks, VALUE_TRUE)};
}

Term term_failing(const BuildContext *context, Term term, Value failed, const char *problem)
{
    if ((failed = flag_and(context, term.present, failed)) == VALUE_FALSE)
        return term;
    Arena *arena = context->program->arena;
    if (context->node) {
        Error worded;
        error_set(&worded, ERROR_DATA, "%s", problem);
        expression_locate(context->node->expression, context->node->at, &worded);
        problem = arena_printf(arena, "%s", worded.message);
    }
    term.checks =
        with_check(arena, term.checks, (PendingCheck){failed, {context->columns, context->column_count, problem}});
    return term;
}

Term term_forbidding(const BuildContext *context, Term term, Value wrong, const char *problem)
{
    if (wrong == VALUE_TRUE)
        term_refuse(context, "%s", problem);
    return term_failing(context, term, wrong, problem);
}

Term term_select(const BuildContext *context, Value flag, Term chosen, Term other)
{
    Program *program = context->program;
    Term either = chosen.is_null ? other : chosen;
    if (!chosen.is_null && !other.is_null) {
        either.value = program_select(program, flag, chosen.value, other.value);
        either.is_time = program_select(program, flag, chosen.is_time, other.is_time);
    }
    either.present = program_select(program, flag, chosen.present, other.present);
    either.text_size = MAX(chosen.text_size, other.text_size);
    either.literal = NULL;
    either.as_time = NULL;
    either.is_constant = chosen.is_constant && other.is_constant;
    either.checks = checks_merge(context, (PendingChecks){0}, chosen.checks, flag);
    either.checks = checks_merge(context, either.checks, other.checks, flag_not(context, flag));
    return either;
}

/* Pointers to all the values that make up the term, for the caller to change. The term gets its own copy of its
 * checks. */
static Value **parts_of(const BuildContext *context, Term *term, size_t *count)
{
    Arena *arena = context->program->arena;
    PendingCheck *checks = ARENA_NEW(arena, PendingCheck, term->checks.count);
    Value **parts = ARENA_NEW(arena, Value *, term->checks.count + 3);
    for (*count = 0; *count < term->checks.count; ++*count) {
        checks[*count] = term->checks.items[*count];
        parts[*count] = &checks[*count].failed;
    }
    term->checks = (PendingChecks){checks, *count, NULL};
    term->literal = NULL;
    term->as_time = NULL;
    parts[(*count)++] = &term->value;
    parts[(*count)++] = &term->present;
    parts[(*count)++] = &term->is_time;
    return parts;
}

Term term_shifted(const BuildContext *context, Term term, int64_t shift, Value reaches)
{
    size_t count;
    Value **parts = parts_of(context, &term, &count);
    for (size_t i = 0; i < count; i++)
        if (context->program->instructions[*parts[i]].after_fold)
            return term_refuse(context,
                               "prev and next cannot see a result that is accumulated; pipe it into another seam");
    program_shift(context->program, parts, count, shift);
    term.present = flag_and(context, reaches, term.present);
    term.checks = checks_merge(context, (PendingChecks){0}, term.checks, reaches);
    return term;
}

Term term_element(const BuildContext *context, Term array, Term index)
{
    size_t count;
    Value **parts = parts_of(context, &array, &count);
    for (size_t i = 0; i < count; i++)
        *parts[i] = program_element(context->program, *parts[i], index.value);
    array.present = flag_and(context, index.present, array.present);
    array.checks = checks_merge(context, index.checks, array.checks, index.present);
    return array;
}

Value term_has_value(const BuildContext *context, Term term)
{
    if (!operation_find(OP_IS_NAN, term_type(context, term), TYPE_BOOL))
        return term.present;
    return flag_and(context, term.present, flag_not(context, program_unary(context->program, OP_IS_NAN, term.value)));
}
