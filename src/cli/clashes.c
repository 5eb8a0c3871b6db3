/* Files that a command line names twice, in roles that cannot go together. */
#include "cli/options.h"

#include <sys/stat.h>
#include <unistd.h>

static bool is_standard(const char *path)
{
    return !path || strcmp(path, "-") == 0;
}

/* False unless it is a regular file with something in it to lose. */
static bool identify(const char *path, int standard_fd, struct stat *status)
{
    return (is_standard(path) ? fstat(standard_fd, status) : stat(path, status)) == 0 && S_ISREG(status->st_mode) &&
           status->st_size;
}

static bool overwrites(const char *output, const char *other, int standard_fd)
{
    struct stat a, b;
    return identify(output, STDOUT_FILENO, &a) && identify(other, standard_fd, &b) && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

bool options_check_files(const Options *options, Error *err)
{
    const Request *request = &options->request;
    const char *output = options->output, *schema = request->schema_out;
    if (schema && (strcmp(schema, output ? output : "-") == 0 || overwrites(schema, output, STDOUT_FILENO)))
        return fail(err, ERROR_USAGE, "--schema-out and the records would go to the same place");
    for (size_t i = 0; i < request->paths.count; i++) {
        const char *input = request->paths.names[i];
        if (schema && overwrites(schema, input, STDIN_FILENO))
            return fail(err, ERROR_USAGE, "--schema-out would replace the input %s", input);
        if (request->count && is_standard(output))
            continue;
        bool is_overwritten = overwrites(output, input, STDIN_FILENO);
        if (is_overwritten && is_standard(output))
            return fail(err, ERROR_USAGE, "%s is both input and standard output, and would never end; use -o", input);
        if (is_overwritten && request->from == FORMAT_BINARY && !request->to)
            return fail(err, ERROR_USAGE, "-o would replace the binary input %s with text; say --to bin, or --to csv",
                        input);
    }
    return true;
}
