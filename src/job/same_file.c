/* Files that a command line names twice: in roles that cannot go together, or as an input that the output replaces. */
#include "job/options.h"

#include "io/sink.h"

#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

/* A regular file; or, for one that does not exist yet, its folder and its name there. */
typedef struct {
    bool is_file;
    struct stat status;
    const char *new_name;
} Identity;

static Identity identify(Arena *arena, const char *path, int standard_fd)
{
    Identity file = {.new_name = ""};
    if (path_stat(path, standard_fd, &file.status)) {
        file.is_file = S_ISREG(file.status.st_mode);
    } else if (path && path_follow_links(arena, &path)) {
        file.is_file = stat(dirname(arena_printf(arena, "%s", path)), &file.status) == 0;
        file.new_name = basename(arena_printf(arena, "%s", path));
    }
    return file;
}

static bool same_file(const Identity *a, const Identity *b)
{
    return a->is_file && b->is_file && a->status.st_dev == b->status.st_dev && a->status.st_ino == b->status.st_ino &&
           strcmp(a->new_name, b->new_name) == 0;
}

static bool same_place(Arena *arena, const char *a, const char *b)
{
    Identity first = identify(arena, a, STDOUT_FILENO), second = identify(arena, b, STDOUT_FILENO);
    return same_file(&first, &second) || (path_is_standard(a) && path_is_standard(b));
}

static bool check_rejects(Arena *arena, const JobOptions *options, Error *err)
{
    const Request *request = &options->request;
    const char *path = options->rejects_path;
    if (same_place(arena, path, request->output.path))
        return fail(err, ERROR_USAGE, "--rejects and the records would go to the same place");
    if (request->output.schema_path && same_place(arena, path, request->output.schema_path))
        return fail(err, ERROR_USAGE, "--rejects and --schema-out would go to the same place");
    Identity rejects = identify(arena, path, STDOUT_FILENO);
    for (size_t i = 0; i < request->input.paths.count; i++) {
        Identity input = identify(arena, request->input.paths.names[i], STDIN_FILENO);
        if (same_file(&input, &rejects))
            return fail(err, ERROR_USAGE, "--rejects would replace the input %s", request->input.paths.names[i]);
    }
    return !request->input.schema_name || !same_place(arena, path, request->input.schema_name) ||
           fail(err, ERROR_USAGE, "--rejects would replace the schema %s", request->input.schema_name);
}

bool check_same_files(Arena *arena, const JobOptions *options, bool format_is_named, Error *err)
{
    if (options->rejects_path && !check_rejects(arena, options, err))
        return false;
    const Request *request = &options->request;
    Identity standard = identify(arena, NULL, STDOUT_FILENO),
             output = identify(arena, options->request.output.path, STDOUT_FILENO);
    Identity schema =
        request->output.schema_path ? identify(arena, request->output.schema_path, STDOUT_FILENO) : (Identity){0};
    if (request->output.schema_path && same_place(arena, request->output.schema_path, request->output.path))
        return fail(err, ERROR_USAGE, "--schema-out and the records would go to the same place");
    bool writes_unasked_text = request->output.count || (format_is_text(request->output.format) && !format_is_named);
    for (size_t i = 0; i < request->input.paths.count; i++) {
        const char *path = request->input.paths.names[i];
        Identity input = identify(arena, path, STDIN_FILENO);
        if (*input.new_name)
            continue; /* opening it will say what is wrong */
        if (same_file(&input, &schema))
            return fail(err, ERROR_USAGE, "--schema-out would replace the input %s", path);
        if (!same_file(&input, &output))
            continue;
        if (same_file(&input, &standard))
            return fail(err, ERROR_USAGE, "%s is both input and standard output; use -o", path);
        if (!sink_can_replace(arena, request->output.path))
            return fail(err, ERROR_USAGE, "-o would write into %s while it is read; give -o the file's own name", path);
        if (options->part)
            return fail(err, ERROR_USAGE, "--part would replace the input %s with one part; write it elsewhere", path);
        if (request->input.format && !format_is_text(request->input.format) && writes_unasked_text)
            return fail(err, ERROR_USAGE, "-o would replace the binary input %s with text; %s", path,
                        request->output.count
                            ? "write the count elsewhere"
                            : arena_printf(arena, "say --to %s, or --to csv", request->input.format->name));
        if (request->output.count)
            return fail(err, ERROR_USAGE, "-o would replace the input %s with a count; write the count elsewhere",
                        path);
    }
    return true;
}

static bool is_among(Arena *arena, const Identity *file, NameList inputs)
{
    for (size_t i = 0; i < inputs.count; i++) {
        Identity input = identify(arena, inputs.names[i], STDIN_FILENO);
        if (same_file(&input, file))
            return true;
    }
    return false;
}

ReplacedInput find_replaced_input(Arena *arena, const Request *request)
{
    if (path_is_standard(request->output.path))
        return (ReplacedInput){0};
    Identity output = identify(arena, request->output.path, STDOUT_FILENO);
    bool exists = is_among(arena, &output, request->input.paths);
    for (size_t i = 0; i < request->input.member_count; i++)
        exists |= is_among(arena, &output, request->input.members[i].paths);
    return (ReplacedInput){exists, output.status};
}

static bool same_time(struct timespec a, struct timespec b)
{
    return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

bool check_input_unchanged(const ReplacedInput *input, const Sink *sink, Error *err)
{
    const struct stat *before = &input->status;
    struct stat now;
    if (!input->exists || (sink->target && stat(sink->target, &now) == 0 && now.st_dev == before->st_dev &&
                           now.st_ino == before->st_ino && now.st_size == before->st_size &&
                           same_time(now.st_mtim, before->st_mtim) && same_time(now.st_ctim, before->st_ctim)))
        return true;
    return fail(err, ERROR_SYSTEM,
                "%s: the file changed while seam ran, so it was not replaced; run the command again once nothing else "
                "writes to it",
                sink->name);
}
