/* Finds records for --part without decoding them: each line that is not blank is one. */
#include "formats/jsonl/chunks.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/param.h>
#include <unistd.h>

enum { FIRST_CHUNK_BYTES = 4096, CHUNK_BYTES = 256 << 10 };

/* How far a walk over a file's lines has come. */
typedef struct {
    uint64_t offset, lines, rows;
    bool met_long_line;
} Walk;

static void pass_lines(STRING lines, Walk goal, Walk *walk)
{
    for (const U8 *at = lines.bytes;
         at < lines.bytes + lines.length && walk->offset < goal.offset && walk->rows < goal.rows;) {
        const U8 *next = (const U8 *)rawmemchr(at, '\n') + 1;
        walk->offset += (size_t)(next - at);
        walk->lines++;
        walk->rows += !json_line_is_blank(at);
        at = next;
    }
}

/* Passes lines until the walk has the goal's offset or rows, or meets a line that is too long. No line goes past `end`.
 */
static bool walk_to(const Reader *reader, size_t file, Walk goal, uint64_t end, Walk *walk, Error *err)
{
    int fd = open(reader->source.paths[file], O_RDONLY | O_CLOEXEC);
    Buffer chunk = {0};
    bool ok = fd >= 0 || source_fail_reading(&reader->source, file, errno, err);
    for (size_t size = FIRST_CHUNK_BYTES;
         ok && walk->offset < goal.offset && walk->rows < goal.rows && !walk->met_long_line;) {
        size_t loaded = MIN(size, end - walk->offset);
        ok = buffer_reset(&chunk, loaded + 1, err) &&
             source_read_range(&reader->source, file, fd, walk->offset, loaded, chunk.data, err);
        if (!ok)
            break;
        chunk.data[loaded] = '\n'; /* in case the last line has none */
        const uint8_t *last = memrchr(chunk.data, '\n', loaded + (walk->offset + loaded == end));
        if (last)
            pass_lines((STRING){chunk.data, (size_t)(last + 1 - chunk.data)}, goal, walk);
        walk->met_long_line = !last && size > MAX_RECORD_BYTES;
        size = MIN(2 * size, last ? CHUNK_BYTES : (size_t)MAX_RECORD_BYTES + 1);
    }
    walk->offset = MIN(walk->offset, end);
    if (fd >= 0)
        close(fd);
    buffer_free(&chunk);
    return ok;
}

static uint64_t lines_before(const Reader *reader, size_t file, uint64_t offset)
{
    Walk walk = {0};
    walk_to(reader, file, (Walk){.offset = offset, .rows = UINT64_MAX}, offset, &walk, &(Error){0});
    return walk.lines;
}

static bool pass_rows(const Reader *self, size_t file, Extent within, uint64_t *bytes, uint64_t *rows, Error *err)
{
    Walk walk = {.offset = within.start};
    if (!walk_to(self, file, (Walk){.offset = within.start + *bytes, .rows = *rows}, within.end, &walk, err))
        return false;
    *bytes = walk.offset - within.start;
    *rows = walk.rows;
    if (!walk.met_long_line)
        return true;
    json_fail_long_line(err);
    reader_locate(self, (SourcePosition){file, lines_before(self, file, walk.offset + 1)}, err);
    return false;
}

static bool find_row(const Reader *self, size_t file, Extent within, uint64_t *offset, Error *err)
{
    if (*offset <= within.start)
        return true;
    uint64_t bytes = 1, rows = UINT64_MAX;
    bool ok = pass_rows(self, file, (Extent){*offset - 1, within.end}, &bytes, &rows, err);
    *offset += bytes - 1;
    return ok;
}

static bool find_extent(Reader *self, size_t file, Extent *extent, Error *err)
{
    if (!source_seek(&self->source, file, 0, err))
        return false;
    *extent = (Extent){0, (uint64_t)MAX(source_remaining(&self->source), 0)};
    return true;
}

static bool narrow(Reader *self, RowStart first, const RowStart *end, Error *err)
{
    JsonReader *reader = (JsonReader *)self;
    reader->replayed = reader->early_count;
    reader->early_error.kind = ERROR_NONE;
    reader->head = reader->pending.size = 0;
    reader->starts_file = true;
    return reader_resume(self, first, end, err);
}

const RowSeeker json_seeker = {.extent = find_extent,
                               .find_row = find_row,
                               .pass_rows = pass_rows,
                               .narrow = narrow,
                               .lines_before = lines_before};
