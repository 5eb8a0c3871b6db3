/* io/permissions.h: hands the permissions of a file on to the file that will replace it. */
#pragma once

#include "base/arena.h"

#include <sys/stat.h>

/* Gives `fd`, which so far only its owner can use, the owner, group, mode and ACL of the file at `path`, whose status
 * is `old`. Where the group cannot be kept, rights are narrowed so that no one gains access. Fails, and sets errno, if
 * the ACL cannot be copied. */
MUST_CHECK bool permissions_copy(Arena *arena, const char *path, const struct stat *old, int fd);
