#include "cuda/runner.h"

#include "launch.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

typedef struct {
    CUdeviceptr address;
    size_t capacity;
} DeviceBuffer;

typedef struct {
    Runner base;
    const LoadedProgram *loaded;
    CUstream stream;
    DeviceBuffer buffers[REGION_COUNT];
    Launch launch;
    DeviceBuffer copy; /* these are for timing alone */
    CUevent marks[3];
} CudaRunner;

/* Drops the contents. */
static bool reserve(DeviceBuffer *buffer, size_t size, Error *err)
{
    if (size <= buffer->capacity)
        return true;
    if (buffer->address)
        driver.cuMemFree(buffer->address);
    *buffer = (DeviceBuffer){0};
    size += size / 8; /* the next batch may be a little larger */
    if (!CUDA(err, cuMemAlloc, &buffer->address, size))
        return false;
    buffer->capacity = size;
    return true;
}

/* Gives the kernel `size` bytes, filled from `bytes` unless that is NULL. */
static bool provide(CudaRunner *runner, int region, const void *bytes, size_t size, Error *err)
{
    DeviceBuffer *buffer = &runner->buffers[region];
    if (!reserve(buffer, size, err))
        return false;
    runner->launch.regions[region] = (Region){buffer->address, size};
    return !bytes || !size || CUDA(err, cuMemcpyHtoDAsync, buffer->address, bytes, size, runner->stream);
}

static bool upload(CudaRunner *runner, const Window *window, Error *err)
{
    const Program *program = runner->loaded->program;
    Launch *launch = &runner->launch;
    size_t total = window->total, pitch = roundup(total, PITCH_ALIGN), row_bytes = 0;
    for (size_t i = 0; i < program->output_count; i++)
        row_bytes += program_row_bytes(program, program->outputs[i]);
    launch->total = (I64)total;
    launch->pitch = (I64)pitch;
    launch->first = (I64)window->first;
    launch->count = (I64)window->count;
    launch->row_of_zero = (I64)window->first_row - (I64)window->first;
    return provide(runner, REGION_RECORDS, window->records, total * program->stride, err) &&
           provide(runner, REGION_TEXT, window->text, program->reads_text ? window->text_size : 0, err) &&
           provide(runner, REGION_RESULTS, NULL, pitch * MAX(row_bytes, sizeof(BOOL)), err) &&
           (!program->boundaries ||
            (provide(runner, REGION_RUNS, NULL, total * sizeof(U32), err) &&
             provide(runner, REGION_RUN_BASES, NULL, howmany(total, RUN_BLOCK) * sizeof(U32), err)));
}

static bool start(CudaRunner *runner, CUfunction function, size_t blocks, unsigned threads, Error *err)
{
    void *arguments[] = {&runner->launch};
    return CUDA(err, cuLaunchKernel, function, (unsigned)blocks, 1, 1, threads, 1, 1, 0, runner->stream, arguments,
                NULL);
}

static bool start_program(CudaRunner *runner, CUfunction function, const Program *program, const Shape *shape,
                          Error *err)
{
    runner->launch.reach_before = (I64)program->reach_before;
    runner->launch.reach_after = (I64)program->reach_after;
    return start(runner, function, howmany((size_t)runner->launch.total, shape_tile_rows(shape)), shape->threads, err);
}

static bool start_kernels(CudaRunner *runner, Error *err)
{
    const LoadedProgram *loaded = runner->loaded;
    const Program *boundaries = loaded->program->boundaries;
    size_t run_blocks = howmany((size_t)runner->launch.total, RUN_BLOCK);
    return (!boundaries ||
            (start_program(runner, loaded->run_boundaries, boundaries, &loaded->kernel.boundaries, err) &&
             start(runner, loaded->count_boundaries, run_blocks, RUN_BLOCK, err) &&
             start(runner, loaded->sum_blocks, 1, RUN_BLOCK, err))) &&
           start_program(runner, loaded->run_main, loaded->program, &loaded->kernel.main, err);
}

static bool download(CudaRunner *runner, const Window *window, void *const *outputs, Error *err)
{
    const Program *program = runner->loaded->program;
    CUdeviceptr output = runner->buffers[REGION_RESULTS].address;
    for (size_t i = 0; i < program->output_count; i++) {
        size_t row_bytes = program_row_bytes(program, program->outputs[i]);
        if (!CUDA(err, cuMemcpyDtoHAsync, outputs[i], output + window->first * row_bytes, window->count * row_bytes,
                  runner->stream))
            return false;
        output += (size_t)runner->launch.pitch * row_bytes;
    }
    return true;
}

static bool read_status(Status status, const Window *window, Fault *fault, Error *err)
{
    static const char *const regions[] = {
        [REGION_RECORDS] = "records", [REGION_TEXT] = "text",         [REGION_POOL] = "constants",
        [REGION_RESULTS] = "results", [REGION_RUNS] = "run numbers",  [REGION_RUN_BASES] = "run bases",
        [REGION_STATUS] = "status",   [REGION_TILE] = "shared memory"};
    if (status.violation != UINT64_MAX)
        return fail(err, ERROR_SYSTEM, "--checked: a kernel reached out of range, at byte %" PRId64 " of the %s",
                    (I64)(status.violation << 8) / 256, regions[status.violation >> VIOLATION_REGION_SHIFT]);
    *fault = (Fault){MIN(status.fault >> FAULT_ROW_SHIFT, window->count), (U32)status.fault >> FAULT_CHECK_SHIFT,
                     status.fault & ((1 << FAULT_CHECK_SHIFT) - 1)};
    return true;
}

static bool run(Runner *self, const Window *window, void *const *outputs, Fault *fault, Error *err)
{
    CudaRunner *runner = (CudaRunner *)self;
    CUdeviceptr on_device = runner->buffers[REGION_STATUS].address;
    Status status = {UINT64_MAX, UINT64_MAX};
    bool may_fail = runner->loaded->checked || runner->loaded->program->check_count;
    return upload(runner, window, err) &&
           (!may_fail || CUDA(err, cuMemsetD8Async, on_device, 0xFF, sizeof status, runner->stream)) &&
           start_kernels(runner, err) && download(runner, window, outputs, err) &&
           (!may_fail || CUDA(err, cuMemcpyDtoHAsync, &status, on_device, sizeof status, runner->stream)) &&
           CUDA(err, cuStreamSynchronize, runner->stream) && read_status(status, window, fault, err);
}

static bool time_again(Runner *self, const Window *window, void *const *outputs, double *kernels, double *copy,
                       Error *err)
{
    (void)window, (void)outputs; /* they are still on the device */
    CudaRunner *runner = (CudaRunner *)self;
    CUstream stream = runner->stream;
    CUevent *marks = runner->marks;
    Region records = runner->launch.regions[REGION_RECORDS];
    for (size_t i = 0; i < COUNT_OF(runner->marks); i++)
        if (!marks[i] && !CUDA(err, cuEventCreate, &marks[i], CU_EVENT_DEFAULT))
            return false;
    float copy_ms = 0, kernels_ms = 0;
    /* The first copy keeps the GPU busy while the rest is queued, so that neither time includes waiting for the host.
     */
    bool ok = reserve(&runner->copy, records.size, err) &&
              CUDA(err, cuMemcpyDtoDAsync, runner->copy.address, records.base, records.size, stream) &&
              CUDA(err, cuEventRecord, marks[0], stream) &&
              CUDA(err, cuMemcpyDtoDAsync, runner->copy.address, records.base, records.size, stream) &&
              CUDA(err, cuEventRecord, marks[1], stream) && start_kernels(runner, err) &&
              CUDA(err, cuEventRecord, marks[2], stream) && CUDA(err, cuStreamSynchronize, stream) &&
              CUDA(err, cuEventElapsedTime, &copy_ms, marks[0], marks[1]) &&
              CUDA(err, cuEventElapsedTime, &kernels_ms, marks[1], marks[2]);
    *copy = copy_ms * 1e-3;
    *kernels = kernels_ms * 1e-3;
    return ok;
}

static void close_runner(Runner *self)
{
    CudaRunner *runner = (CudaRunner *)self;
    if (runner->stream) {
        driver.cuStreamSynchronize(runner->stream); /* after a failure, copies may still be under way */
        driver.cuStreamDestroy(runner->stream);
    }
    for (size_t i = 0; i < COUNT_OF(runner->marks); i++)
        if (runner->marks[i])
            driver.cuEventDestroy(runner->marks[i]);
    for (size_t i = 0; i < REGION_COUNT; i++)
        if (runner->buffers[i].address)
            driver.cuMemFree(runner->buffers[i].address);
    if (runner->copy.address)
        driver.cuMemFree(runner->copy.address);
    free(runner);
}

bool cuda_runner_open(const LoadedProgram *loaded, Runner **opened, Error *err)
{
    const Kernel *kernel = &loaded->kernel;
    CudaRunner *runner = calloc(1, sizeof *runner);
    *opened = (Runner *)runner;
    if (!runner)
        return fail_no_memory(err);
    runner->base = (Runner){run, time_again, close_runner};
    runner->loaded = loaded;
    if (kernel->word_count > LAUNCH_WORDS || loaded->program->check_count >> (FAULT_ROW_SHIFT - FAULT_CHECK_SHIFT))
        return fail(err, ERROR_USAGE, "the command has too many constants or checks for a GPU kernel");
    for (size_t i = 0; i < kernel->word_count; i++)
        runner->launch.words[i] = kernel->words[i];
    return CUDA(err, cuCtxSetCurrent, loaded->context) &&
           CUDA(err, cuStreamCreate, &runner->stream, CU_STREAM_NON_BLOCKING) &&
           provide(runner, REGION_STATUS, NULL, sizeof(Status), err) &&
           provide(runner, REGION_POOL, kernel->pool, kernel->pool_count * sizeof *kernel->pool, err);
}
