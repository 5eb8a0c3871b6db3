#include "plan/notes/zone_notes.h"

#include "formats/columnar/field.h"
#include "number/calendar_step.h"
#include "plan/planner.h"

#include <math.h>

void note_clocks_as_text(Planner *planner, FieldList fields)
{
    const Zone *zone = planner->request->input.zone;
    if (!zone || !fields.count || fields.items[0] >= planner->fields.input_count ||
        !planner->fields.traits[fields.items[0]].is_untyped || !planner_ok(planner))
        return;
    bool *awaited = ARENA_NEW(planner->arena, bool, planner->fields.count);
    for (size_t i = 0; i < fields.count; i++)
        awaited[fields.items[i]] = planner->fields.traits[fields.items[i]].is_untyped;
    const ColumnSample *samples = planner_sample_briefly(planner, awaited);
    for (size_t *field = fields.items; field < fields.items + fields.count; field++) {
        if (*field >= planner->fields.input_count || !samples[*field].starts_with_clock)
            continue;
        planner_note(planner, VALUE_TRUE,
                     arena_printf(planner->arena,
                                  "column %s is compared as text, so a time that occurs twice in %s counts as one; to "
                                  "compare instants, %s",
                                  quoted(planner->fields.leaves[*field].name).text, zone->name,
                                  advice_to_declare(planner, (FieldList){field, 1}, "timestamp(us)")));
        return;
    }
}

bool step_depends_on_zone(double seconds)
{
    enum { QUARTER_HOUR = 900 }; /* every zone's offset is a multiple of this today */
    return seconds >= 1 && fmod(QUARTER_HOUR, seconds) != 0;
}

static bool is_utc(const char *zone)
{
    static const char *const names[] = {"UTC", "Etc/UTC", "GMT", "Z", "+00:00"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(zone, names[i]) == 0)
            return true;
    return false;
}

/* Whether --every puts the column on a grid that depends on the zone. */
static bool has_zoned_grid(const char *every, const char *column)
{
    const char *sign = every ? strrchr(every, '=') : NULL;
    CalendarStep step;
    return sign && (size_t)(sign - every) == strlen(column) && strncasecmp(every, column, strlen(column)) == 0 &&
           calendar_step_parse(sign + 1, strlen(sign + 1), &step) && step_depends_on_zone(calendar_step_seconds(step));
}

void note_stored_zones(Planner *planner)
{
    const InputRequest *input = &planner->request->input;
    for (size_t field = 0; !input->zone && field < planner->fields.input_count; field++) {
        const Leaf *leaf = &planner->fields.leaves[field];
        const char *zone = leaf->stored ? leaf->stored->type->zone : NULL;
        bool is_in_expression = planner->notes.uses_calendar && planner->fields.traits[field].is_named;
        if (!zone || is_utc(zone) || !(is_in_expression || has_zoned_grid(input->every, leaf->name)))
            continue;
        planner_note(planner, VALUE_TRUE,
                     arena_printf(planner->arena,
                                  "column %s is stored with a zone, but days and hours here are those of UTC; to "
                                  "follow its clock, add --tz %s",
                                  quoted(leaf->name).text, shell_word(planner->arena, zone)));
        return;
    }
}
