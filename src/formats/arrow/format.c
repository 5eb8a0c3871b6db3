#include "formats/arrow/format.h"

#include "formats/arrow/ipc.h"

static bool open_reader(Arena *arena, const InputRequest *request, Source source, NameList wanted, Reader **reader,
                        Error *err)
{
    (void)wanted;
    return columnar_reader_open(arena, request, source, &arrow_input, reader, err);
}

const Format arrow_format = {
    .name = "arrow",
    .title = "Arrow",
    .extensions = {".arrow", ".arrows", ".feather", ".ipc"},
    .is_columnar = true,
    .open_reader = open_reader,
    .check_input = columnar_check_input,
    .make_writer = arrow_make_writer,
    .no_columns_error = "Arrow output needs a schema, but the input shows no columns to write",
    .why_not_in_parts = "Arrow output, whose parts would not join; write CSV, and convert the joined parts",
};
