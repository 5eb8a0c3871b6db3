/* --zip: each file gets its own InputRequest. An option written NAME=VALUE applies to that file, and any other to
 * all. */
#include "cli/options.h"

#include "io/path.h"

bool option_is_per_zip_input(const Option *option)
{
    return choice_find("schema|types|skip|skip-last|header-rows|header-bytes|from", option->name) >= 0;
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

/* What follows "NAME=" in `text`, or NULL if `text` is not for the file `name`. */
static const char *value_for(const char *name, const char *text)
{
    size_t length = strlen(name);
    return strncmp(text, name, length) == 0 && text[length] == '=' ? text + length + 1 : NULL;
}

/* Stores the options that name this file. Its own -s or -t replaces both of the shared ones. */
static bool store_own(Arena *arena, const char *name, DeferredOptions deferred, Options *file, Error *err)
{
    bool has_own_layout = false;
    for (const DeferredOption *each = deferred.items; deferred.count--; each++) {
        const char *value = value_for(name, each->text);
        if (value && !has_own_layout && choice_find("schema|types", each->option->name) >= 0) {
            file->job.request.input.schema_name = file->job.request.input.types = NULL;
            has_own_layout = true;
        }
        if (value && !option_store(arena, each->option, value, file, err))
            return false;
    }
    return true;
}

bool options_assign_to_zip_inputs(Arena *arena, DeferredOptions deferred, Options *options, Error *err)
{
    NameList *names = &options->job.request.input.zip_names, paths = {0};
    if (!name_files(arena, options, names, &paths, err))
        return false;
    for (size_t i = 0; i < deferred.count; i++) {
        bool is_for_all = true;
        for (size_t file = 0; file < names->count; file++)
            is_for_all &= !value_for(names->names[file], deferred.items[i].text);
        if (is_for_all && !option_store(arena, deferred.items[i].option, deferred.items[i].text, options, err))
            return false;
    }
    InputRequest *zipped = ARENA_NEW(arena, InputRequest, paths.count);
    for (size_t i = 0; i < paths.count; i++) {
        Options file = *options;
        if (!store_own(arena, names->names[i], deferred, &file, err))
            return false;
        zipped[i] = file.job.request.input;
        zipped[i].paths = (NameList){&paths.names[i], 1};
        zipped[i].zip_names.count = 0;
        zipped[i].is_zip_input = true;
    }
    options->job.request.input.zipped = zipped;
    return true;
}
