#include "cuda/csv.h"
#include "cuda/timing.h"

#include <stdlib.h>
#include <sys/param.h>

static bool start(CudaRunner *runner, CUfunction function, size_t blocks, unsigned threads, Error *err)
{
    void *arguments[] = {&runner->launch};
    return CUDA(err, cuLaunchKernel, function, (unsigned)blocks, 1, 1, threads, 1, 1, 0, runner->stream, arguments,
                NULL);
}

static bool start_program(CudaRunner *runner, CUfunction function, const Program *program, const Tiling *tiling,
                          Error *err)
{
    runner->launch.reach_before = (I64)program->reach_before;
    runner->launch.reach_after = (I64)program->reach_after;
    size_t rows = (size_t)runner->launch.total + program_folds(program);
    return start(runner, function, howmany(rows, tiling_rows_per_tile(tiling)), tiling->threads, err);
}

static bool clear_region(CudaRunner *runner, int number, Error *err)
{
    Region region = runner->launch.regions[number];
    return !region.size || CUDA(err, cuMemsetD8Async, region.base, 0, region.size, runner->stream);
}

/* Queues the work that needs no carry. */
static bool start_early(CudaRunner *runner, Error *err)
{
    const LoadedProgram *loaded = runner->loaded;
    const Program *boundaries = loaded->program->boundaries;
    size_t run_blocks = howmany((size_t)runner->launch.total, RUN_BLOCK);
    return (!boundaries ||
            (start_program(runner, loaded->run_boundaries, boundaries, &loaded->kernel.boundaries, err) &&
             start(runner, loaded->count_boundaries, run_blocks, RUN_BLOCK, err) &&
             start(runner, loaded->sum_blocks, 1, RUN_BLOCK, err))) &&
           (!program_folds(loaded->program) ||
            (clear_region(runner, REGION_PREFIX_TREE, err) && clear_region(runner, REGION_CHUNKS, err)));
}

static bool start_main(CudaRunner *runner, Error *err)
{
    const LoadedProgram *loaded = runner->loaded;
    const Kernel *kernel = &loaded->kernel;
    runner->launch.awaits_arrays = kernel->arrays.keeps_folds;
    bool ok = start_program(runner, loaded->run_main, loaded->program, &kernel->main, err);
    runner->launch.awaits_arrays = false;
    if (!ok || !kernel->arrays.strips)
        return ok;
    size_t blocks = kernel_array_tiles(kernel, (size_t)runner->launch.count) * kernel->arrays.strips;
    return start(runner, loaded->run_arrays, blocks, kernel->arrays.threads, err) &&
           (!kernel->arrays.keeps_folds ||
            start_program(runner, loaded->run_main, loaded->program, &kernel->main, err));
}

static bool has_status(const CudaRunner *runner)
{
    const Program *program = runner->loaded->program;
    return runner->loaded->checked || program->check_count || program->folding == FOLDING_BY_RUN;
}

/* Queues the program's kernels. `exchange` is NULL if there is no carry to pass. The next slice waits while this one
 * holds the carry, so all that can be done without the carry comes first. */
static bool compute(CudaRunner *runner, CarryExchange *exchange, Error *err)
{
    return (!has_status(runner) || clear_status(runner, err)) && start_early(runner, err) &&
           (!exchange || upload_carry(runner, exchange, err)) && start_main(runner, err) &&
           (!exchange || download_carry(runner, exchange, err));
}

/* Waits for all queued work, and reads from the status how far the slice got. */
static bool await_outcome(CudaRunner *runner, Outcome *outcome, Error *err)
{
    if (!await_status(runner, has_status(runner), err))
        return false;
    Status status = runner->reports->status;
    U64 moment = status.fault >> FAULT_MOMENT_SHIFT;
    *outcome =
        (Outcome){MIN(moment / 2, (U64)runner->launch.count), status.fault != UINT64_MAX, (I64)((moment + 1) / 2) - 1,
                  (U32)status.fault >> FAULT_CHECK_SHIFT, status.fault & ((1 << FAULT_CHECK_SHIFT) - 1)};
    if (runner->loaded->program->folding != FOLDING_BY_RUN)
        return true;
    if (!outcome->failed || !outcome->rows) {
        outcome->rows = outcome->failed ? 0 : status.runs;
        return true;
    }
    /* To count the runs that ended before the failure, run again on a slice that stops there. */
    Outcome before;
    runner->launch.count = (I64)outcome->rows;
    runner->launch.ends_input = false;
    if (!compute(runner, NULL, err) || !await_outcome(runner, &before, err))
        return false;
    outcome->rows = before.rows;
    return true;
}

static void point_outputs_at_host(CudaRunner *runner, size_t rows, void *const *outputs)
{
    const Program *program = runner->loaded->program;
    for (size_t i = 0; i < program->output_count; i++) {
        const Instruction *output = &program->instructions[program->outputs[i]];
        for (size_t at = 0; output->type == TYPE_STRING && at < rows * output->width; at++)
            point_at_host((STRING *)outputs[i] + at, runner);
    }
}

static bool fetch_outputs(Runner *self, size_t rows, void *const *outputs, Error *err)
{
    CudaRunner *runner = (CudaRunner *)self;
    if (!download_outputs(runner, rows, outputs, err) || !await_status(runner, false, err))
        return false;
    point_outputs_at_host(runner, rows, outputs);
    return true;
}

static bool put_rows(Runner *self, const Slice *slice, size_t stride, void *const *outputs, Error *err)
{
    CudaRunner *runner = (CudaRunner *)self;
    return upload_rows(runner, slice, stride, true, err) && upload_outputs(runner, slice->count, outputs, err);
}

static bool run(Runner *self, const Slice *slice, CarryExchange *exchange, void *const *outputs, Outcome *outcome,
                Error *err)
{
    CudaRunner *runner = (CudaRunner *)self;
    const LoadedProgram *loaded = runner->loaded;
    const Program *program = loaded->program;
    bool may_print = !outputs && loaded->text && loaded->text->printer.tables;
    *outcome = (Outcome){.rows = slice->count};
    if (!upload_slice(runner, slice, program->reads_text || may_print, err))
        return false;
    if (!program_has_work(program))
        return true;
    if (!compute(runner, program_folds(program) ? exchange : NULL, err))
        return false;
    if (!outputs)
        return !has_status(runner) || await_outcome(runner, outcome, err);
    if (program->folding == FOLDING_BY_RUN)
        return await_outcome(runner, outcome, err) && fetch_outputs(self, outcome->rows, outputs, err);
    if (!download_outputs(runner, slice->count, outputs, err) || !await_outcome(runner, outcome, err))
        return false;
    point_outputs_at_host(runner, outcome->rows, outputs);
    return true;
}

bool cuda_time_kernels(Runner *self, bool (*start_kernels)(void *context, Error *err), void *context, double *kernels,
                       double *copy, Error *err)
{
    CudaRunner *runner = (CudaRunner *)self;
    CUstream stream = runner->stream;
    CUevent *marks = runner->marks;
    Region records = runner->launch.regions[REGION_RECORDS];
    for (size_t i = 0; i < COUNT_OF(runner->marks); i++)
        if (!marks[i] && !CUDA(err, cuEventCreate, &marks[i], CU_EVENT_DEFAULT))
            return false;
    float copy_ms = 0, kernels_ms = 0;
    /* An untimed copy goes first. It keeps the GPU busy while the rest is queued, so that neither time includes waiting
     * for the host. */
    bool ok = device_reserve(&runner->copy, records.size, err) &&
              CUDA(err, cuMemcpyDtoDAsync, runner->copy.address, records.base, records.size, stream) &&
              CUDA(err, cuEventRecord, marks[0], stream) &&
              CUDA(err, cuMemcpyDtoDAsync, runner->copy.address, records.base, records.size, stream) &&
              CUDA(err, cuEventRecord, marks[1], stream) && start_kernels(context, err) &&
              CUDA(err, cuEventRecord, marks[2], stream) && CUDA(err, cuStreamSynchronize, stream) &&
              CUDA(err, cuEventElapsedTime, &copy_ms, marks[0], marks[1]) &&
              CUDA(err, cuEventElapsedTime, &kernels_ms, marks[1], marks[2]);
    *copy = copy_ms * 1e-3;
    *kernels = kernels_ms * 1e-3;
    return ok;
}

static bool start_all(void *runner, Error *err)
{
    return start_early(runner, err) && start_main(runner, err);
}

bool cuda_time_last_run(Runner *self, double *kernels, double *copy, Error *err)
{
    return cuda_time_kernels(self, start_all, self, kernels, copy, err);
}

static void destroy_events(const CUevent *events, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (events[i])
            driver.cuEventDestroy(events[i]);
}

static void close_runner(Runner *self)
{
    CudaRunner *runner = (CudaRunner *)self;
    driver.cuCtxSetCurrent(runner->loaded->context); /* the thread that closes it may not have used the GPU */
    if (runner->stream) {
        driver.cuStreamSynchronize(runner->stream); /* after a failure, copies may still be under way */
        driver.cuStreamDestroy(runner->stream);
    }
    destroy_events(runner->marks, COUNT_OF(runner->marks));
    destroy_events(runner->ring.sent, COUNT_OF(runner->ring.sent));
    buffer_free(&runner->ring.pieces);
    for (size_t i = 0; i < REGION_COUNT; i++)
        if (runner->buffers[i].address)
            driver.cuMemFree(runner->buffers[i].address);
    if (runner->copy.address)
        driver.cuMemFree(runner->copy.address);
    if (runner->reports)
        driver.cuMemFreeHost(runner->reports);
    buffer_free(&runner->taken);
    buffer_free(&runner->given);
    free(runner);
}

bool cuda_runner_open(const LoadedProgram *loaded, Runner **opened, Error *err)
{
    static const Device device = {csv_parse_text, download_text, csv_fetch_rows,
                                  fetch_outputs,  put_rows,      csv_print_rows};
    const Kernel *kernel = &loaded->kernel;
    CudaRunner *runner = calloc(1, sizeof *runner);
    *opened = NULL;
    if (!runner)
        return fail_no_memory(err);
    runner->base = (Runner){run, close_runner, &device};
    runner->given.allocator = runner->ring.pieces.allocator = loaded->pinned;
    runner->loaded = loaded;
    for (size_t i = 0; i < kernel->word_count; i++)
        runner->launch.words[i] = kernel->words[i];
    bool ok = CUDA(err, cuCtxSetCurrent, loaded->context) &&
              CUDA(err, cuStreamCreate, &runner->stream, CU_STREAM_NON_BLOCKING) &&
              CUDA(err, cuMemAllocHost, (void **)&runner->reports, sizeof(Reports)) &&
              (!loaded->text || csv_upload_tables(runner, err)) &&
              provide_region(runner, REGION_STATUS, NULL, sizeof(Status), err) &&
              provide_region(runner, REGION_POOL, kernel->pool, kernel->pool_count * sizeof *kernel->pool, err);
    if (ok)
        *opened = &runner->base;
    else
        close_runner(&runner->base);
    return ok;
}

bool cuda_runner_try(const LoadedProgram *loaded, size_t bytes, Error *err)
{
    Runner *runner;
    if (!cuda_runner_open(loaded, &runner, err))
        return false;
    bool has_room = device_reserve(&((CudaRunner *)runner)->copy, bytes, err);
    close_runner(runner);
    return has_room;
}
