/* format/path.h: what a file's name says about it. */
#pragma once

#include <stdbool.h>
#include <string.h>
#include <strings.h>

/* No name at all, or "-". */
static inline bool path_is_standard(const char *path)
{
    return !path || strcmp(path, "-") == 0;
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
