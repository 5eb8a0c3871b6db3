/* format/path.h: the file names that mean a standard stream. */
#pragma once

#include <stdbool.h>
#include <string.h>

/* No name at all, or "-". */
static inline bool path_is_standard(const char *path)
{
    return !path || strcmp(path, "-") == 0;
}
