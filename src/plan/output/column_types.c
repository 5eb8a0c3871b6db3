/* The types of the output's columns, for binary output and --schema-out. */
#include "plan/output/output.h"

#include "formats/columnar/field.h"
#include "formats/columnar/uuid.h"
#include "kernels/value/number_math.h"
#include "program/stage.h"

#include <sys/param.h>

static void add_column(Contents *contents, ColumnSample sample)
{
    contents->has_value |= sample.has_value;
    contents->has_fraction |= sample.has_non_integer || !sample.has_value;
    contents->has_text |= sample.has_value && !sample.starts_with_number;
    contents->has_time |= sample.starts_with_time;
    contents->evidence.ruled_out |= sample.evidence.ruled_out;
    contents->evidence.has_value |= sample.evidence.has_value;
}

static void add_stored(Contents *contents, const StoredField *stored)
{
    ColumnKind kind = stored ? stored->type->kind : COLUMN_UNSUPPORTED;
    contents->has_bytes |= kind == COLUMN_BYTES || (kind == COLUMN_FIXED_BYTES && !column_is_uuid(stored->type));
    contents->has_decimal |= kind == COLUMN_DECIMAL;
    contents->may_rescale |= kind != COLUMN_DECIMAL;
    contents->scale = MAX(contents->scale, stored ? stored->type->scale : 0);
}

/* Whether the step's result has no more decimals than its operands. A NaN only stands in for missing values. */
static bool keeps_scale(const Instruction *step)
{
    const Fold *fold = step->stage ? step->stage->fold : step->fold;
    if (step->kind == INSTRUCTION_CONSTANT) {
        NUMBER constant = number_make(step->constant[0], step->constant[1]);
        return !step->elements && (number_is_exact(constant) || number_is_nan(constant));
    }
    if (fold)
        return fold_picks_row(fold->kind) || fold->kind == FOLD_SUM || fold->kind == FOLD_MIN || fold->kind == FOLD_MAX;
    if (step->kind != INSTRUCTION_APPLY)
        return step->kind != INSTRUCTION_MEMBER && !(step->stage && step->stage->formulas);
    Operator op = step->operation->op;
    return op == OP_SELECT || op == OP_ADD || op == OP_SUB || op == OP_NEGATE || op == OP_ABS || op == OP_MIN ||
           op == OP_MAX || (op == OP_CAST && type_is_integer(step->operation->operand));
}

static bool brings_fraction(const Program *program, const Instruction *step)
{
    NUMBER constant = number_make(step->constant[0], step->constant[1]);
    if (step->kind == INSTRUCTION_CONSTANT)
        return step->type == TYPE_NUMBER && !number_is_integer(constant);
    return step->kind == INSTRUCTION_APPLY &&
           (step->operation->operand == TYPE_F64 ||
            (step->operation->op == OP_TO_SECONDS && program->instructions[step->args[1]].constant[0]));
}

/* The operand of `step`, without the NaN that stands in for missing values. An aggregate skips that NaN, so it makes no
 * fraction. */
static Value counted_part(const Program *program, const Instruction *step, Value operand)
{
    const Fold *fold = step->stage ? step->stage->fold : step->fold;
    const Instruction *source = &program->instructions[operand];
    if (source->stage && source->stage->kind == STAGE_PROGRAM)
        source = &program->instructions[source->stage->inputs[0]];
    if (!fold || fold_picks_row(fold->kind) || !source->operation || source->operation->op != OP_SELECT)
        return operand;
    const Instruction *filler = &program->instructions[source->args[1]];
    return filler->kind == INSTRUCTION_CONSTANT && number_is_nan(number_make(filler->constant[0], filler->constant[1]))
               ? source->args[0]
               : operand;
}

/* The fields that a step loads for this column: one, if the step loads a field for each element; else all that a
 * subscript can pick. */
static FieldList fields_for(const SelectedColumn *selected, const Instruction *step)
{
    size_t *fields = (size_t *)step->operand.fields, count = step->operand.field_count;
    return count && count == selected->element_count ? (FieldList){fields + selected->element, 1}
                                                     : (FieldList){fields, count};
}

enum { MAY_BE_FALSE = 1, MAY_BE_TRUE = 2, MAY_BE_EITHER = 3 };

/* Which values a bool step can have, given those of the steps before it. */
static uint8_t outcomes_of(const Instruction *step, const uint8_t *known)
{
    uint8_t a = known[step->args[0]], b = known[step->args[1]];
    if (step->kind == INSTRUCTION_PARAMETER) /* a recurrence has no time to pass on until it has made one */
        return step->column == RECURRENCE_IS_TIME ? MAY_BE_FALSE : MAY_BE_EITHER;
    if (step->stage && step->stage->formulas)
        return known[step->stage->formulas[step->column]];
    if (step->stage && step->stage->input_count)
        return known[step->stage->inputs[0]];
    if (step->kind != INSTRUCTION_APPLY)
        return step->arity ? a : MAY_BE_EITHER;
    switch (step->operation->op) {
    case OP_NOT:
        return (uint8_t)(a >> 1 | (a & MAY_BE_FALSE) << 1);
    case OP_AND:
        return (a & b & MAY_BE_TRUE) | ((a | b) & MAY_BE_FALSE);
    case OP_OR:
        return (a & b & MAY_BE_FALSE) | ((a | b) & MAY_BE_TRUE);
    default:
        return step->operation->op == OP_SELECT ? a | b : MAY_BE_EITHER;
    }
}

/* Whether the column can hold a time, supposing that each untyped input column is all like its first value. */
static bool may_be_time(const Program *program, const SelectedColumn *selected, const ColumnSample *samples,
                        uint8_t *known)
{
    known[VALUE_FALSE] = MAY_BE_FALSE;
    known[VALUE_TRUE] = MAY_BE_TRUE;
    for (Value value = VALUE_TRUE + 1; value <= selected->term.is_time; value++) {
        const Instruction *step = &program->instructions[value];
        FieldList loaded = step->operand.marks_times ? fields_for(selected, step) : (FieldList){0};
        known[value] = loaded.count ? 0 : outcomes_of(step, known);
        for (size_t i = 0; i < loaded.count; i++)
            known[value] |= samples[loaded.items[i]].starts_with_time ? MAY_BE_TRUE : MAY_BE_FALSE;
    }
    return known[selected->term.is_time] & MAY_BE_TRUE;
}

/* Follows the column's value back to the input, through the steps that keep it untyped. */
static Contents contents_of(Planner *planner, const SelectedColumn *selected, const ColumnSample *samples,
                            bool *visited)
{
    const Program *program = planner->program;
    Contents contents = {0};
    visited[selected->term.value] = true;
    for (Value value = selected->term.value + 1; value--;) {
        const Instruction *step = &program->instructions[value];
        bool is_untyped = visited[value] && (step->type == TYPE_NUMBER || step->type == TYPE_STRING);
        visited[value] = false;
        if (!is_untyped)
            continue;
        for (unsigned i = 0; i < step->arity; i++)
            visited[counted_part(program, step, step->args[i])] = true;
        const Value *formulas = step->stage ? step->stage->formulas : NULL;
        if (formulas)
            visited[formulas[step->column]] = true;
        for (size_t i = 0; step->stage && !formulas && i < step->stage->input_count; i++)
            visited[counted_part(program, step, step->stage->inputs[i])] = true;
        contents.has_fraction |= brings_fraction(program, step);
        contents.may_rescale |= !keeps_scale(step);
        if (step->kind == INSTRUCTION_CONSTANT && step->constant[1] <= NUMBER_MAX_DECIMALS)
            contents.scale = MAX(contents.scale, (int)step->constant[1]);

        FieldList loaded = fields_for(selected, step);
        for (size_t i = 0; i < loaded.count; i++) {
            const FieldTraits *traits = &planner->fields.traits[loaded.items[i]];
            ColumnSample sample = samples ? samples[loaded.items[i]] : (ColumnSample){0};
            *(traits->is_own_cell ? &contents.has_own_cell : &contents.has_other_cell) |= traits->is_cell;
            if (traits->has_reading) {
                sample.has_non_integer = true;
                sample.starts_with_time = false;
            }
            add_column(&contents, sample);
            add_stored(&contents, planner->fields.leaves[loaded.items[i]].stored);
        }
    }
    return contents;
}

Contents plan_contents(Planner *planner, const SelectedColumn *selected, const ColumnSample *samples)
{
    Arena scratch = {.exhausted = planner->arena->exhausted};
    Contents contents = contents_of(planner, selected, samples, ARENA_NEW(&scratch, bool, planner->program->count));
    arena_free(&scratch);
    return contents;
}

Contents plan_cell_contents(Planner *planner, size_t field, const ColumnSample *samples)
{
    SelectedColumn column = {.field = field, .element_count = 1};
    column.term = planner_load(planner, (FieldList){&field, 1}, USE_TEXT);
    return plan_contents(planner, &column, samples);
}

ColumnSample plan_sample_of(Planner *planner, size_t field, const ColumnSample *samples)
{
    if (field < planner->fields.input_count)
        return samples[field];
    Contents contents = plan_cell_contents(planner, field, samples);
    return (ColumnSample){contents.has_value, !contents.has_text, contents.has_time, contents.has_fraction,
                          .evidence = contents.evidence};
}

bool *plan_find_fractions(Planner *planner, FieldList untyped)
{
    bool *has_fraction = ARENA_NEW(planner->arena, bool, planner->fields.count);
    ColumnSample *samples = planner_sample_briefly(planner, NULL);
    const char **before = planner->edge_values[SIDE_BEFORE];
    for (size_t field = 0; before && field < planner->fields.input_count; field++)
        samples[field].has_non_integer |= before[field] && strpbrk(before[field], ".eE");
    FieldSets sets = field_sets_make(planner, &untyped, 1);
    for (size_t set = 0; set < sets.count && planner_ok(planner); set++) {
        Arena scratch = {.exhausted = planner->arena->exhausted};
        FieldList fields = fields_pick(planner, untyped, sets.items[set]);
        SelectedColumn column = {.term = planner_load(planner, fields, USE_NUMBER),
                                 .element_count = (uint32_t)fields.count};
        BuildContext context = planner_context(planner, fields);
        column.term = term_without_unit(&context, column.term);
        bool *visited = ARENA_NEW(&scratch, bool, planner->program->count);
        for (; column.element < fields.count; column.element++)
            has_fraction[fields.items[column.element]] = contents_of(planner, &column, samples, visited).has_fraction;
        arena_free(&scratch);
    }
    return has_fraction;
}

Layout plan_typed_layout(Planner *planner, Selection selection)
{
    Layout layout = {.leaves = ARENA_NEW(planner->arena, Leaf, selection.count), .leaf_count = selection.count};
    const ColumnSample *samples = NULL;
    bool *visited = ARENA_NEW(planner->arena, bool, planner->program->count);
    uint8_t *outcomes = ARENA_NEW(planner->arena, uint8_t, planner->program->count);
    for (size_t i = 0; i < selection.count; i++) {
        const SelectedColumn *selected = &selection.items[i];
        const Leaf *field = &planner->fields.leaves[selected->field];
        bool is_computed = column_is_computed(planner, selected);
        Leaf *leaf = &layout.leaves[i];
        *leaf = (Leaf){.name = selected->name, .type = field->type, .size = field->size, .unit = field->unit};
        if (leaf->type != TYPE_NUMBER)
            continue;
        ScalarType held_as = is_computed ? program_type(planner->program, selected->term.value) : TYPE_NUMBER;
        if (held_as != TYPE_NUMBER && held_as != TYPE_STRING) {
            *leaf = (Leaf){.name = selected->name, .type = held_as, .size = sizeof(I64), .unit = selected->term.unit};
            continue;
        }
        Error met_again_later;
        samples = samples ? samples : planner_sample(planner, NULL, &met_again_later);
        Contents contents = {0};
        if (is_computed)
            contents = contents_of(planner, selected, samples, visited);
        else
            add_column(&contents, samples[selected->field]);
        bool is_text = planner->fields.traits[selected->field].is_untyped
                           ? contents.has_text
                           : may_be_time(planner->program, selected, samples, outcomes) ||
                                 (contents.has_time && format_is_binary(planner->request->output.format));
        leaf->type = is_text ? TYPE_STRING : contents.has_fraction || contents.has_time ? TYPE_F64 : TYPE_I64;
        leaf->size = is_text ? 0 : sizeof(I64);
    }
    return layout;
}
