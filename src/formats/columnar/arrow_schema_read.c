#include "formats/columnar/arrow_schema.h"

#include "formats/columnar/arrow_types.h"
#include "formats/columnar/decimal.h"
#include "schema/layout.h"

enum { MAX_LIST_SIZE = MAX_LEAVES / 4 };

typedef struct {
    Arena *arena;
    int64_t version;
    /* Many links may point to one field or string, so a short message can stand for a vast schema. Each field and each
     * byte of text is paid for from this, which grows with the message. */
    int64_t allowance;
    Error *err;
} SchemaReader;

/* For each type: its buffers in a record batch, and for one that seam cannot read, what it is. */
static const struct {
    ColumnKind kind;
    unsigned buffers;
    ArrowTextForm text_form;
    const char *unsupported;
} types[ARROW_TYPE_END] = {
    [ARROW_NULL] = {.kind = COLUMN_NULL},
    [ARROW_INT] = {COLUMN_SCALAR, .buffers = 2},
    [ARROW_FLOAT] = {COLUMN_SCALAR, .buffers = 2},
    [ARROW_BINARY] = {COLUMN_BYTES, .buffers = 3},
    [ARROW_UTF8] = {COLUMN_TEXT, .buffers = 3},
    [ARROW_BOOL] = {COLUMN_SCALAR, .buffers = 2},
    [ARROW_DECIMAL] = {COLUMN_DECIMAL, .buffers = 2},
    [ARROW_DATE] = {COLUMN_DATE, .buffers = 2},
    [ARROW_TIME] = {COLUMN_TIME_OF_DAY, .buffers = 2},
    [ARROW_TIMESTAMP] = {COLUMN_TIMESTAMP, .buffers = 2},
    [ARROW_INTERVAL] = {COLUMN_UNSUPPORTED, 2, .unsupported = "a calendar interval"},
    [ARROW_LIST] = {COLUMN_UNSUPPORTED, 2, .unsupported = "a list"},
    [ARROW_STRUCT] = {COLUMN_STRUCT, .buffers = 1},
    [ARROW_UNION] = {COLUMN_UNSUPPORTED, 1, .unsupported = "a union"},
    [ARROW_FIXED_BINARY] = {COLUMN_FIXED_BYTES, .buffers = 2},
    [ARROW_FIXED_LIST] = {COLUMN_FIXED_LIST, .buffers = 1},
    [ARROW_MAP] = {COLUMN_UNSUPPORTED, 2, .unsupported = "a map"},
    [ARROW_DURATION] = {COLUMN_DURATION, .buffers = 2},
    [ARROW_LARGE_BINARY] = {COLUMN_BYTES, 3, .text_form = ARROW_TEXT_LARGE},
    [ARROW_LARGE_UTF8] = {COLUMN_TEXT, 3, .text_form = ARROW_TEXT_LARGE},
    [ARROW_LARGE_LIST] = {COLUMN_UNSUPPORTED, 2, .unsupported = "a list"},
    [ARROW_RUN_END_ENCODED] = {COLUMN_UNSUPPORTED, 0, .unsupported = "a run-end encoding"},
    [ARROW_BINARY_VIEW] = {COLUMN_BYTES, 2, .text_form = ARROW_TEXT_VIEW},
    [ARROW_UTF8_VIEW] = {COLUMN_TEXT, 2, .text_form = ARROW_TEXT_VIEW},
    [ARROW_LIST_VIEW] = {COLUMN_UNSUPPORTED, 3, .unsupported = "a list"},
    [ARROW_LARGE_LIST_VIEW] = {COLUMN_UNSUPPORTED, 3, .unsupported = "a list"},
};

static bool fail_corrupt(Error *err)
{
    return fail(err, ERROR_DATA, "the schema is corrupt");
}

static bool pay(SchemaReader *reader, size_t cost)
{
    return (reader->allowance -= (int64_t)cost) >= 0;
}

static STRING copy_text(SchemaReader *reader, STRING text)
{
    text.length = pay(reader, text.length) ? text.length : 0;
    return (STRING){(const U8 *)arena_copy(reader->arena, (const char *)text.bytes, text.length), text.length};
}

static bool read_integer_type(FlatObject table, ScalarType *scalar)
{
    int64_t bits = flat_integer(table, 0, sizeof(I32), 0);
    if (bits != 8 && bits != 16 && bits != 32 && bits != 64)
        return false;
    *scalar = (flat_integer(table, 1, 1, false) ? TYPE_I8 : TYPE_U8) + __builtin_ctz((unsigned)bits / 8);
    return true;
}

static bool read_unit(FlatObject table, int64_t if_absent, ColumnType *type)
{
    int64_t unit = flat_integer(table, 0, sizeof(I16), if_absent);
    type->unit = (TimeUnit)(UNIT_S + unit);
    type->size = sizeof(I64);
    return unit >= 0 && unit < UNIT_COUNT - UNIT_S;
}

static bool read_decimal(FlatObject table, ColumnType *type)
{
    int64_t bits = flat_integer(table, 2, sizeof(I32), 128);
    int most_digits = bits == 32 ? 9 : bits == 64 ? 18 : bits == 128 ? 38 : bits == 256 ? 76 : 0;
    type->precision = (int)flat_integer(table, 0, sizeof(I32), 0);
    type->scale = (int)flat_integer(table, 1, sizeof(I32), 0);
    type->size = (uint32_t)bits / 8;
    return type->precision > 0 && type->precision <= most_digits && type->scale >= -MAX_DECIMAL_SCALE &&
           type->scale <= MAX_DECIMAL_SCALE;
}

/* Reads the table that holds a type's parameters. False if they make no sense. */
static bool read_parameters(SchemaReader *reader, ArrowType arrow, FlatObject table, ColumnType *type)
{
    static const ScalarType floats[] = {TYPE_F16, TYPE_F32, TYPE_F64};
    int64_t number;
    switch (arrow) {
    case ARROW_INT:
        if (flat_integer(table, 0, sizeof(I32), 0) == 128) /* Polars writes these, though Arrow has none */
            type->unsupported = "a 128-bit integer";
        return type->unsupported || read_integer_type(table, &type->scalar);
    case ARROW_FLOAT:
        number = flat_integer(table, 0, sizeof(I16), 0);
        type->scalar = floats[(size_t)number % COUNT_OF(floats)];
        return (size_t)number < COUNT_OF(floats);
    case ARROW_DECIMAL:
        return read_decimal(table, type);
    case ARROW_DATE:
        number = flat_integer(table, 0, sizeof(I16), ARROW_MILLISECOND);
        type->unit = number ? UNIT_MS : UNIT_D;
        type->size = number ? sizeof(I64) : sizeof(I32);
        return number == 0 || number == ARROW_MILLISECOND;
    case ARROW_TIME:
        if (!read_unit(table, ARROW_MILLISECOND, type))
            return false;
        type->size = type->unit <= UNIT_MS ? sizeof(I32) : sizeof(I64);
        return flat_integer(table, 1, sizeof(I32), 32) == 8 * (int64_t)type->size;
    case ARROW_TIMESTAMP:
        type->zone = flat_string(table, 1).length ? (const char *)copy_text(reader, flat_string(table, 1)).bytes : NULL;
        return read_unit(table, 0, type);
    case ARROW_DURATION:
        return read_unit(table, ARROW_MILLISECOND, type);
    case ARROW_FIXED_BINARY:
    case ARROW_FIXED_LIST:
        number = flat_integer(table, 0, sizeof(I32), 0);
        *(arrow == ARROW_FIXED_LIST ? &type->list_size : &type->size) = (uint32_t)number;
        return number >= 0 && (arrow == ARROW_FIXED_BINARY || type->child_count == 1);
    case ARROW_UNION: /* a dense one has offsets, and before version 5 each had a bitmap of nulls */
        type->arrow_parts.buffers += (flat_integer(table, 0, sizeof(I16), 0) != 0) + (reader->version < ARROW_V5);
        return true;
    default:
        return true;
    }
}

static void read_annotations(SchemaReader *reader, FlatObject pairs, ColumnType *type)
{
    type->annotation_count = pay(reader, pairs.count * sizeof(Annotation)) ? pairs.count : 0;
    type->annotations = ARENA_NEW(reader->arena, Annotation, type->annotation_count);
    for (size_t i = 0; i < type->annotation_count; i++) {
        FlatObject pair = flat_table_at(pairs, i);
        type->annotations[i] =
            (Annotation){copy_text(reader, flat_string(pair, 0)), copy_text(reader, flat_string(pair, 1))};
    }
}

/* What a type is in a message, if it is of a kind that seam reads, but this one cannot be read. */
static const char *why_unsupported(const ColumnType *type)
{
    bool is_nested = type->kind == COLUMN_STRUCT || type->kind == COLUMN_FIXED_LIST;
    if (is_nested && type->dictionary.is_used)
        return "a dictionary of nested values";
    if (is_nested && !(type->kind == COLUMN_STRUCT ? type->child_count : type->list_size))
        return "a struct or list with no members";
    return type->list_size > MAX_LIST_SIZE ? "a very long list" : type->unsupported;
}

static bool read_children(SchemaReader *reader, FlatObject fields, size_t depth, ColumnType *parent);

static bool read_field(SchemaReader *reader, FlatObject field, size_t depth, ColumnType *type)
{
    int64_t arrow = flat_integer(field, FIELD_TYPE_KIND, 1, 0);
    STRING stored_name = copy_text(reader, flat_string(field, FIELD_NAME));
    const char *name = (const char *)stored_name.bytes;
    if (strlen(name) < stored_name.length)
        return fail(reader->err, ERROR_DATA, "the name of the column %s holds a NUL",
                    excerpt(name, stored_name.length).text);
    if (arrow <= 0 || arrow >= ARROW_TYPE_END)
        return field.reader->is_corrupt || arrow <= 0
                   ? fail_corrupt(reader->err)
                   : fail(reader->err, ERROR_DATA, "column %s has type %d, which is newer than seam", quoted(name).text,
                          (int)arrow);
    *type = (ColumnType){.name = name,
                         .kind = types[arrow].kind,
                         .is_nullable = flat_integer(field, FIELD_NULLABLE, 1, false) || arrow == ARROW_NULL,
                         .unsupported = types[arrow].unsupported,
                         .text_form = types[arrow].text_form,
                         .arrow_parts = {1, types[arrow].buffers, types[arrow].text_form == ARROW_TEXT_VIEW}};
    read_annotations(reader, flat_vector(field, FIELD_METADATA, FLAT_LINK), type);
    bool has_children = type->kind >= COLUMN_UNSUPPORTED;
    if (has_children && !read_children(reader, flat_vector(field, FIELD_CHILDREN, FLAT_LINK), depth + 1, type))
        return false;
    FlatObject encoding = flat_table(field, FIELD_DICTIONARY), index = flat_table(encoding, ENCODING_INDEX_TYPE);
    type->dictionary.is_used = encoding.position;
    type->dictionary.is_ordered = flat_integer(encoding, ENCODING_IS_ORDERED, 1, false);
    type->dictionary.id = flat_integer(encoding, ENCODING_ID, sizeof(I64), 0);
    type->dictionary.index = TYPE_I32;
    if (!read_parameters(reader, (ArrowType)arrow, flat_table(field, FIELD_TYPE), type) ||
        (index.position && !read_integer_type(index, &type->dictionary.index)))
        return fail(reader->err, ERROR_DATA, "the type of column %s is corrupt", quoted(name).text);
    if (type->kind == COLUMN_SCALAR)
        type->size = (uint32_t)type_size(type->scalar);
    type->dictionary.parts = type->arrow_parts;
    if (encoding.position)
        type->arrow_parts = (ArrowParts){1, 2, 0};
    if ((type->unsupported = why_unsupported(type))) {
        type->kind = COLUMN_UNSUPPORTED;
        type->child_count = type->list_size = 0;
    }
    return true;
}

static bool read_children(SchemaReader *reader, FlatObject fields, size_t depth, ColumnType *parent)
{
    enum { LEAST_FIELD_BYTES = 8 };
    if (!pay(reader, fields.count * LEAST_FIELD_BYTES) || fields.count > MAX_LEAVES ||
        (fields.count && depth == MAX_COLUMN_DEPTH))
        return fail(reader->err, ERROR_DATA, "the schema is corrupt, or has more than %d columns or %d levels",
                    MAX_LEAVES, MAX_COLUMN_DEPTH);
    parent->children = ARENA_NEW(reader->arena, ColumnType, fields.count);
    parent->child_count = fields.count;
    for (size_t i = 0; i < fields.count; i++) {
        ColumnType *child = &parent->children[i];
        if (!read_field(reader, flat_table_at(fields, i), depth, child))
            return false;
        parent->arrow_parts.nodes += child->arrow_parts.nodes;
        parent->arrow_parts.buffers += child->arrow_parts.buffers;
        parent->arrow_parts.views += child->arrow_parts.views;
    }
    return true;
}

bool arrow_schema_from_table(Arena *arena, FlatObject schema, int64_t version, ColumnType *root, Error *err)
{
    enum { SHARED_TEXT_BYTES = 1 << 18 }; /* a writer may well store a repeated string once */
    SchemaReader reader = {arena, version, 2 * (int64_t)schema.reader->bytes.length + SHARED_TEXT_BYTES, err};
    *root = (ColumnType){.name = "", .kind = COLUMN_STRUCT};
    if (!schema.position || schema.reader->is_corrupt)
        return fail_corrupt(err);
    if (version < ARROW_V4 || version > ARROW_V5)
        return fail(err, ERROR_DATA, "this is version %d of Arrow's format, and seam reads 4 and 5", (int)version + 1);
    if (flat_integer(schema, SCHEMA_ENDIANNESS, sizeof(I16), 0))
        return fail(err, ERROR_DATA, "the data is big-endian, which seam does not read; rewrite it with pyarrow");
    return read_children(&reader, flat_vector(schema, SCHEMA_FIELDS, FLAT_LINK), 0, root) &&
           ((reader.allowance >= 0 && !schema.reader->is_corrupt) || fail_corrupt(err));
}

bool arrow_schema_read(Arena *arena, STRING message, ColumnType *root, Error *err)
{
    if (message.length < ARROW_PREFIX_BYTES)
        return fail_corrupt(err);
    bool has_marker = !memcmp(message.bytes, &(I32){ARROW_MARKER}, sizeof(I32)); /* it came with Arrow 0.15 */
    size_t prefix = has_marker ? ARROW_PREFIX_BYTES : sizeof(I32);
    FlatReader reader = {{message.bytes + prefix, message.length - prefix}, false};
    FlatObject table = flat_root(&reader);
    if (flat_integer(table, MESSAGE_KIND, 1, 0) != MESSAGE_SCHEMA)
        return fail_corrupt(err);
    return arrow_schema_from_table(arena, flat_table(table, MESSAGE_HEADER),
                                   flat_integer(table, MESSAGE_VERSION, sizeof(I16), 0), root, err);
}
