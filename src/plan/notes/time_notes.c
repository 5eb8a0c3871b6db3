#include "plan/notes/time_notes.h"

#include "plan/planner.h"

/* True where the term is a number from `least` to below `most`, which are decimal text. */
static Value lies_within(const BuildContext *context, Term term, const char *least, const char *most)
{
    Term is_above = term_compare(context, NODE_AT_LEAST, term, term_number(context, least)),
         is_below = term_compare(context, NODE_LESS, term, term_number(context, most));
    return flag_and(context, term.present, flag_and(context, is_above.value, is_below.value));
}

void note_fine_counts(Planner *planner, size_t field)
{
    /* In each unit, from 1973 to 2286. As seconds, the least of them would be in the year 5138. */
    static const struct {
        const char *least, *most, *type, *words;
    } units[] = {{"1e11", "1e13", "timestamp(ms)", "milliseconds"},
                 {"1e14", "1e16", "timestamp(us)", "microseconds"},
                 {"1e17", "1e19", "timestamp(ns)", "nanoseconds"}};
    const Leaf *leaf = &planner->fields.leaves[field];
    FieldTraits *traits = &planner->fields.traits[field];
    if (leaf->unit || type_is_text(leaf->type) || traits->is_beside_duration || !planner_ok(planner))
        return;
    traits->is_beside_duration = true;
    BuildContext context = planner_context(planner, (FieldList){0});
    Term counts = planner_load(planner, (FieldList){&field, 1}, USE_NUMBER_OR_TIME);
    counts.is_time = VALUE_FALSE; /* a time in seconds is far below the ranges */
    for (size_t i = 0; i < COUNT_OF(units); i++)
        planner_note(planner, lies_within(&context, counts, units[i].least, units[i].most),
                     arena_printf(planner->arena,
                                  "a duration is in seconds, but column %s looks like %s since 1970; if so, %s",
                                  quoted(leaf->name).text, units[i].words,
                                  advice_to_declare(planner, (FieldList){&field, 1}, units[i].type)));
}

void note_distant_times(Planner *planner, size_t field, Term counts)
{
    static const char *const years[UNIT_COUNT][2] = {[UNIT_D] = {"-719528", "2932897"},
                                                     [UNIT_S] = {"-62167219200", "253402300800"},
                                                     [UNIT_MS] = {"-62167219200e3", "253402300800e3"},
                                                     [UNIT_US] = {"-62167219200e6", "253402300800e6"}};
    const Leaf *leaf = &planner->fields.leaves[field];
    if (!years[leaf->unit][0] || !planner->fields.traits[field].is_cell)
        return;
    BuildContext context = planner_context(planner, (FieldList){0});
    counts = (Term){.value = counts.value, .present = counts.present};
    Value is_near = lies_within(&context, counts, years[leaf->unit][0], years[leaf->unit][1]);
    planner_note(planner,
                 program_any(planner->program, flag_and(&context, counts.present, flag_not(&context, is_near))),
                 arena_printf(planner->arena,
                              "as timestamp(%s), column %s has counts outside the years 0 to 9999; for dates such as "
                              "%s, add --time-format %s%s",
                              unit_name(leaf->unit), quoted(leaf->name).text,
                              leaf->unit == UNIT_D ? "20240131" : "20240131235900",
                              leaf->unit == UNIT_D ? "%Y%m%d" : "%Y%m%d%H%M%S",
                              leaf->unit == UNIT_D ? "" : ", and for finer counts declare a finer unit"));
}
