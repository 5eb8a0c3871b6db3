/* Takes the place of the CUDA driver and compiler, so that machines with no GPU test the rest of the CUDA back end, and
 * the portable code that parses and prints. Device memory is the heap, and programs run on the CPU back end. Only
 * the .cuh files are left out.
 *
 * With FAULT_IN=driver, calls fail as fault_count.h says. PRETEND_MEMORY is the most bytes that one allocation gets.
 * PRETEND_STARTED names a file to create when the driver is loaded. */
#include "cpu/backend.h"
#include "cpu/sequencers/sequencers.h"
#include "cuda/code/compiler.h"
#include "cuda/code/prebuilt.h"
#include "cuda/transfers.h"
#include "engine/results.h"
#include "fault_count.h"
#include "kernels/device/csv_parse.h"
#include "kernels/device/csv_print.h"
#include "kernels/device/recurrence_launch.h"
#include "kernels/device/window_launch.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

static _Thread_local bool is_in_kernel;

static bool call_fails(void)
{
    return !is_in_kernel && fault_strikes("driver");
}

static void *on_heap(U64 address)
{
    return (void *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr)
}

static void list_rows(void *argument, size_t threads)
{
    const TextLaunch *launch = argument;
    RowCounts before = {0};
    for (U32 piece = 0; piece < threads; piece++) {
        count_piece(launch, piece, before, true);
        before = combine_row_counts(before, count_piece(launch, piece, (RowCounts){0}, false));
    }
    SUMMARY_OF(launch) = (TextSummary){.rows = before.rows_if_outside, .lines = before.lines};
}

static void parse_rows(void *argument, size_t threads)
{
    const TextLaunch *launch = argument;
    for (U64 row = threads; row--;) /* backwards, since the rows' order must not matter */
        if (row < SUMMARY_OF(launch).rows && row < COUNT_IN(launch, REGION_STARTS, U32))
            SUMMARY_OF(launch).declined += !parse_row(launch, row, parsed_record(launch, row));
}

static void print_rows(void *argument, size_t threads)
{
    const TextLaunch *launch = argument;
    TextSummary summary = {0};
    for (U64 row = 0; row < threads && row < launch->count; row++) {
        PrintedRow printed = measure_row(launch, row);
        print_row(launch, row, printed, summary.bytes);
        summary.rows += printed.length != 0;
        summary.bytes += printed.length;
        summary.declined |= printed.is_declined || summary.bytes > MAX_PRINTED_BYTES;
    }
    SUMMARY_OF(launch) = summary;
}

/* On a GPU, the program's text constants lie in the pool. This points the CPU's results there too. */
static void point_into_regions(STRING *text, void *context)
{
    const Region *regions = ((const Launch *)context)->regions;
    for (int i = 0; i < REGION_COUNT; i++)
        if ((uintptr_t)text->bytes - regions[i].base < regions[i].size)
            return;
    if (text->length)
        text->bytes = memmem(on_heap(regions[REGION_POOL].base), regions[REGION_POOL].size, text->bytes, text->length);
}

typedef struct {
    CarryExchange exchange;
    const Program *program;
    Launch *launch;
} LaunchCarry;

static const uint8_t *take(CarryExchange *self, STRING *text)
{
    static const uint8_t no_states[1];
    Region taken = ((LaunchCarry *)self)->launch->regions[REGION_CARRY_IN];
    *text = (STRING){0};
    return taken.size ? on_heap(taken.base) : no_states;
}

static bool give(CarryExchange *self, const uint8_t *states, Error *err)
{
    (void)err;
    LaunchCarry *carry = (LaunchCarry *)self;
    Region given = carry->launch->regions[REGION_CARRY_OUT];
    if (given.size)
        program_each_carried_text(carry->program, memcpy(on_heap(given.base), states, given.size),
                                  (size_t)carry->launch->last_carry + 1, point_into_regions, carry->launch);
    return true;
}

static void leave_results(CudaRunner *runner, const Results *results, Outcome outcome)
{
    const Program *program = results->program;
    Error err;
    for (size_t i = 0; i < program->output_count; i++) {
        const Instruction *output = &program->instructions[program->outputs[i]];
        for (size_t at = 0; output->type == TYPE_STRING && at < outcome.rows * output->width; at++)
            point_into_regions((STRING *)results->outputs[i] + at, &runner->launch);
    }
    if (!upload_outputs(runner, outcome.rows, results->outputs, &err))
        abort();
    Status *status = on_heap(runner->launch.regions[REGION_STATUS].base);
    status->runs = outcome.rows;
    if (!outcome.failed)
        return;
    bool is_of_run =
        program->folding == FOLDING_BY_RUN && program->instructions[program->checks[outcome.check]].after_fold;
    status->fault = (U64)(2 * outcome.row + 1 + is_of_run) << FAULT_MOMENT_SHIFT | outcome.check << FAULT_CHECK_SHIFT |
                    outcome.element;
}

static void run_main(void *argument, size_t threads)
{
    (void)threads;
    Launch *launch = argument;
    CudaRunner *owner = (CudaRunner *)((char *)launch - offsetof(CudaRunner, launch));
    if (launch->awaits_arrays)
        return;
    static const uint8_t nothing[BUFFER_SLACK];
    Region records = launch->regions[REGION_RECORDS], text = launch->regions[REGION_TEXT];
    Slice slice = {.records = records.size ? on_heap(records.base) : nothing,
                   .total = (size_t)launch->total,
                   .first = (size_t)launch->first,
                   .count = (size_t)launch->count,
                   .first_row = (U64)(launch->row_of_zero + launch->first),
                   .text = text.size ? on_heap(text.base) : nothing,
                   .text_size = text.size,
                   .ends_input = launch->ends_input,
                   .resumed = (size_t)launch->last_carry};
    LaunchCarry carry = {{take, give}, owner->loaded->program, launch};
    Arena arena = {.exhausted = abort};
    Backend *backend;
    Runner *runner;
    Results results;
    Outcome outcome;
    Error err;
    if (!cpu_backend_open(&arena, carry.program, NULL, &backend, &err) ||
        !backend->open_runner(backend, &runner, &err) || !results_open(&results, carry.program, NULL, &err) ||
        !results_prepare(&results, &slice, &err) ||
        !runner->run(runner, &slice, &carry.exchange, results.outputs, &outcome, &err))
        abort();
    leave_results(owner, &results, outcome);
    results_close(&results);
    runner->close(runner);
    arena_free(&arena);
}

/* The last of the kernels of window.cuh or quantile.cuh. All the rows are one sequence for the CPU. */
static void run_windows(void *argument, size_t threads)
{
    (void)threads;
    const Launch *launch = argument;
    const Stage *stage = ((const CudaRunner *)((const char *)launch - offsetof(CudaRunner, launch)))->stage;
    Arena arena = {.exhausted = abort};
    size_t total = (size_t)launch->total;
    U32 *lengths = ARENA_NEW(&arena, U32, total);
    for (size_t row = 0; !stage->rows && row < total; row++)
        lengths[row] = ((const U32 *)on_heap(launch->regions[REGION_RUNS].base))[row] & ~UNWANTED;
    Sequencer *sequencer = cpu_sequencer_open(&arena, stage);
    Sequence all = {0, total, arena_alloc(&arena, 1, sequencer->state_size), NULL};
    Sequences work = {&all,
                      1,
                      total,
                      (const void *[]){on_heap(launch->regions[REGION_RECORDS].base), lengths},
                      (void *[]){on_heap(launch->regions[REGION_RESULTS].base)},
                      NULL,
                      0};
    if (!sequencer->run(sequencer, &work, &(Error){0}))
        abort();
    sequencer->free_state(all.state);
    arena_free(&arena);
}

/* Each stretch is a sequence for the CPU. */
static void run_recurrence(void *argument, size_t threads)
{
    (void)threads;
    const Launch *launch = argument;
    const Stage *stage = ((const CudaRunner *)((const char *)launch - offsetof(CudaRunner, launch)))->stage;
    Arena arena = {.exhausted = abort};
    void **columns = ARENA_NEW(&arena, void *, stage->input_count + stage->column_count), **next = columns;
    for (size_t i = 0, at = 0; i < stage->input_count; at += type_size(stage->input_types[i++]))
        *next++ = on_heap(launch->regions[REGION_RECORDS].base + at * (size_t)launch->pitch);
    for (size_t i = 0, at = 0; i < stage->column_count; at += type_size(stage->types[i++]))
        *next++ = on_heap(launch->regions[REGION_RESULTS].base + at * (size_t)launch->pitch);
    Sequencer *sequencer = cpu_sequencer_open(&arena, stage);
    Stretch *stretches = on_heap(launch->regions[REGION_CHUNKS].base);
    for (Stretch *stretch = stretches + launch->count; stretch-- > stretches;) {
        Sequence own = {stretch->first, stretch->count, memcpy(stretch->after, stretch->before, sizeof stretch->after),
                        NULL};
        Sequences work = {&own, 1, own.count, (const void *const *)columns, .outputs = columns + stage->input_count};
        if (!sequencer->run(sequencer, &work, &(Error){0}))
            abort();
        stretch->failed_row = (U32)(own.first + own.count);
        stretch->failure = own.failure ? 1 + (U32)(own.failure - stage->failures) : 0;
    }
    arena_free(&arena);
}

/* The kernels that do something here. They also do the work of the kernels that are not listed. */
static struct CUfunc_st {
    const char *name;
    void (*run)(void *argument, size_t threads);
} kernels[] = {{"list_rows", list_rows},           {"parse_rows", parse_rows},
               {"print_rows", print_rows},         {"run_main", run_main},
               {"fold_tiles", run_windows},        {"fold_from_tree", run_windows},
               {"select_in_tiles", run_windows},   {"select_from_matrix", run_windows},
               {"run_recurrence", run_recurrence}, {0}};

static CUresult find_kernel(CUfunction *function, CUmodule module, const char *name)
{
    (void)module;
    if (call_fails())
        return CUDA_ERROR_NOT_FOUND;
    for (*function = kernels; (*function)->name && strcmp((*function)->name, name) != 0;)
        ++*function;
    return CUDA_SUCCESS;
}

static CUresult launch_kernel(CUfunction function, unsigned blocks, unsigned rows, unsigned layers, unsigned threads,
                              unsigned height, unsigned depth, unsigned shared, CUstream stream, void **arguments,
                              void **extra)
{
    (void)shared, (void)stream, (void)extra;
    size_t count = (size_t)blocks * rows * layers * threads * height * depth;
    if (call_fails())
        return CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
    is_in_kernel = true;
    if (function->run)
        function->run(arguments[0], count);
    is_in_kernel = false;
    return count ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

/* Fills new memory with a pattern, since zeros would hide bytes that were never written. The CPU back end needs the
 * slack. */
static CUresult allocate_host(void **memory, size_t size)
{
    enum { MOST_FILLED = 16 << 20 };
    *memory = call_fails() ? NULL : malloc(size + BUFFER_SLACK);
    if (*memory)
        memset(*memory, 0xA5, MIN(size + BUFFER_SLACK, MOST_FILLED));
    return *memory ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

static CUresult free_host(void *memory)
{
    free(memory);
    return CUDA_SUCCESS;
}

static CUresult allocate(CUdeviceptr *address, size_t size)
{
    size_t most = (size_t)number_in("PRETEND_MEMORY");
    return most && size > most ? CUDA_ERROR_OUT_OF_MEMORY : allocate_host((void **)address, size);
}

static CUresult release(CUdeviceptr address)
{
    return free_host(on_heap(address));
}

static CUresult copy_down(void *to, CUdeviceptr from, size_t size, CUstream stream)
{
    (void)stream;
    if (call_fails())
        return CUDA_ERROR_UNKNOWN;
    memcpy(to, on_heap(from), size);
    return CUDA_SUCCESS;
}

static CUresult copy_up(CUdeviceptr to, const void *from, size_t size, CUstream stream)
{
    return copy_down(on_heap(to), (uintptr_t)from, size, stream);
}

static CUresult copy_across(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream)
{
    return copy_down(on_heap(to), from, size, stream);
}

static CUresult fill(CUdeviceptr to, unsigned char byte, size_t size, CUstream stream)
{
    (void)stream;
    if (call_fails())
        return CUDA_ERROR_UNKNOWN;
    memset(on_heap(to), byte, size);
    return CUDA_SUCCESS;
}

/* The remaining driver calls do nothing, but can be made to fail. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)
#define PRETEND(name, parameters, action)                                                                              \
    static CUresult name parameters                                                                                    \
    {                                                                                                                  \
        if (call_fails())                                                                                              \
            return CUDA_ERROR_DEVICE_UNAVAILABLE;                                                                      \
        action;                                                                                                        \
        return CUDA_SUCCESS;                                                                                           \
    }

PRETEND(count_devices, (int *count), *count = 1)
PRETEND(get_device, (CUdevice * device, int number), *device = number)
PRETEND(get_attribute, (int *value, CUdevice_attribute attribute, CUdevice device), *value = 0)
PRETEND(get_name, (char *name, int size, CUdevice device), *name = '\0')
PRETEND(get_memory, (size_t * bytes, CUdevice device), *bytes = 0)
PRETEND(set_flags, (CUdevice device, unsigned flags), )
PRETEND(retain_context, (CUcontext * context, CUdevice device), *context = NULL)
PRETEND(set_context, (CUcontext context), )
PRETEND(load_module, (CUmodule * module, const void *image), *module = NULL)
PRETEND(create_stream, (CUstream * stream, unsigned flags), *stream = NULL)
PRETEND(synchronize, (CUstream stream), )
PRETEND(create_event, (CUevent * event, unsigned flags), *event = NULL)
PRETEND(record_event, (CUevent event, CUstream stream), )
PRETEND(await_event, (CUevent event), )

Driver driver = {.cuDeviceGetCount = count_devices,
                 .cuDeviceGet = get_device,
                 .cuDeviceGetAttribute = get_attribute,
                 .cuDeviceGetName = get_name,
                 .cuDeviceTotalMem = get_memory,
                 .cuDevicePrimaryCtxSetFlags = set_flags,
                 .cuDevicePrimaryCtxRetain = retain_context,
                 .cuCtxSetCurrent = set_context,
                 .cuModuleLoadData = load_module,
                 .cuModuleGetFunction = find_kernel,
                 .cuLaunchKernel = launch_kernel,
                 .cuMemAlloc = allocate,
                 .cuMemFree = release,
                 .cuMemAllocHost = allocate_host,
                 .cuMemFreeHost = free_host,
                 .cuMemcpyHtoDAsync = copy_up,
                 .cuMemcpyDtoHAsync = copy_down,
                 .cuMemcpyDtoDAsync = copy_across,
                 .cuMemsetD8Async = fill,
                 .cuEventCreate = create_event,
                 .cuEventRecord = record_event,
                 .cuEventSynchronize = await_event,
                 .cuStreamCreate = create_stream,
                 .cuStreamSynchronize = synchronize};

bool driver_load(Error *err)
{
    const char *marker = getenv("PRETEND_STARTED");
    if (!marker)
        return true;
    FILE *file = fopen(marker, "w");
    return (file && fclose(file) == 0) || fail(err, ERROR_SYSTEM, "cannot create %s", marker);
}

bool compile_kernel(Arena *arena, const char *source, const char *architecture, STRING *cubin, Error *err)
{
    *cubin = (STRING){(const U8 *)source, strlen(source)};
    return true;
}

const void *prebuilt_code(const char *source)
{
    return NULL;
}

const char *compiler_describe(Arena *arena, const char *architecture)
{
    return "pretend";
}
// NOLINTEND(misc-unused-parameters)

bool driver_check(CUresult result, const char *function, Error *err)
{
    return result == CUDA_SUCCESS || fail(err, ERROR_SYSTEM, "%s: CUDA error %d", function, (int)result);
}
