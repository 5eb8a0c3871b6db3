#include "cuda/backend.h"

#include "cpu/machine.h"
#include "cuda/compiler.h"
#include "cuda/runner.h"
#include "launch.h"

#include <sys/param.h>

enum {
    BATCH_BYTES = 2 << 20,  /* large enough for PCIe's full rate; pinning more only slows the start */
    MIN_PINNED = 256 << 10, /* each allocation costs as much as pinning this */
    MIN_THREADS = 3,        /* one each to upload, compute and download */
    MAX_THREADS = 16,
};

typedef struct {
    Allocator base;
    CUcontext context;
} PinnedMemory;

typedef struct {
    Backend base;
    PinnedMemory pinned;
    CUmodule module;
    LoadedProgram loaded;
} CudaBackend;

static void *allocate_pinned(const Allocator *self, size_t size)
{
    void *memory = NULL;
    driver.cuCtxSetCurrent(((const PinnedMemory *)self)->context);
    return driver.cuMemAllocHost(&memory, size) == CUDA_SUCCESS ? memory : NULL;
}

static void release_pinned(const Allocator *self, void *memory)
{
    driver.cuCtxSetCurrent(((const PinnedMemory *)self)->context);
    driver.cuMemFreeHost(memory);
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

bool cuda_describe_device(Arena *arena, int number, const char **description, Error *err)
{
    CUdevice device;
    const char *architecture;
    char name[256];
    size_t bytes;
    if (!find_device(arena, number, &device, &architecture, err) ||
        !CUDA(err, cuDeviceGetName, name, sizeof name, device) || !CUDA(err, cuDeviceTotalMem, &bytes, device))
        return false;
    *description = arena_printf(arena, "%s, %s, %zu MiB", name, architecture, bytes >> 20);
    return true;
}

static bool load_program(Arena *arena, CudaBackend *backend, Error *err)
{
    LoadedProgram *loaded = &backend->loaded;
    STRING cubin;
    if (!compile_kernel(arena, loaded->kernel.source, backend->base.target, &cubin, err) ||
        !CUDA(err, cuModuleLoadData, &backend->module, cubin.bytes))
        return false;
    CUmodule module = backend->module;
    return CUDA(err, cuModuleGetFunction, &loaded->run_main, module, "run_main") &&
           (!loaded->kernel.widest_fold ||
            CUDA(err, cuModuleGetFunction, &loaded->join_arrays, module, "join_arrays")) &&
           (!loaded->program->boundaries ||
            (CUDA(err, cuModuleGetFunction, &loaded->run_boundaries, module, "run_boundaries") &&
             CUDA(err, cuModuleGetFunction, &loaded->count_boundaries, module, "count_boundaries") &&
             CUDA(err, cuModuleGetFunction, &loaded->sum_blocks, module, "sum_blocks")));
}

static bool open_runner(const Backend *self, Runner **runner, Error *err)
{
    return cuda_runner_open(&((const CudaBackend *)self)->loaded, runner, err);
}

/* The context stays: the end of the process frees it fastest, and another command in this one can use it. */
static void close_backend(Backend *self)
{
    CudaBackend *backend = (CudaBackend *)self;
    if (backend->module)
        driver.cuModuleUnload(backend->module);
}

bool cuda_backend_open(Arena *arena, const Program *program, int number, bool checked, Backend **opened, Error *err)
{
    CUdevice device;
    CUcontext context;
    const char *architecture;
    /* A thread that waits for the GPU yields its core to those that parse and print. */
    if (!find_device(arena, number, &device, &architecture, err) ||
        !CUDA(err, cuDevicePrimaryCtxSetFlags, device, CU_CTX_SCHED_YIELD) ||
        !CUDA(err, cuDevicePrimaryCtxRetain, &context, device) || !CUDA(err, cuCtxSetCurrent, context))
        return false;
    CudaBackend *backend = ARENA_NEW(arena, CudaBackend, 1);
    unsigned threads = MIN(MAX(machine_cores(), MIN_THREADS), MAX_THREADS);
    *backend = (CudaBackend){
        .base = {"cuda", architecture, &backend->pinned.base, BATCH_BYTES, threads, open_runner, close_backend,
                 program},
        .pinned = {{allocate_pinned, release_pinned, MIN_PINNED}, context},
        .loaded = {.context = context, .program = program, .checked = checked},
    };
    backend->loaded.kernel = kernel_generate(arena, program, checked);
    *opened = &backend->base;
    if (backend->loaded.kernel.main.state_bytes > MAX_STATE_BYTES || program->check_count > MAX_CHECKS)
        return fail(err, ERROR_USAGE, "the command has too many aggregates or checks for one kernel");
    return !program_has_work(program) || load_program(arena, backend, err);
}
