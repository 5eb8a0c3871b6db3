/* Gives the chosen columns their form in binary records. */
#include "plan/output/output.h"

#include "formats/binary/writer.h"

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
            (schema->leaves[found].unit != leaf->unit && !planner->request->command.replace))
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

/* Places the choices in `layout`, in their own order, and sets `whole` to the record that they make. */
static bool place_choices(Planner *planner, Selection selection, bool patches, Layout *layout, Layout *whole)
{
    const Request *request = planner->request;
    const Layout *input = &planner->reader->fields;
    if (patches) {
        *layout = *input;
        layout->leaves = ARENA_NEW(planner->arena, Leaf, selection.count);
        for (size_t i = 0; i < selection.count; i++) {
            layout->leaves[i] = input->leaves[i];
            layout->leaves[i].name = selection.items[i].name; /* --as may have changed it */
        }
        layout->tree = layout_equals(layout, input) ? input->tree : NULL;
        *whole = *layout;
        return true;
    }
    *layout = plan_typed_layout(planner, selection);
    if (!planner_ok(planner))
        return false;
    if (adopt_schema(planner, request->input.schema, layout))
        *whole = *request->input.schema;
    else if (request->input.format == FORMAT_NPY && !request->output.select.count &&
             adopt_schema(planner, input, layout))
        *whole = *input;
    else if (plan_arrange_as_c(layout, planner->err))
        *whole = *layout;
    return planner_ok(planner);
}

/* Records that are laid out as the input's keep its dtype word for word; and its header, if they all stay. */
static bool plan_npy_header(Planner *planner, const Layout *whole, BinaryOutput *output)
{
    const BinaryReader *input =
        planner->request->input.format == FORMAT_NPY ? (const BinaryReader *)planner->reader : NULL;
    bool keeps_type = input && layout_equals(whole, output->patched ? &input->base.fields : &input->npy.layout);
    if (keeps_type && output->patched && planner->keep == VALUE_TRUE && input->base.source.count == 1) {
        output->header = (STRING){input->files->header.data, input->files->header.size};
        return true;
    }
    NpyType *type = ARENA_NEW(planner->arena, NpyType, 1);
    if (keeps_type) {
        *type = input->npy.type;
    } else if (!npy_type_of(planner->arena, whole, type, planner->err)) {
        error_prepend(planner->err, "NPY output: ");
        return false;
    }
    output->npy = type;
    output->header = npy_header_make(planner->arena, *type, 0);
    return true;
}

bool plan_binary_output(Planner *planner, Selection selection, Plan *plan, Error *err)
{
    const Request *request = planner->request;
    bool patches = request_replaces_bytes(request) && !request->output.only && !request->output.select.count &&
                   !request->output.row_number;
    Layout layout;
    if (!place_choices(planner, selection, patches, &layout, &plan->output))
        return false;
    BinaryField *fields = ARENA_NEW(planner->arena, BinaryField, selection.count);
    size_t count = 0;
    for (size_t i = 0; i < selection.count; i++) {
        if (layout.leaves[i].type == TYPE_STRING)
            return fail(
                err, ERROR_USAGE,
                "column %s comes from text or times, which need a type in binary output: declare the input's column "
                "char[N] or timestamp(UNIT) with -t, or leave it out with --select; for numbers such as 1,5, see "
                "--decimal-comma",
                quoted(layout.leaves[i].name).text);
        Leaf leaf = layout.leaves[i];
        leaf.has_nat = leaf.unit && request->output.format == FORMAT_NPY;
        if (!patches || column_is_computed(planner, &selection.items[i]))
            fields[count++] = (BinaryField){plan_value_column(planner, &selection.items[i]), leaf};
    }
    for (size_t i = 0; i < count; i++)
        if (fields[i].column.type == TYPE_NUMBER || fields[i].column.presence.table != TABLE_NONE)
            plan_run_ends(planner, &plan->job);
    BinaryOutput output = {fields,
                           count,
                           layout.stride,
                           request->output.fill,
                           .patched = patches ? (BinaryReader *)planner->reader : NULL,
                           .keeps_rest = patches && request->input.format == request->output.format};
    if (request->output.format == FORMAT_NPY && !plan_npy_header(planner, &plan->output, &output))
        return false;
    plan->output.format = request->output.format;
    plan->output.header_bytes = output.header.length;
    if (output.keeps_rest && request->output.format == FORMAT_BINARY) {
        plan->output.header_bytes = layout.header_bytes;
        output.patched->keeps_headers = layout.header_bytes;
    }
    return binary_writer_new(planner->arena, output, &plan->job.writer, err);
}
