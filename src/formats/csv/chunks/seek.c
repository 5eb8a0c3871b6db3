/* A line in the middle of a file either starts a row or goes on with a quoted cell. Both readings are followed, until
 * one breaks the grammar or they agree. The true reading breaks it only at a bad row, which whoever reads it will
 * report.
 *
 *     text                b,"x" / c,"y" /
 *     as a row            b,"x" /            sound
 *     within quotes       b,"x               text after a closing quote
 */
#include "formats/csv/chunks/seek.h"

#include "formats/csv/chunks/header.h"
#include "formats/csv/chunks/pending.h"
#include "formats/csv/chunks/whole_rows.h"
#include "formats/csv/grammar/tokens.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/param.h>
#include <unistd.h>

enum { FIRST_CHUNK_BYTES = 4096, CHUNK_BYTES = 256 << 10, LOOK_BACK_GROWTH = 16 };

/* A file, and the chunk of it that was read last. */
typedef struct {
    const CsvReader *reader;
    const Dialect *dialect;
    size_t file;
    int fd; /* if the file could not be opened, minus the errno */
    Buffer chunk;
    Error *err;
} Walker;

typedef struct {
    uint64_t offset, rows;
    bool is_broken; /* the row at `offset` has a bad quote, as `bad` says, or else is too long */
    CsvRow bad;
    STRING text; /* of the last row that was split, in the walker's chunk */
} Walk;

static Walker walker_open(const CsvReader *reader, size_t file, Error *err)
{
    int fd = open(reader->base.source.paths[file], O_RDONLY | O_CLOEXEC);
    return (Walker){reader, &reader->files[file].dialect, file, fd >= 0 ? fd : -errno, .err = err};
}

static void walker_close(Walker *walker)
{
    if (walker->fd >= 0)
        close(walker->fd);
    buffer_free(&walker->chunk);
}

static bool load(Walker *walker, uint64_t offset, size_t size)
{
    if (walker->fd < 0) {
        source_fail_reading(&walker->reader->base.source, walker->file, -walker->fd, walker->err);
        return false;
    }
    return buffer_reset(&walker->chunk, size, walker->err) &&
           source_read_range(&walker->reader->base.source, walker->file, walker->fd, offset, size, walker->chunk.data,
                             walker->err);
}

/* Moves `*offset` on to the next `byte`, or to `end`. */
static bool search(Walker *walker, int byte, uint64_t *offset, uint64_t end)
{
    for (size_t size = FIRST_CHUNK_BYTES; *offset < end; size = MIN(2 * size, CHUNK_BYTES)) {
        if (!load(walker, *offset, MIN(size, end - *offset)))
            return false;
        const uint8_t *found = memchr(walker->chunk.data, byte, walker->chunk.size);
        *offset += found ? (size_t)(found - walker->chunk.data) : walker->chunk.size;
        if (found)
            break;
    }
    return true;
}

/* Passes the chunk's whole rows that start within its first `bytes`, up to the `rows`th. Returns where it stopped. */
static size_t pass_chunk(const Walker *walker, bool ends_file, size_t bytes, uint64_t rows, Walk *walk)
{
    const TextOptions *options = &walker->reader->options;
    const Buffer *chunk = &walker->chunk;
    bool takes_tiles = options->uses_vectors && dialect_is_plain(walker->dialect);
    CsvTile tile;
    csv_tile_open(&tile, options->uses_vbmi2);
    const CsvFile *file = &walker->reader->files[walker->file];
    STRING heading = options->bad_rows == BAD_ROWS_STOP ? (STRING){0} : file->heading;
    tile.shape = (CsvShape){
        .cells = walker->reader->base.fields.leaf_count, .heading = heading, .subheadings = file->subheadings};
    size_t at = 0;
    for (size_t next_tile = 0; at < bytes && walk->rows < rows;) {
        if (takes_tiles && at >= next_tile) {
            if (csv_split_tile(walker->dialect, chunk->data, at, bytes, &tile) && tile.rows <= rows - walk->rows) {
                at = tile.end;
                walk->rows += tile.rows;
                continue;
            }
            next_tile = at + CSV_TILE_BYTES;
        }
        CsvRow row = csv_split_row(walker->dialect, (const char *)chunk->data, at, chunk->size, &(Span){0},
                                   tile.shape.cells == 1);
        if (!row.terminated && !ends_file)
            break;
        walk->bad = row;
        STRING text = csv_row_text(walker->dialect, chunk->data, at, row.next);
        walk->text = text;
        if ((walk->is_broken = csv_has_bad_quote(row)))
            break;
        bool is_dropped = csv_repeats_heading(text, heading) || csv_repeats_subheading(text, file->subheadings);
        walk->rows += (row.kind == ROW_CELLS && !is_dropped) || (row.kind == ROW_BLANK && options->keep_blank);
        at = row.next;
    }
    return at;
}

/* Passes rows until it is at or past `goal`, or has counted `rows`. With `in_quotes`, its first byte stands for a
 * quote. */
static bool pass(Walker *walker, bool in_quotes, uint64_t goal, uint64_t rows, uint64_t end, Walk *walk)
{
    for (size_t size = FIRST_CHUNK_BYTES;
         (walk->offset < goal || in_quotes) && walk->rows < rows && !walk->is_broken;) {
        size_t loaded = MIN(size, end - walk->offset);
        if (!load(walker, walk->offset, loaded))
            return false;
        if (in_quotes)
            walker->chunk.data[0] = (uint8_t)walker->dialect->quote;
        size_t passed = pass_chunk(walker, walk->offset + loaded == end,
                                   in_quotes ? 1 : MIN(loaded, goal - walk->offset), rows, walk);
        if (!passed && !walk->is_broken && size == MAX_ROW_BYTES)
            *walk = (Walk){walk->offset, .is_broken = true};
        walk->offset += passed;
        in_quotes &= !passed;
        size = passed ? MIN(2 * size, CHUNK_BYTES) : MIN(2 * size, MAX_ROW_BYTES);
    }
    return true;
}

/* Reads on as if `line` were within quotes. No row is longer than the limit, so neither is the search for their end. */
static bool pass_in_quotes(Walker *walker, uint64_t line, uint64_t goal, uint64_t end, Walk *walk)
{
    uint64_t quote = line, farthest = walker->dialect->quote == MARK_NONE ? line : MIN(end, line + MAX_ROW_BYTES);
    if (!search(walker, walker->dialect->quote, &quote, farthest))
        return false;
    /* A quote may be escaped, so then the walk cannot start at one. */
    *walk = (Walk){(walker->dialect->escape == MARK_NONE ? quote : line) - 1, .is_broken = quote == farthest};
    return pass(walker, true, goal, UINT64_MAX, end, walk);
}

static uint64_t lines_before(const Reader *self, size_t file, uint64_t end)
{
    Error ignored;
    Walker walker = walker_open((const CsvReader *)self, file, &ignored);
    uint64_t lines = 0;
    for (uint64_t at = 0; at < end && load(&walker, at, MIN(CHUNK_BYTES, end - at)); at += CHUNK_BYTES)
        lines += csv_count_lines(walker.dialect, (const char *)walker.chunk.data, walker.chunk.size);
    walker_close(&walker);
    return lines;
}

static bool pass_rows(const Reader *self, size_t file, Extent within, uint64_t *bytes, uint64_t *rows, Error *err)
{
    const CsvReader *reader = (const CsvReader *)self;
    Walker walker = walker_open(reader, file, err);
    Walk walk = {.offset = within.start};
    bool is_read = pass(&walker, false, within.start + *bytes, *rows, within.end, &walk);
    if (is_read && walk.is_broken && csv_has_bad_quote(walk.bad))
        csv_explain_quote(walker.dialect, walk.bad, walk.text, err);
    walker_close(&walker);
    *bytes = walk.offset - within.start;
    *rows = walk.rows;
    if (!is_read || !walk.is_broken)
        return is_read;
    SourcePosition position = {file, 1 + lines_before(self, file, walk.offset)};
    if (walk.bad.kind == ROW_CELLS)
        return csv_fail_long_row(reader, position, err);

    reader_locate(&reader->base, position, err);
    return false;
}

static bool search_row_start(Walker *walker, Extent within, uint64_t *offset)
{
    uint64_t goal = *offset;
    Walk plain, quoted;
    for (uint64_t back = 1; goal - within.start >= back; back = MAX(back * LOOK_BACK_GROWTH, FIRST_CHUNK_BYTES)) {
        uint64_t line = goal - back;
        if (!search(walker, walker->dialect->newline, &line, within.end))
            return false;
        plain = (Walk){.offset = line + (line < within.end)};
        if (!pass_in_quotes(walker, plain.offset, goal, within.end, &quoted) ||
            !pass(walker, false, goal, UINT64_MAX, within.end, &plain))
            return false;
        if (quoted.is_broken && plain.is_broken)
            break;
        *offset = quoted.is_broken ? plain.offset : quoted.offset;
        if (quoted.is_broken || plain.is_broken || plain.offset == quoted.offset)
            return true;
    }
    uint64_t bytes = goal - within.start, rows = UINT64_MAX;
    bool is_found = pass_rows(&walker->reader->base, walker->file, within, &bytes, &rows, walker->err);
    *offset = within.start + bytes;
    return is_found;
}

static bool find_row(const Reader *self, size_t file, Extent within, uint64_t *offset, Error *err)
{
    Walker walker = walker_open((const CsvReader *)self, file, err);
    bool is_found = search_row_start(&walker, within, offset);
    walker_close(&walker);
    return is_found;
}

static bool restart_file(CsvReader *reader, size_t file, Error *err)
{
    reader->base.source.opened = file;
    return file <= reader->first_file || csv_start_file(reader, err);
}

static bool find_extent(Reader *self, size_t file, Extent *extent, Error *err)
{
    CsvReader *reader = (CsvReader *)self;
    Source *source = &reader->base.source;
    *extent = (Extent){0};
    if (file < reader->first_file)
        return true;
    if (!restart_file(reader, file, err) || !source_seek(source, file, reader->files[file].rows_start, err))
        return false;
    extent->start = reader->files[file].rows_start;
    extent->end = extent->start + (uint64_t)MAX(source_remaining(source), 0);
    return true;
}

static bool narrow(Reader *self, RowStart first, const RowStart *end, Error *err)
{
    CsvReader *reader = (CsvReader *)self;
    bool is_empty = end && end->file == first.file && end->offset == first.offset;
    if (first.file < reader->first_file) /* the files before that one are empty */
        first = (RowStart){.file = reader->first_file, .offset = csv_first_file(reader)->rows_start};
    if (!restart_file(reader, first.file, err))
        return false;
    reader->replayed = reader->sampled_count;
    reader->sample_error.kind = ERROR_NONE;
    reader->head = reader->pending.size = 0;
    reader->line = 1;
    return reader_resume(self, first, is_empty ? &first : end, err);
}

const RowSeeker csv_seeker = {find_extent, find_row, pass_rows, narrow, NULL, lines_before};
