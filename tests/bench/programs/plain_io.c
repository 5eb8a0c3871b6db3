/* plain_io INPUT OUTPUT BYTES_IN BYTES_OUT THREADS: the baseline, which reads and writes and does nothing else.
 * Each thread reads a block that fits its cache, then writes that block's share of the output. A pipe takes 1 thread.
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum { BLOCK_BYTES = 512 << 10, PIPE_BYTES = 1 << 20, MAX_THREADS = 1024 };

typedef struct {
    int fd;
    size_t size;
    size_t block; /* bytes in each turn */
} Side;

typedef struct {
    Side in, out;
    bool is_pipe;
    size_t turns;
    atomic_size_t next_turn;
} Copy;

static void read_block(const Copy *copy, size_t turn, char *buffer)
{
    const Side *in = &copy->in;
    for (size_t at = turn * in->block, end = MIN(at + in->block, in->size); at < end;) {
        ssize_t count = copy->is_pipe ? read(in->fd, buffer, end - at) : pread(in->fd, buffer, end - at, (off_t)at);
        if (count <= 0)
            errx(1, "cannot read byte %zu", at);
        at += (size_t)count;
    }
}

static void write_block(const Side *out, size_t turn, const char *buffer)
{
    for (size_t at = turn * out->block, end = MIN(at + out->block, out->size); at < end;) {
        ssize_t count = pwrite(out->fd, buffer, end - at, (off_t)at);
        if (count <= 0)
            err(1, "cannot write byte %zu", at);
        at += (size_t)count;
    }
}

static void *take_turns(void *argument)
{
    Copy *copy = argument;
    size_t size = MAX(copy->in.block, copy->out.block) + 1;
    char *buffer = malloc(size);
    if (!buffer)
        errx(1, "out of memory");
    memset(buffer, 'x', size);
    for (size_t turn; (turn = atomic_fetch_add(&copy->next_turn, 1)) < copy->turns;) {
        read_block(copy, turn, buffer);
        write_block(&copy->out, turn, buffer);
    }
    free(buffer);
    return NULL;
}

/* Blocks are whole pages, since a write that shares a page with another is slower. */
static Side side_of(int fd, size_t size, size_t turns)
{
    return (Side){fd, size, roundup(howmany(size, turns), (size_t)getpagesize())};
}

int main(int argc, char **argv)
{
    size_t thread_count = argc == 6 ? strtoull(argv[5], NULL, 10) : 0;
    if (!thread_count || thread_count > MAX_THREADS)
        errx(2, "usage: plain_io INPUT OUTPUT BYTES_IN BYTES_OUT THREADS");
    size_t bytes_in = strtoull(argv[3], NULL, 10), bytes_out = strtoull(argv[4], NULL, 10);
    size_t turns = MAX(bytes_in, bytes_out) / BLOCK_BYTES + 1;
    int in = open(argv[1], O_RDONLY), out = open(argv[2], O_WRONLY | O_CREAT | O_EXCL, 0666);
    if (in < 0 || out < 0)
        err(1, "%s", argv[in < 0 ? 1 : 2]);
    fcntl(in, F_SETPIPE_SZ, PIPE_BYTES); /* a hint: it fails on all but pipes, harmlessly */
    Copy copy = {side_of(in, bytes_in, turns), side_of(out, bytes_out, turns), lseek(in, 0, SEEK_CUR) < 0, turns, 0};

    pthread_t threads[MAX_THREADS];
    for (size_t i = 1; i < thread_count; i++)
        if (pthread_create(&threads[i], NULL, take_turns, &copy) != 0)
            errx(1, "cannot start a thread");
    take_turns(&copy);
    for (size_t i = 1; i < thread_count; i++)
        pthread_join(threads[i], NULL);
    return close(out) != 0;
}
