/* The types of the columns of Parquet and Arrow output. */
#include "plan/output/output.h"

#include "formats/columnar/field.h"
#include "formats/text/type_evidence.h"

#include <sys/param.h>

/* The input's field that `field` has the cells of, from one row or another; else COMPUTED_COLUMN. */
static size_t cell_source(const Planner *planner, size_t field)
{
    for (const Definition *definition; (definition = planner->fields.traits[field].definition);) {
        if (!definition->keeps_cell)
            return COMPUTED_COLUMN;
        field = item_at(definition->sources, field - definition->first_field);
    }
    return field;
}

/* Has the reader refuse a later cell that would have made the column text, and say what to do. */
static void refuse_text(Planner *planner, size_t field, const Leaf *inferred)
{
    ColumnType type = column_type_of_leaf(inferred, NULL);
    planner_advise_on_text(
        planner, field,
        arena_printf(planner->arena, "; the first rows made the column %s, so to write it as text, %s",
                     column_type_title(&type).text, advice_to_declare(planner, (FieldList){&field, 1}, "string")));
    Reader *input = reader_input(planner->reader, reader_input_of(planner->reader, &field));
    if (!input->refuses_codes)
        input->refuses_codes = ARENA_NEW(planner->arena, bool, input->fields.leaf_count);
    input->refuses_codes[field] = true;
}

void plan_infer_columns(Planner *planner, Selection selection)
{
    for (size_t i = 0; i < reader_input_count(planner->reader); i++)
        reader_input(planner->reader, i)->samples_types = true;
    const ColumnSample *samples = NULL;
    for (SelectedColumn *column = selection.items; column < selection.items + selection.count; column++) {
        if (!planner->fields.traits[column->field].is_untyped)
            continue;
        Error met_again_later;
        samples = samples ? samples : planner_sample(planner, NULL, &met_again_later);
        Leaf *leaf = &column->inferred;
        evidence_give_type(plan_sample_of(planner, column->field, samples).evidence, leaf);
        if (leaf->type == TYPE_CHAR)
            *leaf = (Leaf){.type = TYPE_STRING};
        leaf->name = column->name;
        column->use = leaf->type == TYPE_STRING || leaf->type == TYPE_BOOL ? USE_TEXT : USE_NUMBER_OR_TIME;
        size_t source = cell_source(planner, column->field);
        if (column->use != USE_TEXT && source != COMPUTED_COLUMN)
            refuse_text(planner, source, leaf);
    }
}

static const StoredField *stored_source(const Planner *planner, size_t field)
{
    size_t source = cell_source(planner, field);
    return source == COMPUTED_COLUMN ? NULL : planner->fields.leaves[source].stored;
}

/* The first timestamp of a columnar file that the column is computed from, or NULL. */
static const ColumnType *timestamp_source(Planner *planner, const SelectedColumn *selected)
{
    const Program *program = planner->program;
    Arena scratch = {.exhausted = planner->arena->exhausted};
    bool *needed = ARENA_NEW(&scratch, bool, program->count);
    needed[selected->term.value] = true;
    program_trace(program, needed);
    const ColumnType *found = NULL;
    for (Value value = 0; !found && value < program->count; value++) {
        const Operand *loaded = &program->instructions[value].operand;
        bool is_array = loaded->field_count == selected->element_count;
        const StoredField *stored =
            needed[value] && loaded->field_count
                ? planner->fields.leaves[loaded->fields[is_array ? selected->element : 0]].stored
                : NULL;
        found = stored && stored->type->kind == COLUMN_TIMESTAMP ? stored->type : NULL;
    }
    arena_free(&scratch);
    return found;
}

static const StoredField *stored_as(Planner *planner, ColumnType type)
{
    ColumnType *kept = memcpy(ARENA_NEW(planner->arena, ColumnType, 1), &type, sizeof type);
    return memcpy(ARENA_NEW(planner->arena, StoredField, 1), &(StoredField){.type = kept}, sizeof(StoredField));
}

/* Mends the type that binary output would give a result: it may keep the kind or the zone of its sources. */
static void type_result(Planner *planner, const SelectedColumn *selected, const ColumnSample *samples, Leaf *leaf)
{
    enum { WIDEST_PRECISION = 38 }; /* of 16 bytes */
    Contents contents = plan_contents(planner, selected, samples);
    bool is_number = program_type(planner->program, selected->term.value) == TYPE_NUMBER;
    if (is_number && leaf->type == TYPE_STRING) { /* a time with no unit */
        evidence_give_type(contents.evidence, leaf);
        *leaf = (Leaf){selected->name, TYPE_I64, .size = sizeof(I64), .unit = MAX(leaf->unit, UNIT_US)};
    }
    const ColumnType *timestamp = leaf->unit > UNIT_D ? timestamp_source(planner, selected) : NULL;
    if (timestamp && (timestamp->zone || !planner->request->input.zone)) /* --tz makes instants of local times */
        leaf->stored = stored_as(planner, column_type_of_leaf(leaf, timestamp->zone));
    else if (leaf->type == TYPE_STRING && contents.has_bytes)
        leaf->stored = stored_as(planner, (ColumnType){.kind = COLUMN_BYTES});
    else if (is_number && !leaf->unit && contents.has_decimal && !contents.may_rescale)
        leaf->stored = stored_as(planner, (ColumnType){.kind = COLUMN_DECIMAL,
                                                       .size = sizeof(I128),
                                                       .precision = WIDEST_PRECISION,
                                                       .scale = MIN(contents.scale, NUMBER_MAX_DECIMALS)});
}

Layout plan_columnar_layout(Planner *planner, Selection selection)
{
    Layout layout = plan_typed_layout(planner, selection);
    bool has_number = false;
    for (size_t i = 0; i < selection.count; i++)
        has_number |= planner->fields.leaves[selection.items[i].field].type == TYPE_NUMBER;
    const ColumnSample *samples = has_number ? planner_sample(planner, NULL, &(Error){0})
                                             : ARENA_NEW(planner->arena, ColumnSample, planner->fields.input_count);
    for (size_t i = 0; i < selection.count; i++) {
        const SelectedColumn *selected = &selection.items[i];
        Leaf *leaf = &layout.leaves[i];
        if (planner->fields.traits[selected->field].is_untyped) {
            *leaf = selected->inferred;
        } else if (!(leaf->stored = stored_source(planner, selected->field)) && column_is_computed(planner, selected)) {
            type_result(planner, selected, samples, leaf);
        }
    }
    return layout;
}
