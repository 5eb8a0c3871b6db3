/* An entry is the value, the key, and the checksum of the value. */
#include "cuda/code/cache.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

enum { MAX_ENTRY_BYTES = 256 << 20 };

/* 64-bit FNV-1a. Keys that collide only evict one another. */
static U64 checksum(const void *bytes, size_t size)
{
    U64 sum = 0xCBF29CE484222325;
    for (size_t i = 0; i < size; i++)
        sum = (sum ^ ((const U8 *)bytes)[i]) * 0x100000001B3;
    return sum;
}

static char *entry_path(Arena *arena, const char *key)
{
    static const char *const folders[][2] = {
        {"SEAM_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "/seam"}, {"HOME", "/.cache/seam"}};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        const char *folder = getenv(folders[i][0]);
        if (folder && *folder)
            return arena_printf(arena, "%s%s/%016" PRIx64 ".kernel", folder, folders[i][1], checksum(key, strlen(key)));
    }
    return NULL;
}

STRING cache_find(Arena *arena, const char *key)
{
    const char *path = entry_path(arena, key);
    int fd = path ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1; /* a pipe of that name must not block */
    if (fd < 0)
        return (STRING){0};
    struct stat status;
    size_t size = fstat(fd, &status) == 0 && status.st_size <= MAX_ENTRY_BYTES ? (size_t)status.st_size : 0;
    U8 *entry = arena_alloc(arena, size, 1);
    size_t key_size = strlen(key);
    bool whole = size > key_size + sizeof(U64) && read(fd, entry, size) == (ssize_t)size;
    close(fd);
    if (!whole)
        return (STRING){0};
    STRING value = {entry, size - key_size - sizeof(U64)};
    U64 sum = checksum(value.bytes, value.length);
    bool good =
        memcmp(entry + value.length, key, key_size) == 0 && memcmp(entry + size - sizeof sum, &sum, sizeof sum) == 0;
    return good ? value : (STRING){0};
}

static void make_folders(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
}

void cache_store(Arena *arena, const char *key, STRING value)
{
    char *path = entry_path(arena, key);
    if (!path)
        return;
    make_folders(path);
    char *temporary = arena_printf(arena, "%s.XXXXXX", path);
    int fd = mkstemp(temporary);
    if (fd < 0)
        return;
    U64 sum = checksum(value.bytes, value.length);
    struct iovec parts[] = {{(void *)value.bytes, value.length}, {(void *)key, strlen(key)}, {&sum, sizeof sum}};
    bool written = writev(fd, parts, COUNT_OF(parts)) == (ssize_t)(value.length + strlen(key) + sizeof sum);
    if (close(fd) != 0 || !written || rename(temporary, path) != 0)
        unlink(temporary);
}
