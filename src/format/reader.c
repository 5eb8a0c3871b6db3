#include "format/reader.h"

#include <inttypes.h>

void reader_locate(const Reader *reader, Place place, Error *err)
{
    const char *file = source_name(&reader->source, place.file);
    if (reader->is_text)
        error_prepend(err, "%s:%" PRIu64 ": ", file, place.position);
    else
        error_prepend(err, "%s: record %" PRIu64 " (byte %" PRIu64 "): ", file, place.position,
                      reader->fields.header_bytes + place.position * reader->stride);
}

void error_in_column(Error *err, const char *name)
{
    error_prepend(err, "column %s: ", quoted(name).text);
}
