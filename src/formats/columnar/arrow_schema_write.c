#include "formats/columnar/arrow_schema.h"

#include "formats/columnar/arrow_types.h"

enum { MAX_PARAMETERS = 3 };

static ArrowType describe_scalar(ScalarType scalar, FlatField *parameters)
{
    if (scalar == TYPE_BOOL)
        return ARROW_BOOL;
    if (type_is_float(scalar)) {
        parameters[0] = (FlatField){sizeof(I16), .value = __builtin_ctz((unsigned)type_size(scalar) / 2)};
        return ARROW_FLOAT;
    }
    parameters[0] = (FlatField){sizeof(I32), .value = 8 * (int64_t)type_size(scalar)};
    parameters[1] = (FlatField){1, .value = type_is_signed(scalar)};
    return ARROW_INT;
}

/* Sets the fields of the table that holds the type's parameters. */
static ArrowType describe(const ColumnType *type, FlatField *parameters)
{
    static const ArrowType texts[] = {ARROW_UTF8, ARROW_LARGE_UTF8, ARROW_UTF8_VIEW},
                           bytes[] = {ARROW_BINARY, ARROW_LARGE_BINARY, ARROW_BINARY_VIEW};
    FlatField bits = {sizeof(I32), .value = 8 * (int64_t)type->size};
    if (type->unit)
        parameters[0] = (FlatField){sizeof(I16), .value = type->unit == UNIT_D ? 0 : type->unit - UNIT_S};
    switch (type->kind) {
    case COLUMN_SCALAR:
        return describe_scalar(type->scalar, parameters);
    case COLUMN_TEXT:
        return texts[type->text_form];
    case COLUMN_BYTES:
        return bytes[type->text_form];
    case COLUMN_FIXED_BYTES:
        parameters[0] = (FlatField){sizeof(I32), .value = type->size};
        return ARROW_FIXED_BINARY;
    case COLUMN_DATE:
        return ARROW_DATE;
    case COLUMN_TIMESTAMP:
        parameters[1].size = type->zone ? FLAT_LINK : 0;
        return ARROW_TIMESTAMP;
    case COLUMN_TIME_OF_DAY:
        parameters[1] = bits;
        return ARROW_TIME;
    case COLUMN_DURATION:
        return ARROW_DURATION;
    case COLUMN_DECIMAL:
        parameters[0] = (FlatField){sizeof(I32), .value = type->precision};
        parameters[1] = (FlatField){sizeof(I32), .value = type->scale};
        parameters[2] = bits;
        return ARROW_DECIMAL;
    case COLUMN_STRUCT:
        return ARROW_STRUCT;
    case COLUMN_FIXED_LIST:
        parameters[0] = (FlatField){sizeof(I32), .value = type->list_size};
        return ARROW_FIXED_LIST;
    default:
        return ARROW_NULL;
    }
}

static void add_encoding(FlatWriter *writer, size_t link, const ColumnType *type, size_t column)
{
    FlatField index[MAX_PARAMETERS] = {0},
              fields[] = {[ENCODING_ID] = {sizeof(I64), .value = (int64_t)column},
                          [ENCODING_INDEX_TYPE] = {.size = FLAT_LINK},
                          [ENCODING_IS_ORDERED] = {1, .value = type->dictionary.is_ordered}};
    flat_add_table(writer, link, fields, COUNT_OF(fields));
    describe_scalar(type->dictionary.index, index);
    flat_add_table(writer, fields[ENCODING_INDEX_TYPE].position, index, COUNT_OF(index));
}

static void add_annotations(FlatWriter *writer, size_t link, const ColumnType *type)
{
    size_t links = flat_add_vector(writer, link, NULL, type->annotation_count, FLAT_LINK);
    for (size_t i = 0; i < type->annotation_count; i++) {
        FlatField pair[] = {{.size = FLAT_LINK}, {.size = FLAT_LINK}};
        flat_add_table(writer, links + i * FLAT_LINK, pair, COUNT_OF(pair));
        flat_add_string(writer, pair[0].position, type->annotations[i].key);
        flat_add_string(writer, pair[1].position, type->annotations[i].value);
    }
}

/* `column` counts the leaves. */
static void add_children(FlatWriter *writer, size_t link, const ColumnType *parent, size_t *column)
{
    size_t links = flat_add_vector(writer, link, NULL, parent->child_count, FLAT_LINK);
    for (size_t i = 0; i < parent->child_count; i++) {
        const ColumnType *type = &parent->children[i];
        FlatField parameters[MAX_PARAMETERS] = {0};
        FlatField fields[] = {[FIELD_NAME] = {.size = FLAT_LINK},
                              [FIELD_NULLABLE] = {1, .value = type->is_nullable},
                              [FIELD_TYPE_KIND] = {1, .value = describe(type, parameters)},
                              [FIELD_TYPE] = {.size = FLAT_LINK},
                              [FIELD_DICTIONARY] = {.size = type->dictionary.is_used ? FLAT_LINK : 0},
                              [FIELD_CHILDREN] = {.size = FLAT_LINK},
                              [FIELD_METADATA] = {.size = type->annotation_count ? FLAT_LINK : 0}};
        flat_add_table(writer, links + i * FLAT_LINK, fields, COUNT_OF(fields));
        flat_add_string(writer, fields[FIELD_NAME].position, string_of(type->name));
        flat_add_table(writer, fields[FIELD_TYPE].position, parameters, COUNT_OF(parameters));
        if (type->kind == COLUMN_TIMESTAMP && type->zone)
            flat_add_string(writer, parameters[1].position, string_of(type->zone));
        if (type->dictionary.is_used)
            add_encoding(writer, fields[FIELD_DICTIONARY].position, type, *column);
        if (type->annotation_count)
            add_annotations(writer, fields[FIELD_METADATA].position, type);
        *column += !type->child_count;
        add_children(writer, fields[FIELD_CHILDREN].position, type, column);
    }
}

void arrow_schema_add_table(FlatWriter *writer, size_t link, const ColumnType *root)
{
    FlatField fields[] = {[SCHEMA_FIELDS] = {.size = FLAT_LINK}};
    flat_add_table(writer, link, fields, COUNT_OF(fields));
    add_children(writer, fields[SCHEMA_FIELDS].position, root, &(size_t){0});
}

size_t arrow_message_start(FlatWriter *writer, MessageKind kind, uint64_t body_length)
{
    writer->has_failed = !buffer_append(writer->out, (I32[]){ARROW_MARKER, 0}, ARROW_PREFIX_BYTES, writer->err);
    FlatField fields[] = {[MESSAGE_VERSION] = {sizeof(I16), .value = ARROW_V5},
                          [MESSAGE_KIND] = {1, .value = kind},
                          [MESSAGE_HEADER] = {.size = FLAT_LINK},
                          [MESSAGE_BODY_LENGTH] = {sizeof(I64), .value = (int64_t)body_length}};
    flat_add_table(writer, flat_start(writer), fields, COUNT_OF(fields));
    return fields[MESSAGE_HEADER].position;
}

bool arrow_message_end(FlatWriter *writer, size_t start)
{
    if (!flat_finish(writer))
        return false;
    I32 length = (I32)(writer->out->size - start - ARROW_PREFIX_BYTES);
    memcpy(writer->out->data + start + sizeof(I32), &length, sizeof length);
    return true;
}

bool arrow_schema_write(const ColumnType *root, Buffer *out, Error *err)
{
    FlatWriter writer = {out, err, false};
    size_t start = out->size;
    arrow_schema_add_table(&writer, arrow_message_start(&writer, MESSAGE_SCHEMA, 0), root);
    return arrow_message_end(&writer, start);
}
