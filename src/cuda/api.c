#include "cuda/api.h"

#include "base/arena.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { OLDEST_MAJOR = 12 };

Driver driver;
Nvrtc nvrtc;
int driver_major = CUDA_VERSION / 1000;

typedef struct {
    const char *name;
    void **pointer;
} Symbol;

#define TEXT_OF(name) #name
#define DRIVER_SYMBOL(name) {TEXT_OF(name), (void **)&driver.name},
#define NVRTC_SYMBOL(name) {TEXT_OF(name), (void **)&nvrtc.name},

static bool find_symbols(void *library, const Symbol *symbols, size_t count)
{
    size_t found = 0;
    while (library && found < count && (*symbols[found].pointer = dlsym(library, symbols[found].name)))
        found++;
    return found == count;
}

bool driver_load(Error *err)
{
    static const Symbol symbols[] = {DRIVER_FUNCTIONS(DRIVER_SYMBOL)};
    int version;
    if (!find_symbols(dlopen("libcuda.so.1", RTLD_NOW), symbols, COUNT_OF(symbols)))
        return fail(err, ERROR_SYSTEM, "no usable NVIDIA driver: %s", dlerror());
    if (!CUDA(err, cuInit, 0) || !CUDA(err, cuDriverGetVersion, &version))
        return false;
    driver_major = version / 1000;
    return driver_major >= OLDEST_MAJOR ||
           fail(err, ERROR_SYSTEM, "the NVIDIA driver is for CUDA %d; install one for CUDA %d or later", driver_major,
                OLDEST_MAJOR);
}

/* Loads from `toolkit` + `folder` the newest NVRTC whose code the driver can run. If both are empty, the dynamic loader
 * searches its own path. */
static bool load_nvrtc_from(const char *toolkit, const char *folder)
{
    static const Symbol symbols[] = {NVRTC_FUNCTIONS(NVRTC_SYMBOL)};
    char path[PATH_MAX];
    for (int major = driver_major, minor; major >= OLDEST_MAJOR; major--) {
        snprintf(path, sizeof path, "%s%slibnvrtc.so.%d", toolkit, folder, major);
        if (!find_symbols(dlopen(path, RTLD_NOW), symbols, COUNT_OF(symbols)))
            continue;
        /* NVRTC opens libnvrtc-builtins by name alone. Outside the loader's path, that works only if the library is
         * open already. */
        nvrtc.nvrtcVersion(&major, &minor);
        snprintf(path, sizeof path, "%s%slibnvrtc-builtins.so.%d.%d", toolkit, folder, major, minor);
        (void)dlopen(path, RTLD_NOW);
        return true;
    }
    return false;
}

static bool load_nvrtc_of(const char *toolkit)
{
    return toolkit && *toolkit && (load_nvrtc_from(toolkit, "/lib64/") || load_nvrtc_from(toolkit, "/lib/"));
}

bool nvrtc_load(Error *err)
{
    return load_nvrtc_of(getenv("CUDA_HOME")) || load_nvrtc_of(getenv("CUDA_PATH")) || load_nvrtc_from("", "") ||
           load_nvrtc_of(CUDA_HOME) || load_nvrtc_of("/usr/local/cuda") ||
           fail(err, ERROR_SYSTEM,
                "NVRTC, the CUDA Toolkit's compiler library, was not found for this driver (CUDA %d.0 to %d.x); "
                "install it, or set CUDA_HOME to its toolkit",
                OLDEST_MAJOR, driver_major);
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
