#include "formats/input.h"

#include "batch/format.h"
#include "formats/join/format.h"

/* What follows "input." in `name`; NULL if `name` is no field of that input. */
static const char *name_within(const char *name, const char *input)
{
    size_t length = strlen(input);
    return strncmp(name, input, length) == 0 && name[length] == '.' ? name + length + 1 : NULL;
}

/* The columns that a member must have, by their own names. The main input has those that belong to no other. */
static NameList names_for(Arena *arena, const InputRequest *request, const InputRequest *member, NameList wanted)
{
    NameList own = {0};
    for (size_t i = 0; i < wanted.count; i++) {
        const char *name = member->name ? name_within(wanted.names[i], member->name) : wanted.names[i];
        for (size_t other = 1; name && !member->name && other < request->member_count; other++)
            if (name_within(name, request->members[other].name) || strcmp(name, request->members[other].name) == 0)
                name = NULL;
        if (name)
            *ARENA_PUSH(arena, own.names, own.count) = name;
    }
    if (member->on_file)
        *ARENA_PUSH(arena, own.names, own.count) = member->on_file;
    return own;
}

/* Sets all of `readers`, or after a failure closes what it has opened. */
static bool open_members(Arena *arena, const InputRequest *request, NameList wanted, Reader **readers, Error *err)
{
    const InputRequest *members = request->members;
    Source *sources = ARENA_NEW(arena, Source, request->member_count);
    size_t opened = 0;
    while (opened < request->member_count &&
           source_open(&sources[opened], members[opened].paths.names, members[opened].paths.count, err))
        opened++;
    for (size_t i = 0; i < opened && !err->kind && source_open_early(&sources[i], err);)
        i++;
    for (size_t i = 0; i < opened && !err->kind; i++)
        members[i].format->open_reader(arena, &members[i], sources[i], names_for(arena, request, &members[i], wanted),
                                       &readers[i], err);
    for (size_t i = 0; err->kind && i < opened; i++) {
        if (readers[i])
            readers[i]->close(readers[i]);
        else
            source_close(&sources[i]);
    }
    return !err->kind;
}

/* Empty text has no columns to check the options against, so it gets no grid and no second file. */
static bool open_joined(Arena *arena, const InputRequest *request, NameList wanted, KeyNames keys, Reader **reader,
                        Error *err)
{
    const InputRequest *members = request->members;
    Reader **readers = ARENA_NEW(arena, Reader *, request->member_count);
    size_t leading = 0;
    for (size_t i = 0; i < request->member_count; i++) {
        leading += members[i].role != ROLE_ASOF;
        if (members[i].on_main)
            *ARENA_PUSH(arena, wanted.names, wanted.count) = members[i].on_main;
    }
    if (request->every)
        *ARENA_PUSH(arena, wanted.names, wanted.count) =
            arena_copy(arena, request->every, (size_t)(strrchr(request->every, '=') - request->every));
    if (!open_members(arena, request, wanted, readers, err))
        return false;
    *reader = readers[0];
    bool ok = !input_is_zipped(request) || zip_reader_open(arena, request, readers, leading, reader, err);
    bool has_fields = (*reader)->fields.leaf_count;
    ok = ok && (!has_fields || !request->every || grid_reader_open(arena, request, keys, reader, err));
    for (size_t i = leading; i < request->member_count; i++) {
        if (ok && has_fields)
            ok = asof_reader_open(arena, &members[i], keys, readers[i], reader, err);
        else
            readers[i]->close(readers[i]);
    }
    return ok;
}

bool input_open(Arena *arena, const InputRequest *request, NameList wanted, KeyNames keys, Reader **reader, Error *err)
{
    Source source;
    if (request->member_count)
        return open_joined(arena, request, wanted, keys, reader, err);
    return source_open(&source, request->paths.names, request->paths.count, err) &&
           request->format->open_reader(arena, request, source, wanted, reader, err);
}
