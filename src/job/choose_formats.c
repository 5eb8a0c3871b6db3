/* The formats of the input and the output, and the options that do not go with them. */
#include "job/options.h"

#include "formats/formats.h"
#include "io/path.h"

#include <stdio.h>
#include <sys/stat.h>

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
    const char *extension, *magic, *what, *way_out; /* a picture has only the first */
} ForeignFormat;

/* The format that the name shows, if it is one that seam neither reads nor writes. */
static const ForeignFormat *foreign_format(const char *path)
{
    static const ForeignFormat foreign[] = {
        {".xlsx", "PK\3\4", "Excel workbooks", "save the sheet as CSV"},
        {".xls", "\xD0\xCF\x11\xE0", "Excel workbooks", "save the sheet as CSV"},
        {".npz", "PK\3\4", ".npz archives", "unzip it, and name one of its .npy files"},
        {".zip", "PK\3\4", "zip archives", "pipe it through unzip -p"},
        {".bz2", "BZh", "bzip2 files", "pipe it through bzcat"},
        {".xz", "\3757zX", "xz files", "pipe it through xzcat"},
        {.extension = ".png"},
        {.extension = ".jpg"},
        {.extension = ".jpeg"},
        {.extension = ".pdf"},
        {.extension = ".svgz"},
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

/* The format that reads files of both, or NULL. */
static const Format *common_format(const Format *a, const Format *b)
{
    return a == b || b->also_read_by == a ? a : a->also_read_by == b ? b : NULL;
}

static bool guess_input_format(InputRequest *input, Error *err)
{
    const Format *fallback =
        input->schema && input->schema->format ? format_find(input->schema->format) : default_input_format();
    input->is_format_guessed = true;
    input->format = fallback;
    for (size_t i = 0; i < input->paths.count; i++) {
        const char *path = input->paths.names[i];
        const Format *format = format_of_path(path);
        format = format ? format : fallback;
        const ForeignFormat *foreign = format->may_start_with_any_bytes ? NULL : foreign_format(path);
        if (foreign && foreign->magic && starts_with(path, foreign->magic))
            return fail(err, ERROR_USAGE, "%s: seam does not read %s; %s", path, foreign->what, foreign->way_out);
        if (!format->open_reader)
            return fail(err, ERROR_USAGE, "%s: %s can be written, but not read; if it is CSV, say --from csv", path,
                        format->title);
        input->format = i ? common_format(input->format, format) : format;
        if (!input->format)
            return fail(err, ERROR_USAGE, "%s and %s are not of one format; if they are, say which with --from",
                        input->paths.names[0], path);
    }
    return true;
}

static bool check_input_options(const InputRequest *input, Error *err)
{
    if (input->format->check_input && !input->format->check_input(input, err))
        return false;
    if (!input->format->is_binary)
        return input->header_bytes == NO_HEADER_BYTES ||
               fail(err, ERROR_USAGE, "--header-bytes is for binary input, but this is read as text; add --from bin");
    if (input->text.skip_lines || input->text.header_rows)
        return fail(err, ERROR_USAGE, "%s counts lines of text; for binary input, use --header-bytes",
                    input->text.skip_lines ? "--skip" : "--header-rows");
    if (input->text.skip_last)
        return fail(err, ERROR_USAGE, "--skip-last counts lines of text; for binary input, use --limit");
    return input->role != ROLE_ALONE || check_no_text_options(input, err); /* another member may be text */
}

bool check_no_text_options(const InputRequest *input, Error *err)
{
    const TextOptions *text = &input->text;
    const char *given = text->encoding                    ? "--encoding"
                        : text->time_format               ? "--time-format"
                        : text->bad_rows != BAD_ROWS_STOP ? "--bad-rows"
                        : text->escape != MARK_NONE       ? "--escape"
                        : text->trims                     ? "--trim"
                                                          : NULL;
    return !given || fail(err, ERROR_USAGE, "%s is for CSV input, but this is read as binary records", given);
}

/* The file of --asof also gets the options that are meant for the main input, whose format may differ. */
static void drop_unfit_options(InputRequest *input)
{
    if (input->format->is_binary)
        input->text.skip_lines = input->text.header_rows = input->text.skip_last = 0;
    if (!input->format->may_start_with_any_bytes)
        input->header_bytes = NO_HEADER_BYTES;
}

bool resolve_input_format(InputRequest *input, Error *err)
{
    if (!input->format && !guess_input_format(input, err))
        return false;
    if (input->role == ROLE_ASOF)
        drop_unfit_options(input);
    return check_input_options(input, err);
}

bool resolve_output_format(Arena *arena, JobOptions *options, Error *err)
{
    OutputRequest *output = &options->request.output;
    const Format *input = options->request.input.format;
    if (!output->format && output->path) {
        const ForeignFormat *foreign = foreign_format(output->path);
        if (foreign && foreign->magic)
            options->note =
                arena_printf(arena, "seam does not write %s, so %s is text; to say that this is meant, use --to",
                             foreign->what, output->path);
        else if (foreign)
            options->note = arena_printf(
                arena, "seam draws charts only as SVG, so %s is text; for a picture, name it .svg", output->path);
        output->format = format_of_path(output->path);
    }
    if (!output->format)
        output->format = input && input->is_own_default ? input : default_output_format();
    if (output->spreadsheet && !output->format->takes_spreadsheet && !options->rejects_path)
        return fail(err, ERROR_USAGE, "--spreadsheet is for CSV and TSV output");
    return !output->format->check_output || output->count || options->in_place ||
           output->format->check_output(output->path, err);
}
