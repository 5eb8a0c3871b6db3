/* io/compression/background.h: runs a regular file's decompressor on a thread of its own, ahead of the reader.
 *
 *     speculation pool -> decompressor -> block queue -> reader
 *
 * The decompressor skips over the input of each speculation that it arrives at, and does the rest itself. So a file of
 * many members is decompressed in parallel, and any file gives the bytes and the errors that it gives on one thread.
 * Only a corrupt zstd frame may give more or fewer bytes before its error: libzstd drops those of the call that fails.
 */
#pragma once

#include "io/compression/block_queue.h"
#include "io/compression/decompressor.h"

typedef struct Background {
    BlockQueue blocks;    /* its positions count the decompressed bytes, and its progress those of the file */
    Filter *decompressor; /* its `failure` may be read once `blocks` has ended */
    ArchiveFile file;
    unsigned threads;
    pthread_t thread;
} Background;

/* Borrows a decompressor, and goes on from where it is. NULL if memory or threads are short. */
Background *background_start(Filter *decompressor, ArchiveFile file, unsigned threads);

/* Waits until all ranges of its blocks are released. */
void background_close(Background *background);
