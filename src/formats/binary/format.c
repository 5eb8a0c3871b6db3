#include "formats/binary/format.h"

#include "formats/binary/output.h"
#include "formats/binary/reader.h"

static bool open_bin(Arena *arena, const InputRequest *request, Source source, NameList wanted, Reader **reader,
                     Error *err)
{
    (void)wanted;
    return binary_reader_open(arena, request, false, source, reader, err);
}

static bool open_npy(Arena *arena, const InputRequest *request, Source source, NameList wanted, Reader **reader,
                     Error *err)
{
    (void)wanted;
    return binary_reader_open(arena, request, true, source, reader, err);
}

static bool check_bin_input(const InputRequest *request, Error *err)
{
    return request->schema || fail(err, ERROR_USAGE, "binary input needs a layout: use -s or -t");
}

static bool check_npy_input(const InputRequest *request, Error *err)
{
    bool has_header_bytes = request->header_bytes != NO_HEADER_BYTES;
    return !(has_header_bytes || request->text.skip_lines) ||
           fail(err, ERROR_USAGE, "an NPY file gives the size of its own header, so it cannot go with %s",
                has_header_bytes ? "--header-bytes" : "--skip");
}

static bool make_bin(const WriterRequest *request, Writer **writer, Error *err)
{
    return binary_output_make(request, false, writer, err);
}

static bool make_npy(const WriterRequest *request, Writer **writer, Error *err)
{
    return binary_output_make(request, true, writer, err);
}

/* An NPY header counts the records, and so is written again at the end. */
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

const Format bin_format = {
    .name = "bin",
    .title = "binary records",
    .extensions = {".bin", ".raw"},
    .is_binary = true,
    .open_reader = open_bin,
    .check_input = check_bin_input,
    .may_start_with_any_bytes = true,
    .make_writer = make_bin,
};

const Format npy_format = {
    .name = "npy",
    .title = "NPY",
    .extensions = {".npy"},
    .is_binary = true,
    .open_reader = open_npy,
    .check_input = check_npy_input,
    .make_writer = make_npy,
    .check_output = check_npy_output,
    .has_nat = true,
    .no_columns_error = "NPY output needs a dtype, but the input shows no columns to write",
    .why_not_in_parts = "NPY output, whose header counts all the rows; use --to bin",
};
