/* cuda/api.h: the CUDA driver and NVRTC, loaded on first use and kept until the process ends. */
#pragma once

#include "base/error.h"

#include <cuda.h>
#include <nvrtc.h>

/* CUDA 13 names a second version of this, which early drivers for CUDA 12 lack. Every driver has the first. */
#ifdef cuEventElapsedTime
#undef cuEventElapsedTime
CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end);
#endif

/* cuda.h turns many of these names into versioned ones (cuMemAlloc_v2), here and wherever they are used. */
/* clang-format off */
#define DRIVER_FUNCTIONS(X) \
    X(cuInit) X(cuDriverGetVersion) X(cuGetErrorString) \
    X(cuDeviceGetCount) X(cuDeviceGet) X(cuDeviceGetName) X(cuDeviceGetAttribute) X(cuDeviceTotalMem) \
    X(cuDevicePrimaryCtxRetain) X(cuDevicePrimaryCtxSetFlags) X(cuCtxSetCurrent) \
    X(cuModuleLoadData) X(cuModuleUnload) X(cuModuleGetFunction) X(cuLaunchKernel) \
    X(cuMemAlloc) X(cuMemFree) X(cuMemAllocHost) X(cuMemFreeHost) \
    X(cuMemcpyHtoDAsync) X(cuMemcpyDtoHAsync) X(cuMemcpyDtoDAsync) X(cuMemsetD8Async) \
    X(cuStreamCreate) X(cuStreamDestroy) X(cuStreamSynchronize) \
    X(cuEventCreate) X(cuEventDestroy) X(cuEventRecord) X(cuEventElapsedTime)

#define NVRTC_FUNCTIONS(X) \
    X(nvrtcVersion) X(nvrtcCreateProgram) X(nvrtcCompileProgram) X(nvrtcDestroyProgram) X(nvrtcGetErrorString) \
    X(nvrtcGetProgramLogSize) X(nvrtcGetProgramLog) X(nvrtcGetCUBINSize) X(nvrtcGetCUBIN)
/* clang-format on */

#define FUNCTION_POINTER(name) __typeof__(name) *name;

typedef struct {
    DRIVER_FUNCTIONS(FUNCTION_POINTER)
} Driver;

typedef struct {
    NVRTC_FUNCTIONS(FUNCTION_POINTER)
} Nvrtc;

/* Good once the matching call below has succeeded. Make those calls from the main thread. */
extern Driver driver;
extern Nvrtc nvrtc;

/* The newest CUDA whose code the driver runs, such as 13. Until the driver is loaded, that of the build. */
extern int driver_major;

MUST_CHECK bool driver_load(Error *err);
MUST_CHECK bool nvrtc_load(Error *err);

MUST_CHECK bool driver_check(CUresult result, const char *function, Error *err);

/* CUDA(err, cuInit, 0) is true if the call succeeds, and otherwise names it in `err`. */
#define CUDA(err, function, ...) driver_check(driver.function(__VA_ARGS__), #function, err)
