#include "formats/parquet/read/schema.h"

#include "formats/columnar/arrow_schema.h"
#include "formats/columnar/uuid.h"
#include "formats/parquet/base64.h"
#include "formats/parquet/encodings/bit_packing.h"
#include "schema/layout.h"

typedef struct {
    Arena *arena;
    ByteCursor elements;
    size_t chunks; /* the leaves that have been passed */
    Error *err;
} SchemaReader;

typedef struct {
    SchemaElement element;
    LogicalType logical; /* also where the element has only a converted type */
} Node;

static bool fail_corrupt(Error *err)
{
    return fail(err, ERROR_DATA, "its schema is corrupt");
}

static LogicalType logical_of_converted(const SchemaElement *element)
{
    static const uint8_t same[] = {
        [CONVERTED_UTF8] = LOGICAL_STRING,       [CONVERTED_MAP] = LOGICAL_MAP,   [CONVERTED_LIST] = LOGICAL_LIST,
        [CONVERTED_MAP_KEY_VALUE] = LOGICAL_MAP, [CONVERTED_ENUM] = LOGICAL_ENUM, [CONVERTED_DATE] = LOGICAL_DATE,
        [CONVERTED_JSON] = LOGICAL_JSON};
    int converted = element->converted_type;
    if (converted == CONVERTED_DECIMAL)
        return (LogicalType){FIELD(LOGICAL_DECIMAL), .decimal = {.scale = element->scale, element->precision}};
    if (converted >= CONVERTED_TIME_MILLIS && converted <= CONVERTED_TIMESTAMP_MICROS) {
        bool is_millis = converted == CONVERTED_TIME_MILLIS || converted == CONVERTED_TIMESTAMP_MILLIS;
        return (LogicalType){FIELD(converted <= CONVERTED_TIME_MICROS ? LOGICAL_TIME : LOGICAL_TIMESTAMP),
                             .time = {.is_adjusted_to_utc = true, {FIELD(is_millis ? TIME_MILLIS : TIME_MICROS)}}};
    }
    if (converted >= CONVERTED_UINT_8 && converted < CONVERTED_JSON)
        return (LogicalType){FIELD(LOGICAL_INTEGER),
                             .integer = {.bit_width = (int8_t)(8 << (converted - CONVERTED_UINT_8) % 4),
                                         .is_signed = converted >= CONVERTED_INT_8}};
    return (LogicalType){.present = (size_t)converted < COUNT_OF(same) ? FIELD(same[converted]) & ~FIELD(0) : 0};
}

static bool is_leaf(const Node *node)
{
    return HAS_FIELD(node->element, ELEMENT_TYPE) && !node->element.num_children;
}

static bool next_node(SchemaReader *reader, Node *node)
{
    *node = (Node){0};
    const SchemaElement *element = &node->element;
    if (!thrift_read(&reader->elements, schema_element_fields, &node->element) || element->num_children < 0 ||
        (unsigned)element->repetition_type > REPETITION_REPEATED || (unsigned)element->type >= PHYSICAL_COUNT ||
        (is_leaf(node) && element->type == PHYSICAL_FIXED_BYTES && element->type_length <= 0))
        return fail_corrupt(reader->err);
    if (HAS_FIELD(*element, ELEMENT_LOGICAL)) {
        ByteCursor cursor = cursor_on(element->logical_type);
        return thrift_read(&cursor, logical_type_fields, &node->logical) || fail_corrupt(reader->err);
    }
    if (HAS_FIELD(*element, ELEMENT_CONVERTED))
        node->logical = logical_of_converted(element);
    return true;
}

static void set_scalar(ColumnType *type, ScalarType scalar)
{
    type->kind = COLUMN_SCALAR;
    type->scalar = scalar;
    type->size = (uint32_t)type_size(scalar);
}

static void set_physical_type(const SchemaElement *element, ColumnType *type)
{
    static const ScalarType scalars[] = {[PHYSICAL_BOOLEAN] = TYPE_BOOL,
                                         [PHYSICAL_INT32] = TYPE_I32,
                                         [PHYSICAL_INT64] = TYPE_I64,
                                         [PHYSICAL_FLOAT] = TYPE_F32,
                                         [PHYSICAL_DOUBLE] = TYPE_F64};
    if (element->type == PHYSICAL_INT96) {
        type->kind = COLUMN_TIMESTAMP;
        type->unit = UNIT_NS;
        type->size = sizeof(int64_t);
    } else if (element->type >= PHYSICAL_BYTE_ARRAY) {
        type->kind = element->type == PHYSICAL_BYTE_ARRAY ? COLUMN_BYTES : COLUMN_FIXED_BYTES;
        type->size = (uint32_t)physical_size(element);
    } else {
        set_scalar(type, scalars[element->type]);
    }
}

static bool set_decimal(DecimalType decimal, int physical, ColumnType *type)
{
    enum { DIGITS_128 = 38, DIGITS_256 = 76 };
    type->kind = COLUMN_DECIMAL;
    type->precision = decimal.precision;
    type->scale = decimal.scale;
    type->size = decimal.precision <= DIGITS_128 ? 16 : 32;
    return (physical == PHYSICAL_INT32 || physical == PHYSICAL_INT64 || physical >= PHYSICAL_BYTE_ARRAY) &&
           decimal.precision > 0 && decimal.precision <= DIGITS_256 && decimal.scale >= 0 &&
           decimal.scale <= decimal.precision;
}

static bool set_time(const LogicalType *logical, int physical, ColumnType *type)
{
    Choice unit = logical->time.unit;
    bool is_timestamp = HAS_FIELD(*logical, LOGICAL_TIMESTAMP);
    type->kind = is_timestamp ? COLUMN_TIMESTAMP : COLUMN_TIME_OF_DAY;
    type->unit = HAS_FIELD(unit, TIME_MILLIS) ? UNIT_MS : HAS_FIELD(unit, TIME_MICROS) ? UNIT_US : UNIT_NS;
    type->zone = is_timestamp && logical->time.is_adjusted_to_utc ? "UTC" : NULL;
    type->scalar = 0;
    return unit.present && physical == (!is_timestamp && type->unit == UNIT_MS ? PHYSICAL_INT32 : PHYSICAL_INT64);
}

static bool set_integer(IntType integer, int physical, ColumnType *type)
{
    int bits = (uint8_t)integer.bit_width;
    if (bits != 8 && bits != 16 && bits != 32 && bits != 64)
        return false;
    set_scalar(type, (integer.is_signed ? TYPE_I8 : TYPE_U8) + bit_width((unsigned)bits / 16));
    return physical == (bits == 64 ? PHYSICAL_INT64 : PHYSICAL_INT32);
}

/* Arrow has no such type of its own, and marks the column as an extension. */
static void set_extension(Arena *arena, const char *name, ColumnType *type)
{
    *ARENA_PUSH(arena, type->annotations, type->annotation_count) =
        (Annotation){string_of(EXTENSION_NAME_KEY), string_of(name)};
    *ARENA_PUSH(arena, type->annotations, type->annotation_count) =
        (Annotation){string_of("ARROW:extension:metadata"), string_of("")};
}

/* Refines the physical type. False if the logical type does not go with it. One that seam does not know is ignored. */
static bool set_logical_type(Arena *arena, const Node *node, ColumnType *type)
{
    const LogicalType *logical = &node->logical;
    int physical = node->element.type;
    switch (logical->present ? __builtin_ctz(logical->present) : 0) {
    case LOGICAL_JSON:
        set_extension(arena, "arrow.json", type);
        __attribute__((fallthrough));
    case LOGICAL_STRING:
    case LOGICAL_ENUM:
        type->kind = COLUMN_TEXT;
        return physical == PHYSICAL_BYTE_ARRAY;
    case LOGICAL_UUID:
        set_extension(arena, UUID_EXTENSION, type);
        return type->size == UUID_BYTES;
    case LOGICAL_DECIMAL:
        type->scalar = 0;
        return set_decimal(logical->decimal, physical, type);
    case LOGICAL_DATE:
        type->kind = COLUMN_DATE;
        type->scalar = 0;
        type->unit = UNIT_D;
        return physical == PHYSICAL_INT32;
    case LOGICAL_TIME:
    case LOGICAL_TIMESTAMP:
        return set_time(logical, physical, type);
    case LOGICAL_INTEGER:
        return set_integer(logical->integer, physical, type);
    case LOGICAL_FLOAT16:
        set_scalar(type, TYPE_F16);
        return physical == PHYSICAL_FIXED_BYTES && node->element.type_length == 2;
    case LOGICAL_NULL:
        *type = (ColumnType){.name = type->name, .kind = COLUMN_NULL, .is_nullable = type->is_nullable};
        return type->is_nullable;
    default:
        return true;
    }
}

static void set_unsupported(ColumnType *type, const char *what)
{
    *type = (ColumnType){
        .name = type->name, .kind = COLUMN_UNSUPPORTED, .is_nullable = type->is_nullable, .unsupported = what};
}

/* Takes from the Arrow schema what Parquet's types cannot say, as far as the two agree. */
static void follow_arrow(const ColumnType *arrow, ColumnType *type)
{
    if (arrow->kind == COLUMN_DURATION && type->kind == COLUMN_SCALAR && type->scalar == TYPE_I64) {
        type->kind = COLUMN_DURATION;
        type->scalar = 0;
        type->unit = arrow->unit;
    }
    if (arrow->kind == COLUMN_UNSUPPORTED && type->kind == COLUMN_FIXED_BYTES)
        set_unsupported(type, arrow->unsupported);
    if (arrow->kind != type->kind)
        return;
    if (type->zone && arrow->zone)
        type->zone = arrow->zone;
    if (type->kind == COLUMN_DECIMAL && arrow->precision == type->precision)
        type->size = arrow->size;
    if (column_type_varies(type)) {
        type->text_form = arrow->text_form;
        type->dictionary = arrow->dictionary;
    }
    if (arrow->annotation_count) {
        type->annotations = arrow->annotations;
        type->annotation_count = arrow->annotation_count;
    }
}

static STRING copy_of(Arena *arena, STRING bytes)
{
    return (STRING){(const uint8_t *)arena_copy(arena, (const char *)bytes.bytes, bytes.length), bytes.length};
}

static void read_leaf(SchemaReader *reader, const Node *node, ColumnType *type)
{
    ParquetColumn *native = ARENA_NEW(reader->arena, ParquetColumn, 1);
    *native = (ParquetColumn){node->element, reader->chunks++};
    native->element.name = string_of(type->name);
    native->element.logical_type = copy_of(reader->arena, node->element.logical_type);
    set_physical_type(&node->element, type);
    if (set_logical_type(reader->arena, node, type))
        type->native = native;
    else
        set_unsupported(type, "a value whose logical type does not suit its physical type");
}

/* Passes over what is within a node. */
static bool skip_within(SchemaReader *reader, Node node)
{
    for (uint64_t left = 0;; left--) {
        reader->chunks += is_leaf(&node);
        left += (uint64_t)node.element.num_children;
        if (!left)
            return true;
        if (!next_node(reader, &node))
            return false;
    }
}

/* A list has three levels: the list, a repeated group, and its element. Moves to the element if this is so. */
static bool enter_list(SchemaReader *reader, const Node *list)
{
    SchemaReader ahead = *reader;
    Node middle;
    ahead.err = &(Error){0};
    if (list->element.num_children != 1 || !next_node(&ahead, &middle) ||
        middle.element.repetition_type != REPETITION_REPEATED || middle.element.num_children != 1)
        return false;
    reader->elements = ahead.elements;
    return true;
}

static bool read_children(SchemaReader *reader, size_t count, const ColumnType *arrow, size_t depth, ColumnType *type);

/* `arrow` is the node's counterpart in the Arrow schema, or NULL. */
static bool read_node(SchemaReader *reader, const Node *node, const ColumnType *arrow, size_t depth, ColumnType *type)
{
    const LogicalType *logical = &node->logical;
    bool is_repeated = node->element.repetition_type == REPETITION_REPEATED;
    if (is_leaf(node) && !is_repeated) {
        read_leaf(reader, node, type);
        return true;
    }
    if (!is_repeated && HAS_FIELD(*logical, LOGICAL_LIST) && arrow && arrow->kind == COLUMN_FIXED_LIST &&
        arrow->list_size && enter_list(reader, node)) {
        type->kind = COLUMN_FIXED_LIST;
        type->list_size = arrow->list_size;
        return read_children(reader, 1, arrow, depth, type);
    }
    const char *unsupported = is_repeated || HAS_FIELD(*logical, LOGICAL_LIST) ? "a list"
                              : HAS_FIELD(*logical, LOGICAL_MAP)               ? "a map"
                              : HAS_FIELD(*logical, LOGICAL_VARIANT)           ? "a variant"
                                                                               : NULL;
    if (unsupported) {
        set_unsupported(type, unsupported);
        return skip_within(reader, *node);
    }
    type->kind = COLUMN_STRUCT;
    return read_children(reader, (size_t)node->element.num_children, arrow, depth, type);
}

static bool read_children(SchemaReader *reader, size_t count, const ColumnType *arrow, size_t depth, ColumnType *type)
{
    if (depth == MAX_COLUMN_DEPTH || reader->chunks > MAX_LEAVES)
        return fail(reader->err, ERROR_DATA, "the schema has more than %d columns, or more than %d levels", MAX_LEAVES,
                    MAX_COLUMN_DEPTH);
    for (size_t i = 0; i < count; i++) {
        Node node;
        if (!next_node(reader, &node))
            return false;
        STRING name = node.element.name;
        if (memchr(name.bytes, 0, name.length))
            return fail(reader->err, ERROR_DATA, "the name of the column %s holds a NUL",
                        excerpt((const char *)name.bytes, name.length).text);
        ColumnType *child = ARENA_PUSH(reader->arena, type->children, type->child_count);
        child->name = arena_copy(reader->arena, (const char *)name.bytes, name.length);
        child->is_nullable = node.element.repetition_type == REPETITION_OPTIONAL;
        /* A tool that has changed the columns may have left the old Arrow schema in the file. */
        bool has_counterpart = arrow && arrow->kind == type->kind && i < arrow->child_count &&
                               (type->kind == COLUMN_FIXED_LIST || strcmp(arrow->children[i].name, child->name) == 0);
        if (!read_node(reader, &node, has_counterpart ? &arrow->children[i] : NULL, depth + 1, child))
            return false;
        if (has_counterpart)
            follow_arrow(&arrow->children[i], child);
    }
    return true;
}

/* Leaves `root` as it is if the file has no Arrow schema. */
static bool read_arrow_schema(Arena *arena, const FileMetaData *file, ColumnType *root, Error *err)
{
    ByteCursor cursor = cursor_on(file->key_value_metadata.items);
    for (size_t i = 0; i < file->key_value_metadata.count; i++) {
        KeyValue pair = {0};
        STRING message;
        if (!thrift_read(&cursor, key_value_fields, &pair))
            return fail(err, ERROR_DATA, "its metadata is corrupt");
        if (!string_equals(pair.key, string_of(ARROW_SCHEMA_KEY)))
            continue;
        if (!base64_decode(arena, pair.value, &message) || !arrow_schema_read(arena, message, root, err))
            return fail(err, ERROR_DATA, "the Arrow schema among its metadata is corrupt");
        break;
    }
    return true;
}

bool parquet_schema_read(Arena *arena, const FileMetaData *file, ColumnSchema *schema, size_t *chunk_count, Error *err)
{
    SchemaReader reader = {arena, cursor_on(file->schema.items), .err = err};
    ColumnType arrow = {.kind = COLUMN_STRUCT}, root = {.name = "", .kind = COLUMN_STRUCT};
    Node node;
    if (!read_arrow_schema(arena, file, &arrow, err) || !next_node(&reader, &node) ||
        !read_children(&reader, (size_t)node.element.num_children, &arrow, 0, &root))
        return false;
    *chunk_count = reader.chunks;
    return (!cursor_left(&reader.elements) || fail_corrupt(err)) && column_schema_make(arena, root, schema, err);
}
