#include "plan/binder/readings.h"

#include <sys/param.h>

/* The reading that the call asks for, without its fields. A last argument in quotes is a time's format. */
static CellReading reading_of(const BuildContext *context)
{
    const Node *call = context->node, *last = call->args[call->arg_count - 1];
    CellReading reading = {.kind = call->kind == NODE_READ_NUMBER    ? READING_NUMBER
                                   : call->kind == NODE_READ_SECONDS ? READING_SECONDS
                                                                     : READING_TIME,
                           .field_count = call->arg_count};
    if (call->arg_count == 1 || last->kind != NODE_TEXT)
        return reading;
    reading.field_count--;
    Error problem;
    if (!time_format_read(context->program->arena, last->text, &reading.format, &problem))
        term_refuse(context, "the format %s: %s", quoted(last->text).text, problem.message);
    return reading;
}

/* The input's fields that an argument names; none, with an error, if it is anything else. */
static FieldList columns_of(Planner *planner, const BuildContext *context, const Binding *binding, const Node *argument,
                            FieldList indexes)
{
    const Reference *reference = &binding->references[argument->number];
    if (argument->kind == NODE_FIELD && reference->fields.count && !reference->computed) {
        FieldList fields = fields_pick(planner, reference->fields, indexes);
        if (fields.items[0] < planner->fields.input_count)
            return fields;
    }
    term_refuse(context, "this reads the input's cells, so it takes their columns by name; functions such as prev go "
                         "around it, as in prev(number(x))");
    return (FieldList){0};
}

/* Whether a column's declared type is already what the reading would make of it. */
static bool is_read_already(const Leaf *column, CellReading reading)
{
    if (leaf_is_untyped(column) || type_is_text(column->type) || reading.field_count > 1 || reading.format)
        return false;
    return reading.kind == (column->unit ? READING_TIME : READING_NUMBER);
}

/* Refuses fields that are not the cells of one text input. */
static bool check_cells(Planner *planner, const BuildContext *context, const size_t *fields, size_t count)
{
    size_t input = reader_input_of(planner->reader, &(size_t){fields[0]});
    for (size_t i = 1; i < count; i++)
        if (reader_input_of(planner->reader, &(size_t){fields[i]}) != input)
            term_refuse(context, "the cells of one time must come from one file");
    if (!reader_input(planner->reader, input)->reading_slot)
        term_refuse(context,
                    "this reads the cells of text input; pipe the records through seam convert --to csv first");
    return planner_ok(planner);
}

Term compile_reading(Planner *planner, const BuildContext *context, const Binding *binding, FieldList indexes)
{
    CellReading reading = reading_of(context);
    size_t cells = reading.field_count, width = 1;
    FieldList *columns = ARENA_NEW(planner->arena, FieldList, cells);
    for (size_t i = 0; i < cells; i++) {
        columns[i] = columns_of(planner, context, binding, context->node->args[i], indexes);
        width = MAX(width, columns[i].count);
    }
    if (!planner_ok(planner))
        return term_null(context);
    if (is_read_already(&planner->fields.leaves[columns[0].items[0]], reading))
        return planner_load(planner, columns[0], USE_NUMBER);

    size_t *fields = ARENA_NEW(planner->arena, size_t, width * cells);
    uint32_t *offsets = ARENA_NEW(planner->arena, uint32_t, 2 * width), *presences = offsets + width;
    for (size_t element = 0; element < width; element++) {
        size_t *own = fields + element * cells;
        for (size_t i = 0; i < cells; i++) {
            own[i] = item_at(columns[i], element);
            planner->fields.traits[own[i]].has_reading = true;
        }
        if (!check_cells(planner, context, own, cells))
            return term_null(context);
        reading.fields = own;
        Slot slot = planner->reader->reading_slot(planner->reader, reading);
        offsets[element] = slot.offset;
        presences[element] = slot.presence;
    }
    Operand values = {.type = TYPE_NUMBER,
                      .size = sizeof(NUMBER),
                      .offsets = offsets,
                      .fields = fields,
                      .field_count = width * cells},
            flags = {.type = TYPE_BOOL,
                     .size = sizeof(BOOL),
                     .offsets = presences,
                     .fields = fields,
                     .field_count = width * cells};
    Term term = term_of(program_load(planner->program, values, (uint32_t)width));
    term.present = program_load(planner->program, flags, (uint32_t)width);
    term.is_time = reading.kind == READING_TIME ? VALUE_TRUE : VALUE_FALSE;
    return term;
}
