#include "format/reader.h"

#include "format/binary_reader.h"
#include "values.h"

#include <inttypes.h>

size_t reader_part_of(const Reader *reader, size_t *field)
{
    size_t part = 0;
    for (; part < reader->part_count && *field >= reader->parts[part]->fields.leaf_count; part++)
        *field -= reader->parts[part]->fields.leaf_count;
    return part;
}

void reader_cancel(Reader *reader)
{
    for (size_t part = 0; part < reader_part_count(reader); part++)
        source_cancel(&reader_part(reader, part)->source);
}

bool reader_has_more(Reader *reader)
{
    bool has_more = true;
    for (size_t part = 0; part < reader_part_count(reader); part++)
        has_more &= source_has_more(&reader_part(reader, part)->source);
    return has_more;
}

uint64_t reader_bytes(Reader *reader)
{
    uint64_t bytes = 0;
    for (size_t part = 0; part < reader_part_count(reader); part++)
        bytes += reader_part(reader, part)->source.bytes;
    return bytes;
}

bool span_move(uint8_t *slot, const uint8_t *from, Buffer *to, Error *err)
{
    Span span;
    memcpy(&span, slot, sizeof span);
    if (to->size + span.length > UINT32_MAX)
        return fail(err, ERROR_DATA, "the rows within --lag, or within one batch, hold more than 4 GiB of text");
    if (span.length && !buffer_append(to, from + span.offset, span.length, err))
        return false;
    span.offset = span.length ? (U32)(to->size - span.length) : 0;
    memcpy(slot, &span, sizeof span);
    return true;
}

void reader_locate(const Reader *reader, Place place, Error *err)
{
    if (reader->part_count) {
        error_prepend(err, "zipped record %" PRIu64 ": ", place.position);
        return;
    }
    const char *file = source_name(&reader->source, place.file);
    if (reader->lines_left_out)
        place.position += reader->lines_left_out(reader, place.file);
    if (reader->is_text)
        error_prepend(err, "%s:%" PRIu64 ": ", file, place.position);
    else
        error_prepend(err, "%s: record %" PRIu64 " (byte %" PRIu64 "): ", file, place.position,
                      ((const BinaryReader *)reader)->files[place.file].header_bytes + place.position * reader->stride);
}

void error_in_column(Error *err, const char *name)
{
    error_prepend(err, "column %s: ", quoted(name).text);
}
