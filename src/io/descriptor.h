/* io/descriptor.h: file descriptors, which may run out, and whose writes may be cut short or refuse to wait. */
#pragma once

#include "base/error.h"

#include <stdio.h>
#include <sys/types.h>

/* Writes all the bytes at `offset`, or if that is negative, after the last write. Waits for a full pipe, even a
 * non-blocking one. A failure sets errno. */
MUST_CHECK bool descriptor_write(int fd, const void *bytes, size_t size, off_t offset);

/* Opens a stream that writes with `descriptor_write`, or returns NULL. `buffering` is a mode of setvbuf. */
FILE *descriptor_open_stream(int fd, int buffering);

/* Fails if no more files can be opened. Call it when a library that loads files fails, since iconv, newlocale and
 * dlopen would have the missing descriptor taken for a missing file. `what` names the thing to be loaded. */
MUST_CHECK bool descriptor_check_free(const char *what, Error *err);
