#include "io/path.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_SYMLINKS = 40 };

int path_folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash - path) + 1 : 0;
}

const char *path_folder(Arena *arena, const char *path)
{
    return arena_printf(arena, "%.*s.", path_folder_length(path), path);
}

bool path_follow_links(Arena *arena, const char **path)
{
    char link[PATH_MAX], folder[PATH_MAX];
    ssize_t length;
    for (int hops = 0; hops < MAX_SYMLINKS && (length = readlink(*path, link, sizeof link)) > 0; hops++) {
        if (realpath(path_folder(arena, *path), folder) && !strncmp(folder, "/proc/", 6))
            return false;
        *path =
            arena_printf(arena, "%.*s%.*s", link[0] == '/' ? 0 : path_folder_length(*path), *path, (int)length, link);
    }
    return true;
}

int path_own_descriptor(Arena *arena, const char *link)
{
    char folder[PATH_MAX], own[PATH_MAX];
    bool is_own = realpath(path_folder(arena, link), folder) && realpath("/proc/self/fd", own) && !strcmp(folder, own);
    return is_own ? (int)strtol(link + path_folder_length(link), NULL, 10) : -1;
}
