#include "formats/parquet/format.h"

#include "formats/parquet/read/file.h"
#include "formats/parquet/write/file.h"
#include "io/path.h"

static bool open_reader(Arena *arena, const InputRequest *request, Source source, NameList wanted, Reader **reader,
                        Error *err)
{
    (void)wanted;
    return columnar_reader_open(arena, request, source, &parquet_input, reader, err);
}

static bool check_output(const char *path, Error *err)
{
    return path_is_standard(path) || !path_compression(path) ||
           fail(err, ERROR_USAGE,
                "%s: Parquet compresses its own pages, and cannot be read if it is compressed as a whole; drop %s from "
                "the name",
                path, path + path_plain_length(path));
}

const Format parquet_format = {
    .name = "parquet",
    .title = "Parquet",
    .extensions = {".parquet"},
    .is_columnar = true,
    .open_reader = open_reader,
    .check_input = columnar_check_input,
    .make_writer = parquet_writer_make,
    .check_output = check_output,
    .no_columns_error = "Parquet output needs a schema, but the input shows no columns to write",
    .why_not_in_parts = "Parquet output, whose parts would not join; write CSV, and convert the joined parts",
};
