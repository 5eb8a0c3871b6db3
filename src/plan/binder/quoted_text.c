#include "plan/binder/quoted_text.h"

#include "expression/calendar.h"
#include "formats/text/cell_advice.h"
#include "number/iso_time.h"

#include <stdio.h>

Term plan_quoted_text(const BuildContext *context, const char *time_format, const char *text)
{
    Arena *arena = context->program->arena;
    Term term = term_text(context, text);
    const TimeFormat *format;
    NUMBER seconds;
    if (!time_format || !time_format_make(arena, time_format, &format, context->err))
        return term;
    TimeStyle style = {format, context->program->zone};
    ParseResult result = cell_parse_local_time(style, text, strlen(text), &seconds, &(BOOL){0});
    if (result != PARSE_OK)
        return result == PARSE_SKIPPED_TIME ? term_refuse_skipped_time(context, text) : term;
    const char *iso = arena_printf(arena, "%s", time_text(seconds).text);
    Term *time = ARENA_NEW(arena, Term, 1);
    *time = term_read_time(context, term_text(context, iso));
    term.as_time = time;
    return term;
}

bool quoted_text_has_slashes(Term term)
{
    return term.literal && !term.as_time && strchr(term.literal, '/');
}

/* Whether the text starts with three numbers and the same mark between them. 10.0.0.1 has a fourth, and 1.2.3 is too
 * short. */
static bool starts_like_date(const char *text)
{
    char first[2], second[2];
    int length = 0;
    sscanf(text, "%*[0-9]%1[-/.]%*[0-9]%1[-/.]%*[0-9]%n", first, second, &length);
    return length >= (int)strlen("1/3/2024") && *first == *second && text[length] != *first;
}

const char *check_quoted_date(const BuildContext *context, const char *time_format, Term term)
{
    if (!term.literal || term_type(context, term) != TYPE_STRING)
        return NULL;
    bool is_time = term_read_time(context, term).is_time;
    if (time_format && !is_time && cell_looks_like_time(term.literal, strlen(term.literal)))
        term_refuse(context, "%s is not a time in --time-format %s, or in ISO 8601", quoted(term.literal).text,
                    quoted(time_format).text);
    else if (is_time ? quoted_text_has_slashes(term) : starts_like_date(term.literal))
        return arena_printf(context->program->arena, "%s is compared as text; to compare times, %s",
                            quoted(term.literal).text,
                            is_time ? "write it in ISO 8601, as in 2024-03-01" : "see --time-format");
    return NULL;
}
