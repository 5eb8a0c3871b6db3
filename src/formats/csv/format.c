#include "formats/csv/format.h"

#include "formats/csv/reader.h"
#include "formats/csv/writer.h"

static bool open_tsv(Arena *arena, const InputRequest *request, Source source, NameList wanted, Reader **reader,
                     Error *err)
{
    InputRequest with_tabs = *request;
    if (with_tabs.text.separator == MARK_NONE)
        with_tabs.text.separator = '\t';
    return csv_reader_open(arena, &with_tabs, source, wanted, reader, err);
}

static bool make_in_input_dialect(const WriterRequest *request, Writer **writer, Error *err)
{
    return csv_writer_make(request, text_style_for(request),
                           request->input->format == &tsv_format && !request->input->is_format_guessed, writer, err);
}

/* A semicolon or a bar in the input stays, since such files are called CSV too. */
static bool make_csv(const WriterRequest *request, Writer **writer, Error *err)
{
    TextStyle style = text_style_for(request);
    if (style.dialect.separator == '\t' || style.dialect.separator == MARK_BLANKS)
        style.dialect.separator = style.decimal_comma ? ';' : ',';
    return csv_writer_make(request, style, false, writer, err);
}

static bool make_tsv(const WriterRequest *request, Writer **writer, Error *err)
{
    TextStyle style = text_style_for(request);
    style.dialect.separator = '\t';
    return csv_writer_make(request, style, true, writer, err);
}

const Format csv_format = {
    .name = "csv",
    .title = "CSV",
    .extensions = {".csv"},
    .open_reader = csv_reader_open,
    .make_writer = make_csv,
    .verbatim = VERBATIM_ALL,
    .takes_spreadsheet = true,
};

const Format tsv_format = {
    .name = "tsv",
    .title = "TSV",
    .extensions = {".tsv"},
    .open_reader = open_tsv,
    .also_read_by = &csv_format,
    .make_writer = make_tsv,
    .verbatim = VERBATIM_ALL,
    .takes_spreadsheet = true,
};

const Format input_dialect_format = {
    .make_writer = make_in_input_dialect,
    .verbatim = VERBATIM_ALL,
    .takes_spreadsheet = true,
};
