/* cuda/transfers.h: a runner's device memory, and the copies to and from it. They are queued on its stream. */
#pragma once

#include "cuda/runner.h"
#include "launch.h"

typedef struct {
    CUdeviceptr address;
    size_t capacity;
} DeviceBuffer;

typedef struct {
    Runner base;
    const LoadedProgram *loaded;
    CUstream stream;
    DeviceBuffer buffers[REGION_COUNT];
    Launch launch;
    const void *on_host[REGION_COUNT]; /* where each region was filled from */
    Buffer carry;
    DeviceBuffer copy; /* these are for timing alone */
    CUevent marks[3];
} CudaRunner;

/* Drops the contents. */
MUST_CHECK bool device_reserve(DeviceBuffer *buffer, size_t size, Error *err);

/* Gives the kernel `size` bytes, filled from `bytes` unless that is NULL. */
MUST_CHECK bool provide_region(CudaRunner *runner, int region, const void *bytes, size_t size, Error *err);

/* Also sizes all other memory for the window. */
MUST_CHECK bool upload_window(CudaRunner *runner, const Window *window, Error *err);

/* Waits for the relay. */
MUST_CHECK bool upload_carry(CudaRunner *runner, Relay *relay, Error *err);

MUST_CHECK bool download_outputs(CudaRunner *runner, size_t first, size_t rows, void *const *outputs, Error *err);

/* Makes a STRING from the device point into the host's copy of its text. `context` is the runner. */
void point_at_host(STRING *text, void *context);
