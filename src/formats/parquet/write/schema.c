#include "formats/parquet/write/schema.h"

#include "formats/columnar/arrow_schema.h"
#include "formats/columnar/uuid.h"
#include "formats/parquet/base64.h"
#include "formats/parquet/encodings/bit_packing.h"
#include "formats/parquet/read/schema.h"

#include <math.h>

typedef struct {
    Arena *arena;
    const ColumnSchema *schema;
    StoredSchema *stored;
    size_t columns; /* that have been described */
    Buffer elements, scratch;
    Error *err;
} SchemaWriter;

/* Empties `buffer` into the arena. */
static STRING keep(Arena *arena, Buffer *buffer)
{
    STRING kept = {(const uint8_t *)arena_copy(arena, (const char *)buffer->data, buffer->size), buffer->size};
    buffer->size = 0;
    return kept;
}

static void set_converted(SchemaElement *element, int32_t converted)
{
    element->present |= FIELD(ELEMENT_CONVERTED);
    element->converted_type = converted;
}

static void set_fixed_bytes(SchemaElement *element, size_t size)
{
    element->present |= FIELD(ELEMENT_TYPE_LENGTH);
    element->type = PHYSICAL_FIXED_BYTES;
    element->type_length = (int32_t)size;
}

static LogicalType describe_scalar(const ColumnType *type, SchemaElement *element)
{
    ScalarType scalar = type->scalar;
    if (scalar == TYPE_F16) {
        set_fixed_bytes(element, type->size);
        return (LogicalType){.present = FIELD(LOGICAL_FLOAT16)};
    }
    element->type = scalar == TYPE_BOOL  ? PHYSICAL_BOOLEAN
                    : scalar == TYPE_F32 ? PHYSICAL_FLOAT
                    : scalar == TYPE_F64 ? PHYSICAL_DOUBLE
                    : type->size == 8    ? PHYSICAL_INT64
                                         : PHYSICAL_INT32;
    bool is_signed = type_is_signed(scalar);
    if (!type_is_unsigned(scalar) && !(is_signed && type->size < 4))
        return (LogicalType){0};
    set_converted(element, (is_signed ? CONVERTED_INT_8 : CONVERTED_UINT_8) + (int)bit_width(type->size / 2));
    return (LogicalType){FIELD(LOGICAL_INTEGER), .integer = {.bit_width = (int8_t)(8 * type->size), is_signed}};
}

/* Parquet has no unit of seconds, so those are stored as milliseconds. */
static LogicalType describe_time(const ColumnType *type, SchemaElement *element)
{
    bool is_timestamp = type->kind == COLUMN_TIMESTAMP;
    int unit = type->unit == UNIT_NS ? TIME_NANOS : type->unit == UNIT_US ? TIME_MICROS : TIME_MILLIS;
    element->type = !is_timestamp && unit == TIME_MILLIS ? PHYSICAL_INT32 : PHYSICAL_INT64;
    if (unit != TIME_NANOS)
        set_converted(element,
                      (is_timestamp ? CONVERTED_TIMESTAMP_MILLIS : CONVERTED_TIME_MILLIS) + unit - TIME_MILLIS);
    return (LogicalType){FIELD(is_timestamp ? LOGICAL_TIMESTAMP : LOGICAL_TIME),
                         .time = {.is_adjusted_to_utc = type->zone != NULL, {FIELD(unit)}}};
}

static LogicalType describe_decimal(const ColumnType *type, SchemaElement *element)
{
    enum { DIGITS_32 = 9, DIGITS_64 = 18 };
    element->type = type->precision <= DIGITS_32 ? PHYSICAL_INT32 : PHYSICAL_INT64;
    if (type->precision > DIGITS_64)
        set_fixed_bytes(element, (size_t)ceil((type->precision * M_LN10 / M_LN2 + 1) / 8));
    set_converted(element, CONVERTED_DECIMAL);
    element->present |= FIELD(ELEMENT_SCALE) | FIELD(ELEMENT_PRECISION);
    element->scale = type->scale;
    element->precision = type->precision;
    return (LogicalType){FIELD(LOGICAL_DECIMAL), .decimal = {.scale = type->scale, type->precision}};
}

/* Sets the physical and converted types, and returns the logical one. */
static LogicalType describe(const ColumnType *type, SchemaElement *element)
{
    switch (type->kind) {
    case COLUMN_SCALAR:
        return describe_scalar(type, element);
    case COLUMN_TEXT:
        element->type = PHYSICAL_BYTE_ARRAY;
        set_converted(element, column_is_extension(type, "arrow.json") ? CONVERTED_JSON : CONVERTED_UTF8);
        return (LogicalType){.present = FIELD(column_is_extension(type, "arrow.json") ? LOGICAL_JSON : LOGICAL_STRING)};
    case COLUMN_BYTES:
        element->type = PHYSICAL_BYTE_ARRAY;
        return (LogicalType){0};
    case COLUMN_FIXED_BYTES:
        set_fixed_bytes(element, type->size);
        return (LogicalType){.present = column_is_uuid(type) ? FIELD(LOGICAL_UUID) : 0};
    case COLUMN_DATE:
        element->type = PHYSICAL_INT32;
        set_converted(element, CONVERTED_DATE);
        return (LogicalType){.present = FIELD(LOGICAL_DATE)};
    case COLUMN_TIMESTAMP:
    case COLUMN_TIME_OF_DAY:
        return describe_time(type, element);
    case COLUMN_DURATION:
        element->type = PHYSICAL_INT64;
        return (LogicalType){0};
    case COLUMN_DECIMAL:
        return describe_decimal(type, element);
    default:
        element->type = PHYSICAL_INT32;
        return (LogicalType){.present = FIELD(LOGICAL_NULL)};
    }
}

static bool set_logical(SchemaWriter *writer, LogicalType logical, SchemaElement *element)
{
    if (!logical.present)
        return true;
    if (!thrift_write(logical_type_fields, &logical, &writer->scratch, writer->err))
        return false;
    element->present |= FIELD(ELEMENT_LOGICAL);
    element->logical_type = keep(writer->arena, &writer->scratch);
    return true;
}

static SortOrder order_of(const ColumnType *type, const SchemaElement *element)
{
    /* An annotation that seam reads as plain bytes, such as an interval or a geometry, may have no order. */
    bool is_annotated = HAS_FIELD(*element, ELEMENT_LOGICAL) || HAS_FIELD(*element, ELEMENT_CONVERTED);
    switch (type->kind) {
    case COLUMN_SCALAR:
        return type_is_float(type->scalar) ? SORT_FLOAT : type_is_signed(type->scalar) ? SORT_SIGNED : SORT_UNSIGNED;
    case COLUMN_TEXT:
        return SORT_UNSIGNED;
    case COLUMN_BYTES:
    case COLUMN_FIXED_BYTES:
        return !is_annotated || column_is_uuid(type) ? SORT_UNSIGNED : SORT_NONE;
    default:
        return type->kind == COLUMN_NULL || element->type == PHYSICAL_INT96 ? SORT_NONE : SORT_SIGNED;
    }
}

/* The name of the node at `depth` on a column's path. Within a list, Parquet prescribes it. */
static STRING name_at(const SchemaColumn *column, size_t depth)
{
    bool is_element = depth && column->path[depth - 1]->kind == COLUMN_FIXED_LIST;
    return string_of(is_element ? "element" : column->path[depth]->name);
}

static bool write_path(SchemaWriter *writer, const SchemaColumn *column, ThriftList *path)
{
    for (size_t depth = 0; depth < column->depth; depth++) {
        bool is_list = column->path[depth]->kind == COLUMN_FIXED_LIST;
        path->count += 1 + is_list;
        if (!thrift_write_binary(name_at(column, depth), &writer->scratch, writer->err) ||
            (is_list && !thrift_write_binary(string_of("list"), &writer->scratch, writer->err)))
            return false;
    }
    path->items = keep(writer->arena, &writer->scratch);
    return true;
}

static bool check_type(const SchemaColumn *column, Error *err)
{
    const ColumnType *type = column->type;
    bool is_empty = !column->values_per_row || (type->kind == COLUMN_FIXED_BYTES && !type->size);
    if (!is_empty && !(type->kind == COLUMN_DECIMAL && (type->scale < 0 || type->scale > type->precision)))
        return true;
    return fail(err, ERROR_USAGE, "Parquet cannot hold the column %s, %s; leave it out with --select, or write Arrow",
                quoted(column->name).text,
                is_empty ? "whose values have a size of 0" : "a decimal whose scale is negative or over its precision");
}

/* A column from a Parquet file is stored as it was there, so that its chunks can be copied. */
static bool add_column(SchemaWriter *writer, SchemaElement *element)
{
    const SchemaColumn *column = &writer->schema->columns[writer->columns];
    const ColumnType *type = column->type;
    const ParquetColumn *native = type->native;
    StoredColumn *stored = &writer->stored->columns[writer->columns++];
    if (native && !(type->kind == COLUMN_DECIMAL && native->element.type == PHYSICAL_BYTE_ARRAY)) {
        SchemaElement node = *element;
        *element = native->element;
        element->present = (element->present | node.present) & ~FIELD(ELEMENT_CHILDREN);
        element->name = node.name;
        element->repetition_type = node.repetition_type;
    } else {
        element->present |= FIELD(ELEMENT_TYPE);
        if (!set_logical(writer, describe(type, element), element))
            return false;
    }
    *stored = (StoredColumn){.column = column,
                             .element = *element,
                             .levels = levels_of(column),
                             .size = physical_size(element),
                             .is_number = type->kind == COLUMN_SCALAR || element->type == PHYSICAL_INT32 ||
                                          element->type == PHYSICAL_INT64,
                             .order = order_of(type, element)};
    return write_path(writer, column, &stored->path);
}

static bool put_element(SchemaWriter *writer, const SchemaElement *element)
{
    writer->stored->elements.count++;
    return thrift_write(schema_element_fields, element, &writer->elements, writer->err);
}

static bool put_node(SchemaWriter *writer, const ColumnType *type, SchemaElement element)
{
    bool is_list = type->kind == COLUMN_FIXED_LIST;
    if (!is_list && type->kind != COLUMN_STRUCT)
        return add_column(writer, &element) && put_element(writer, &element);
    element.present |= FIELD(ELEMENT_CHILDREN);
    element.num_children = (int32_t)type->child_count;
    SchemaElement repeated = {FIELD(ELEMENT_REPETITION) | FIELD(ELEMENT_CHILDREN),
                              .repetition_type = REPETITION_REPEATED, .name = string_of("list"), .num_children = 1};
    if (is_list)
        set_converted(&element, CONVERTED_LIST);
    bool ok = set_logical(writer, (LogicalType){.present = is_list ? FIELD(LOGICAL_LIST) : 0}, &element) &&
              put_element(writer, &element) && (!is_list || put_element(writer, &repeated));
    for (const ColumnType *child = type->children; ok && child < type->children + type->child_count; child++)
        ok = put_node(
            writer, child,
            (SchemaElement){FIELD(ELEMENT_REPETITION), .name = string_of(is_list ? "element" : child->name),
                            .repetition_type = child->is_nullable ? REPETITION_OPTIONAL : REPETITION_REQUIRED});
    return ok;
}

static bool write_lists(SchemaWriter *writer)
{
    StoredSchema *stored = writer->stored;
    Arena *arena = writer->arena;
    ColumnType root = writer->schema->root;
    root.kind = COLUMN_STRUCT;
    if (!put_node(writer, &root, (SchemaElement){.name = string_of("schema")}) ||
        !arrow_schema_write(&root, &writer->scratch, writer->err))
        return false;
    stored->elements.items = keep(arena, &writer->elements);
    KeyValue pair = {FIELD(KEY_VALUE_VALUE), string_of(ARROW_SCHEMA_KEY),
                     base64_encode(arena, keep(arena, &writer->scratch))};
    if (!thrift_write(key_value_fields, &pair, &writer->scratch, writer->err))
        return false;
    stored->key_values = (ThriftList){1, keep(arena, &writer->scratch)};
    for (size_t i = 0; i < writer->columns; i++)
        if (!thrift_write(column_order_fields, &(Choice){FIELD(ORDER_OF_TYPE)}, &writer->scratch, writer->err))
            return false;
    stored->orders = (ThriftList){writer->columns, keep(arena, &writer->scratch)};
    return true;
}

bool stored_schema_make(Arena *arena, const ColumnSchema *schema, StoredSchema *stored, Error *err)
{
    for (size_t i = 0; i < schema->column_count; i++)
        if (!check_type(&schema->columns[i], err))
            return false;
    *stored = (StoredSchema){.columns = ARENA_NEW(arena, StoredColumn, schema->column_count)};
    SchemaWriter writer = {arena, schema, stored, .err = err};
    bool ok = write_lists(&writer);
    buffer_free(&writer.elements);
    buffer_free(&writer.scratch);
    return ok;
}

bool stored_column_matches(const StoredColumn *column, const SchemaColumn *read)
{
    const ColumnType *ours = column->column->type, *theirs = read->type;
    const ParquetColumn *native = theirs->native;
    if (!native)
        return false;
    Levels levels = levels_of(read);
    return native->element.type == column->element.type && physical_size(&native->element) == column->size &&
           ours->kind == theirs->kind && ours->scalar == theirs->scalar && ours->unit == theirs->unit &&
           ours->scale == theirs->scale && ours->precision >= theirs->precision &&
           memcmp(&levels, &column->levels, sizeof levels) == 0;
}
