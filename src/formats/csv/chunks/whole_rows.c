#include "formats/csv/chunks/whole_rows.h"

#include "formats/csv/chunks/header.h"
#include "formats/csv/chunks/pending.h"
#include "formats/csv/grammar/tokens.h"
#include "formats/text/bytes/count_bytes.h"

#include <sys/param.h>

/* Kept blank rows are a byte each but decode to whole records, so their number needs a bound of its own. */
enum { MAX_BLANK_CELLS = 1 << 18 };

size_t csv_count_lines(const Dialect *dialect, const char *text, size_t size)
{
    return count_bytes((const uint8_t *)text, size, (uint8_t)dialect->newline);
}

static size_t most_rows(const CsvReader *reader)
{
    size_t rows = reader->base.limits.batch_rows ? reader->base.limits.batch_rows : SIZE_MAX;
    return reader->options.keep_blank ? MIN(rows, MAX_BLANK_CELLS / (reader->base.fields.leaf_count + 1) + 1) : rows;
}

bool csv_has_vector_row_ends(const CsvReader *reader, size_t file)
{
    const Dialect *dialect = &reader->files[file].dialect;
    return reader->options.uses_vectors && most_rows(reader) == SIZE_MAX && csv_suits_vectors(dialect) &&
           dialect->comment == MARK_NONE;
}

/* Where the last whole row in the first `size` pending bytes ends, and how many lines lie before that. */
static size_t rows_within(const CsvReader *reader, size_t size, size_t *lines)
{
    size_t file = reader->base.source.opened - 1;
    const Dialect *dialect = &reader->files[file].dialect;
    const char *text = csv_pending(reader);
    if (csv_has_vector_row_ends(reader, file)) {
        CsvRowEnds found = csv_find_row_ends(dialect, (const uint8_t *)text, size, false);
        *lines = found.lines - csv_count_lines(dialect, text + found.whole, size - found.whole);
        return found.whole;
    }
    size = csv_whole_rows(dialect, text, size, most_rows(reader));
    *lines = csv_count_lines(dialect, text, size);
    return size;
}

/* As `rows_within`, but no more than suits a batch. Far more can be pending, after a long row or under --skip-last. */
static size_t whole_rows(const CsvReader *reader, size_t size, size_t *lines)
{
    size_t ample = 2 * reader->base.limits.batch_bytes, whole = size > ample ? rows_within(reader, ample, lines) : 0;
    return whole ? whole : rows_within(reader, size, lines);
}

static bool is_flowing(const Source *source)
{
    return !source->ended && !source->is_slow;
}

/* As `whole_rows`, for the rows that are too far from the file's end to be a footer. The others are best left until
 * that end is in sight. 0 if there are none, or no more text is coming just now. */
static size_t rows_before_footer(const CsvReader *reader, size_t *lines)
{
    size_t size = csv_rows_size(reader);
    return is_flowing(&reader->base.source) && size > FOOTER_BYTES ? whole_rows(reader, size - FOOTER_BYTES, lines) : 0;
}

bool csv_cut_whole_rows(CsvReader *reader, Batch *batch, Error *err)
{
    Source *source = &reader->base.source;
    if (source->ended && !csv_rows_size(reader) && !source_finished(source) && !csv_start_file(reader, err))
        return false;
    size_t size = 0, lines = 0;
    if (reader->base.limits.limit && is_flowing(source) && !(size = rows_before_footer(reader, &lines))) {
        csv_read_ahead(reader);
        size = rows_before_footer(reader, &lines);
    }
    while (reader->base.limits.limit && !size) {
        size = whole_rows(reader, csv_rows_size(reader), &lines);
        if (!size && source->ended)
            size = csv_rows_size(reader);
        if (size || source->ended)
            break;
        if (!csv_read_more_rows(reader, reader->line, err))
            return false;
    }
    batch->start = (SourcePosition){source->opened - 1, reader->line};
    batch->text.size = 0;
    if (!buffer_append(&batch->text, csv_pending(reader), size, err))
        return false;
    reader->line += lines;
    reader->head += size;
    batch->last = !reader->base.limits.limit || (source_finished(source) && !csv_rows_size(reader));
    batch->is_near_end = (source->ended || source->is_slow) && csv_rows_size(reader) <= FOOTER_BYTES;
    batch->rest.size = 0;
    return !batch->is_near_end || buffer_append(&batch->rest, csv_pending(reader), csv_rows_size(reader), err);
}

double csv_row_bytes(const Reader *self)
{
    const CsvReader *reader = (const CsvReader *)self;
    const Buffer *early = reader->sampled_count ? &reader->sampled->text : NULL;
    size_t size = early ? early->size : csv_pending_size(reader);
    size_t lines = csv_count_lines(&csv_first_file(reader)->dialect,
                                   early ? (const char *)early->data : csv_pending(reader), size);
    return lines ? (double)size / (double)lines : INFINITY;
}
