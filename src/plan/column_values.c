/* The values of the output's columns. */
#include "plan/output.h"

/* Binary output has no untyped seconds or times, and its missing floats are NaN. */
static Term in_binary_form(const Site *site, Term term)
{
    if (term.unit && !term.is_time) {
        term = term.unit == UNIT_S ? term : term_cast(site, term, TYPE_F64);
        term.unit = UNIT_NONE;
    } else if (!term.unit && term.is_time == VALUE_TRUE) {
        term = term_in_unit(site, term, UNIT_NS);
    }
    ScalarType type = term_type(site, term);
    if (type_is_float(type)) {
        term.value = program_select(site->program, term.present, term.value,
                                    term_cast(site, term_number(site, "nan"), type).value);
        term.present = VALUE_TRUE;
    }
    return term;
}

/* Whether the field is written as the cell that it came from. JSON has types, so there a declared one is parsed. */
static bool stays_a_cell(const Planner *planner, size_t field)
{
    Format to = planner->request->output.format;
    return to == FORMAT_JSONL ? planner->traits[field].is_untyped
                              : planner->traits[field].is_cell && !format_is_binary(to);
}

static Term load_source(Planner *planner, const Definition *self, FieldList places, FieldUse use)
{
    return planner_load(planner, planner_sources(planner, self, places), use);
}

/* A writer takes the input's bytes as they are, so times that may be NaT go to it through the program. */
static void compute_missing_times(Planner *planner, Choices choices)
{
    FieldList sources = {0};
    for (size_t i = 0; i < choices.count; i++)
        if (planner->fields[choices.items[i].field].has_nat)
            *ARENA_PUSH(planner->arena, sources.items, sources.count) = choices.items[i].field;
    if (!sources.count)
        return;
    FieldList copies = planner_define(planner, (Definition){.load = load_source, .sources = sources}, &sources, 1);
    for (size_t i = 0; i < choices.count; i++)
        if (planner->fields[choices.items[i].field].has_nat)
            choices.items[i].field = *copies.items++;
}

bool plan_values(Planner *planner, Choices choices)
{
    if (planner->request->output.format != FORMAT_NPY && !request_replaces_bytes(planner->request))
        compute_missing_times(planner, choices);
    bool is_binary = format_is_binary(planner->request->output.format);
    FieldList computed = {ARENA_NEW(planner->arena, size_t, choices.count), 0};
    size_t *columns = ARENA_NEW(planner->arena, size_t, choices.count);
    for (size_t i = 0; i < choices.count; i++) {
        if (choice_is_computed(planner, &choices.items[i])) {
            columns[computed.count] = i;
            computed.items[computed.count++] = choices.items[i].field;
        }
    }
    AlikeSets sets = planner_sort_alike(planner, &computed, 1);
    for (const FieldList *places = sets.items; sets.count--; places++) {
        FieldList fields = planner_pick(planner, computed, *places);
        Site site = planner_site(planner, fields);
        Term term = planner_load(planner, fields, stays_a_cell(planner, fields.items[0]) ? USE_VERBATIM : USE_NUMBER);
        term.unit = planner->traits[fields.items[0]].definition->writes_ticks ? UNIT_NONE : term.unit;
        term = is_binary ? in_binary_form(&site, term) : term.is_time ? term : term_plain(&site, term);
        planner_check(planner, term, planner->keep);
        for (uint32_t i = 0; i < places->count; i++) {
            Choice *choice = &choices.items[columns[places->items[i]]];
            *choice = (Choice){choice->name, choice->field, term, i, (uint32_t)places->count};
        }
    }
    return planner_is_sound(planner);
}

static Origin origin_of(Planner *planner, const Choice *choice, Value value)
{
    Program *program = planner->program;
    size_t row_bytes = program_row_bytes(program, value);
    bool is_shared = program->instructions[value].width == 1; /* by all the places */
    return (Origin){1 + (int)program_output(program, value),
                    is_shared ? 0 : (uint32_t)(row_bytes / choice->places * choice->place)};
}

static bool keeps_type(const Planner *planner, size_t field)
{
    return planner->traits[field].definition && planner->traits[field].definition->keeps_type;
}

OutputColumn plan_value_column(Planner *planner, const Choice *choice)
{
    const Leaf *leaf = &planner->fields[choice->field];
    OutputColumn column = {.name = choice->name, .presence = {TABLE_NONE, 0}};
    column.is_verbatim = stays_a_cell(planner, choice->field);
    column.may_be_number = column.is_verbatim && !type_is_text(leaf->type);
    if (!choice_is_computed(planner, choice)) {
        Slot slot =
            planner->reader->slot(planner->reader, choice->field, column.is_verbatim ? USE_VERBATIM : USE_NUMBER);
        column.type = slot.type;
        column.unit = leaf->unit;
        column.size = slot.size;
        column.big_endian = slot.big_endian;
        column.value = (Origin){TABLE_RECORDS, slot.offset};
        if (slot.presence != NO_FLAG)
            column.presence = (Origin){TABLE_RECORDS, slot.presence};
        return column;
    }
    Term term = choice->term;
    column.type = keeps_type(planner, choice->field) ? leaf->type : program_type(planner->program, term.value);
    column.size = column.type == TYPE_CHAR ? leaf->size : (uint32_t)type_size(column.type);
    column.unit = term.unit;
    column.is_result = true;
    column.is_flag = planner->traits[choice->field].is_flag;

    column.value = origin_of(planner, choice, term.value);
    if (term.present != VALUE_TRUE)
        column.presence = origin_of(planner, choice, term.present);
    column.has_times = term.is_time && !term.unit;
    if (column.has_times)
        column.is_time = origin_of(planner, choice, term.is_time);
    return column;
}

void plan_run_ends(Planner *planner, Job *job)
{
    Program *program = planner->program;
    if (planner->run_start && !planner->group_keys)
        job->run_ends =
            (int)program_output(program, program_fold(program, FOLD_LAST, program_row(program), VALUE_TRUE));
}
