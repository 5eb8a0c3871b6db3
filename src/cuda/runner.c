#include "cuda/transfers.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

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
    size_t rows = (size_t)runner->launch.total + program_folds(program);
    return start(runner, function, howmany(rows, shape_tile_rows(shape)), shape->threads, err);
}

/* Clears the board, and takes the folds of arrays as far as the states before each chunk. */
static bool start_folds(CudaRunner *runner, Error *err)
{
    const LoadedProgram *loaded = runner->loaded;
    Region board = runner->launch.regions[REGION_BOARD];
    runner->launch.is_totalling = true;
    bool ok =
        CUDA(err, cuMemsetD8Async, board.base, 0, board.size, runner->stream) &&
        (!loaded->join_arrays ||
         (start_program(runner, loaded->run_main, loaded->program, &loaded->kernel.main, err) &&
          start(runner, loaded->join_arrays, howmany(loaded->kernel.widest_fold, CHUNK_ROWS), JOIN_THREADS, err)));
    runner->launch.is_totalling = false;
    return ok;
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
           (!program_folds(loaded->program) || start_folds(runner, err)) &&
           start_program(runner, loaded->run_main, loaded->program, &loaded->kernel.main, err);
}

static bool has_status(const CudaRunner *runner)
{
    const Program *program = runner->loaded->program;
    return runner->loaded->checked || program->check_count || program->folding == FOLDING_BY_RUN;
}

static bool compute(CudaRunner *runner, Error *err)
{
    return (!has_status(runner) ||
            CUDA(err, cuMemsetD8Async, runner->buffers[REGION_STATUS].address, 0xFF, sizeof(Status), runner->stream)) &&
           start_kernels(runner, err);
}

/* Waits for all that is under way. */
static bool await_outcome(CudaRunner *runner, Outcome *outcome, Error *err)
{
    static const char *const regions[] = {
        [REGION_RECORDS] = "records", [REGION_TEXT] = "text",         [REGION_POOL] = "constants",
        [REGION_RESULTS] = "results", [REGION_RUNS] = "run numbers",  [REGION_RUN_BASES] = "run bases",
        [REGION_TAKEN] = "carry",     [REGION_GIVEN] = "next carry",  [REGION_TAKEN_TEXT] = "carried text",
        [REGION_BOARD] = "board",     [REGION_CHUNKS] = "chunks",     [REGION_FOLDED] = "folded arrays",
        [REGION_STATUS] = "status",   [REGION_TILE] = "shared memory"};
    Status status = {UINT64_MAX, UINT64_MAX, 0};
    if ((has_status(runner) && !CUDA(err, cuMemcpyDtoHAsync, &status, runner->buffers[REGION_STATUS].address,
                                     sizeof status, runner->stream)) ||
        !CUDA(err, cuStreamSynchronize, runner->stream))
        return false;
    if (status.violation != UINT64_MAX)
        return fail(err, ERROR_SYSTEM, "--checked: a kernel reached out of range, at byte %" PRId64 " of the %s",
                    (I64)(status.violation << 8) / 256, regions[status.violation >> VIOLATION_REGION_SHIFT]);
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
    /* The runs that ended before the failure are those of a window that stops there. */
    Outcome before;
    runner->launch.count = (I64)outcome->rows;
    runner->launch.ends_input = false;
    if (!compute(runner, err) || !await_outcome(runner, &before, err))
        return false;
    outcome->rows = before.rows;
    return true;
}

/* The next window's kernel needs this one's carry, but not its results. */
static bool run_folds(CudaRunner *runner, Relay *relay, void *const *outputs, Outcome *outcome, Error *err)
{
    const Program *program = runner->loaded->program;
    if (!upload_carry(runner, relay, err) || !compute(runner, err) ||
        (program->carry_size && !CUDA(err, cuMemcpyDtoHAsync, runner->carry.data, runner->buffers[REGION_GIVEN].address,
                                      runner->carry.size, runner->stream)) ||
        !await_outcome(runner, outcome, err))
        return false;
    program_each_carried_text(program, runner->carry.data, (size_t)runner->launch.last_carry + 1, point_at_host,
                              runner);
    return relay->give(relay, runner->carry.data, err) &&
           download_outputs(runner, program->folding == FOLDING_BY_RUN ? 0 : (size_t)runner->launch.first,
                            outcome->rows, outputs, err) &&
           CUDA(err, cuStreamSynchronize, runner->stream);
}

static bool run(Runner *self, const Window *window, Relay *relay, void *const *outputs, Outcome *outcome, Error *err)
{
    CudaRunner *runner = (CudaRunner *)self;
    const Program *program = runner->loaded->program;
    if (!upload_window(runner, window, err) ||
        !(program_folds(program)
              ? run_folds(runner, relay, outputs, outcome, err)
              : compute(runner, err) && download_outputs(runner, window->first, window->count, outputs, err) &&
                    await_outcome(runner, outcome, err)))
        return false;
    for (size_t i = 0; i < program->output_count; i++) {
        const Instruction *output = &program->instructions[program->outputs[i]];
        for (size_t at = 0; output->type == TYPE_STRING && at < outcome->rows * output->width; at++)
            point_at_host((STRING *)outputs[i] + at, runner);
    }
    return true;
}

static bool time_again(Runner *self, const Window *window, Relay *relay, void *const *outputs, double *kernels,
                       double *copy, Error *err)
{
    (void)window, (void)relay, (void)outputs; /* they are still on the device */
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
    bool ok = device_reserve(&runner->copy, records.size, err) &&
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
    buffer_free(&runner->carry);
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
    for (size_t i = 0; i < kernel->word_count; i++)
        runner->launch.words[i] = kernel->words[i];
    return CUDA(err, cuCtxSetCurrent, loaded->context) &&
           CUDA(err, cuStreamCreate, &runner->stream, CU_STREAM_NON_BLOCKING) &&
           provide_region(runner, REGION_STATUS, NULL, sizeof(Status), err) &&
           provide_region(runner, REGION_POOL, kernel->pool, kernel->pool_count * sizeof *kernel->pool, err);
}
