/* -s: finds the text of a schema. */
#include "schema/syntax/builtin_layouts.h"
#include "schema/syntax/schema.h"
#include "schema/syntax/schema_json.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_SCHEMA_BYTES = 64 << 20 };

static bool fail_too_long(Error *err)
{
    return fail(err, ERROR_USAGE, "the file passes the limit of %d MiB for a schema", MAX_SCHEMA_BYTES >> 20);
}

/* Reads to the end, since a pipe has no size, and adds a NUL. The caller frees `*text`, even on failure. */
static bool read_all(FILE *file, char **text, size_t *length, Error *err)
{
    for (size_t limit = 4096; limit <= MAX_SCHEMA_BYTES; limit *= 2) {
        char *grown = realloc(*text, limit + 1);
        if (!grown)
            return fail_no_memory(err);
        *text = grown;
        *length += fread(grown + *length, 1, limit + 1 - *length, file);
        if (ferror(file))
            return fail(err, ERROR_SYSTEM, "%s", strerror(errno));
        if (*length <= limit) {
            grown[*length] = '\0';
            return true;
        }
    }
    return fail_too_long(err);
}

static bool load_file(Arena *arena, const char *path, NameList formats, Layout *layout, Error *err)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return fail(err, ERROR_USAGE, "%s", strerror(errno));
    char *text = NULL;
    size_t length = 0;
    bool ok = read_all(file, &text, &length, err) && schema_from_json(arena, text, length, formats, layout, err);
    free(text);
    fclose(file);
    return ok;
}

/* `why_no_file` is the errno that ruled out a file of that name. */
static bool load_builtin(Arena *arena, const char *name, int why_no_file, NameList formats, Layout *layout, Error *err)
{
    for (size_t i = 0; i < builtin_layout_count; i++)
        if (strcmp(builtin_layouts[i].name, name) == 0)
            return schema_from_json(arena, builtin_layouts[i].json, strlen(builtin_layouts[i].json), formats, layout,
                                    err);
    error_set(err, ERROR_USAGE, "%s; the built-in layouts are", strerror(why_no_file));
    for (size_t i = 0; i < builtin_layout_count; i++)
        error_append(err, "%s %s", i ? "," : "", builtin_layouts[i].name);
    return false;
}

static bool load(Arena *arena, const char *name, NameList formats, Layout *layout, Error *err)
{
    struct stat status;
    if (stat(name, &status) != 0)
        return load_builtin(arena, name, errno, formats, layout, err);
    if (S_ISDIR(status.st_mode))
        return load_builtin(arena, name, EISDIR, formats, layout, err);
    if (status.st_size > MAX_SCHEMA_BYTES)
        return fail_too_long(err);
    return load_file(arena, name, formats, layout, err);
}

/* Whether the path can start a one-line message as it is, and leave space for the rest. */
static bool is_plain_path(const char *path)
{
    size_t length = 0;
    while ((unsigned char)path[length] >= ' ')
        length++;
    return !path[length] && length > 0 && length < 1024;
}

bool schema_load(Arena *arena, const char *name, NameList formats, Layout *layout, Error *err)
{
    if (load(arena, name, formats, layout, err))
        return true;
    Excerpt escaped = quoted(name);
    error_prepend(err, "%s: ", is_plain_path(name) ? name : escaped.text);
    return false;
}
