#include "cuda/backend.h"

#include "base/cores.h"
#include "cuda/compiler.h"
#include "cuda/runner.h"
#include "kernels/device/launch.h"

#include <pthread.h>
#include <sys/param.h>

enum {
    BATCH_BYTES = 2 << 20,  /* large enough for PCIe's full rate; pinning more only slows the start */
    MIN_PINNED = 256 << 10, /* bytes; an allocation's fixed cost equals that of pinning this many */
    MIN_THREADS = 4,        /* so that some threads read and write while others wait for the device */
    MAX_THREADS = 8,        /* more threads only contend for the driver and for memory */
    NAME_BYTES = 256,
};

typedef struct {
    Allocator base;
    CUcontext context;
} PinnedMemory;

typedef struct {
    Backend base;
    PinnedMemory pinned;
    CUmodule module, text_module;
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

static bool load_program(CudaBackend *backend, STRING code, Error *err)
{
    LoadedProgram *loaded = &backend->loaded;
    if (!CUDA(err, cuModuleLoadData, &backend->module, code.bytes))
        return false;
    CUmodule module = backend->module;
    return CUDA(err, cuModuleGetFunction, &loaded->run_main, module, "run_main") &&
           (!loaded->kernel.widest_fold ||
            CUDA(err, cuModuleGetFunction, &loaded->combine_arrays, module, "combine_arrays")) &&
           (!loaded->program->boundaries ||
            (CUDA(err, cuModuleGetFunction, &loaded->run_boundaries, module, "run_boundaries") &&
             CUDA(err, cuModuleGetFunction, &loaded->count_boundaries, module, "count_boundaries") &&
             CUDA(err, cuModuleGetFunction, &loaded->sum_blocks, module, "sum_blocks")));
}

static bool load_text_kernels(CudaBackend *backend, STRING code, Error *err)
{
    LoadedProgram *loaded = &backend->loaded;
    CUmodule *module = &backend->text_module;
    return CUDA(err, cuModuleLoadData, module, code.bytes) &&
           CUDA(err, cuModuleGetFunction, &loaded->count_rows, *module, "count_rows") &&
           CUDA(err, cuModuleGetFunction, &loaded->list_rows, *module, "list_rows") &&
           CUDA(err, cuModuleGetFunction, &loaded->parse_rows, *module, "parse_rows") &&
           CUDA(err, cuModuleGetFunction, &loaded->measure_rows, *module, "measure_rows") &&
           CUDA(err, cuModuleGetFunction, &loaded->print_rows, *module, "print_rows");
}

typedef struct {
    CUdevice device;
    CUcontext context;
    Error error;
} Start;

/* Runs on a thread of its own. The flag makes a thread that waits for the GPU yield its core to threads that read and
 * write. */
static void *make_context(void *context)
{
    Start *start = context;
    (void)(CUDA(&start->error, cuDevicePrimaryCtxSetFlags, start->device, CU_CTX_SCHED_YIELD) &&
           CUDA(&start->error, cuDevicePrimaryCtxRetain, &start->context, start->device));
    return NULL;
}

/* The kernels are compiled while another thread makes the context. */
static bool start_device(Arena *arena, CudaBackend *backend, CUdevice device, Error *err)
{
    LoadedProgram *loaded = &backend->loaded;
    const char *architecture = backend->base.target;
    Start start = {.device = device};
    STRING code = {0}, text_code = {0};
    pthread_t thread;
    bool is_beside = pthread_create(&thread, NULL, make_context, &start) == 0;
    bool compiled =
        (!program_has_work(loaded->program) ||
         compile_kernel(arena, loaded->kernel.source, architecture, &code, err)) &&
        (!loaded->text || compile_kernel(arena, text_kernel_source(loaded->checked), architecture, &text_code, err));
    if (is_beside)
        pthread_join(thread, NULL);
    else
        make_context(&start);
    char name[NAME_BYTES];
    if (!compiled && driver.cuDeviceGetName(name, sizeof name, device) == CUDA_SUCCESS)
        error_prepend(err, "%s (%s): ", name, architecture);
    if (start.error.kind)
        *err = start.error;
    loaded->context = backend->pinned.context = start.context;
    return compiled && !start.error.kind && CUDA(err, cuCtxSetCurrent, start.context) &&
           (!code.bytes || load_program(backend, code, err)) &&
           (!text_code.bytes || load_text_kernels(backend, text_code, err));
}

static bool open_runner(const Backend *self, Runner **runner, Error *err)
{
    return cuda_runner_open(&((const CudaBackend *)self)->loaded, runner, err);
}

bool cuda_backend_check_room(const Backend *backend, size_t bytes, Error *err)
{
    return cuda_runner_try(&((const CudaBackend *)backend)->loaded, bytes, err);
}

/* Keeps the CUDA context: the end of the process frees it fastest, and a later back end in this process can use it. */
static void close_backend(Backend *self)
{
    CudaBackend *backend = (CudaBackend *)self;
    if (backend->module)
        driver.cuModuleUnload(backend->module);
    if (backend->text_module)
        driver.cuModuleUnload(backend->text_module);
}

bool cuda_backend_open(Arena *arena, const Program *program, const TextTables *text, int number, bool checked,
                       Backend **opened, Error *err)
{
    CUdevice device;
    const char *architecture;
    if (!find_device(arena, number, &device, &architecture, err))
        return false;
    CudaBackend *backend = ARENA_NEW(arena, CudaBackend, 1);
    unsigned threads = MIN(MAX(machine_cores(), MIN_THREADS), MAX_THREADS);
    const Allocator *pinned = &backend->pinned.base;
    *backend = (CudaBackend){
        .base = {"cuda", architecture, pinned, BATCH_BYTES, threads, open_runner, close_backend, program, text},
        .pinned = {{allocate_pinned, release_pinned, MIN_PINNED}, NULL},
        .loaded = {.pinned = pinned, .program = program, .text = text, .checked = checked},
    };
    backend->loaded.kernel = kernel_generate(arena, program, checked);
    *opened = &backend->base;
    if (backend->loaded.kernel.main.state_bytes > MAX_STATE_BYTES || program->check_count > MAX_CHECKS)
        return fail(err, ERROR_USAGE, "the command has too many aggregates or checks for one kernel");
    return start_device(arena, backend, device, err);
}
