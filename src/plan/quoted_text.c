#include "plan/quoted_text.h"

#include "format/cell_value.h"
#include "number/iso_time.h"

Term plan_quoted_text(const Site *site, const char *time_format, const char *text)
{
    Arena *arena = site->program->arena;
    Term term = term_text(site, text);
    const TimeFormat *format;
    NUMBER seconds;
    if (!time_format || !time_format_make(arena, time_format, &format, site->err) ||
        cell_parse_time_in(format, text, strlen(text), &seconds) != PARSE_OK)
        return term;
    char *iso = ARENA_NEW(arena, char, VALUE_TEXT_MAX + 1);
    print_time(iso, seconds)[0] = '\0';
    Term *time = ARENA_NEW(arena, Term, 1);
    *time = term_read_time(site, term_text(site, iso));
    term.as_time = time;
    return term;
}
