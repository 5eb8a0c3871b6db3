/* NVIDIA's rules: machine code runs under any driver of the same or a later major version. PTX runs on any later GPU,
 * but needs a driver that is as new as its compiler, down to the minor version. */
#include "cuda/code/nvrtc_search.h"

#include "cuda/api.h"
#include "io/descriptor.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LEAST_CAPABILITY =
        70, /* the kernels use __grid_constant__, __nanosleep, and loads and stores with a memory scope */
    MAX_CAPABILITIES = 256,
};

typedef struct {
    int capability; /* of the GPU */
    bool takes_ptx;
    NvrtcChoice choice;
    char rejected[128];  /* the versions that were found but cannot serve, each after ", " */
    bool is_gpu_too_old; /* for one of those */
} Search;

/* The highest capability, up to `most`, that the loaded NVRTC compiles for; 0 if there is none. */
static int nearest_capability(int most)
{
    int known[MAX_CAPABILITIES], count = 0, nearest = 0;
    if (nvrtc.nvrtcGetNumSupportedArchs(&count) != NVRTC_SUCCESS || count > MAX_CAPABILITIES ||
        nvrtc.nvrtcGetSupportedArchs(known) != NVRTC_SUCCESS)
        return 0;
    for (int i = 0; i < count && known[i] <= most; i++) /* they come in ascending order */
        nearest = known[i];
    return nearest;
}

static bool loaded_nvrtc_serves(Search *search)
{
    NvrtcChoice *choice = &search->choice;
    nvrtc.nvrtcVersion(&choice->major, &choice->minor);
    choice->capability = nearest_capability(search->capability);
    choice->makes_ptx = choice->capability != search->capability;
    bool driver_reads_ptx = choice->major * 1000 + choice->minor * 10 <= driver_version;
    if (!choice->makes_ptx || (search->takes_ptx && driver_reads_ptx && choice->capability >= LEAST_CAPABILITY))
        return true;
    char version[32];
    size_t used = strlen(search->rejected);
    snprintf(version, sizeof version, ", %d.%d", choice->major, choice->minor);
    if (!strstr(search->rejected, version))
        snprintf(search->rejected + used, sizeof search->rejected - used, "%s", version);
    search->is_gpu_too_old |= !choice->capability;
    return false;
}

/* Loads from `toolkit` + `folder` the newest NVRTC that serves. If both are empty, the dynamic loader searches its own
 * path. */
static bool search_folder(Search *search, const char *toolkit, const char *folder)
{
    char path[PATH_MAX];
    for (int major = driver_version / 1000; major >= OLDEST_CUDA; major--) {
        snprintf(path, sizeof path, "%s%slibnvrtc.so.%d", toolkit, folder, major);
        void *library = dlopen(path, RTLD_NOW);
        if (nvrtc_bind(library) && loaded_nvrtc_serves(search)) {
            /* NVRTC opens libnvrtc-builtins by name alone. Outside the loader's path, that works only if the library
             * is open already. */
            snprintf(path, sizeof path, "%s%slibnvrtc-builtins.so.%d.%d", toolkit, folder, major, search->choice.minor);
            (void)dlopen(path, RTLD_NOW);
            return true;
        }
        if (library)
            dlclose(library); /* or the loader would take it for any other library of its name */
    }
    return false;
}

static bool search_toolkit(Search *search, const char *toolkit)
{
    return toolkit && *toolkit &&
           (search_folder(search, toolkit, "/lib64/") || search_folder(search, toolkit, "/lib/"));
}

static bool search_everywhere(Search *search)
{
    return search_toolkit(search, getenv("CUDA_HOME")) || search_toolkit(search, getenv("CUDA_PATH")) ||
           search_folder(search, "", "") || search_toolkit(search, CUDA_HOME) ||
           search_toolkit(search, "/usr/local/cuda");
}

static bool fail_search(const Search *search, Error *err)
{
    int major = driver_version / 1000, minor = driver_version % 1000 / 10;
    if (!*search->rejected)
        return descriptor_check_free("NVRTC", err) &&
               fail(err, ERROR_SYSTEM,
                    "NVRTC, the CUDA Toolkit's compiler library, was not found for this driver (CUDA %d.0 to %d.x); "
                    "install it, or set CUDA_HOME to its toolkit",
                    OLDEST_CUDA, major);
    error_set(err, ERROR_SYSTEM, "NVRTC %s cannot compile for this GPU and a driver for CUDA %d.%d; ",
              search->rejected + strlen(", "), major, minor);
    if (search->is_gpu_too_old)
        error_append(err, "set CUDA_HOME to a toolkit of CUDA %d", OLDEST_CUDA);
    else
        error_append(err, "set CUDA_HOME to a toolkit of CUDA %d.%d", major, minor);
    error_append(err, ", or use --backend cpu");
    return false;
}

bool nvrtc_load(int capability, NvrtcChoice *choice, Error *err)
{
    if (capability < LEAST_CAPABILITY)
        return fail(err, ERROR_SYSTEM, "seam needs compute capability %d.%d or later; use --backend cpu",
                    LEAST_CAPABILITY / 10, LEAST_CAPABILITY % 10);
    Search search = {.capability = capability};
    if (!search_everywhere(&search)) {
        search.takes_ptx = true;
        if (!search_everywhere(&search))
            return fail_search(&search, err);
    }
    *choice = search.choice;
    return true;
}
