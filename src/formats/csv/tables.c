#include "formats/csv/tables.h"

#include <stdlib.h>

static CellStep step_of(const CsvValue *value, const Leaf *column)
{
    const Slot *slot = &value->slot;
    return (CellStep){.column = (U32)value->column,
                      .kind = slot->type == TYPE_STRING    ? STEP_TEXT
                              : value->use == USE_PRESENCE ? STEP_PRESENCE
                              : column->unit               ? STEP_TIMESTAMP
                                                           : STEP_NUMBER,
                      .type = slot->type,
                      .unit = column->unit,
                      .most_bytes = column->type == TYPE_CHAR ? (U32)column->size : UINT32_MAX,
                      .offset = (I32)slot->offset,
                      .presence = (I32)slot->presence,
                      .is_time = slot->is_time == NO_FLAG ? NO_PLACE : (I32)slot->is_time,
                      .takes_numbers = value->takes_numbers,
                      .takes_times = value->takes_times,
                      .takes_anything = value->use == USE_NUMBER_IF_ANY};
}

static CellStep *add_stretch(CellStep *steps, CsvStretch stretch)
{
    steps[0] = (CellStep){.column = (U32)stretch.column, .kind = STEP_OPEN_STRETCH, .offset = (I32)stretch.offset};
    steps[1] = (CellStep){.column = (U32)(stretch.column + stretch.count - 1),
                          .kind = STEP_CLOSE_STRETCH,
                          .cells = (U32)stretch.count,
                          .offset = (I32)stretch.offset};
    return steps + 2;
}

static int step_order(const void *left, const void *right)
{
    const CellStep *a = left, *b = right;
    return a->column != b->column ? (a->column > b->column) - (a->column < b->column) : (int)a->kind - (int)b->kind;
}

void csv_tabulate_reader(Arena *arena, const CsvReader *reader, TextTables *tables)
{
    const CsvOptions *options = &reader->options;
    if (!reader->base.fields.leaf_count || options->comment != CSV_NONE || options->style.thousands ||
        options->time_format || !suits_device(&csv_first_file(reader)->dialect))
        return;
    CellStep *steps = ARENA_NEW(arena, CellStep, 2 * (reader->value_count + reader->stretch_count)), *end = steps;
    for (size_t i = 0; i < reader->value_count; i++) {
        const CsvValue *value = &reader->values[i];
        if (value->use == USE_VERBATIM)
            end = add_stretch(end, (CsvStretch){value->column, 1, value->slot.offset});
        else
            *end++ = step_of(value, &reader->base.fields.leaves[value->column]);
    }
    for (size_t i = 0; i < reader->stretch_count; i++)
        end = add_stretch(end, reader->stretches[i]);
    tables->parses = true;
    tables->steps = steps;
    tables->step_count = (size_t)(end - steps);
    tables->nulls = reader->nulls;
    qsort(steps, tables->step_count, sizeof *steps, step_order);
}

RowPlace *tables_on_device(Arena *arena, const Program *program)
{
    RowPlace *tables = ARENA_NEW(arena, RowPlace, 1 + program->output_count), place = {.region = REGION_RESULTS};
    tables[TABLE_RECORDS] = (RowPlace){.region = REGION_RECORDS, .stride = (U32)program->stride};
    for (size_t output = 0; output < program->output_count; output++) {
        place.before += place.stride;
        place.stride = (U32)program_row_bytes(program, program->outputs[output]);
        tables[1 + output] = place;
    }
    return tables;
}

RowPlace place_on_device(const RowPlace *places, Origin origin)
{
    if (origin.table == TABLE_NONE)
        return (RowPlace){.region = NO_PLACE};
    RowPlace place = places[origin.table];
    place.offset = origin.offset;
    return place;
}

void csv_tabulate_writer(Arena *arena, const TextOutput *output, const RowPlace *places, TextTables *tables)
{
    const TextStyle *style = &output->style;
    if (!suits_device(&style->dialect))
        return;
    PrintedColumn *columns = ARENA_NEW(arena, PrintedColumn, output->count);
    for (size_t i = 0; i < output->count; i++) {
        const OutputColumn *column = &output->columns[i];
        bool is_span = column->type == TYPE_STRING && !column->is_result;
        columns[i] = (PrintedColumn){
            .value = place_on_device(places, column->value),
            .presence = place_on_device(places, column->presence),
            .is_time = place_on_device(places, column->has_times ? column->is_time : (Origin){TABLE_NONE, 0}),
            .type = column->type,
            .unit = column->unit,
            .size = column->type == TYPE_CHAR ? column->size : (U32)(is_span ? sizeof(Span) : type_size(column->type)),
            .decimals = column->is_result && !type_is_integer(column->type) ? style->precision : -1,
            .big_endian = column->big_endian && !type_is_text(column->type),
            .is_span = is_span,
            .is_verbatim = column->is_verbatim && type_is_text(column->type)};
    }
    tables->columns = columns;
    tables->column_count = output->count;
    tables->print_format =
        (PrintFormat){.marks = marks_of(&style->dialect), .crlf = style->crlf, .decimal_comma = style->decimal_comma};
}
