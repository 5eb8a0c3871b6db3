/* cuda/backend.h: the CUDA back end. The driver and NVRTC are loaded on first use, so seam runs without them. */
#pragma once

#include "program/backend.h"

enum { CUDA_LEAST_THREADS = 4 }; /* by default, so that some threads read and write while others wait for the device */

/* Sets the driver's variables that the user has not. Call it before any thread starts. */
void cuda_set_environment(void);

/* Starts GPU `device`, and meanwhile compiles `sources` side by side. That only saves time: the calls below start and
 * compile whatever they lack. */
MUST_CHECK bool cuda_start(Arena *arena, int device, const char *const *sources, size_t count, Error *err);

/* Starts GPU `device`, and compiles the program for it or finds it in the cache. A `checked` kernel tests the bounds of
 * every access. `text` may be NULL. Failures are ERROR_SYSTEM. */
MUST_CHECK bool cuda_backend_open(Arena *arena, const Program *program, const TextTables *text, int device,
                                  bool checked, Backend **backend, Error *err);

/* As `cuda_backend_open`, for a stage of windows or quantiles. If it sets `sequencer`, close that even after a failure.
 */
MUST_CHECK bool cuda_sequencer_open(Arena *arena, const Stage *stage, int device, bool checked, Sequencer **sequencer,
                                    Error *err);

/* Fails unless an open back end can start work, and has `bytes` of device memory free just now. */
MUST_CHECK bool cuda_backend_check_room(const Backend *backend, size_t bytes, Error *err);

typedef struct {
    const char *device;   /* its name, architecture and memory */
    const char *compiler; /* what compiles for it, or why nothing can */
} DeviceDescription;

/* Fails if there is no such device. */
MUST_CHECK bool cuda_describe_device(Arena *arena, int device, DeviceDescription *description, Error *err);
