#include "job/read_ahead.h"

#include "io/path.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_BYTES = 1 << 30,
    STEP_BYTES = 128 << 10, /* Linux cuts a longer request short, unless the disk is tuned for more */
};

/* Asks the kernel to cache up to `budget` bytes of a regular file, and returns what is left of `budget`. Other files
 * are not opened, since that would disturb a named pipe's writer. */
static off_t ask_for_file(const ReadAhead *ahead, const char *path, off_t budget)
{
    struct stat status;
    bool is_regular = !path_is_standard(path) && stat(path, &status) == 0 && S_ISREG(status.st_mode);
    int fd = is_regular ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return budget;
    for (off_t at = 0; at < status.st_size && budget > 0 && !ahead->stopping; at += STEP_BYTES, budget -= STEP_BYTES)
        posix_fadvise(fd, at, STEP_BYTES, POSIX_FADV_WILLNEED);
    close(fd);
    return budget;
}

static void *ask_for_files(void *context)
{
    ReadAhead *ahead = context;
    size_t inputs = reader_input_count(ahead->reader);
    for (size_t input = 0; input < inputs; input++) {
        const Source *source = &reader_input(ahead->reader, input)->source;
        off_t budget = (off_t)(MOST_BYTES / inputs);
        for (size_t file = 0; file < source->count && budget > 0 && !ahead->stopping; file++)
            budget = ask_for_file(ahead, source->paths[file], budget);
    }
    return NULL;
}

void read_ahead_start(ReadAhead *ahead, Reader *reader)
{
    *ahead = (ReadAhead){.reader = reader};
    ahead->is_started = reader->limits.limit == UINT64_MAX && !reader_input(reader, 0)->source.expected_bytes &&
                        pthread_create(&ahead->thread, NULL, ask_for_files, ahead) == 0;
}

void read_ahead_stop(ReadAhead *ahead)
{
    ahead->stopping = true;
    if (ahead->is_started)
        pthread_join(ahead->thread, NULL);
}
