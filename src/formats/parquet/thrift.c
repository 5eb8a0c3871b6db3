#include "formats/parquet/thrift.h"

#include <sys/param.h>

/* The types as they are encoded. The type of a field that is a bool is its value too. */
enum {
    WIRE_STOP,
    WIRE_TRUE,
    WIRE_FALSE,
    WIRE_I8,
    WIRE_I16,
    WIRE_I32,
    WIRE_I64,
    WIRE_DOUBLE,
    WIRE_BINARY,
    WIRE_LIST,
    WIRE_SET,
    WIRE_MAP,
    WIRE_STRUCT,
    WIRE_UUID,
};

static const uint8_t wire_types[] = {
    [THRIFT_BOOL] = WIRE_TRUE,      [THRIFT_I8] = WIRE_I8,         [THRIFT_I32] = WIRE_I32,
    [THRIFT_I64] = WIRE_I64,        [THRIFT_BINARY] = WIRE_BINARY, [THRIFT_STRUCT] = WIRE_STRUCT,
    [THRIFT_ENCODED] = WIRE_STRUCT, [THRIFT_MARK] = WIRE_STRUCT,   [THRIFT_LIST] = WIRE_LIST,
};

/* A header is a byte with a type in its low half. Its high half is a list's count, or the step from the last field's
 * id. A number that does not fit there follows the byte. */
enum { TYPE_MASK = 0xF, HALF_MAX = 15, MAX_NESTING = 32 };

/* `id` is that of the last field, and becomes that of this one. */
static bool read_field_header(ByteCursor *cursor, int64_t *id, uint8_t *type)
{
    uint8_t header;
    if (!cursor_byte(cursor, &header))
        return false;
    *type = header & TYPE_MASK;
    *id += header >> 4;
    return !header || (*type != WIRE_STOP && (header >> 4 || zigzag_read(cursor, id)) && *id == (int16_t)*id);
}

static bool read_binary(ByteCursor *cursor, STRING *bytes)
{
    uint64_t length;
    return varint_read(cursor, &length) && cursor_take(cursor, length, bytes);
}

static bool skip(ByteCursor *cursor, uint8_t type, unsigned depth);

/* Every item takes at least a byte, so a false count soon runs out of them. */
static bool skip_item(ByteCursor *cursor, uint8_t type, unsigned depth)
{
    return skip(cursor, type == WIRE_TRUE || type == WIRE_FALSE ? WIRE_I8 : type, depth + 1);
}

static bool read_list(ByteCursor *cursor, unsigned depth, uint8_t *type, ThriftList *list)
{
    uint8_t header;
    if (!cursor_byte(cursor, &header))
        return false;
    uint64_t count = header >> 4;
    *type = header & TYPE_MASK;
    if (count == HALF_MAX && !varint_read(cursor, &count))
        return false;
    const uint8_t *start = cursor->next;
    for (uint64_t i = 0; i < count; i++)
        if (!skip_item(cursor, *type, depth))
            return false;
    *list = (ThriftList){count, {start, (size_t)(cursor->next - start)}};
    return true;
}

static bool skip_map(ByteCursor *cursor, unsigned depth)
{
    uint64_t count;
    uint8_t types = 0;
    bool ok = varint_read(cursor, &count) && (!count || cursor_byte(cursor, &types));
    for (uint64_t i = 0; ok && i < count; i++)
        ok = skip_item(cursor, types >> 4, depth) && skip_item(cursor, types & TYPE_MASK, depth);
    return ok;
}

static bool skip_struct(ByteCursor *cursor, unsigned depth)
{
    int64_t id = 0;
    uint8_t type;
    while (read_field_header(cursor, &id, &type)) {
        if (type == WIRE_STOP)
            return true;
        if (!skip(cursor, type, depth + 1))
            break;
    }
    return false;
}

static bool skip(ByteCursor *cursor, uint8_t type, unsigned depth)
{
    STRING bytes;
    if (depth > MAX_NESTING)
        return false;
    switch (type) {
    case WIRE_TRUE:
    case WIRE_FALSE:
        return true;
    case WIRE_I8:
        return cursor_take(cursor, 1, &bytes);
    case WIRE_I16:
    case WIRE_I32:
    case WIRE_I64:
        return varint_read(cursor, &(uint64_t){0});
    case WIRE_DOUBLE:
        return cursor_take(cursor, 8, &bytes);
    case WIRE_UUID:
        return cursor_take(cursor, 16, &bytes);
    case WIRE_BINARY:
        return read_binary(cursor, &bytes);
    case WIRE_LIST:
    case WIRE_SET:
        return read_list(cursor, depth, &type, &(ThriftList){0});
    case WIRE_MAP:
        return skip_map(cursor, depth);
    case WIRE_STRUCT:
        return skip_struct(cursor, depth);
    default:
        return false;
    }
}

bool thrift_take(ByteCursor *cursor, STRING *encoded)
{
    const uint8_t *start = cursor->next;
    bool ok = skip_struct(cursor, 0);
    *encoded = (STRING){start, (size_t)(cursor->next - start)};
    return ok;
}

static bool read_member(ByteCursor *cursor, const ThriftField *field, uint8_t type, void *member)
{
    int64_t integer;
    switch (field->kind) {
    case THRIFT_BOOL:
        *(bool *)member = type == WIRE_TRUE;
        return true;
    case THRIFT_I8:
        return cursor_byte(cursor, member);
    case THRIFT_I32:
        return zigzag_read(cursor, &integer) && (*(int32_t *)member = (int32_t)integer) == integer;
    case THRIFT_I64:
        return zigzag_read(cursor, member);
    case THRIFT_BINARY:
        return read_binary(cursor, member);
    case THRIFT_STRUCT:
        return thrift_read(cursor, field->fields, member);
    case THRIFT_ENCODED:
        return thrift_take(cursor, member);
    case THRIFT_LIST:
        return read_list(cursor, 0, &type, member) &&
               (type == wire_types[field->item] || !((ThriftList *)member)->count);
    default:
        return skip_struct(cursor, 0);
    }
}

bool thrift_read(ByteCursor *cursor, const ThriftField *fields, void *record)
{
    uint32_t *present = record;
    int64_t id = 0;
    for (uint8_t type;;) {
        if (!read_field_header(cursor, &id, &type))
            return false;
        if (type == WIRE_STOP)
            break;
        const ThriftField *field = fields;
        while (field->kind && field->id != id)
            field++;
        bool is_known = wire_types[field->kind] == (type == WIRE_FALSE ? WIRE_TRUE : type);
        if (is_known ? !read_member(cursor, field, type, (uint8_t *)record + field->offset) : !skip(cursor, type, 0))
            return false;
        *present |= is_known ? FIELD(id) : 0;
    }
    for (const ThriftField *field = fields; field->kind; field++)
        if (field->is_required && !(*present & FIELD(field->id)))
            return false;
    return true;
}

static bool put_byte(unsigned byte, Buffer *out, Error *err)
{
    return buffer_append(out, &(uint8_t){(uint8_t)byte}, 1, err);
}

static bool put_varint(uint64_t value, Buffer *out, Error *err)
{
    uint8_t bytes[VARINT_MAX];
    return buffer_append(out, bytes, (size_t)(varint_write(bytes, value) - bytes), err);
}

bool thrift_write_integer(int64_t value, Buffer *out, Error *err)
{
    uint8_t bytes[VARINT_MAX];
    return buffer_append(out, bytes, (size_t)(zigzag_write(bytes, value) - bytes), err);
}

bool thrift_write_binary(STRING bytes, Buffer *out, Error *err)
{
    return put_varint(bytes.length, out, err) && buffer_append(out, bytes.bytes, bytes.length, err);
}

static bool write_list(const ThriftList *list, ThriftKind item, Buffer *out, Error *err)
{
    return put_byte(MIN(list->count, HALF_MAX) << 4 | wire_types[item], out, err) &&
           (list->count < HALF_MAX || put_varint(list->count, out, err)) &&
           buffer_append(out, list->items.bytes, list->items.length, err);
}

static bool write_member(const ThriftField *field, const void *member, Buffer *out, Error *err)
{
    switch (field->kind) {
    case THRIFT_BOOL:
        return true;
    case THRIFT_I8:
        return buffer_append(out, member, 1, err);
    case THRIFT_I32:
        return thrift_write_integer(*(const int32_t *)member, out, err);
    case THRIFT_I64:
        return thrift_write_integer(*(const int64_t *)member, out, err);
    case THRIFT_BINARY:
        return thrift_write_binary(*(const STRING *)member, out, err);
    case THRIFT_STRUCT:
        return thrift_write(field->fields, member, out, err);
    case THRIFT_ENCODED:
        return buffer_append(out, ((const STRING *)member)->bytes, ((const STRING *)member)->length, err);
    case THRIFT_LIST:
        return write_list(member, field->item, out, err);
    default:
        return put_byte(WIRE_STOP, out, err);
    }
}

bool thrift_write(const ThriftField *fields, const void *record, Buffer *out, Error *err)
{
    unsigned last_id = 0;
    for (const ThriftField *field = fields; field->kind; field++) {
        if (!field->is_required && !(*(const uint32_t *)record & FIELD(field->id)))
            continue;
        const void *member = (const uint8_t *)record + field->offset;
        unsigned type = field->kind == THRIFT_BOOL && !*(const bool *)member ? WIRE_FALSE : wire_types[field->kind];
        unsigned step = field->id - last_id;
        if (!(step <= HALF_MAX ? put_byte(step << 4 | type, out, err)
                               : put_byte(type, out, err) && thrift_write_integer(field->id, out, err)) ||
            !write_member(field, member, out, err))
            return false;
        last_id = field->id;
    }
    return put_byte(WIRE_STOP, out, err);
}
