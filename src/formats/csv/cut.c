/* Cuts the text into batches of whole rows. */
#include "formats/csv/stages.h"

#include <sys/param.h>

/* Kept blank rows are a byte each but decode to whole records, so their number needs a bound of its own. */
enum { MAX_BLANK_CELLS = 1 << 18 };

/* What can be scanned, at the worst, in the moment for which `source_read` waits. */
enum { BYTES_A_MOMENT = 512 << 10 };

bool csv_fail_long_row(const CsvReader *reader, SourcePosition place, Error *err)
{
    const char *doubt = reader->files[place.file].doubt;
    error_set(err, ERROR_DATA, "the row is longer than %d MiB; %s", MAX_RECORD_BYTES >> 20,
              doubt ? doubt : "is a quote left open? (--quote none turns them off)");
    reader_locate(&reader->base, place, err);
    return false;
}

bool csv_read_more(CsvReader *reader, uint64_t line, Error *err)
{
    size_t size = csv_uncut_size(reader);
    if (size >= MAX_ROW_BYTES)
        return csv_fail_long_row(reader, (SourcePosition){reader->base.source.opened - 1, line}, err);
    if (reader->head)
        memmove(reader->pending.data, csv_uncut(reader), size);
    reader->pending.size = size;
    reader->head = 0;
    /* Doubling keeps the rescans of one long row linear. */
    size_t wanted = MAX(MIN(2 * size, MAX_ROW_BYTES), reader->base.limits.batch_bytes);
    if (!source_read(&reader->base.source, &reader->pending, size + 1, wanted, err))
        return false;
    /* A slow pipe gives less, so it is waited for about as long as a rescan takes. The next read meets any error. */
    for (size_t moments = size / BYTES_A_MOMENT; moments; moments--)
        if (!source_read(&reader->base.source, &reader->pending, 0, wanted, &(Error){0}))
            break;
    return true;
}

size_t csv_count_lines(const CsvDialect *dialect, const char *text, size_t size)
{
    const char newline = (char)dialect->newline;
    size_t count = 0;
    for (size_t start = 0; start < size; start += 240) {
        uint8_t found = 0; /* a byte-wide counter vectorises best */
        for (size_t i = start; i < MIN(start + 240, size); i++)
            found += text[i] == newline;
        count += found;
    }
    return count;
}

static size_t most_rows(const CsvReader *reader)
{
    size_t rows = reader->base.limits.batch_rows ? reader->base.limits.batch_rows : SIZE_MAX;
    return reader->options.keep_blank ? MIN(rows, MAX_BLANK_CELLS / (reader->base.fields.leaf_count + 1) + 1) : rows;
}

bool csv_can_survey(const CsvReader *reader, size_t file)
{
    const CsvDialect *dialect = &reader->files[file].dialect;
    return reader->options.uses_vectors && most_rows(reader) == SIZE_MAX && dialect->separator != CSV_BLANKS &&
           dialect->comment == CSV_NONE;
}

/* Where the uncut text's last whole row ends, and how many lines lie before that. */
static size_t whole_rows(const CsvReader *reader, size_t file, size_t *lines)
{
    const CsvDialect *dialect = &reader->files[file].dialect;
    const char *text = csv_uncut(reader);
    size_t size = csv_uncut_size(reader);
    if (csv_can_survey(reader, file)) {
        CsvSurvey survey = csv_survey(dialect, (const uint8_t *)text, size, false);
        *lines = survey.lines - csv_count_lines(dialect, text + survey.whole, size - survey.whole);
        return survey.whole;
    }
    size = csv_whole_rows(dialect, text, size, most_rows(reader));
    *lines = csv_count_lines(dialect, text, size);
    return size;
}

bool csv_cut_fresh(CsvReader *reader, Batch *batch, Error *err)
{
    Source *source = &reader->base.source;
    if (source->ended && !csv_uncut_size(reader) && !source_finished(source) && !csv_start_file(reader, err))
        return false;
    size_t size = 0, lines = 0;
    while (reader->base.limits.limit) {
        size = whole_rows(reader, source->opened - 1, &lines);
        if (!size && source->ended)
            size = csv_uncut_size(reader);
        if (size || source->ended)
            break;
        if (!csv_read_more(reader, reader->line, err))
            return false;
    }
    batch->start = (SourcePosition){source->opened - 1, reader->line};
    batch->text.size = 0;
    if (!buffer_append(&batch->text, csv_uncut(reader), size, err))
        return false;
    reader->line += lines;
    reader->head += size;
    batch->last = !reader->base.limits.limit || (source_finished(source) && !csv_uncut_size(reader));
    return true;
}

double csv_reader_row_bytes(const CsvReader *reader)
{
    const Buffer *early = reader->sampled_count ? &reader->sampled->text : NULL;
    size_t size = early ? early->size : csv_uncut_size(reader);
    size_t lines =
        csv_count_lines(&csv_first_file(reader)->dialect, early ? (const char *)early->data : csv_uncut(reader), size);
    return lines ? (double)size / (double)lines : INFINITY;
}
