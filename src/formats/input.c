#include "formats/input.h"

#include "batch/format.h"
#include "formats/zip/format.h"

/* The names that belong to one zip input, without its prefix: for input "a", "a.x" gives "x", and "b.y" nothing. */
static NameList names_within(Arena *arena, NameList names, const char *input)
{
    NameList within = {0};
    size_t length = strlen(input);
    for (size_t i = 0; i < names.count; i++)
        if (strncmp(names.names[i], input, length) == 0 && names.names[i][length] == '.')
            *ARENA_PUSH(arena, within.names, within.count) = names.names[i] + length + 1;
    return within;
}

static bool open_zipped(Arena *arena, const InputRequest *request, NameList wanted, Reader **reader, Error *err)
{
    NameList names = request->zip_names;
    Source *sources = ARENA_NEW(arena, Source, names.count);
    Reader **zip_inputs = ARENA_NEW(arena, Reader *, names.count);
    size_t opened = 0;
    while (opened < names.count && source_open(&sources[opened], request->zipped[opened].paths.names, 1, err))
        opened++;
    for (size_t i = 0; i < opened && !err->kind && source_open_early(&sources[i], err);)
        i++;
    for (size_t i = 0; i < opened && !err->kind; i++)
        request->zipped[i].format->open_reader(arena, &request->zipped[i], sources[i],
                                               names_within(arena, wanted, names.names[i]), &zip_inputs[i], err);
    if (!err->kind)
        return zip_reader_open(arena, zip_inputs, names.names, names.count, request->limits, reader, err);
    for (size_t i = 0; i < opened; i++) {
        if (zip_inputs[i])
            zip_inputs[i]->close(zip_inputs[i]);
        else
            source_close(&sources[i]);
    }
    return false;
}

bool input_open(Arena *arena, const InputRequest *request, NameList wanted, Reader **reader, Error *err)
{
    Source source;
    if (request->zip_names.count)
        return open_zipped(arena, request, wanted, reader, err);
    return source_open(&source, request->paths.names, request->paths.count, err) &&
           request->format->open_reader(arena, request, source, wanted, reader, err);
}
