#include "formats/jsonl/format.h"

#include "formats/jsonl/reader.h"
#include "formats/jsonl/writer.h"

/* Under --zip and --asof, another file may be CSV, so only the options that count lines are refused. */
static bool check_input(const InputRequest *request, Error *err)
{
    const TextOptions *text = &request->text;
    if (text->skip_lines || text->skip_last || text->header_rows)
        return fail(err, ERROR_USAGE, "%s is for CSV input; to drop lines that are not JSON, use --bad-rows skip",
                    text->skip_lines  ? "--skip"
                    : text->skip_last ? "--skip-last"
                                      : "--header-rows");
    const char *given = text->comment != MARK_NONE  ? "--comment"
                        : text->escape != MARK_NONE ? "--escape"
                        : text->trims               ? "--trim"
                        : text->keep_blank          ? "--keep-blank"
                                                    : NULL;
    return !given || request->role != ROLE_ALONE ||
           fail(err, ERROR_USAGE, "%s is for CSV input, but this is read as JSON Lines", given);
}

const Format jsonl_format = {
    .name = "jsonl",
    .title = "JSON Lines",
    .extensions = {".jsonl", ".ndjson"},
    .open_reader = json_reader_open,
    .check_input = check_input,
    .make_writer = json_writer_make,
    .is_own_default = true,
    .verbatim = VERBATIM_UNTYPED, /* JSON has types, so a declared column is parsed */
};
