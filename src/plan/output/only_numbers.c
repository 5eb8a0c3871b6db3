/* The columns of a format that takes only numbers and times. The first rows show what an untyped column holds. */
#include "plan/output/output.h"

static Term load_source_as(Planner *planner, const Definition *self, FieldList indexes, FieldUse use)
{
    (void)use;
    return planner_load(planner, planner_sources(planner, self, indexes), (FieldUse)self->variant);
}

/* A field that is `field`, read in one way. */
static size_t define_as(Planner *planner, size_t field, FieldUse use)
{
    FieldList source = {ARENA_NEW(planner->arena, size_t, 1), 1};
    source.items[0] = field;
    Definition definition = {.load = load_source_as, .sources = source, .variant = (int)use};
    size_t copy = planner_define(planner, definition, &source, 1).items[0];
    planner->fields.leaves[copy].name = planner->fields.leaves[field].name;
    return copy;
}

void plan_only_numbers(Planner *planner, Selection *selection)
{
    Error met_again_later;
    const ColumnSample *samples = planner_sample(planner, NULL, &met_again_later);
    bool has_time = false;
    size_t count = 0;
    for (size_t i = 0; i < selection->count && planner_ok(planner); i++) {
        SelectedColumn column = selection->items[i];
        if (planner->fields.traits[column.field].is_untyped) {
            ColumnSample sample = plan_sample_of(planner, column.field, samples);
            if (!sample.has_value)
                column.field = define_as(planner, column.field, USE_NUMBER_IF_ANY);
            else if (sample.starts_with_time && !has_time)
                column.field = define_as(planner, column.field, USE_TIME);
            else if (!sample.starts_with_number)
                continue;
            has_time |= sample.starts_with_time;
        } else if (type_is_text(planner->fields.leaves[column.field].type)) {
            continue;
        }
        selection->items[count++] = column;
    }
    selection->count = count;
}
