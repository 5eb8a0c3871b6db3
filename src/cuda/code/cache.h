/* cuda/code/cache.h: compiled kernels on disk, in $SEAM_CACHE_DIR, $XDG_CACHE_HOME/seam or ~/.cache/seam.
 *
 * An entry holds its whole key and a checksum, and appears by rename. So processes may share the folder, and a folder
 * that is damaged, full or read-only only means compiling again: neither call can fail.
 */
#pragma once

#include "base/arena.h"
#include "kernels/value/values.h"

/* The value stored under `key`, in the arena. Its `bytes` is NULL if there is no intact entry. */
STRING cache_find(Arena *arena, const char *key);

void cache_store(Arena *arena, const char *key, STRING value);
