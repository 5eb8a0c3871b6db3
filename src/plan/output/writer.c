/* Puts what a format needs to know of the output into a WriterRequest, and answers the format's questions. */
#include "plan/output/output.h"

#include "formats/columnar/writer/late_records.h"
#include "program/rounds.h"

typedef struct {
    WriterRequest base;
    Planner *planner;
    Selection selection;
    Reader *slots; /* gives the slots of the columns that pass through */
} PlannedRequest;

static OutputColumn bind_column(const WriterRequest *self, size_t index)
{
    const PlannedRequest *request = (const PlannedRequest *)self;
    return plan_value_column(request->planner, request->slots, &request->selection.items[index]);
}

static bool type_columns(const WriterRequest *self, Layout *layout, Error *err)
{
    const PlannedRequest *request = (const PlannedRequest *)self;
    bool is_columnar = request->planner->request->output.format->is_columnar;
    *layout = (is_columnar ? plan_columnar_layout : plan_typed_layout)(request->planner, request->selection);
    return !err->kind; /* `err` is the planner's */
}

static const RequestedColumn *list_columns(Planner *planner, Selection selection)
{
    RequestedColumn *columns = ARENA_NEW(planner->arena, RequestedColumn, selection.count);
    for (size_t i = 0; i < selection.count; i++) {
        const SelectedColumn *selected = &selection.items[i];
        columns[i] = (RequestedColumn){
            selected->name, column_is_computed(planner, selected) ? COMPUTED_COLUMN : selected->field,
            planner->fields.traits[selected->field].is_untyped, plan_has_own_cells(planner, selected->field)};
    }
    return columns;
}

bool plan_writer(Planner *planner, Selection selection, Job *job)
{
    if (planner->request->output.format->takes_only_numbers)
        plan_only_numbers(planner, &selection);
    if (planner->request->output.format->is_columnar)
        plan_infer_columns(planner, selection);
    if (!plan_values(planner, selection))
        return false;
    const Request *request = planner->request;
    const OutputRequest *output = &request->output;
    for (size_t i = 0; i < reader_input_count(planner->reader); i++)
        reader_input(planner->reader, i)->writes_all_fields =
            !output->only && !output->select.count && !planner->command->writes_runs;
    WriterRequest base = {
        .arena = planner->arena,
        .input = &request->input,
        .reader = planner->reader,
        .columns = list_columns(planner, selection),
        .column_count = selection.count,
        .path = output->path,
        .has_header = !request->input.text.no_header && !output->no_header,
        .spreadsheet = output->spreadsheet,
        .precision = output->precision == NO_PRECISION ? -1 : (int)output->precision,
        .fill = output->fill,
        .has_select = output->select.count,
        .has_row_number = output->row_number,
        .replaces = request->command.replace,
        .patches_records =
            request_replaces_bytes(request) && !output->only && !output->select.count && !output->row_number,
        .keeps_every_row = planner->keep == VALUE_TRUE,
        .follows_input =
            !planner->command->writes_runs && !rounds_may_be_needed(planner->program, request->command.by.count),
        .is_later_part = request->settings.part_range.has_earlier,
        .wants_layout = output->schema_path,
        .bind_column = bind_column,
        .type_columns = type_columns,
    };
    Writer *writer;
    Reader *late = late_records_reader(&base, output->format);
    if (!output->format->make_writer(&(PlannedRequest){base, planner, selection, late ? late : planner->reader}.base,
                                     &writer, planner->err))
        return false;
    job->writer = late ? late_records_writer(planner->arena, late, writer, 1 + planner->program->output_count) : writer;
    if (writer->can_refuse_rows)
        plan_run_ends(planner, job);
    return true;
}
