#include "formats/formats.h"

#include "formats/arrow/format.h"
#include "formats/binary/format.h"
#include "formats/chart/format.h"
#include "formats/csv/format.h"
#include "formats/jsonl/format.h"
#include "formats/parquet/format.h"
#include "formats/table/format.h"

/* In the order that --help lists them. */
static const Format *const formats[] = {&csv_format,   &tsv_format,   &bin_format,   &npy_format,   &parquet_format,
                                        &arrow_format, &jsonl_format, &table_format, &chart_format, &svg_format};

const Format *default_input_format(void)
{
    return &csv_format;
}

const Format *default_output_format(void)
{
    return &input_dialect_format;
}

const Format *format_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (strcmp(formats[i]->name, name) == 0)
            return formats[i];
    return NULL;
}

const Format *format_of_path(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        for (size_t k = 0; k < COUNT_OF(formats[i]->extensions) && formats[i]->extensions[k]; k++)
            if (path_ends_in(path, path_plain_length(path), formats[i]->extensions[k]))
                return formats[i];
    return NULL;
}

NameList format_names(Arena *arena, bool only_readable)
{
    NameList names = {0};
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (formats[i]->open_reader || !only_readable)
            *ARENA_PUSH(arena, names.names, names.count) = formats[i]->name;
    return names;
}

const char *format_choices(Arena *arena, bool only_readable)
{
    NameList names = format_names(arena, only_readable);
    const char *choices = names.names[0];
    for (size_t i = 1; i < names.count; i++)
        choices = arena_printf(arena, "%s|%s", choices, names.names[i]);
    return choices;
}
