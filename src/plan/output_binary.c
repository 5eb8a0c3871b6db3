/* Gives the chosen columns their form in binary records. */
#include "plan/output.h"

#include "format/binary_writer.h"

/* Gives the leaves their places in `schema`, if it has exactly these. */
static bool adopt_schema(Planner *planner, const Layout *schema, Layout *layout)
{
    if (!schema || schema->leaf_count != layout->leaf_count)
        return false;
    FieldIndex index = field_index_make(planner->arena, schema->leaves, schema->leaf_count);
    Leaf *placed = ARENA_NEW(planner->arena, Leaf, layout->leaf_count);
    bool *taken = ARENA_NEW(planner->arena, bool, layout->leaf_count);
    for (size_t i = 0, found; i < layout->leaf_count; i++) {
        const Leaf *leaf = &layout->leaves[i];
        if (field_find_leaf(&index, leaf->name, &found) != FIELD_FOUND || taken[found] ||
            schema->leaves[found].type != leaf->type || schema->leaves[found].size != leaf->size ||
            (schema->leaves[found].unit != leaf->unit && !planner->request->replace))
            return false;
        taken[found] = true;
        placed[i] = schema->leaves[found];
    }
    layout->leaves = placed;
    layout->stride = schema->stride;
    return true;
}

bool plan_arrange_as_c(Layout *layout, Error *err)
{
    return layout_arrange_as_c(layout) ||
           fail(err, ERROR_USAGE, "an output record would be larger than %d MiB", MAX_RECORD_BYTES >> 20);
}

bool plan_binary_output(Planner *planner, Choices choices, Plan *plan, Error *err)
{
    const Request *request = planner->request;
    bool patches = request_replaces_bytes(request) && !request->only && !request->select.count && !request->row_number;
    Layout layout = patches ? *request->schema : plan_typed_layout(planner, choices);
    bool has_schema = patches || adopt_schema(planner, request->schema, &layout);
    if (!has_schema && !plan_arrange_as_c(&layout, err))
        return false;
    plan->output = has_schema ? *request->schema : layout;
    plan->output.header_bytes = patches ? layout.header_bytes : 0;
    plan->output.format = FORMAT_BINARY;
    if (patches) {
        plan->output.leaves = ARENA_NEW(planner->arena, Leaf, choices.count);
        for (size_t i = 0; i < choices.count; i++) {
            plan->output.leaves[i] = layout.leaves[i];
            plan->output.leaves[i].name = choices.items[i].name; /* --as may have changed it */
        }
    }
    BinaryField *fields = ARENA_NEW(planner->arena, BinaryField, choices.count);
    size_t count = 0;
    for (size_t i = 0; i < choices.count; i++) {
        if (layout.leaves[i].type == TYPE_STRING)
            return fail(
                err, ERROR_USAGE,
                "column %s comes from text or times, which need a type in binary output: declare the input's column "
                "char[N] or timestamp(UNIT) with -t, or leave it out with --select",
                quoted(layout.leaves[i].name).text);
        if (!patches || choice_is_computed(planner, &choices.items[i]))
            fields[count++] = (BinaryField){plan_value_column(planner, &choices.items[i]), layout.leaves[i]};
    }
    for (size_t i = 0; planner->run_start && !planner->group_keys && i < count; i++)
        if (fields[i].column.type == TYPE_NUMBER || fields[i].column.presence.table != TABLE_NONE)
            plan->job.run_ends = (int)program_output(
                planner->program, program_fold(planner->program, FOLD_LAST, program_row(planner->program), VALUE_TRUE));
    return binary_writer_new(planner->arena, fields, count, layout.stride, request->fill,
                             patches ? (BinaryReader *)planner->reader : NULL, &plan->job.writer, err);
}
