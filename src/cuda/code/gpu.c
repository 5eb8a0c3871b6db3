#include "cuda/code/gpu.h"

#include "base/cores.h"
#include "cuda/backend.h"
#include "cuda/code/compiler.h"
#include "cuda/code/prebuilt.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    NAME_BYTES = 256,
    MAX_COMPILERS = 8,          /* each takes about 100 MB */
    COMPILER_STACK = 256 << 20, /* NVRTC recurses deeply, and can only grow the main thread's stack */
};

/* Making the driver's default of 8 work queues takes a fifth of a short command's time. One queue keeps the bus just as
 * busy. */
void cuda_set_environment(void)
{
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", false);
}

static bool find_device(Arena *arena, int number, CUdevice *device, const char **architecture, Error *err)
{
    int count, major, minor;
    if (!driver_load(err) || !CUDA(err, cuDeviceGetCount, &count))
        return false;
    if (number >= count)
        return fail(err, ERROR_SYSTEM, "there is no device %d; seam info lists the %d found", number, count);
    if (!CUDA(err, cuDeviceGet, device, number) ||
        !CUDA(err, cuDeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, *device) ||
        !CUDA(err, cuDeviceGetAttribute, &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, *device))
        return false;
    *architecture = arena_printf(arena, "sm_%d%d", major, minor);
    return true;
}

bool cuda_describe_device(Arena *arena, int number, DeviceDescription *description, Error *err)
{
    CUdevice device;
    const char *architecture;
    char name[NAME_BYTES];
    size_t bytes;
    if (!find_device(arena, number, &device, &architecture, err) ||
        !CUDA(err, cuDeviceGetName, name, sizeof name, device) || !CUDA(err, cuDeviceTotalMem, &bytes, device))
        return false;
    description->device = arena_printf(arena, "%s, %s, %zu MiB", name, architecture, bytes >> 20);
    description->compiler = compiler_describe(arena, architecture);
    return true;
}

typedef struct {
    Arena *arena;
    const char *architecture, **sources;
    size_t count;
    atomic_size_t taken;
    atomic_bool has_failed;
    Error error; /* set by the thread that sets `has_failed` */
    pthread_t threads[MAX_COMPILERS];
    size_t thread_count;
} Compilers;

static void *compile_sources(void *context)
{
    Compilers *compilers = context;
    for (size_t i; !compilers->has_failed && (i = compilers->taken++) < compilers->count;) {
        STRING code;
        Error error;
        if (!compile_kernel(compilers->arena, compilers->sources[i], compilers->architecture, &code, &error) &&
            !atomic_exchange(&compilers->has_failed, true))
            compilers->error = error;
    }
    return NULL;
}

static void add_source(Compilers *compilers, const char *source)
{
    for (size_t i = 0; i < compilers->count; i++)
        if (strcmp(compilers->sources[i], source) == 0)
            return;
    if (!prebuilt_code(source))
        *ARENA_PUSH(compilers->arena, compilers->sources, compilers->count) = source;
}

static void start_compilers(Compilers *compilers)
{
    size_t wanted = MIN(compilers->count, MIN(machine_cores(), MAX_COMPILERS));
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, COMPILER_STACK);
    while (compilers->thread_count < wanted &&
           pthread_create(&compilers->threads[compilers->thread_count], &attributes, compile_sources, compilers) == 0)
        compilers->thread_count++;
    pthread_attr_destroy(&attributes);
}

static bool await_compilers(Compilers *compilers)
{
    for (size_t i = 0; i < compilers->thread_count; i++)
        pthread_join(compilers->threads[i], NULL);
    compile_sources(compilers); /* in case no thread could start */
    return !compilers->has_failed;
}

bool gpu_start(Arena *arena, int number, const char *const *sources, size_t count, Gpu *gpu, Error *err)
{
    CUdevice handle;
    if (!find_device(arena, number, &handle, &gpu->architecture, err))
        return false;
    Compilers compilers = {.arena = arena, .architecture = gpu->architecture};
    for (size_t i = 0; i < count; i++)
        add_source(&compilers, sources[i]);
    start_compilers(&compilers);
    /* The flag makes a thread that waits for the GPU yield its core to threads that read and write. */
    bool has_context = CUDA(err, cuDevicePrimaryCtxSetFlags, handle, CU_CTX_SCHED_YIELD) &&
                       CUDA(err, cuDevicePrimaryCtxRetain, &gpu->context, handle) &&
                       CUDA(err, cuCtxSetCurrent, gpu->context);
    if (await_compilers(&compilers) || !has_context)
        return has_context;
    *err = compilers.error;
    char name[NAME_BYTES];
    if (driver.cuDeviceGetName(name, sizeof name, handle) == CUDA_SUCCESS)
        error_prepend(err, "%s (%s): ", name, gpu->architecture);
    return false;
}

bool cuda_start(Arena *arena, int number, const char *const *sources, size_t count, Error *err)
{
    Gpu gpu;
    return gpu_start(arena, number, sources, count, &gpu, err);
}

bool gpu_load(Arena *arena, const char *source, const char *architecture, CUmodule *module, Error *err)
{
    const void *prebuilt = prebuilt_code(source);
    if (prebuilt && driver.cuModuleLoadData(module, prebuilt) == CUDA_SUCCESS)
        return true;
    STRING code;
    return compile_kernel(arena, source, architecture, &code, err) && CUDA(err, cuModuleLoadData, module, code.bytes);
}
