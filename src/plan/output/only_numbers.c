/* The columns of a format that takes only numbers and times. The first rows show what an untyped column holds. */
#include "plan/output/output.h"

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
                column.use = USE_NUMBER_IF_ANY;
            else if (sample.starts_with_time && !has_time)
                column.use = USE_TIME;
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
