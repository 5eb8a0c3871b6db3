/* cuda/transfers.h: a runner's device memory, and the copies to and from it. They are queued on its stream. */
#pragma once

#include "cuda/csv_tables.h"
#include "cuda/runner.h"

typedef struct {
    CUdeviceptr address;
    size_t capacity;
} DeviceBuffer;

/* What the host waits to hear. It is pinned, so that asking for it does not itself wait. */
typedef struct {
    Status status;
    TextSummary summary;
} Reports;

typedef struct {
    Runner base;
    const LoadedProgram *loaded;
    CUstream stream;
    DeviceBuffer buffers[REGION_COUNT];
    Launch launch;
    const void *on_host[REGION_COUNT]; /* where each region was filled from */
    Buffer taken, given; /* the carries; kernels write a single one straight to `given`, which is pinned */
    Reports *reports;
    size_t rows_expected; /* by the memory for parsing */
    DeviceBuffer copy;    /* these are for trials alone */
    CUevent marks[3];
} CudaRunner;

/* Drops the contents. */
MUST_CHECK bool device_reserve(DeviceBuffer *buffer, size_t size, Error *err);

/* Gives the kernel `size` bytes, filled from `bytes` unless that is NULL. */
MUST_CHECK bool provide_region(CudaRunner *runner, int region, const void *bytes, size_t size, Error *err);

/* Leaves out what the runner has from parsing the slice. Also sizes the results. */
MUST_CHECK bool upload_rows(CudaRunner *runner, const Slice *slice, size_t stride, bool with_text, Error *err);

/* That, and sizes all other memory for the program. */
MUST_CHECK bool upload_slice(CudaRunner *runner, const Slice *slice, bool with_text, Error *err);

/* Waits for the relay. */
MUST_CHECK bool upload_carry(CudaRunner *runner, CarryExchange *exchange, Error *err);

/* Waits for the kernels, and then gives their carry to the relay. */
MUST_CHECK bool download_carry(CudaRunner *runner, CarryExchange *exchange, Error *err);

/* The row of the results that is the first of the outputs. */
size_t first_result(const CudaRunner *runner);

MUST_CHECK bool upload_outputs(CudaRunner *runner, size_t rows, void *const *outputs, Error *err);
MUST_CHECK bool download_outputs(CudaRunner *runner, size_t rows, void *const *outputs, Error *err);

MUST_CHECK bool clear_status(CudaRunner *runner, Error *err);

/* Waits for all that is under way, and for the status if it is `wanted`. Fails if that has a violation. */
MUST_CHECK bool await_status(CudaRunner *runner, bool wanted, Error *err);

/* Makes a STRING from the device point into the host's copy of its text. `context` is the runner. */
void point_at_host(STRING *text, void *context);
