#include "io/descriptor.h"

#include <errno.h>
#include <poll.h>
#include <stdint.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

bool descriptor_write(int fd, const void *bytes, size_t size, off_t offset)
{
    for (size_t done = 0; done < size;) {
        const uint8_t *rest = (const uint8_t *)bytes + done;
        ssize_t written =
            offset < 0 ? write(fd, rest, size - done) : pwrite(fd, rest, size - done, offset + (off_t)done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){fd, POLLOUT, 0}, 1, -1);
        else if (errno != EINTR)
            return false;
    }
    return true;
}

static ssize_t write_for_stream(void *fd, const char *bytes, size_t size)
{
    return descriptor_write((int)(intptr_t)fd, bytes, size, -1) ? (ssize_t)size : 0;
}

FILE *descriptor_open_stream(int fd, int buffering)
{
    void *cookie = (void *)(intptr_t)fd; // NOLINT(performance-no-int-to-ptr): the cookie is never dereferenced
    FILE *stream = fopencookie(cookie, "w", (cookie_io_functions_t){.write = write_for_stream});
    if (stream)
        setvbuf(stream, NULL, buffering, 0);
    return stream;
}

bool descriptor_check_free(const char *what, Error *err)
{
    int fd = eventfd(0, EFD_CLOEXEC);
    if (fd < 0)
        return fail(err, ERROR_SYSTEM, "cannot load %s: %s", what, strerror(errno));
    close(fd);
    return true;
}
