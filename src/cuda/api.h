/* cuda/api.h: the CUDA driver and NVRTC, loaded on first use and kept until the process ends. */
#pragma once

#include "base/error.h"

#include <cuda.h>
#include <nvrtc.h>

/* CUDA 13 maps cuEventElapsedTime to a second version, which early drivers for CUDA 12 lack. Every driver has the
 * original. */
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
    X(cuEventCreate) X(cuEventDestroy) X(cuEventRecord) X(cuEventSynchronize) X(cuEventElapsedTime)

#define NVRTC_FUNCTIONS(X) \
    X(nvrtcVersion) X(nvrtcCreateProgram) X(nvrtcCompileProgram) X(nvrtcDestroyProgram) X(nvrtcGetErrorString) \
    X(nvrtcGetProgramLogSize) X(nvrtcGetProgramLog) X(nvrtcGetCUBINSize) X(nvrtcGetCUBIN) \
    X(nvrtcGetPTXSize) X(nvrtcGetPTX) X(nvrtcGetNumSupportedArchs) X(nvrtcGetSupportedArchs)
/* clang-format on */

#define FUNCTION_POINTER(name) __typeof__(name) *name;

typedef struct {
    DRIVER_FUNCTIONS(FUNCTION_POINTER)
} Driver;

typedef struct {
    NVRTC_FUNCTIONS(FUNCTION_POINTER)
} Nvrtc;

/* The driver's functions; valid once `driver_load` has succeeded. */
extern Driver driver;

/* NVRTC's functions; valid once `nvrtc_bind` has succeeded. */
extern Nvrtc nvrtc;

enum { OLDEST_CUDA = 12 }; /* the major version of the oldest driver and NVRTC that seam uses */

/* The version of CUDA that the driver is for, such as 12060 for 12.6. Until the driver is loaded, the version that seam
 * was built with. */
extern int driver_version;

/* Loads and initialises the driver. One thread at a time may call it. */
MUST_CHECK bool driver_load(Error *err);

/* Points `nvrtc` at the functions of `library`, a result of dlopen. False if that is NULL, or lacks a function. */
bool nvrtc_bind(void *library);

MUST_CHECK bool driver_check(CUresult result, const char *function, Error *err);

/* CUDA(err, cuInit, 0) is true if the call succeeds, and otherwise names it in `err`. */
#define CUDA(err, function, ...) driver_check(driver.function(__VA_ARGS__), #function, err)
