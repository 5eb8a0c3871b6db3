/* The formats of the input and the output, and the options that do not go with them. */
#include "job/options.h"

#include "io/path.h"

#include <stdio.h>
#include <sys/stat.h>

void format_by_extension(const char *path, Format *format)
{
    static const struct {
        const char *extension;
        Format format;
    } known[] = {{".csv", FORMAT_CSV},    {".tsv", FORMAT_TSV}, {".bin", FORMAT_BINARY},
                 {".raw", FORMAT_BINARY}, {".npy", FORMAT_NPY}, {".jsonl", FORMAT_JSONL}};
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (path_ends_in(path, path_plain_length(path), known[i].extension))
            *format = known[i].format;
}

size_t peek_at_file(const char *path, void *out, size_t size)
{
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    if (!file)
        return 0;
    size = fread(out, 1, size, file);
    fclose(file);
    return size;
}

typedef struct {
    const char *extension, *magic, *what, *way_out;
} ForeignFormat;

/* The format that the name shows, if it is one that seam neither reads nor writes. */
static const ForeignFormat *foreign_format(const char *path)
{
    static const ForeignFormat foreign[] = {
        {".parquet", "PAR1", "Parquet files", "export it as CSV"},
        {".xlsx", "PK\3\4", "Excel workbooks", "save the sheet as CSV"},
        {".xls", "\xD0\xCF\x11\xE0", "Excel workbooks", "save the sheet as CSV"},
        {".npz", "PK\3\4", ".npz archives", "unzip it, and name one of its .npy files"},
        {".zip", "PK\3\4", "zip archives", "pipe it through unzip -p"},
        {".bz2", "BZh", "bzip2 files", "pipe it through bzcat"},
        {".xz", "\3757zX", "xz files", "pipe it through xzcat"},
    };
    for (const ForeignFormat *kind = foreign; kind < foreign + COUNT_OF(foreign); kind++)
        if (path_ends_in(path, path_plain_length(path), kind->extension))
            return kind;
    return NULL;
}

static bool starts_with(const char *path, const char *magic)
{
    char start[8];
    return peek_at_file(path, start, sizeof start) >= strlen(magic) && memcmp(start, magic, strlen(magic)) == 0;
}

static bool guess_input_format(InputRequest *input, Error *err)
{
    Format fallback = input->schema && input->schema->format ? input->schema->format : FORMAT_CSV;
    input->is_format_guessed = true;
    for (size_t i = 0; i < input->paths.count; i++) {
        const char *path = input->paths.names[i];
        Format format = fallback;
        format_by_extension(path, &format);
        const ForeignFormat *foreign = format == FORMAT_BINARY ? NULL : foreign_format(path);
        if (foreign && starts_with(path, foreign->magic))
            return fail(err, ERROR_USAGE, "%s: seam does not read %s; %s", path, foreign->what, foreign->way_out);
        if (format == FORMAT_JSONL)
            return fail(err, ERROR_USAGE, "%s: JSON Lines can be written, but not read; if it is CSV, say --from csv",
                        path);
        if (i && format != input->format && (format_is_binary(format) || format_is_binary(input->format)))
            return fail(err, ERROR_USAGE, "%s and %s are not of one format; if they are, say which with --from",
                        input->paths.names[0], path);
        input->format = !i || format == input->format ? format : FORMAT_CSV; /* which recognises tabs too */
    }
    return true;
}

static bool check_input_options(const InputRequest *input, Error *err)
{
    bool has_header_bytes = input->header_bytes != NO_HEADER_BYTES;
    if (!format_is_binary(input->format))
        return !has_header_bytes ||
               fail(err, ERROR_USAGE, "--header-bytes is for binary input, but this is read as text; add --from bin");
    if (input->format == FORMAT_NPY && (has_header_bytes || input->csv.skip_lines))
        return fail(err, ERROR_USAGE, "an NPY file gives the size of its own header, so it cannot go with %s",
                    has_header_bytes ? "--header-bytes" : "--skip");
    if (input->format == FORMAT_BINARY && !input->schema)
        return fail(err, ERROR_USAGE, "binary input needs a layout: use -s or -t");
    if (input->csv.skip_lines)
        return fail(err, ERROR_USAGE, "--skip counts lines of text; for binary input, use --header-bytes");
    return input->is_zip_input || check_no_text_options(input, err); /* under --zip, another file may be text */
}

bool check_no_text_options(const InputRequest *input, Error *err)
{
    const CsvOptions *csv = &input->csv;
    return !(csv->encoding || csv->time_format) ||
           fail(err, ERROR_USAGE, "%s is for CSV input, but this is read as binary records",
                csv->encoding ? "--encoding" : "--time-format");
}

bool resolve_input_format(InputRequest *input, Error *err)
{
    return (input->format || guess_input_format(input, err)) && check_input_options(input, err);
}

/* Its header counts the records, and so is written again at the end. */
static bool check_npy_output(const char *path, Error *err)
{
    struct stat status;
    if (path_is_standard(path))
        return fail(err, ERROR_USAGE,
                    "NPY output needs -o FILE, since its header is written last; for a pipe, use --to bin");
    if (path_compression(path))
        return fail(err, ERROR_USAGE,
                    "%s: NPY output cannot be compressed, since its header is written last; compress it afterwards",
                    path);
    return stat(path, &status) != 0 || !(S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)) ||
           fail(err, ERROR_USAGE,
                "%s: NPY output needs a seekable file, since its header is written last; for a pipe, use --to bin",
                path);
}

bool resolve_output_format(Arena *arena, JobOptions *options, Error *err)
{
    Request *request = &options->request;
    if (!request->output.format && options->request.output.path) {
        const ForeignFormat *foreign = foreign_format(options->request.output.path);
        if (foreign)
            options->note =
                arena_printf(arena, "seam does not write %s, so %s is text; to say that this is meant, use --to",
                             foreign->what, options->request.output.path);
        format_by_extension(options->request.output.path, &request->output.format);
    }
    if (request->output.spreadsheet && request->output.format && request->output.format != FORMAT_CSV &&
        request->output.format != FORMAT_TSV)
        return fail(err, ERROR_USAGE, "--spreadsheet is for CSV and TSV output");
    return request->output.format != FORMAT_NPY || request->output.count || options->in_place ||
           check_npy_output(options->request.output.path, err);
}
