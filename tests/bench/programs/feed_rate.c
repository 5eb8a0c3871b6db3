/* feed_rate THREADS FILE...: prints the seconds in which the files reach the GPU, which does nothing with them.
 * Each thread reads into a ring of three pinned pieces, the fastest way that is known for files in the page cache.
 */
#include "base/clock.h"
#include "cuda/api.h"

#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { PIECE_BYTES = 1 << 20, RING_PIECES = 3, PIECES_PER_TURN = 16, MAX_THREADS = 64, MAX_FILES = 64 };

#define MUST(function, ...) (driver.function(__VA_ARGS__) == CUDA_SUCCESS ? (void)0 : errx(1, #function " failed"))

typedef struct {
    int fd;
    atomic_long next; /* the offset of the next turn */
} File;

typedef struct {
    pthread_t thread;
    CUstream stream;
    CUevent sent[RING_PIECES];
    char *ring;
    CUdeviceptr target;
    size_t pieces; /* sent so far */
} Feeder;

static CUcontext context;
static File files[MAX_FILES];
static int file_count;

/* False at the end of the file. */
static bool send_piece(Feeder *feeder, int fd, off_t offset)
{
    size_t slot = feeder->pieces++ % RING_PIECES;
    char *piece = feeder->ring + slot * PIECE_BYTES;
    MUST(cuEventSynchronize, feeder->sent[slot]);
    ssize_t size = pread(fd, piece, PIECE_BYTES, offset);
    if (size < 0)
        err(1, "cannot read");
    MUST(cuMemcpyHtoDAsync, feeder->target + slot * PIECE_BYTES, piece, (size_t)size, feeder->stream);
    MUST(cuEventRecord, feeder->sent[slot], feeder->stream);
    return size == PIECE_BYTES;
}

static void *feed(void *argument)
{
    Feeder *feeder = argument;
    MUST(cuCtxSetCurrent, context);
    for (File *file = files; file < files + file_count; file++) {
        for (bool has_more = true; has_more;) {
            off_t start = atomic_fetch_add(&file->next, (long)PIECES_PER_TURN * PIECE_BYTES);
            for (off_t piece = 0; piece < PIECES_PER_TURN && has_more; piece++)
                has_more = send_piece(feeder, file->fd, start + piece * PIECE_BYTES);
        }
    }
    MUST(cuStreamSynchronize, feeder->stream);
    return NULL;
}

static void open_feeder(Feeder *feeder)
{
    MUST(cuStreamCreate, &feeder->stream, CU_STREAM_NON_BLOCKING);
    MUST(cuMemAllocHost, (void **)&feeder->ring, (size_t)RING_PIECES * PIECE_BYTES);
    MUST(cuMemAlloc, &feeder->target, (size_t)RING_PIECES * PIECE_BYTES);
    for (size_t i = 0; i < RING_PIECES; i++)
        MUST(cuEventCreate, &feeder->sent[i], CU_EVENT_DISABLE_TIMING);
}

int main(int argc, char **argv)
{
    static Feeder feeders[MAX_THREADS];
    long threads = argc > 2 ? strtol(argv[1], NULL, 10) : 0;
    file_count = argc - 2;
    if (threads < 1 || threads > MAX_THREADS || file_count > MAX_FILES)
        errx(2, "usage: feed_rate THREADS FILE...");
    for (int i = 0; i < file_count; i++)
        if ((files[i].fd = open(argv[2 + i], O_RDONLY)) < 0)
            err(1, "%s", argv[2 + i]);
    Error error = {0};
    CUdevice device;
    if (!driver_load(&error))
        errx(1, "%s", error.message);
    MUST(cuDeviceGet, &device, 0);
    MUST(cuDevicePrimaryCtxSetFlags, device, CU_CTX_SCHED_YIELD);
    MUST(cuDevicePrimaryCtxRetain, &context, device);
    MUST(cuCtxSetCurrent, context);
    for (long i = 0; i < threads; i++)
        open_feeder(&feeders[i]);
    double start = clock_seconds();
    for (long i = 0; i < threads; i++)
        if (pthread_create(&feeders[i].thread, NULL, feed, &feeders[i]) != 0)
            errx(1, "cannot start a thread");
    for (long i = 0; i < threads; i++)
        pthread_join(feeders[i].thread, NULL);
    printf("%f\n", clock_seconds() - start);
    return 0;
}
