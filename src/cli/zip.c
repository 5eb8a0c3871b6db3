/* --zip: each file gets options of its own. They are the command's, but for those written NAME=VALUE. */
#include "cli/options.h"

#include "io/path.h"

bool option_serves_one_file(const Option *option)
{
    return choice_find("schema|types|skip|header-bytes|from", option->name) >= 0;
}

static bool name_files(Arena *arena, const Options *options, NameList *names, NameList *paths, Error *err)
{
    size_t standard_inputs = 0;
    for (size_t i = 0; i < options->zips.count; i++) {
        const char *text = options->zips.names[i], *sign = strchr(text, '=');
        if (!sign || sign == text || !sign[1])
            return fail(err, ERROR_USAGE, "--zip: %s is not NAME=FILE", quoted(text).text);
        const char *name = arena_copy(arena, text, (size_t)(sign - text));
        for (size_t earlier = 0; earlier < names->count; earlier++)
            if (strcmp(names->names[earlier], name) == 0)
                return fail(err, ERROR_USAGE, "--zip: two files are named %s", quoted(name).text);
        if ((standard_inputs += path_is_standard(sign + 1)) > 1)
            return fail(err, ERROR_USAGE, "--zip: only one file can be standard input");
        *ARENA_PUSH(arena, names->names, names->count) = name;
        *ARENA_PUSH(arena, paths->names, paths->count) = sign + 1;
    }
    return true;
}

/* What follows "NAME=", or NULL. */
static const char *value_for(const char *name, const char *text)
{
    size_t length = strlen(name);
    return strncmp(text, name, length) == 0 && text[length] == '=' ? text + length + 1 : NULL;
}

static bool store_own(Arena *arena, const char *name, Settings settings, Options *file, Error *err)
{
    bool has_own_layout = false;
    for (const Setting *setting = settings.items; settings.count--; setting++) {
        const char *value = value_for(name, setting->text);
        if (value && !has_own_layout && choice_find("schema|types", setting->option->name) >= 0) {
            file->schema_name = file->types = NULL;
            has_own_layout = true;
        }
        if (value && !option_store(arena, setting->option, value, file, err))
            return false;
    }
    return true;
}

bool options_share_out(Arena *arena, Settings settings, Options *options, Error *err)
{
    NameList *names = &options->request.zip_names, paths = {0};
    if (!name_files(arena, options, names, &paths, err))
        return false;
    for (size_t i = 0; i < settings.count; i++) {
        bool is_for_all = true;
        for (size_t file = 0; file < names->count; file++)
            is_for_all &= !value_for(names->names[file], settings.items[i].text);
        if (is_for_all && !option_store(arena, settings.items[i].option, settings.items[i].text, options, err))
            return false;
    }
    options->zipped = ARENA_NEW(arena, Options, paths.count);
    for (size_t i = 0; i < paths.count; i++) {
        Options *file = &options->zipped[i];
        *file = *options;
        file->request.paths = (NameList){&paths.names[i], 1};
        file->request.zip_names.count = 0;
        if (!store_own(arena, names->names[i], settings, file, err))
            return false;
    }
    return true;
}

bool options_settle_zipped(Arena *arena, Options *options, Error *err)
{
    Request *request = &options->request;
    if (request->paths.count || options->in_place)
        return fail(err, ERROR_USAGE, "--zip names all the input, so it cannot go with %s",
                    options->in_place ? "--in-place" : quoted(request->paths.names[0]).text);
    Request *zip_inputs = ARENA_NEW(arena, Request, request->zip_names.count);
    bool has_text = false;
    for (size_t i = 0; i < request->zip_names.count; i++) {
        Options *file = &options->zipped[i];
        file->packed &= file->types != NULL;
        if (!options_settle(arena, file, err)) {
            error_prepend(err, "--zip %s: ", request->zip_names.names[i]);
            return false;
        }
        zip_inputs[i] = file->request;
        has_text |= !format_is_binary(file->request.from);
    }
    request->zipped = zip_inputs;
    request->from = FORMAT_UNSET;
    request->to = zip_inputs->to;
    request->limits = zip_inputs->limits;
    request->csv.uses_vectors = zip_inputs->csv.uses_vectors;
    options->backend = options->zipped->backend;
    options->note = options->zipped->note;
    return has_text || options_check_no_text(options, err);
}
