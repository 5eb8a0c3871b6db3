#include "expression/term.h"

#include "number/number_text.h"
#include "program/stage.h"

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

Term term_from(const BuildContext *context, Value value, Term a, Term b)
{
    return (Term){value, flag_and(context, a.present, b.present), .is_constant = a.is_constant && b.is_constant,
                  .checks = checks_merge(context, a.checks, b.checks, VALUE_TRUE)};
}

CheckMessage term_message(const BuildContext *context, const char *problem)
{
    if (context->node) {
        Error worded;
        error_set(&worded, ERROR_DATA, "%s", problem);
        expression_locate(context->node->expression, context->node->at, &worded);
        problem = arena_printf(context->program->arena, "%s", worded.message);
    }
    return (CheckMessage){.columns = context->columns, .column_count = context->column_count, .problem = problem};
}

Term term_failing(const BuildContext *context, Term term, Value failed, const char *problem)
{
    if ((failed = flag_and(context, term.present, failed)) == VALUE_FALSE)
        return term;
    Checks check = checks_of(context->program, failed, term_message(context, problem));
    term.checks = checks_merge(context, term.checks, check, VALUE_TRUE);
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
    either.checks = checks_merge(context, NO_CHECKS, chosen.checks, flag);
    either.checks = checks_merge(context, either.checks, other.checks, flag_not(context, flag));
    return either;
}

/* All the values that make up a term, for a caller that replaces them. */
typedef struct {
    Arena scratch;
    CheckParts checks;
    Value **values; /* they point into the term and into `checks` */
    size_t count;
} TermParts;

static TermParts take_apart(const BuildContext *context, Term *term)
{
    TermParts parts = {.scratch.exhausted = context->program->arena->exhausted};
    parts.checks = checks_take_apart(context->program, term->checks, &parts.scratch);
    parts.values = ARENA_NEW(&parts.scratch, Value *, parts.checks.count + 3);
    for (; parts.count < parts.checks.count; parts.count++)
        parts.values[parts.count] = &parts.checks.values[parts.count];
    parts.values[parts.count++] = &term->value;
    parts.values[parts.count++] = &term->present;
    parts.values[parts.count++] = &term->is_time;
    return parts;
}

/* Ends the change that `take_apart` began. */
static void put_together(const BuildContext *context, Term *term, TermParts *parts)
{
    term->checks = checks_put_together(context->program, parts->checks);
    term->literal = NULL;
    term->as_time = NULL;
    arena_free(&parts->scratch);
}

Term term_staged(const BuildContext *context, Term term, bool *is_accumulated)
{
    Program *program = context->program;
    const Term original = term;
    TermParts parts = take_apart(context, &term);
    *is_accumulated = false;
    for (Value **part = parts.values; part < parts.values + parts.count; part++) {
        if (!program->instructions[**part].after_fold)
            continue;
        **part = program_column(program, **part, program->restart, program->folding, NO_CHECKS);
        *is_accumulated = true;
    }
    put_together(context, &term, &parts);
    return *is_accumulated ? term : original;
}

Term term_shifted(const BuildContext *context, Term term, int64_t shift, Value reaches)
{
    TermParts parts = take_apart(context, &term);
    program_shift(context->program, parts.values, parts.count, shift);
    put_together(context, &term, &parts);
    term.present = flag_and(context, reaches, term.present);
    term.checks = checks_merge(context, NO_CHECKS, term.checks, reaches);
    return term;
}

typedef struct Shifted {
    Term source, result;
    int64_t shift;
} Shifted;

Term term_neighbour(const BuildContext *context, Term term, int64_t shift, Value reaches)
{
    Shifted *shifted = ARENA_NEW(context->program->arena, Shifted, 1);
    *shifted = (Shifted){term, term_shifted(context, term, shift, reaches), shift};
    shifted->result.shifted = shifted;
    return shifted->result;
}

Term term_unshifted(Term term, int64_t *shift)
{
    if (!term.shifted || (term.shifted->shift < 0) != (*shift < 0))
        return term;
    const Term *made = &term.shifted->result;
    if (term.value != made->value || term.present != made->present || term.is_time != made->is_time ||
        term.unit != made->unit || term.checks != made->checks)
        return term;
    *shift += term.shifted->shift;
    return term.shifted->source;
}

Term term_element(const BuildContext *context, Term array, Term index)
{
    TermParts parts = take_apart(context, &array);
    for (size_t i = 0; i < parts.count; i++)
        *parts.values[i] = program_element(context->program, *parts.values[i], index.value);
    put_together(context, &array, &parts);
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

Value term_has_cell_value(const BuildContext *context, Term term, bool is_untyped)
{
    return is_untyped && !term.is_null ? flag_and(context, term.present, flag_not(context, term.value))
                                       : term_has_value(context, term);
}

Term term_differs_as_key(const BuildContext *context, Term term)
{
    Program *program = context->program;
    Term previous = term_shifted(context, (Term){term.value, term.present, .is_time = term.is_time}, -1, VALUE_TRUE);
    Value differs = flag_or(context, program_binary(program, OP_DIFFERS, term.value, previous.value),
                            program_binary(program, OP_DIFFERS, term.is_time, previous.is_time));
    differs = flag_or(context, flag_and(context, term.present, differs),
                      program_binary(program, OP_DIFFERS, term.present, previous.present));
    return (Term){differs, VALUE_TRUE, .checks = term.checks};
}
