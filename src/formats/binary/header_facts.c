#include "formats/binary/header_facts.h"

#include "formats/binary/guards.h"

#include <inttypes.h>
#include <sys/param.h>

#define refuse(reader, err, format, ...) fail(err, ERROR_DATA, "%s: " format, binary_file_name(reader), __VA_ARGS__)

static bool fetch_number(BinaryReader *reader, const HeaderNumber *number, uint64_t *value, Error *err)
{
    if (!binary_look_ahead(reader, header_number_end(number), err))
        return false;
    if (reader->partial.size < header_number_end(number))
        return refuse(reader, err, "the file ends at byte %zu, inside its header, which has a %s", reader->partial.size,
                      header_number_place(number).text);
    *value = header_number_get(number, reader->partial.data);
    return true;
}

/* `meaning` says what the number is to a user. */
static bool fetch_within(BinaryReader *reader, const HeaderNumber *number, const char *meaning, uint64_t least,
                         uint64_t most, uint64_t *value, Error *err)
{
    return fetch_number(reader, number, value, err) &&
           ((*value >= least && *value <= most) ||
            refuse(reader, err, "the %s gives %s as %s, which must be from %" PRIu64 " to %" PRIu64,
                   header_number_place(number).text, header_number_text(number, *value).text, meaning, least, most));
}

static bool check_magic(BinaryReader *reader, const char *magic, Error *err)
{
    const Buffer *start = &reader->partial;
    size_t length = strlen(magic);
    return binary_look_ahead(reader, length, err) &&
           ((start->size >= length && memcmp(start->data, magic, length) == 0) ||
            refuse(reader, err, "the file starts with %s, but the layout is for files that start with %s",
                   excerpt((const char *)start->data, MIN(start->size, length)).text, quoted(magic).text));
}

static bool check_expected(BinaryReader *reader, const HeaderNumber *number, Error *err)
{
    uint64_t value;
    if (!fetch_number(reader, number, &value, err))
        return false;
    return value == number->value ||
           refuse(reader, err, "the %s is %s, but the layout expects %s%s%s", header_number_place(number).text,
                  header_number_text(number, value).text, header_number_text(number, number->value).text,
                  number->description ? ": " : "", number->description ? quoted(number->description).text : "");
}

/* The size of the shortest header that holds the numbers that every file has. */
static size_t least_header_bytes(const HeaderKeys *keys)
{
    size_t end = MAX(header_number_end(keys->header_bytes), keys->magic ? strlen(keys->magic) : 0);
    end = MAX(end, keys->size ? header_number_end(keys->size) : 0);
    for (size_t i = 0; i < keys->expect.count; i++)
        end = MAX(end, header_number_end(&keys->expect.items[i]));
    return keys->records.count && !keys->records.items->when ? MAX(end, header_number_end(keys->records.items)) : end;
}

/* The offset just past a number and its condition. */
static size_t reach_of(const HeaderNumber *number)
{
    return MAX(header_number_end(number), number->when ? header_number_end(number->when) : 0);
}

bool binary_header_has(const HeaderNumber *number, const uint8_t *header, uint64_t size)
{
    return reach_of(number) <= size &&
           (!number->when || header_number_get(number->when, header) == number->when->value);
}

/* Gives 0 for a number that this header does not have. */
static bool fetch_optional(BinaryReader *reader, const HeaderNumber *number, const char *meaning, uint64_t header_bytes,
                           uint64_t *value, Error *err)
{
    *value = 0;
    if (!binary_look_ahead(reader, MIN(reach_of(number), header_bytes), err))
        return false;
    return !binary_header_has(number, reader->partial.data, MIN(reader->partial.size, header_bytes)) ||
           fetch_within(reader, number, meaning, 0, MAX_HEADER_BYTES, value, err);
}

static bool count_records(BinaryReader *reader, const HeaderKeys *keys, HeaderFacts *facts, Error *err)
{
    uint64_t rows = keys->fixed_records, trailer = 0;
    for (size_t i = 0; i < keys->records.count && !rows; i++)
        if (!fetch_optional(reader, &keys->records.items[i], "the count of records", facts->header_bytes, &rows, err))
            return false;
    if (keys->records.count && !binary_refuse_ascii_stl(reader, err))
        return false;
    if (keys->trailer_offset &&
        !fetch_optional(reader, keys->trailer_offset, "the trailer's offset", facts->header_bytes, &trailer, err))
        return false;
    bool has_trailer = trailer && trailer >= facts->header_bytes;
    uint64_t room = has_trailer ? (trailer - facts->header_bytes) / facts->stride : ROWS_UNTIL_END;
    facts->rows = rows ? rows : room;
    return rows <= room ||
           refuse(reader, err, "the header counts %" PRIu64 " records, but the %s puts the trailer after %" PRIu64,
                  rows, header_number_place(keys->trailer_offset).text, room);
}

bool binary_read_facts(BinaryReader *reader, HeaderFacts *facts, Error *err)
{
    const Layout *schema = reader->schema;
    const HeaderKeys *keys = schema->header_keys;
    *facts = (HeaderFacts){schema->header_bytes, schema->stride, ROWS_UNTIL_END};
    if (!keys)
        return true;
    if (keys->magic && !check_magic(reader, keys->magic, err))
        return false;
    for (size_t i = 0; i < keys->expect.count; i++)
        if (!check_expected(reader, &keys->expect.items[i], err))
            return false;
    if (keys->header_bytes && !fetch_within(reader, keys->header_bytes, "the header's size", least_header_bytes(keys),
                                            MAX_HEADER_BYTES, &facts->header_bytes, err))
        return false;
    uint64_t stride = facts->stride;
    if (keys->size && !fetch_within(reader, keys->size, "a record's size", layout_least_stride(schema),
                                    MAX_RECORD_BYTES, &stride, err))
        return false;
    facts->stride = (uint32_t)stride;
    return count_records(reader, keys, facts, err);
}
