/* --zip, --asof and --every: each input gets its own InputRequest. An option written NAME=VALUE applies to that file,
 * and any other to all. */
#include "cli/options.h"

#include "formats/formats.h"
#include "io/path.h"

#include <sys/param.h>

bool option_may_name_file(const Option *option)
{
    return choice_find("schema|types|skip|skip-last|header-rows|header-bytes|from|delimiter|time-format|encoding",
                       option->name) >= 0;
}

typedef struct {
    NameList names, paths;
} NamedFiles;

static bool name_files(Arena *arena, const char *option, NameList given, NamedFiles *files, Error *err)
{
    for (size_t i = 0; i < given.count; i++) {
        const char *text = given.names[i], *sign = strchr(text, '=');
        if (!sign || sign == text || !sign[1])
            return fail(err, ERROR_USAGE, "%s: %s is not NAME=FILE", option, quoted(text).text);
        const char *name = arena_copy(arena, text, (size_t)(sign - text));
        for (size_t earlier = 0; earlier < files->names.count; earlier++)
            if (strcmp(files->names.names[earlier], name) == 0)
                return fail(err, ERROR_USAGE, "%s: two files are named %s", option, quoted(name).text);
        *ARENA_PUSH(arena, files->names.names, files->names.count) = name;
        *ARENA_PUSH(arena, files->paths.names, files->paths.count) = sign + 1;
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

static bool check_counts(const Options *options, Error *err)
{
    if (options->ons.count && !options->asofs.count)
        return fail(err, ERROR_USAGE, "--on goes with --asof NAME=FILE");
    if (options->asofs.count && !options->ons.count)
        return fail(err, ERROR_USAGE, "--asof needs --on, to name the field that both inputs are sorted by");
    if (options->ons.count > 1 && options->ons.count != options->asofs.count)
        return fail(err, ERROR_USAGE, "give --on once, or once for each --asof");
    if (options->everies.count > 1)
        return fail(err, ERROR_USAGE, "--every can be given only once");
    const char *every = options->everies.count ? options->everies.names[0] : NULL,
               *sign = every ? strrchr(every, '=') : NULL;
    return !every || (sign && sign != every && sign[1]) ||
           fail(err, ERROR_USAGE, "--every: %s is not FIELD=STEP", quoted(every).text);
}

/* Makes the member the file of the --asof at `index`. */
static bool make_asof(Arena *arena, const Options *options, size_t index, InputRequest *member, Error *err)
{
    const InputRequest *shared = &options->job.request.input;
    const char *on = options->ons.names[options->ons.count > 1 ? index : 0], *sign = strchrnul(on, '=');
    member->role = ROLE_ASOF;
    member->on_main = arena_copy(arena, on, (size_t)(sign - on));
    member->on_file = *sign ? sign + 1 : on;
    member->borrows_schema = member->types == shared->types && member->schema_name == shared->schema_name;
    member->limits.limit = UINT64_MAX;
    return (*member->on_main && *member->on_file) ||
           fail(err, ERROR_USAGE, "--on: %s is not FIELD, or FIELD=FIELD", quoted(on).text);
}

bool options_assign_to_files(Arena *arena, DeferredOptions deferred, Options *options, Error *err)
{
    NamedFiles files = {0};
    if (!name_files(arena, "--zip", options->zips, &files, err) ||
        !name_files(arena, "--asof", options->asofs, &files, err) || !check_counts(options, err))
        return false;
    for (size_t i = 0; i < deferred.count; i++) {
        bool is_for_all = true;
        for (size_t file = 0; file < files.names.count; file++)
            is_for_all &= !value_for(files.names.names[file], deferred.items[i].text);
        if (is_for_all && !option_store(arena, deferred.items[i].option, deferred.items[i].text, options, err))
            return false;
    }
    InputRequest *input = &options->job.request.input, *members = NULL;
    size_t count = 0;
    if (!options->zips.count && (options->asofs.count || options->everies.count)) {
        *ARENA_PUSH(arena, members, count) = *input;
        members->role = ROLE_MAIN;
    }
    for (size_t i = 0; i < files.names.count; i++) {
        Options file = *options;
        if (i >= options->zips.count && format_of_path(files.paths.names[i]))
            file.job.request.input.format = NULL; /* a common --from is usually there for a pipe */
        if (!store_own(arena, files.names.names[i], deferred, &file, err))
            return false;
        InputRequest *member = ARENA_PUSH(arena, members, count);
        *member = file.job.request.input;
        member->paths = (NameList){&files.paths.names[i], 1};
        member->name = files.names.names[i];
        member->role = ROLE_ZIP;
        if (i >= options->zips.count && !make_asof(arena, options, i - options->zips.count, member, err))
            return false;
    }
    input->members = members;
    input->member_count = count;
    input->every = options->everies.count ? options->everies.names[0] : NULL;
    return true;
}

static bool starts_with_place(const char *message, const char *place)
{
    return strncmp(message, place, strlen(place)) == 0 && message[strlen(place)] == ':';
}

/* The member that the message is about, or NULL. A joined column's own file counts before that of the row. */
static const InputRequest *member_in_message(Arena *arena, const InputRequest *input, const char *message)
{
    const InputRequest *found = NULL;
    for (const InputRequest *member = input->members; member < input->members + input->member_count; member++) {
        if (member->name && (strstr(message, arena_printf(arena, "column \"%s.", member->name)) ||
                             starts_with_place(message, arena_printf(arena, "--asof %s", member->name)) ||
                             starts_with_place(message, arena_printf(arena, "--zip %s", member->name))))
            return member;
        for (size_t i = 0; !found && i < MAX(member->paths.count, 1); i++) {
            const char *path = member->paths.count ? member->paths.names[i] : "-";
            found = starts_with_place(message, path_is_standard(path) ? "<stdin>" : path) ? member : NULL;
        }
    }
    return found;
}

/* The first option that the message suggests and that may be written NAME=VALUE, as it is spelt there; or NULL. An
 * option right after a colon is the one at fault. */
static const char *suggested_option(Arena *arena, const char *message)
{
    for (const char *word = message; (word = strstr(word, " -"));) {
        bool is_at_fault = word > message && word[-1] == ':';
        size_t length = strspn(++word, "-abcdefghijklmnopqrstuvwxyz");
        const char *spelt = arena_copy(arena, word, length);
        for (const Option *option = option_table; option->help && !is_at_fault; option++)
            if (option->name && option_may_name_file(option) &&
                (spelt[1] == '-' ? strcmp(spelt + 2, option->name) == 0 : length == 2 && spelt[1] == option->letter))
                return spelt;
    }
    return NULL;
}

void advise_naming_file(Arena *arena, const InputRequest *input, Error *err)
{
    const InputRequest *member = input->member_count > 1 ? member_in_message(arena, input, err->message) : NULL;
    const char *option = member ? suggested_option(arena, err->message) : NULL;
    if (option && member->name)
        error_append(err, "; for %s alone, write %s %s=...", member->paths.names[0], option, member->name);
    else if (option)
        error_append(err, "; %s applies to %s too, unless you add %s %s=...", option, member[1].paths.names[0], option,
                     member[1].name);
}
