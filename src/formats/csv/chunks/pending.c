#include "formats/csv/chunks/pending.h"

#include <sys/param.h>

/* Scanning this many bytes takes at most as long as one short wait of `source_read` for a slow pipe. */
enum { BYTES_PER_SHORT_WAIT = 512 << 10 };

bool csv_fail_long_row(const CsvReader *reader, SourcePosition position, Error *err)
{
    const char *not_csv_advice = reader->files[position.file].not_csv_advice;
    error_set(err, ERROR_DATA, "the row is longer than %d MiB; %s", MAX_RECORD_BYTES >> 20,
              not_csv_advice ? not_csv_advice : "is a quote left open? (--quote none turns them off)");
    reader_locate(&reader->base, position, err);
    return false;
}

/* Moves the pending text to the start of its buffer, and returns the size to which the next read should bring it. */
static size_t make_room(CsvReader *reader)
{
    size_t size = csv_pending_size(reader);
    if (reader->head)
        memmove(reader->pending.data, csv_pending(reader), size);
    reader->pending.size = size;
    reader->head = 0;
    /* Doubling keeps the rescans of one long row linear. */
    return MAX(MIN(2 * size, MAX_ROW_BYTES), reader->base.limits.batch_bytes);
}

bool csv_read_more(CsvReader *reader, uint64_t line, Error *err)
{
    size_t size = csv_pending_size(reader);
    if (size >= MAX_ROW_BYTES)
        return csv_fail_long_row(reader, (SourcePosition){reader->base.source.opened - 1, line}, err);
    size_t wanted = make_room(reader);
    if (!source_read(&reader->base.source, &reader->pending, size + 1, wanted, err))
        return false;
    /* A slow pipe gives less, so it is waited for about as long as a rescan takes. The next read meets any error. */
    for (size_t waits = size / BYTES_PER_SHORT_WAIT; waits; waits--)
        if (!source_read(&reader->base.source, &reader->pending, 0, wanted, &(Error){0}))
            break;
    return true;
}

void csv_withhold_last_lines(CsvReader *reader)
{
    const char *text = csv_pending(reader);
    int newline = reader->files[reader->base.source.opened - 1].dialect.newline;
    size_t kept = csv_pending_size(reader);
    for (uint64_t lines = reader->options.skip_last; lines && kept; lines--) {
        const char *line_end = memrchr(text, newline, kept - 1);
        kept = line_end ? (size_t)(line_end - text) + 1 : 0;
    }
    reader->withheld = csv_pending_size(reader) - kept;
}

bool csv_read_more_rows(CsvReader *reader, uint64_t line, Error *err)
{
    const Source *source = &reader->base.source;
    if (reader->withheld && csv_pending_size(reader) >= MAX_ROW_BYTES && reader->withheld > csv_rows_size(reader))
        return fail(err, ERROR_DATA, "%s: the lines of --skip-last take more than %d MiB; use --limit",
                    source_name(source, source->opened - 1), MAX_RECORD_BYTES >> 20);
    if (!csv_read_more(reader, line, err))
        return false;
    csv_withhold_last_lines(reader);
    return true;
}

void csv_read_ahead(CsvReader *reader)
{
    size_t size = csv_pending_size(reader), wanted = make_room(reader);
    if (source_read(&reader->base.source, &reader->pending, 0, wanted, &(Error){0}) || csv_pending_size(reader) > size)
        csv_withhold_last_lines(reader);
}
