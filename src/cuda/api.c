#include "cuda/api.h"

#include "base/arena.h"

#include <dlfcn.h>
#include <stdio.h>

Driver driver;
Nvrtc nvrtc;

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
    if (!find_symbols(dlopen("libcuda.so.1", RTLD_NOW), symbols, COUNT_OF(symbols)))
        return fail(err, ERROR_SYSTEM, "no usable NVIDIA driver: %s", dlerror());
    return CUDA(err, cuInit, 0);
}

bool nvrtc_load(Error *err)
{
    static const Symbol symbols[] = {NVRTC_FUNCTIONS(NVRTC_SYMBOL)};
    /* Toolkits are often outside the loader's path, so the one that seam was built with is tried too. */
    static const char folder[] = CUDA_HOME "/lib64/";
    char path[sizeof folder + sizeof "libnvrtc.so.999"];
    snprintf(path, sizeof path, "%slibnvrtc.so.%d", folder, CUDA_VERSION / 1000);
    void *library = dlopen(path + sizeof folder - 1, RTLD_NOW);
    return find_symbols(library ? library : dlopen(path, RTLD_NOW), symbols, COUNT_OF(symbols)) ||
           fail(err, ERROR_SYSTEM, "NVRTC, the CUDA Toolkit's compiler library, is needed: %s", dlerror());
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
