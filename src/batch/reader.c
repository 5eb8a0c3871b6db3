#include "batch/reader.h"

#include "formats/binary/reader.h"

#include <inttypes.h>

size_t reader_input_of(const Reader *reader, size_t *field)
{
    size_t input = 0;
    for (; input < reader->zip_input_count && *field >= reader->zip_inputs[input]->fields.leaf_count; input++)
        *field -= reader->zip_inputs[input]->fields.leaf_count;
    return input;
}

void reader_cancel(Reader *reader)
{
    for (size_t input = 0; input < reader_input_count(reader); input++)
        source_cancel(&reader_input(reader, input)->source);
}

bool reader_has_more(Reader *reader)
{
    bool has_more = true;
    for (size_t input = 0; input < reader_input_count(reader); input++)
        has_more &= source_has_more(&reader_input(reader, input)->source);
    return has_more;
}

uint64_t reader_bytes(Reader *reader)
{
    uint64_t bytes = 0;
    for (size_t input = 0; input < reader_input_count(reader); input++)
        bytes += reader_input(reader, input)->source.bytes;
    return bytes;
}

void reader_locate(const Reader *reader, SourcePosition position, Error *err)
{
    if (reader->zip_input_count) {
        error_prepend(err, "zipped record %" PRIu64 ": ", position.position);
        return;
    }
    const char *file = source_name(&reader->source, position.file);
    if (reader->lines_left_out)
        position.position += reader->lines_left_out(reader, position.file);
    if (reader->is_text)
        error_prepend(err, "%s:%" PRIu64 ": ", file, position.position);
    else
        error_prepend(err, "%s: record %" PRIu64 " (byte %" PRIu64 "): ", file, position.position,
                      ((const BinaryReader *)reader)->files[position.file].header_bytes +
                          position.position * reader->stride);
}
