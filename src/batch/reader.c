#include "batch/reader.h"

#include "formats/binary/reader.h"

#include <inttypes.h>

size_t reader_strand_of(const Reader *reader, size_t *field)
{
    size_t strand = 0;
    for (; strand < reader->strand_count && *field >= reader->strands[strand]->fields.leaf_count; strand++)
        *field -= reader->strands[strand]->fields.leaf_count;
    return strand;
}

void reader_cancel(Reader *reader)
{
    for (size_t strand = 0; strand < reader_strand_count(reader); strand++)
        source_cancel(&reader_strand(reader, strand)->source);
}

bool reader_has_more(Reader *reader)
{
    bool has_more = true;
    for (size_t strand = 0; strand < reader_strand_count(reader); strand++)
        has_more &= source_has_more(&reader_strand(reader, strand)->source);
    return has_more;
}

uint64_t reader_bytes(Reader *reader)
{
    uint64_t bytes = 0;
    for (size_t strand = 0; strand < reader_strand_count(reader); strand++)
        bytes += reader_strand(reader, strand)->source.bytes;
    return bytes;
}

void reader_locate(const Reader *reader, Place place, Error *err)
{
    if (reader->strand_count) {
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
