#include "expression/term.h"

#include "number/number_text.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/param.h>

Term term_null(const Site *site)
{
    return (Term){.value = program_constant(site->program, TYPE_I64, NULL), .is_constant = true, .is_null = true};
}

Term term_number(const Site *site, const char *literal)
{
    NUMBER number;
    parse_value(TYPE_NUMBER, literal, strlen(literal), &number); /* one that is too large rounds to infinity */
    bool is_integer = number.tag != NUMBER_FLOAT && !strchr(literal, '.');
    ScalarType type = !is_integer ? TYPE_NUMBER : number.tag == NUMBER_UNSIGNED ? TYPE_U64 : TYPE_I64;
    return (Term){program_constant(site->program, type, &number), VALUE_TRUE, .literal = literal, .is_constant = true};
}

Term term_text(const Site *site, const char *literal)
{
    size_t length = strlen(literal);
    STRING text = {memcpy(ARENA_NEW(site->program->arena, U8, length + TEXT_OVERREAD), literal, length), length};
    return (Term){program_constant(site->program, TYPE_STRING, &text), VALUE_TRUE,
                  .text_size = (uint32_t)MAX(text.length, 1), .literal = literal, .is_constant = true};
}

Term term_refuse(const Site *site, const char *format, ...)
{
    if (site->err->kind)
        return term_null(site);
    va_list arguments;
    va_start(arguments, format);
    site->err->kind = ERROR_USAGE;
    vsnprintf(site->err->message, sizeof site->err->message, format, arguments);
    va_end(arguments);
    if (site->node)
        expression_locate(site->node->expression, site->node->place, site->err);
    else if (site->column_count)
        error_in_column(site->err, site->columns[0]);
    return term_null(site);
}

static Hazards with_hazard(Arena *arena, Hazards list, Hazard hazard)
{
    for (size_t i = 0; i < list.count; i++)
        if (list.items[i].failed == hazard.failed)
            return list;
    if (!list.added || *list.added != list.count) { /* another term has the rest of it */
        Hazards shared = list;
        list = (Hazards){.added = ARENA_NEW(arena, size_t, 1)};
        for (size_t i = 0; i < shared.count; i++)
            *ARENA_PUSH(arena, list.items, list.count) = shared.items[i];
    }
    *ARENA_PUSH(arena, list.items, list.count) = hazard;
    *list.added = list.count;
    return list;
}

Hazards hazards_join(const Site *site, Hazards a, Hazards b, Value guard)
{
    if (guard == VALUE_TRUE && (!a.count || (a.items == b.items && a.count <= b.count)))
        return b;
    for (size_t i = 0; i < b.count; i++) {
        Hazard hazard = {site_and(site, guard, b.items[i].failed), b.items[i].message};
        a = hazard.failed == VALUE_FALSE ? a : with_hazard(site->program->arena, a, hazard);
    }
    return a;
}

Term term_from(const Site *site, Value value, Term a, Term b)
{
    return (Term){value, site_and(site, a.present, b.present), .is_constant = a.is_constant && b.is_constant,
                  .hazards = hazards_join(site, a.hazards, b.hazards, VALUE_TRUE)};
}

Term term_failing(const Site *site, Term term, Value failed, const char *problem)
{
    if ((failed = site_and(site, term.present, failed)) == VALUE_FALSE)
        return term;
    Arena *arena = site->program->arena;
    if (site->node) {
        Error worded;
        error_set(&worded, ERROR_DATA, "%s", problem);
        expression_locate(site->node->expression, site->node->place, &worded);
        problem = arena_printf(arena, "%s", worded.message);
    }
    term.hazards = with_hazard(arena, term.hazards, (Hazard){failed, {site->columns, site->column_count, problem}});
    return term;
}

Term term_forbidding(const Site *site, Term term, Value wrong, const char *problem)
{
    if (wrong == VALUE_TRUE)
        term_refuse(site, "%s", problem);
    return term_failing(site, term, wrong, problem);
}

Term term_select(const Site *site, Value flag, Term chosen, Term other)
{
    Program *program = site->program;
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
    either.hazards = hazards_join(site, (Hazards){0}, chosen.hazards, flag);
    either.hazards = hazards_join(site, either.hazards, other.hazards, site_not(site, flag));
    return either;
}

/* All the values that make up the term, which is given hazards of its own to change. */
static Value **parts_of(const Site *site, Term *term, size_t *count)
{
    Arena *arena = site->program->arena;
    Hazard *hazards = ARENA_NEW(arena, Hazard, term->hazards.count);
    Value **parts = ARENA_NEW(arena, Value *, term->hazards.count + 3);
    for (*count = 0; *count < term->hazards.count; ++*count) {
        hazards[*count] = term->hazards.items[*count];
        parts[*count] = &hazards[*count].failed;
    }
    term->hazards = (Hazards){hazards, *count, NULL};
    term->literal = NULL;
    term->as_time = NULL;
    parts[(*count)++] = &term->value;
    parts[(*count)++] = &term->present;
    parts[(*count)++] = &term->is_time;
    return parts;
}

Term term_shifted(const Site *site, Term term, int64_t shift, Value reaches)
{
    size_t count;
    Value **parts = parts_of(site, &term, &count);
    for (size_t i = 0; i < count; i++)
        if (site->program->instructions[*parts[i]].after_fold)
            return term_refuse(site,
                               "prev and next cannot see a result that is accumulated; pipe it into another seam");
    program_shift(site->program, parts, count, shift);
    term.present = site_and(site, reaches, term.present);
    term.hazards = hazards_join(site, (Hazards){0}, term.hazards, reaches);
    return term;
}

Term term_element(const Site *site, Term array, Term index)
{
    size_t count;
    Value **parts = parts_of(site, &array, &count);
    for (size_t i = 0; i < count; i++)
        *parts[i] = program_element(site->program, *parts[i], index.value);
    array.present = site_and(site, index.present, array.present);
    array.hazards = hazards_join(site, index.hazards, array.hazards, index.present);
    return array;
}

Value term_counts(const Site *site, Term term)
{
    if (!operation_find(OP_IS_NAN, term_type(site, term), TYPE_BOOL))
        return term.present;
    return site_and(site, term.present, site_not(site, program_unary(site->program, OP_IS_NAN, term.value)));
}
