#include "formats/binary/recount.h"

#include "formats/binary/header_facts.h"

#include "io/temporary.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

enum { COPY_BYTES = 64 << 10 };

Recount *recount_new(Arena *arena, const BinaryReader *reader)
{
    Recount *recount = ARENA_NEW(arena, Recount, 1);
    *recount = (Recount){.reader = reader, .kept = ARENA_NEW(arena, atomic_uint_least64_t, reader->base.source.count)};
    return recount;
}

void recount_add(Recount *recount, size_t file, size_t count)
{
    recount->kept[file] += count;
}

static bool fail_spooling(Error *err)
{
    return fail(err, ERROR_SYSTEM,
                "%s: cannot hold the output until its records are counted: %s; set TMPDIR, or use -o with a plain file",
                temporary_folder(), strerror(errno));
}

static bool open_spool(Recount *recount, Error *err)
{
    int fd = temporary_open();
    if (fd >= 0 && (recount->spool = fdopen(fd, "w+")))
        return true;
    fail_spooling(err);
    if (fd >= 0)
        close(fd);
    return false;
}

bool recount_write(Recount *recount, Sink *sink, STRING bytes, Error *err)
{
    if (!bytes.length)
        return true;
    if (!recount->spool && !sink->bytes && !sink_can_rewrite(sink) && !open_spool(recount, err))
        return false;
    return recount->spool ? fwrite(bytes.bytes, bytes.length, 1, recount->spool) || fail_spooling(err)
                          : sink_write(sink, bytes.bytes, bytes.length, err);
}

/* A header that was copied. */
typedef struct {
    const uint8_t *bytes; /* as the input had them */
    uint64_t size;
    uint64_t offset; /* in the output */
} CopiedHeader;

/* What a number of the header is; 0 if it has no such number. */
static uint64_t value_in(CopiedHeader header, const HeaderNumber *number)
{
    return number && binary_header_has(number, header.bytes, header.size) ? header_number_get(number, header.bytes) : 0;
}

static bool put_number(Recount *recount, Sink *sink, CopiedHeader header, const HeaderNumber *number, uint64_t value,
                       Error *err)
{
    uint8_t bytes[sizeof value];
    header_number_encode(number, value, bytes);
    uint64_t offset = header.offset + number->offset;
    if (!recount->spool)
        return sink_rewrite(sink, offset, bytes, type_size(number->type), err);
    return (fseeko(recount->spool, (off_t)offset, SEEK_SET) == 0 &&
            fwrite(bytes, type_size(number->type), 1, recount->spool)) ||
           fail_spooling(err);
}

/* Changes each number that held the count of `rows`. A count of 0 stays, since it is true of any number of records. */
static bool update_header(Recount *recount, Sink *sink, CopiedHeader header, uint64_t rows, uint64_t dropped,
                          Error *err)
{
    const Reader *reader = &recount->reader->base;
    const HeaderKeys *keys = reader->fields.header_keys;
    for (size_t i = 0; i < keys->records.count && rows != ROWS_UNTIL_END; i++)
        if (value_in(header, &keys->records.items[i]) == rows &&
            !put_number(recount, sink, header, &keys->records.items[i], rows - dropped, err))
            return false;
    uint64_t trailer = value_in(header, keys->trailer_offset);
    return trailer < header.size ||
           put_number(recount, sink, header, keys->trailer_offset, trailer - dropped * reader->stride, err);
}

static CopiedHeader header_of(const BinaryFile *file, uint64_t offset)
{
    size_t earlier_trailer = file->header.size - file->header_bytes;
    return (CopiedHeader){file->header.data + earlier_trailer, file->header_bytes, offset + earlier_trailer};
}

static bool update_headers(Recount *recount, Sink *sink, Error *err)
{
    const BinaryReader *reader = recount->reader;
    size_t opened = reader->base.source.opened;
    uint64_t offset = 0;
    for (size_t i = 0; i < opened; i++) {
        const BinaryFile *file = &reader->files[i];
        uint64_t end = i + 1 < opened ? file[1].first_row : reader->base.next_row, kept = recount->kept[i];
        uint64_t dropped = end - file->first_row - kept;
        if (dropped && !update_header(recount, sink, header_of(file, offset), file->rows, dropped, err))
            return false;
        offset += file->header.size + kept * reader->base.stride;
    }
    return true;
}

static bool copy_spool(FILE *spool, Sink *sink, Error *err)
{
    uint8_t bytes[COPY_BYTES];
    if (fseeko(spool, 0, SEEK_SET) != 0)
        return fail_spooling(err);
    while (!feof(spool)) {
        size_t size = fread(bytes, 1, sizeof bytes, spool);
        if (ferror(spool))
            return fail_spooling(err);
        if (!sink_write(sink, bytes, size, err))
            return false;
    }
    return true;
}

bool recount_flush(Recount *recount, Sink *sink, Error *err)
{
    bool ok =
        !err->kind && update_headers(recount, sink, err) && (!recount->spool || copy_spool(recount->spool, sink, err));
    if (recount->spool)
        fclose(recount->spool);
    return ok;
}

bool recount_check_trailer(const Recount *recount, Error *err)
{
    const BinaryReader *reader = recount->reader;
    const BinaryFile *file = reader->files;
    if (reader->base.source.count > 1 || recount->kept[0] || reader->file_rows != file->rows ||
        value_in(header_of(file, 0), reader->base.fields.header_keys->trailer_offset) >= file->header_bytes)
        return true;
    return fail(err, ERROR_DATA,
                "%s: no record is left, and under a count of 0 the bytes after the records would be read as records; "
                "to write no header and no such bytes, use --select",
                binary_file_name(reader));
}
