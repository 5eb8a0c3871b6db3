#include "formats/columnar/flatbuffers.h"

enum { WORD = 8, VTABLE_ENTRY = 2, VTABLE_HEADER = 2 * VTABLE_ENTRY, MAX_FIELDS = 8 };

static bool has_bytes(FlatReader *reader, size_t position, size_t size)
{
    bool is_inside = position <= reader->bytes.length && size <= reader->bytes.length - position;
    reader->is_corrupt |= !is_inside;
    return is_inside;
}

static uint64_t load(FlatReader *reader, size_t position, size_t size)
{
    uint64_t value = 0;
    if (has_bytes(reader, position, size))
        memcpy(&value, reader->bytes.bytes + position, size);
    return value;
}

static FlatObject follow(FlatReader *reader, size_t link)
{
    size_t distance = load(reader, link, FLAT_LINK);
    reader->is_corrupt |= !distance;
    return (FlatObject){reader, distance && has_bytes(reader, link + distance, FLAT_LINK) ? link + distance : 0, 0};
}

FlatObject flat_root(FlatReader *reader)
{
    return follow(reader, 0);
}

/* 0 if the field is absent. */
static size_t field_position(FlatObject table, unsigned field)
{
    if (!table.position)
        return 0;
    size_t vtable = table.position - (size_t)(int32_t)load(table.reader, table.position, sizeof(int32_t)),
           entry = VTABLE_HEADER + (size_t)field * VTABLE_ENTRY;
    size_t offset =
        entry < load(table.reader, vtable, VTABLE_ENTRY) ? load(table.reader, vtable + entry, VTABLE_ENTRY) : 0;
    return offset ? table.position + offset : 0;
}

int64_t flat_integer(FlatObject table, unsigned field, size_t size, int64_t if_absent)
{
    size_t position = field_position(table, field), unused_bits = 8 * (WORD - size);
    return position ? (int64_t)(load(table.reader, position, size) << unused_bits) >> unused_bits : if_absent;
}

FlatObject flat_table(FlatObject table, unsigned field)
{
    size_t position = field_position(table, field);
    return position ? follow(table.reader, position) : (FlatObject){table.reader, 0, 0};
}

FlatObject flat_vector(FlatObject table, unsigned field, size_t item_size)
{
    size_t position = flat_table(table, field).position, count = position ? load(table.reader, position, FLAT_LINK) : 0;
    return position && has_bytes(table.reader, position + FLAT_LINK, count * item_size)
               ? (FlatObject){table.reader, position + FLAT_LINK, count}
               : (FlatObject){table.reader, 0, 0};
}

STRING flat_string(FlatObject table, unsigned field)
{
    FlatObject text = flat_vector(table, field, 1);
    return (STRING){table.reader->bytes.bytes + text.position, text.count};
}

FlatObject flat_table_at(FlatObject vector, size_t index)
{
    return follow(vector.reader, vector.position + index * FLAT_LINK);
}

int64_t flat_word_at(FlatObject vector, size_t index)
{
    return (int64_t)load(vector.reader, vector.position + index * WORD, WORD);
}

/* Appends `bytes`, or zeros if that is NULL, and returns their position. */
static size_t append(FlatWriter *writer, const void *bytes, size_t size)
{
    Buffer *out = writer->out;
    writer->has_failed = writer->has_failed || !buffer_reserve(out, size, writer->err);
    if (writer->has_failed)
        return 0;
    if (bytes)
        memcpy(out->data + out->size, bytes, size);
    else
        memset(out->data + out->size, 0, size);
    out->size += size;
    return out->size - size;
}

/* Pads the bytes, so that what follows `lead` more of them is aligned. */
static void align(FlatWriter *writer, size_t lead)
{
    append(writer, NULL, -(writer->out->size + lead) % WORD);
}

static void point(FlatWriter *writer, size_t link, size_t target)
{
    if (!writer->has_failed)
        memcpy(writer->out->data + link, &(uint32_t){(uint32_t)(target - link)}, FLAT_LINK);
}

size_t flat_start(FlatWriter *writer)
{
    return append(writer, NULL, FLAT_LINK);
}

/* The fields go from the widest down, so none needs padding. */
void flat_add_table(FlatWriter *writer, size_t link, FlatField *fields, size_t count)
{
    uint16_t vtable[2 + MAX_FIELDS] = {(uint16_t)(VTABLE_HEADER + count * VTABLE_ENTRY), sizeof(int32_t)};
    uint8_t table[sizeof(int32_t) + MAX_FIELDS * WORD];
    memcpy(table, &(int32_t){vtable[0]}, sizeof(int32_t));
    for (size_t size = WORD; size; size /= 2) {
        for (size_t i = 0; i < count; i++) {
            if (fields[i].size != size)
                continue;
            vtable[2 + i] = vtable[1];
            memcpy(table + vtable[1], &fields[i].value, size);
            vtable[1] += size;
        }
    }
    align(writer, vtable[0] + sizeof(int32_t));
    append(writer, vtable, vtable[0]);
    size_t position = append(writer, table, vtable[1]);
    point(writer, link, position);
    for (size_t i = 0; i < count; i++)
        fields[i].position = position + vtable[2 + i];
}

size_t flat_add_vector(FlatWriter *writer, size_t link, const void *items, size_t count, size_t item_size)
{
    align(writer, FLAT_LINK);
    point(writer, link, append(writer, &(uint32_t){(uint32_t)count}, FLAT_LINK));
    return append(writer, items, count * item_size);
}

void flat_add_string(FlatWriter *writer, size_t link, STRING text)
{
    flat_add_vector(writer, link, text.bytes, text.length, 1);
    append(writer, NULL, 1);
}

bool flat_finish(FlatWriter *writer)
{
    align(writer, 0);
    return !writer->has_failed;
}
