/* io/path.h: what a file's name stands for, and says about it. */
#pragma once

#include "base/arena.h"

#include <string.h>
#include <strings.h>
#include <sys/stat.h>

/* No name at all, or "-". */
static inline bool path_is_standard(const char *path)
{
    return !path || strcmp(path, "-") == 0;
}

static inline bool path_stat(const char *path, int standard_fd, struct stat *status)
{
    return (path_is_standard(path) ? fstat(standard_fd, status) : stat(path, status)) == 0;
}

/* Whether the first `length` bytes of `path` end in `extension`, in any letter case. */
static inline bool path_ends_in(const char *path, size_t length, const char *extension)
{
    size_t own = strlen(extension);
    return length >= own && strncasecmp(path + length - own, extension, own) == 0;
}

typedef enum { COMPRESSION_NONE, COMPRESSION_GZIP, COMPRESSION_ZSTD } Compression;

static inline Compression path_compression(const char *path)
{
    size_t length = path ? strlen(path) : 0;
    return path_ends_in(path, length, ".gz")    ? COMPRESSION_GZIP
           : path_ends_in(path, length, ".zst") ? COMPRESSION_ZSTD
                                                : COMPRESSION_NONE;
}

/* The name's length without .gz or .zst. */
static inline size_t path_plain_length(const char *path)
{
    return path_compression(path) ? (size_t)(strrchr(path, '.') - path) : strlen(path);
}

/* The length of `path` up to and including its last slash. */
int path_folder_length(const char *path);

/* The folder that holds `path`, as a path that can be opened. */
const char *path_folder(Arena *arena, const char *path);

/* Follows `path` to where it leads, which need not exist yet. False if it stops at a link in /proc to a file that is
 * open already, as /dev/stdout does: replacing that file would cut off whoever has it open. */
bool path_follow_links(Arena *arena, const char **path);

/* The descriptor of this process that a link in /proc stands for, or -1. */
int path_own_descriptor(Arena *arena, const char *link);
