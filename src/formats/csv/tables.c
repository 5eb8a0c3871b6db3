#include "formats/csv/tables.h"

#include "base/order.h"
#include "cuda/csv_tables.h"
#include "formats/csv/reader.h"
#include "formats/csv/writer.h"
#include "formats/text/flaw_log.h"

#include <stdlib.h>

static bool is_plain_mark(int byte)
{
    return byte != ' ' && byte != '\r' && byte != '\n';
}

/* The kernels take the separator, the quote, blanks and line ends for different bytes. */
static bool suits_device(const Dialect *dialect)
{
    return dialect_is_plain(dialect) && is_plain_mark(dialect->separator) && is_plain_mark(dialect->quote) &&
           dialect->quote != '\t' && dialect->quote != dialect->separator;
}

static CsvMarks marks_of(const Dialect *dialect)
{
    return (CsvMarks){dialect->separator, dialect->quote, dialect->newline};
}

static CellStep step_of(const CellSlots *slots, const CellSlot *value)
{
    const Leaf *column = &slots->reader->fields.leaves[value->column];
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
                      .is_time = slot->is_time == NO_FLAG ? NO_OFFSET : (I32)slot->is_time,
                      .takes_numbers = value->takes_numbers,
                      .takes_times = value->takes_times,
                      .takes_anything = value->use == USE_NUMBER_IF_ANY,
                      .refuses_codes = cell_refuses_codes(slots, value)};
}

static CellStep *add_pass_through(CellStep *steps, CsvPassThrough pass_through)
{
    steps[0] = (CellStep){
        .column = (U32)pass_through.column, .kind = STEP_PASS_THROUGH_START, .offset = (I32)pass_through.offset};
    steps[1] = (CellStep){.column = (U32)(pass_through.column + pass_through.count - 1),
                          .kind = STEP_PASS_THROUGH_END,
                          .cells = (U32)pass_through.count,
                          .offset = (I32)pass_through.offset};
    return steps + 2;
}

static int step_order(const void *left, const void *right)
{
    const CellStep *a = left, *b = right;
    return a->column != b->column ? ORDER_OF(a->column, b->column) : (int)a->kind - (int)b->kind;
}

static bool describe_file(const void *context, size_t file_index, RowFormat *format)
{
    const CsvReader *reader = context;
    const CsvFile *file = &reader->files[file_index];
    *format = (RowFormat){.marks = marks_of(&file->dialect),
                          .output = marks_of(&reader->output),
                          .columns = (U32)reader->base.fields.leaf_count,
                          .stride = (U32)reader->base.stride,
                          .keeps_blank = reader->options.keep_blank,
                          .decimal_comma = reader->options.style.decimal_comma,
                          .reports_holes = !reader->options.keep_blank && reader->base.flaw_log &&
                                           reader->base.flaw_log->minds_holes,
                          .heading_length = (U32)file->heading.length,
                          .heading_tail = tail_of_text(file->heading)};
    return !file->order && !file->subheadings.count && file->dialect.newline == reader->output.newline &&
           suits_device(&file->dialect);
}

DeviceParser csv_parse_tables(const Reader *self, Arena *arena)
{
    const CsvReader *reader = (const CsvReader *)self;
    const TextOptions *options = &reader->options;
    bool can_quote = reader->output.quote != MARK_NONE; /* a device quotes cells where the separator changes */
    if (!reader->base.fields.leaf_count || !can_quote || options->comment != MARK_NONE || options->style.thousands ||
        options->time_format || !suits_device(&csv_first_file(reader)->dialect))
        return (DeviceParser){0};
    CellStep *steps = ARENA_NEW(arena, CellStep, 2 * (reader->slots.count + reader->pass_through_count)), *end = steps;
    for (size_t i = 0; i < reader->slots.count; i++) {
        const CellSlot *value = &reader->slots.values[i];
        if (value->reading ||
            (reader->slots.style.zone && (value->takes_times || self->fields.leaves[value->column].unit)))
            return (DeviceParser){0};
        if (value->use == USE_VERBATIM)
            end = add_pass_through(end, (CsvPassThrough){value->column, 1, value->slot.offset});
        else
            *end++ = step_of(&reader->slots, value);
    }
    for (size_t i = 0; i < reader->pass_through_count; i++)
        end = add_pass_through(end, reader->pass_throughs[i]);
    ParseTables *tables = ARENA_NEW(arena, ParseTables, 1);
    *tables = (ParseTables){steps, (size_t)(end - steps), reader->slots.nulls.set, describe_file, reader};
    qsort(steps, tables->step_count, sizeof *steps, step_order);
    return (DeviceParser){tables, reader->slots.count};
}

/* Where a device keeps each table: the records in one region, and the outputs one after another in a second. */
static DeviceColumn *locate_tables(Arena *arena, const DeviceRows *rows)
{
    DeviceColumn *tables = ARENA_NEW(arena, DeviceColumn, rows->table_count), output = {.region = REGION_RESULTS};
    tables[TABLE_RECORDS] = (DeviceColumn){.region = REGION_RECORDS, .stride = (U32)rows->row_bytes[TABLE_RECORDS]};
    for (size_t table = 1; table < rows->table_count; table++) {
        output.before += output.stride;
        output.stride = (U32)rows->row_bytes[table];
        tables[table] = output;
    }
    return tables;
}

static DeviceColumn locate(const DeviceColumn *tables, Origin origin)
{
    if (origin.table == TABLE_NONE)
        return (DeviceColumn){.region = NO_REGION};
    DeviceColumn value = tables[origin.table];
    value.offset = origin.offset;
    return value;
}

DevicePrinter csv_print_tables(const Writer *self, Arena *arena, const DeviceRows *rows)
{
    const TextWriter *writer = (const TextWriter *)self;
    const TextStyle *style = &writer->style;
    const ReadBack *read_back = ((const CsvWriter *)self)->read_back;
    if (!writer->count || style->guards_formulas || !suits_device(&style->dialect))
        return (DevicePrinter){0};
    const DeviceColumn *tables = locate_tables(arena, rows);
    PrintedColumn *columns = ARENA_NEW(arena, PrintedColumn, writer->count);
    for (size_t i = 0; i < writer->count; i++) {
        const OutputColumn *column = &writer->columns[i];
        if (style->zone && (column->has_times || column->unit))
            return (DevicePrinter){0};
        if (column->is_long_decimal && style->decimal_comma) /* a device would print it as text, with its point */
            return (DevicePrinter){0};
        bool is_span = column->type == TYPE_STRING && !column->is_result;
        columns[i] = (PrintedColumn){
            .value = locate(tables, column->value),
            .presence = locate(tables, column->presence),
            .is_time = locate(tables, column->has_times ? column->is_time : (Origin){TABLE_NONE, 0}),
            .type = column->type,
            .unit = column->unit,
            .size = column->type == TYPE_CHAR ? column->size : (U32)(is_span ? sizeof(Span) : type_size(column->type)),
            .decimals = column->is_result && !type_is_integer(column->type) ? style->precision : -1,
            .big_endian = column->big_endian && !type_is_text(column->type),
            .keeps_nuls = column->keeps_nuls,
            .is_span = is_span,
            .is_verbatim = column->is_verbatim && type_is_text(column->type)};
    }
    PrintTables *printed = ARENA_NEW(arena, PrintTables, 1);
    *printed = (PrintTables){columns,
                             writer->count,
                             {.marks = marks_of(&style->dialect),
                              .keep = locate(tables, (Origin){rows->keep, 0}),
                              .comment = style->dialect.comment,
                              .lone_mark = read_back->lone_mark,
                              .lacks_quotes = read_back->lacks_quotes,
                              .crlf = style->crlf,
                              .decimal_comma = style->decimal_comma}};
    return (DevicePrinter){printed, writer->columns, writer->count};
}
