/* cuda/transfers.h: a runner's device memory, and the copies to and from it, queued on the runner's stream. */
#pragma once

#include "cuda/csv_tables.h"
#include "cuda/runner.h"

typedef struct {
    CUdeviceptr address;
    size_t capacity;
} DeviceBuffer;

/* What the kernels report to the host. It lies in pinned memory, so that queueing a copy to it does not block. */
typedef struct {
    Status status;
    TextSummary summary;
} Reports;

enum { PIECE_BYTES = 1 << 20, RING_PIECES = 3 };

/* Pinned pieces that take turns to carry text to the device. They are few and small, and so stay in the host's cache.
 */
typedef struct {
    Buffer pieces;
    CUevent sent[RING_PIECES]; /* for each piece: its last copy to the device has ended */
} FeedRing;

typedef struct {
    Runner base;
    const LoadedProgram *loaded;
    const Stage *stage; /* for a sequencer's runner: what its kernels compute; else NULL */
    CUstream stream;
    DeviceBuffer buffers[REGION_COUNT];
    Launch launch;                     /* the argument of the program's kernels */
    const void *on_host[REGION_COUNT]; /* where each region was filled from */
    Buffer taken;                      /* the incoming carries, with their STRINGs pointed at the device */
    Buffer given; /* the outgoing carries; pinned, so that kernels can write a single carry straight here */
    Reports *reports;
    FeedRing ring;
    size_t absent_text;   /* of the slice */
    size_t rows_expected; /* rows that the regions for parsing have room for */
    DeviceBuffer copy;    /* for benchmarks: where the timed copy of the records goes */
    CUevent marks[3];     /* for benchmarks: before the copy, between it and the kernels, and after them */
} CudaRunner;

/* Makes the buffer hold at least `size` bytes. If it must grow, its contents are lost. */
MUST_CHECK bool device_reserve(DeviceBuffer *buffer, size_t size, Error *err);

/* Makes a region's buffer hold at least `size` bytes, and keeps its first `kept` bytes. */
MUST_CHECK bool device_grow(CudaRunner *runner, int region, size_t size, size_t kept, Error *err);

/* Gives the kernels a region of `size` bytes, filled from `bytes` unless that is NULL. */
MUST_CHECK bool provide_region(CudaRunner *runner, int region, const void *bytes, size_t size, Error *err);

/* Uploads the slice's records, and its text if `with_text`, but not what the runner has from parsing them. Also makes
 * room for the results. */
MUST_CHECK bool upload_rows(CudaRunner *runner, const Slice *slice, size_t stride, bool with_text, Error *err);

/* Does `upload_rows`, and makes room for all else that the program needs. */
MUST_CHECK bool upload_slice(CudaRunner *runner, const Slice *slice, bool with_text, Error *err);

/* A Device's `fetch_text`. */
bool download_text(Runner *self, size_t first, size_t end, uint8_t *text, Error *err);

/* Waits for the carry from the slice before, and uploads it. */
MUST_CHECK bool upload_carry(CudaRunner *runner, CarryExchange *exchange, Error *err);

/* Waits for the kernels, and then gives their carry to the exchange. */
MUST_CHECK bool download_carry(CudaRunner *runner, CarryExchange *exchange, Error *err);

/* The row of the device's results that is row 0 of the host's outputs. */
size_t first_result(const CudaRunner *runner);

/* Copies `rows` rows of each output from the host to the device's results. */
MUST_CHECK bool upload_outputs(CudaRunner *runner, size_t rows, void *const *outputs, Error *err);

/* Copies `rows` rows of each output from the device's results to the host. */
MUST_CHECK bool download_outputs(CudaRunner *runner, size_t rows, void *const *outputs, Error *err);

/* Resets the status to say that no check has failed. */
MUST_CHECK bool clear_status(CudaRunner *runner, Error *err);

/* Waits for all queued work. With `wanted`, also fetches the kernels' status, and fails if --checked found an access
 * out of range. */
MUST_CHECK bool await_status(CudaRunner *runner, bool wanted, Error *err);

/* Makes a STRING from the device point into the host's copy of its text. `context` is the runner. */
void point_at_host(STRING *text, void *context);
