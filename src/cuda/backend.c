#include "cuda/backend.h"

#include "base/cores.h"
#include "cuda/code/gpu.h"
#include "cuda/runner.h"

#include <sys/param.h>

enum {
    BATCH_BYTES = 2 << 20,  /* large enough for PCIe's full rate; pinning more only slows the start */
    MIN_PINNED = 256 << 10, /* bytes; an allocation's fixed cost equals that of pinning this many */
    MAX_THREADS = 8,        /* more threads only contend for the driver and for memory */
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

static bool load_program(Arena *arena, CudaBackend *backend, Error *err)
{
    LoadedProgram *loaded = &backend->loaded;
    if (!gpu_load(arena, loaded->kernel.source, backend->base.target, &backend->module, err))
        return false;
    CUmodule module = backend->module;
    return CUDA(err, cuModuleGetFunction, &loaded->run_main, module, "run_main") &&
           (!loaded->kernel.arrays.strips ||
            CUDA(err, cuModuleGetFunction, &loaded->run_arrays, module, "run_arrays")) &&
           (!loaded->program->boundaries ||
            (CUDA(err, cuModuleGetFunction, &loaded->run_boundaries, module, "run_boundaries") &&
             CUDA(err, cuModuleGetFunction, &loaded->count_boundaries, module, "count_boundaries") &&
             CUDA(err, cuModuleGetFunction, &loaded->sum_blocks, module, "sum_blocks")));
}

static bool load_text_kernels(Arena *arena, CudaBackend *backend, Error *err)
{
    LoadedProgram *loaded = &backend->loaded;
    CUmodule *module = &backend->text_module;
    return gpu_load(arena, text_kernel_source(loaded->checked), backend->base.target, module, err) &&
           CUDA(err, cuModuleGetFunction, &loaded->count_rows, *module, "count_rows") &&
           CUDA(err, cuModuleGetFunction, &loaded->list_rows, *module, "list_rows") &&
           CUDA(err, cuModuleGetFunction, &loaded->parse_rows, *module, "parse_rows") &&
           CUDA(err, cuModuleGetFunction, &loaded->measure_rows, *module, "measure_rows") &&
           CUDA(err, cuModuleGetFunction, &loaded->print_rows, *module, "print_rows");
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
    if (backend->loaded.context)
        driver.cuCtxSetCurrent(backend->loaded.context);
    if (backend->module)
        driver.cuModuleUnload(backend->module);
    if (backend->text_module)
        driver.cuModuleUnload(backend->text_module);
}

bool cuda_backend_open(Arena *arena, const Program *program, const TextTables *text, int number, bool checked,
                       Backend **opened, Error *err)
{
    Kernel kernel = kernel_generate(arena, program, checked);
    if (!kernel_fits(&kernel, program))
        return fail(err, ERROR_USAGE, "the command has too many aggregates or checks for one kernel");
    const char *sources[2];
    size_t count = 0;
    if (text)
        sources[count++] = text_kernel_source(checked);
    if (program_has_work(program))
        sources[count++] = kernel.source;
    Gpu gpu;
    if (!gpu_start(arena, number, sources, count, &gpu, err))
        return false;
    CudaBackend *backend = ARENA_NEW(arena, CudaBackend, 1);
    unsigned threads = MIN(MAX(machine_cores(), CUDA_LEAST_THREADS), MAX_THREADS);
    const Allocator *pinned = &backend->pinned.base;
    *backend = (CudaBackend){
        .base = {"cuda", gpu.architecture, pinned, BATCH_BYTES, threads, open_runner, close_backend, program,
                 .text = text},
        .pinned = {{allocate_pinned, release_pinned, MIN_PINNED}, gpu.context},
        .loaded = {.context = gpu.context,
                   .kernel = kernel,
                   .pinned = pinned,
                   .program = program,
                   .text = text,
                   .checked = checked},
    };
    *opened = &backend->base;
    return (!program_has_work(program) || load_program(arena, backend, err)) &&
           (!text || load_text_kernels(arena, backend, err));
}
