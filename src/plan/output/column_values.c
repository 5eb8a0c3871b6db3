/* The values of the output's columns. */
#include "plan/output/output.h"

#include "formats/columnar/decimal.h"
#include "formats/columnar/field.h"

/* Converts a term for binary output, where a duration is a number of seconds, a time has a unit, and a missing float is
 * NaN. */
static Term in_binary_form(const BuildContext *context, Term term)
{
    if (term.unit && !term.is_time) {
        term = term.unit == UNIT_S ? term : term_cast(context, term, TYPE_F64);
        term.unit = UNIT_NONE;
    } else if (!term.unit && term.is_time == VALUE_TRUE) {
        term = term_in_unit(context, term, UNIT_NS);
    }
    ScalarType type = term_type(context, term);
    if (type_is_float(type)) {
        term.value = program_select(context->program, term.present, term.value,
                                    term_cast(context, term_number(context, "nan"), type).value);
        term.present = VALUE_TRUE;
    }
    return term;
}

/* Which of `has_own_cell` and `has_other_cell` hold for a field that is a cell. */
static Contents cell_origins(Planner *planner, size_t field)
{
    const Definition *definition;
    while ((definition = planner->fields.traits[field].definition) && definition->keeps_cell)
        field = item_at(definition->sources, field - definition->first_field);
    size_t own_count = planner->fields.own_cell_count;
    if (definition && own_count && own_count < planner->fields.input_count)
        return plan_cell_contents(planner, field, NULL);
    bool is_own = definition ? own_count > 0 : planner->fields.traits[field].is_own_cell;
    return (Contents){.has_own_cell = is_own, .has_other_cell = !is_own};
}

bool plan_has_own_cells(Planner *planner, size_t field)
{
    return planner->request->output.format->verbatim == VERBATIM_UNTYPED && planner->fields.traits[field].is_cell &&
           !cell_origins(planner, field).has_other_cell;
}

/* Whether the field is written as the cell that it came from. */
static bool stays_a_cell(Planner *planner, size_t field)
{
    VerbatimRule rule = planner->request->output.format->verbatim;
    FieldTraits traits = planner->fields.traits[field];
    if (rule != VERBATIM_UNTYPED || !traits.is_cell)
        return rule == VERBATIM_ALL && traits.is_cell;
    if (!traits.is_untyped) /* JSON's true stays true, where a flag is 1 */
        return planner->fields.leaves[field].type == TYPE_BOOL && plan_has_own_cells(planner, field);
    Contents origins = cell_origins(planner, field);
    return !(origins.has_own_cell && origins.has_other_cell); /* the writer could not tell their spellings apart */
}

static Term load_source(Planner *planner, const Definition *self, FieldList indexes, FieldUse use)
{
    return planner_load(planner, planner_sources(planner, self, indexes), use);
}

/* Replaces each time column that may hold NaT by a computed copy. A writer takes the input's bytes as they are, and
 * would not see that NaT is missing. */
static void compute_missing_times(Planner *planner, Selection selection)
{
    FieldList sources = {0};
    for (size_t i = 0; i < selection.count; i++)
        if (planner->fields.leaves[selection.items[i].field].has_nat)
            *ARENA_PUSH(planner->arena, sources.items, sources.count) = selection.items[i].field;
    if (!sources.count)
        return;
    FieldList copies = planner_define(planner, (Definition){.load = load_source, .sources = sources}, &sources, 1);
    for (size_t i = 0; i < selection.count; i++)
        if (planner->fields.leaves[selection.items[i].field].has_nat)
            selection.items[i].field = *copies.items++;
}

/* Loads the computed columns that are read with `use`. */
static void load_columns(Planner *planner, Selection selection, FieldUse use)
{
    bool is_binary = format_is_binary(planner->request->output.format);
    FieldList computed = {ARENA_NEW(planner->arena, size_t, selection.count), 0};
    size_t *columns = ARENA_NEW(planner->arena, size_t, selection.count);
    for (size_t i = 0; i < selection.count; i++) {
        if (column_is_computed(planner, &selection.items[i]) && selection.items[i].use == use) {
            columns[computed.count] = i;
            computed.items[computed.count++] = selection.items[i].field;
        }
    }
    FieldSets sets = field_sets_make(planner, &computed, 1);
    for (const FieldList *indexes = sets.items; sets.count--; indexes++) {
        FieldList fields = fields_pick(planner, computed, *indexes);
        BuildContext context = planner_context(planner, fields);
        bool is_string = planner->request->output.format->verbatim == VERBATIM_UNTYPED &&
                         planner->fields.traits[fields.items[0]].is_untyped;
        Term term = planner_load(planner, fields,
                                 stays_a_cell(planner, fields.items[0]) ? USE_VERBATIM
                                 : is_string                            ? USE_TEXT
                                                                        : use);
        term.unit = planner->fields.traits[fields.items[0]].definition->writes_ticks ? UNIT_NONE : term.unit;
        term = is_binary ? in_binary_form(&context, term) : term.is_time ? term : term_without_unit(&context, term);
        planner_check(planner, term, planner->keep);
        for (uint32_t i = 0; i < indexes->count; i++) {
            SelectedColumn *selected = &selection.items[columns[indexes->items[i]]];
            selected->term = term;
            selected->element = i;
            selected->element_count = (uint32_t)indexes->count;
        }
    }
}

bool plan_values(Planner *planner, Selection selection)
{
    for (size_t i = 0; i < selection.count; i++)
        planner_check_readable(planner, selection.items[i].field);
    if (!planner->request->output.format->has_nat && !request_replaces_bytes(planner->request))
        compute_missing_times(planner, selection);
    for (FieldUse use = 0; use < USE_COUNT; use++)
        load_columns(planner, selection, use);
    return planner_ok(planner);
}

static Origin origin_of(Planner *planner, const SelectedColumn *selected, Value value)
{
    Program *program = planner->program;
    size_t row_bytes = program_row_bytes(program, value);
    bool is_shared = program->instructions[value].width == 1; /* one value serves all the elements */
    return (Origin){1 + (int)program_output(program, value),
                    is_shared ? 0 : (uint32_t)(row_bytes / selected->element_count * selected->element)};
}

static bool keeps_type(const Planner *planner, size_t field)
{
    return planner->fields.traits[field].definition && planner->fields.traits[field].definition->keeps_type;
}

/* Whether the column is written as its digits, so that a value too long to compute with can still pass through. */
static bool is_long_decimal(const Planner *planner, const Leaf *leaf)
{
    const Format *format = planner->request->output.format;
    return leaf->stored && leaf->stored->type->kind == COLUMN_DECIMAL && !decimal_fits_number(leaf->stored->type) &&
           !format->is_binary && !format->takes_only_numbers;
}

OutputColumn plan_value_column(Planner *planner, Reader *reader, const SelectedColumn *selected)
{
    const Leaf *leaf = &planner->fields.leaves[selected->field];
    OutputColumn column = {.name = selected->name, .keeps_nuls = leaf->keeps_nuls, .presence = {TABLE_NONE, 0}};
    column.is_verbatim = stays_a_cell(planner, selected->field);
    column.may_be_number = column.is_verbatim && !type_is_text(leaf->type);
    if (!column_is_computed(planner, selected)) {
        column.is_long_decimal = is_long_decimal(planner, leaf);
        FieldUse use = column.is_verbatim ? USE_VERBATIM : column.is_long_decimal ? USE_CELL : selected->use;
        Slot slot = reader->slot(reader, selected->field, use);
        column.type = slot.type;
        column.unit = leaf->unit;
        column.size = slot.size;
        column.big_endian = slot.big_endian;
        column.value = (Origin){TABLE_RECORDS, slot.offset};
        if (slot.presence != NO_FLAG)
            column.presence = (Origin){TABLE_RECORDS, slot.presence};
        column.has_times = use == USE_NUMBER_OR_TIME;
        column.is_time = (Origin){TABLE_RECORDS, slot.is_time};
        return column;
    }
    Term term = selected->term;
    column.type = keeps_type(planner, selected->field) ? leaf->type : program_type(planner->program, term.value);
    column.size = column.type == TYPE_CHAR ? leaf->size : (uint32_t)type_size(column.type);
    column.unit = term.unit;
    column.is_result = true;
    column.is_flag = planner->fields.traits[selected->field].is_flag;

    column.value = origin_of(planner, selected, term.value);
    if (term.present != VALUE_TRUE)
        column.presence = origin_of(planner, selected, term.present);
    column.has_times = term.is_time && !term.unit;
    if (column.has_times)
        column.is_time = origin_of(planner, selected, term.is_time);
    return column;
}

void plan_run_ends(Planner *planner, Job *job)
{
    Program *program = planner->program;
    if (planner->command->writes_runs && !planner->group_keys.program)
        job->run_ends =
            (int)program_output(program, program_fold(program, FOLD_LAST, program_row(program), VALUE_TRUE));
}
