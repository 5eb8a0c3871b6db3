#include "cuda/api.h"

#include "base/arena.h"
#include "base/symbols.h"

Driver driver;
Nvrtc nvrtc;
int driver_version = CUDA_VERSION;

#define TEXT_OF(name) #name
#define DRIVER_SYMBOL(name) {TEXT_OF(name), (void **)&driver.name},
#define NVRTC_SYMBOL(name) {TEXT_OF(name), (void **)&nvrtc.name},

bool driver_load(Error *err)
{
    static const Symbol symbols[] = {DRIVER_FUNCTIONS(DRIVER_SYMBOL)};
    if (!find_symbols(dlopen("libcuda.so.1", RTLD_NOW), symbols, COUNT_OF(symbols)))
        return fail(err, ERROR_SYSTEM, "no usable NVIDIA driver: %s", dlerror());
    if (!CUDA(err, cuInit, 0) || !CUDA(err, cuDriverGetVersion, &driver_version))
        return false;
    int major = driver_version / 1000;
    return major >= OLDEST_CUDA ||
           fail(err, ERROR_SYSTEM, "the NVIDIA driver is for CUDA %d; install one for CUDA %d or later", major,
                OLDEST_CUDA);
}

bool nvrtc_bind(void *library)
{
    static const Symbol symbols[] = {NVRTC_FUNCTIONS(NVRTC_SYMBOL)};
    return find_symbols(library, symbols, COUNT_OF(symbols));
}

bool driver_check(CUresult result, const char *function, Error *err)
{
    if (result == CUDA_SUCCESS)
        return true;
    const char *reason = NULL;
    driver.cuGetErrorString(result, &reason);
    return fail(err, ERROR_SYSTEM, "%s: %s (CUDA error %d)", function, reason ? reason : "unknown failure",
                (int)result);
}
