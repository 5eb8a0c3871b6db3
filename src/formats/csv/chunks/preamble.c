#include "formats/csv/chunks/preamble.h"

#include "base/utf8.h"
#include "formats/csv/chunks/not_csv.h"
#include "formats/csv/chunks/pending.h"
#include "schema/syntax/wav_header.h"

#include <sys/param.h>

static const char SEPARATORS[] = CSV_SEPARATORS;

enum { SEPARATOR_COUNT = sizeof SEPARATORS - 1 };

typedef struct {
    bool ended;
    size_t next;
    int newline;
    bool crlf;
} LineEnd;

/* `at` is the first CR or LF of a line, or the end of what has been read. A CR there may yet be followed by LF. */
static LineEnd line_end(const CsvReader *reader, size_t at)
{
    const char *text = csv_pending(reader);
    size_t size = csv_pending_size(reader);
    size_t after = at;
    while (after < size && after < at + 2 && text[after] == '\r') /* CR CR LF is CRLF, written in text mode */
        after++;
    if (after == size)
        return (LineEnd){reader->base.source.ended, size, '\n', false};
    return text[after] == '\n' ? (LineEnd){true, after + 1, '\n', after > at} : (LineEnd){true, at + 1, '\r', false};
}

static bool skip_line(CsvReader *reader, Error *err)
{
    for (size_t at = 0;;) {
        while (at < csv_pending_size(reader) && csv_pending(reader)[at] != '\n' && csv_pending(reader)[at] != '\r')
            at++;
        LineEnd end = line_end(reader, at);
        if (end.ended) {
            reader->head += end.next;
            reader->line++;
            return true;
        }
        if (!csv_read_more(reader, reader->line, err))
            return false;
    }
}

/* Refuses a file that says it is of another format, and keeps advice for one that only looks so. */
static bool check_start(CsvReader *reader, Error *err)
{
    const Source *source = &reader->base.source;
    for (size_t size = 0; !source->ended && (not_csv_needs_more(csv_pending(reader), size) ||
                                             wav_bytes_wanted((const uint8_t *)csv_pending(reader), size) > size ||
                                             (size < 3 && memcmp(csv_pending(reader), UTF8_BOM, size) == 0));
         size = csv_pending_size(reader))
        if (!csv_read_more(reader, reader->line, err))
            return false;
    if (!wav_refuse(source_name(source, source->opened - 1), (const uint8_t *)csv_pending(reader),
                    csv_pending_size(reader), err))
        return false;
    const char *advice = not_csv_by_signature(csv_pending(reader), csv_pending_size(reader));
    reader->files[source->opened - 1].not_csv_advice = not_csv_by_look(csv_pending(reader), csv_pending_size(reader));
    return !advice || fail(err, ERROR_DATA, "%s: %s", source_name(source, source->opened - 1), advice);
}

/* Excel needs a first line such as `sep=;`, so exports meant for it have one. */
static bool skip_separator_line(CsvReader *reader, Error *err)
{
    static const char start[] = "sep=";
    enum { MARK = sizeof start - 1 };
    while (!reader->base.source.ended && csv_pending_size(reader) < MARK + 2 &&
           memcmp(csv_pending(reader), start, MIN(csv_pending_size(reader), MARK)) == 0)
        if (!csv_read_more(reader, reader->line, err))
            return false;
    const char *text = csv_pending(reader);
    bool is_there = csv_pending_size(reader) >= MARK + 2 && memcmp(text, start, MARK) == 0 &&
                    memchr(SEPARATORS, text[MARK], SEPARATOR_COUNT) &&
                    (text[MARK + 1] == '\n' || text[MARK + 1] == '\r');
    reader->stated_separator = is_there ? text[MARK] : 0;
    return !is_there || skip_line(reader, err);
}

bool csv_skip_preamble(CsvReader *reader, Error *err)
{
    const Source *source = &reader->base.source;
    if (!check_start(reader, err))
        return false;
    if (csv_pending_size(reader) >= 3 && memcmp(csv_pending(reader), UTF8_BOM, 3) == 0)
        reader->head += 3;
    if (!skip_separator_line(reader, err))
        return false;
    while (reader->line <= reader->options.skip_lines && (!source->ended || csv_pending_size(reader)))
        if (!skip_line(reader, err))
            return false;
    return true;
}

bool csv_recognise_dialect(const CsvReader *reader, size_t at, CsvFile *file)
{
    const TextOptions *options = &reader->options;
    const uint8_t *text = (const uint8_t *)csv_pending(reader);
    size_t size = csv_pending_size(reader), best = SEPARATOR_COUNT;
    bool is_comment = at < size && text[at] == options->comment, in_quotes = false, may_quote = !is_comment;
    for (; at < size && (in_quotes || (text[at] != '\n' && text[at] != '\r')); at++) {
        if (in_quotes && text[at] == options->escape) {
            at += at + 1 < size;
        } else if (text[at] == options->quote && (in_quotes || may_quote)) {
            in_quotes = !in_quotes;
            may_quote = true; /* a doubled quote closes and opens again */
        } else if (!in_quotes && !is_comment) {
            const char *found = options->separator == MARK_NONE ? memchr(SEPARATORS, text[at], SEPARATOR_COUNT) : NULL;
            best = found ? MIN(best, (size_t)(found - SEPARATORS)) : best;
            may_quote = found || text[at] == options->separator ||
                        (options->separator == MARK_BLANKS && text[at] == '\t') ||
                        (may_quote && options->trims && is_blank_byte(text[at]));
        }
    }
    int separator = best < SEPARATOR_COUNT ? SEPARATORS[best] : ',';
    /* In a row of values, commas may all be decimal marks. */
    if (separator == ',' && options->style.decimal_comma && (best == SEPARATOR_COUNT || options->no_header))
        separator = ';';
    /* Later files have no header to show theirs, and a value may hold any mark. */
    if (options->no_header && reader->base.fields.leaf_count)
        separator = csv_first_file(reader)->dialect.separator;
    separator = reader->stated_separator ? reader->stated_separator : separator;
    LineEnd end = line_end(reader, at);
    *file = (CsvFile){
        .dialect = {options->separator == MARK_NONE ? separator : options->separator, options->quote, options->comment,
                    end.newline, options->escape, options->trims},
        .crlf = end.crlf,
        .not_csv_advice = reader->files[reader->base.source.opened - 1].not_csv_advice,
    };
    return end.ended;
}
