/* A large file is read by all the workers at once. It is cut at line ends, which may yet turn out to be within quotes.
 * Each worker looks for the ends of rows as if they were not. Then, in input order, it takes over any row that the
 * chunk before left unfinished.
 *
 *     chunks     a,1 / b,"2 /     3" / c,4 /
 *     batches    a,1 /            b,"2 / 3" / c,4 /
 *
 * A device that parses can take a chunk straight from the file, on the same supposition. The host then has only the
 * chunk's last bytes.
 */
#include "formats/csv/chunks/raw_chunks.h"

#include "formats/csv/chunks/pending.h"
#include "formats/csv/chunks/whole_rows.h"
#include "formats/csv/grammar/tokens.h"

#include <sys/param.h>

enum { PEEK_BYTES = 4096, AGREEING_BYTES = 4096, PIECE_BYTES = 256 << 10 };

bool csv_can_cut_raw(CsvReader *reader)
{
    Source *source = &reader->base.source;
    size_t least = 2 * reader->base.limits.batch_bytes;
    return reader->cuts_raw_chunks ||
           (!source->ended && csv_has_vector_row_ends(reader, source->opened - 1) && reader->base.limits.limit &&
            !reader->options.skip_last && source_look_ahead(source, least) >= (int64_t)least);
}

/* `text` follows a line end, which may have been within quotes. Returns the end of a row that is the same either way,
 * or 0. A cut there saves stitching, which moves the whole next chunk. */
static size_t sure_row_end(const Dialect *dialect, const uint8_t *text, size_t size)
{
    size_t end = csv_find_row_ends(dialect, text, size, true).whole;
    return end && end == csv_find_row_ends(dialect, text, size, false).whole ? end : 0;
}

/* A device's chunks are long, to spread the cost of waiting for it. They shrink towards the end of the file, so that
 * the workers finish together. A file's first chunk is short, since the host looks at its rows. */
static size_t least_chunk_bytes(const CsvReader *reader)
{
    enum { CHUNKS_LEFT = 8 };
    const ReadLimits *limits = &reader->base.limits;
    if (!limits->direct_bytes || !reader->cuts_raw_chunks)
        return limits->batch_bytes;
    size_t remaining = (size_t)MAX(source_remaining(&reader->base.source), 0);
    return MAX(limits->batch_bytes, MIN(limits->direct_bytes, remaining / CHUNKS_LEFT));
}

/* Looks far enough past a chunk of `size` to peek there, and to know whether only a footer would be left. */
static size_t look_past(Source *source, size_t size)
{
    int64_t remaining = source_look_ahead(source, size + PEEK_BYTES + FOOTER_BYTES);
    return (size_t)MAX(remaining, 0);
}

/* The size of a chunk that ends with a line, or else of all that is `remaining`. It sets `gave_up` at a line too long
 * to be a row, which ends the input. */
static size_t measure_chunk(CsvReader *reader, size_t *remaining, bool *ends_row, bool *gave_up)
{
    Source *source = &reader->base.source;
    const Dialect *dialect = &reader->files[source->opened - 1].dialect;
    size_t least = least_chunk_bytes(reader), size = least;
    for (ssize_t got = 1; size < (*remaining = look_past(source, size)) && got > 0; size += (size_t)MAX(got, 0)) {
        uint8_t bytes[PEEK_BYTES + BUFFER_SLACK] = {0};
        got = source_peek(source, size, bytes, PEEK_BYTES);
        const uint8_t *end = memchr(bytes, dialect->newline, (size_t)MAX(got, 0));
        if (end) {
            size_t line = (size_t)(end - bytes) + 1, more = sure_row_end(dialect, end + 1, (size_t)got - line);
            *ends_row = more;
            return size + line + more + FOOTER_BYTES < *remaining ? size + line + more : *remaining;
        }
        if ((*gave_up = size - least > MAX_ROW_BYTES))
            return size;
    }
    return *remaining;
}

bool csv_cut_raw_chunk(CsvReader *reader, Batch *batch, Error *err)
{
    Source *source = &reader->base.source;
    batch->start = (SourcePosition){source->opened - 1, reader->cuts_raw_chunks ? 0 : reader->line};
    if (!source_put_back(source, csv_pending(reader), csv_pending_size(reader), err))
        return false;
    reader->head = reader->pending.size = 0;
    bool ends_row = false, gave_up = false;
    size_t remaining, size = measure_chunk(reader, &remaining, &ends_row, &gave_up);
    bool ends_file = size == remaining && source_check_size(source, size ? &(Error){0} : err);
    if (!size && !ends_file)
        return false; /* the rows before the false end have been taken */
    if (size && (batch->unread.fd = source_take_range(source, size, &batch->unread.offset)) < 0)
        return source_fail_range(source, size, err);
    batch->unread.size = size;
    batch->raw =
        (RawChunk){.is_raw = true, .ends_file = ends_file || gave_up, .ends_row = ends_row && size < remaining};
    batch->raw.is_direct =
        reader->base.limits.direct_bytes && !source->filter && reader->cuts_raw_chunks && !batch->raw.ends_file;
    source->ended = batch->is_near_end = batch->raw.ends_file;
    batch->rest.size = 0;
    reader->cuts_raw_chunks = !source->ended;
    batch->last = source_finished(source) || gave_up;
    return true;
}

/* Reads the chunk in pieces, and searches each for the ends of rows while it is still in the cache. If the chunk is
 * known to end a row, the search only counts lines. */
static bool read_chunk(const CsvReader *reader, Batch *batch, size_t size, Error *err)
{
    Dialect dialect = reader->files[batch->start.file].dialect;
    dialect.quote = batch->raw.ends_row ? MARK_NONE : dialect.quote;
    uint8_t *text = batch->text.data;
    CsvFindRowEnds *find_row_ends = IN_BEST_BUILD(csv_find_row_ends, reader->options.uses_vbmi2);
    CsvRowEnds found = {0};
    for (size_t done = 0, searched = 0; done < size;) {
        size_t piece = MIN(PIECE_BYTES, size - done);
        if (!source_read_range(&reader->base.source, batch->start.file, batch->unread.fd, batch->unread.offset + done,
                               piece, text + done, err))
            return false;
        const uint8_t *line_end = memrchr(text + done, dialect.newline, piece);
        done += piece;
        if (!line_end)
            continue;
        size_t end = (size_t)(line_end - text) + 1;
        found = find_row_ends(&dialect, text + searched, end - searched, found.ends_in_quotes);
        batch->raw.whole = found.whole ? searched + found.whole : batch->raw.whole;
        batch->raw.lines += found.lines;
        searched = end;
    }
    return true;
}

bool csv_fetch(const Reader *self, Batch *batch, Error *err)
{
    size_t size = batch->unread.size;
    batch->unread.size = 0;
    if (!batch->raw.is_raw)
        return true;
    batch->absent = batch->raw.whole = batch->raw.lines = 0;
    bool is_read = buffer_reset(&batch->text, size, err) && read_chunk((const CsvReader *)self, batch, size, err);
    if (size)
        source_close_range(&self->source, batch->unread.fd, batch->unread.offset, size);
    return is_read;
}

/* The end of the last whole row of a chunk that starts within quotes. The search by `read_chunk` supposed that it did
 * not, but that mistake usually ends soon, at a quote that cannot open a cell. */
static size_t whole_after_open_quote(const Dialect *dialect, const Batch *batch)
{
    const uint8_t *text = batch->text.data,
                  *line_end = memrchr(text, dialect->newline, MIN(batch->raw.whole, AGREEING_BYTES));
    size_t start = line_end ? (size_t)(line_end - text) + 1 : 0;
    bool agree = csv_find_row_ends(dialect, text, start, true).ends_in_quotes ==
                 csv_find_row_ends(dialect, text, start, false).ends_in_quotes;
    return agree ? batch->raw.whole : csv_find_row_ends(dialect, text, batch->text.size, true).whole;
}

bool csv_settle_direct_chunk(CsvReader *reader, Batch *batch, bool is_text_wanted, Error *err)
{
    if (is_text_wanted || reader->open_row.size)
        return csv_fetch(&reader->base, batch, err);
    source_close_range(&reader->base.source, batch->unread.fd, batch->unread.offset, batch->unread.size);
    batch->unread.size = 0;
    return true;
}

bool csv_stitch(Reader *self, Batch *batch, Error *err)
{
    CsvReader *reader = (CsvReader *)self;
    Buffer *text = &batch->text, *open_row = &reader->open_row;
    if (!batch->raw.is_raw)
        return true;
    const Dialect *dialect = &reader->files[batch->start.file].dialect;
    if (batch->start.position)
        reader->open_line = reader->next_chunk_line = batch->start.position;
    batch->start.position = reader->open_line;
    reader->next_chunk_line += batch->raw.lines;
    size_t held = open_row->size,
           whole = held && !batch->raw.ends_row ? whole_after_open_quote(dialect, batch) : batch->raw.whole;
    if (batch->raw.ends_file || (!whole && held + text->size > MAX_ROW_BYTES))
        whole = text->size; /* decoding it will say what is wrong */
    size_t rest = text->size - whole;
    if (!whole && !batch->raw.ends_file) {
        text->size = 0;
        return buffer_append(open_row, text->data, rest, err);
    }
    if (held && !buffer_reserve(text, held, err))
        return false;
    if (held) {
        memmove(text->data + held, text->data, text->size);
        memcpy(text->data, open_row->data, held);
    }
    text->size = held + whole;
    open_row->size = 0;
    reader->open_line =
        reader->next_chunk_line - csv_find_row_ends(dialect, text->data + text->size, rest, false).lines;
    return buffer_append(open_row, text->data + text->size, rest, err);
}
