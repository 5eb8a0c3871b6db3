#include "cuda/transfers.h"

#include <inttypes.h>
#include <sys/param.h>

bool device_reserve(DeviceBuffer *buffer, size_t size, Error *err)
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

bool device_grow(CudaRunner *runner, int region, size_t size, size_t kept, Error *err)
{
    DeviceBuffer *buffer = &runner->buffers[region], old = *buffer;
    if (!kept || size <= old.capacity)
        return device_reserve(buffer, size, err);
    *buffer = (DeviceBuffer){0};
    bool is_copied = device_reserve(buffer, size, err) &&
                     CUDA(err, cuMemcpyDtoDAsync, buffer->address, old.address, kept, runner->stream) &&
                     CUDA(err, cuStreamSynchronize, runner->stream);
    driver.cuMemFree(old.address);
    return is_copied;
}

bool provide_region(CudaRunner *runner, int region, const void *bytes, size_t size, Error *err)
{
    DeviceBuffer *buffer = &runner->buffers[region];
    if (!device_reserve(buffer, size, err))
        return false;
    runner->launch.regions[region] = (Region){buffer->address, size};
    runner->on_host[region] = bytes;
    return !bytes || !size || CUDA(err, cuMemcpyHtoDAsync, buffer->address, bytes, size, runner->stream);
}

/* Uploads the bytes [start, end) of a region from the same offsets in the host's copy. */
static bool upload_part(CudaRunner *runner, int region, size_t start, size_t end, Error *err)
{
    return start >= end || CUDA(err, cuMemcpyHtoDAsync, runner->buffers[region].address + start,
                                (const U8 *)runner->on_host[region] + start, end - start, runner->stream);
}

bool upload_rows(CudaRunner *runner, const Slice *slice, size_t stride, bool with_text, Error *err)
{
    size_t size = slice->total * stride, text_size = with_text ? slice->text_size : 0;
    size_t start = slice->parsed_rows ? slice->parsed_first * stride : 0, parsed = slice->parsed_rows * stride;
    size_t pitch = roundup(slice->total + 1, PITCH_ALIGN), row_bytes = program_output_bytes(runner->loaded->program);
    runner->launch.pitch = (I64)pitch;
    runner->launch.first = (I64)slice->first;
    runner->absent_text = slice->absent_text;
    if (!provide_region(runner, REGION_RECORDS, NULL, size, err) ||
        !device_grow(runner, REGION_TEXT, text_size, slice->parsed_text, err) ||
        !provide_region(runner, REGION_TEXT, NULL, text_size, err) ||
        !provide_region(runner, REGION_RESULTS, NULL, pitch * MAX(row_bytes, sizeof(BOOL)), err))
        return false;
    runner->on_host[REGION_RECORDS] = slice->records;
    runner->on_host[REGION_TEXT] = slice->text;
    return upload_part(runner, REGION_RECORDS, 0, start, err) &&
           upload_part(runner, REGION_RECORDS, start + parsed, size, err) &&
           upload_part(runner, REGION_TEXT, slice->parsed_text, text_size, err) &&
           (!parsed || CUDA(err, cuMemcpyDtoDAsync, runner->buffers[REGION_RECORDS].address + start,
                            runner->buffers[REGION_PARSED].address, parsed, runner->stream));
}

/* Makes room for the folds to work in. They take one row more than the slice has. */
static bool provide_for_folds(CudaRunner *runner, size_t total, Error *err)
{
    const Kernel *kernel = &runner->loaded->kernel;
    Launch *launch = &runner->launch;
    size_t entries = (size_t)prefix_tree_entries((U32)howmany(total + 1, tiling_rows_per_tile(&kernel->main)));
    size_t carries = (size_t)(launch->last_carry + 1) * runner->loaded->program->carry_size;
    if (!buffer_reset(&runner->taken, carries, err) || !buffer_reset(&runner->given, carries, err))
        return false;
    launch->regions[REGION_CARRY_OUT] = (Region){(uintptr_t)runner->given.data, carries};
    return (!launch->last_carry || provide_region(runner, REGION_CARRY_OUT, NULL, carries, err)) &&
           provide_region(runner, REGION_PREFIX_TREE, NULL,
                          entries * (1 + kernel->main.state_bytes / sizeof(U32)) * sizeof(U64), err) &&
           provide_region(runner, REGION_CHUNKS, NULL, kernel_array_tiles(kernel, total) * kernel->arrays.tree_bytes,
                          err) &&
           provide_region(runner, REGION_PASSED, NULL, (size_t)launch->pitch * kernel->arrays.passed_bytes, err);
}

bool upload_slice(CudaRunner *runner, const Slice *slice, bool with_text, Error *err)
{
    const Program *program = runner->loaded->program;
    Launch *launch = &runner->launch;
    size_t total = slice->total;
    launch->total = (I64)total;
    launch->count = (I64)slice->count;
    launch->row_of_zero = (I64)slice->first_row - (I64)slice->first;
    launch->ends_input = slice->ends_input;
    launch->carry_size = (I64)program->carry_size;
    launch->last_carry = (I64)slice->resumed;
    return upload_rows(runner, slice, program->stride, with_text, err) &&
           (!program_folds(program) || provide_for_folds(runner, total, err)) &&
           (!program->boundaries ||
            (provide_region(runner, REGION_RUNS, NULL, total * sizeof(U32), err) &&
             provide_region(runner, REGION_RUN_BASES, NULL, howmany(total, RUN_BLOCK) * sizeof(U32), err)));
}

/* Makes a STRING of the carry point into the device's copy of the carry's text. `context` is the runner. */
static void point_at_device(STRING *text, void *context)
{
    const CudaRunner *runner = context;
    U64 address = runner->launch.regions[REGION_CARRY_TEXT].base +
                  (U64)(text->bytes - (const U8 *)runner->on_host[REGION_CARRY_TEXT]);
    memcpy(&text->bytes, &address, sizeof address);
}

void point_at_host(STRING *text, void *context)
{
    static const int regions[] = {REGION_TEXT, REGION_RECORDS, REGION_CARRY_TEXT, REGION_POOL};
    static const U8 nothing[BUFFER_SLACK];
    const CudaRunner *runner = context;
    U64 address = (uintptr_t)text->bytes;
    text->bytes = nothing;
    for (size_t i = 0; i < COUNT_OF(regions); i++) {
        Region region = runner->launch.regions[regions[i]];
        if (address - region.base < region.size)
            text->bytes = (const U8 *)runner->on_host[regions[i]] + (address - region.base);
    }
}

bool download_text(Runner *self, size_t first, size_t end, uint8_t *text, Error *err)
{
    CudaRunner *runner = (CudaRunner *)self;
    return first >= end || (CUDA(err, cuMemcpyDtoHAsync, text + first, runner->buffers[REGION_TEXT].address + first,
                                 end - first, runner->stream) &&
                            CUDA(err, cuStreamSynchronize, runner->stream));
}

typedef struct {
    CudaRunner *runner;
    Error *err;
    bool ok;
} CarriedText;

/* As `point_at_host`, but also copies what the host lacks of the text. `context` is a CarriedText. */
static void bring_to_host(STRING *text, void *context)
{
    CarriedText *carried = context;
    CudaRunner *runner = carried->runner;
    U64 offset = (uintptr_t)text->bytes - runner->launch.regions[REGION_TEXT].base;
    if (carried->ok && offset < runner->absent_text)
        carried->ok = download_text(&runner->base, offset, MIN(offset + text->length, runner->absent_text),
                                    (U8 *)runner->on_host[REGION_TEXT], carried->err);
    point_at_host(text, runner);
}

bool upload_carry(CudaRunner *runner, CarryExchange *exchange, Error *err)
{
    const Program *program = runner->loaded->program;
    Buffer *taken = &runner->taken;
    STRING text;
    memcpy(taken->data, exchange->take(exchange, &text), taken->size);
    if (!provide_region(runner, REGION_CARRY_TEXT, text.bytes, text.length, err))
        return false;
    program_each_carried_text(program, taken->data, (size_t)runner->launch.last_carry + 1, point_at_device, runner);
    return provide_region(runner, REGION_CARRY_IN, taken->data, taken->size, err);
}

bool download_carry(CudaRunner *runner, CarryExchange *exchange, Error *err)
{
    Buffer *given = &runner->given;
    size_t last = (size_t)runner->launch.last_carry;
    if ((last && given->size &&
         !CUDA(err, cuMemcpyDtoHAsync, given->data, runner->buffers[REGION_CARRY_OUT].address, given->size,
               runner->stream)) ||
        !CUDA(err, cuStreamSynchronize, runner->stream))
        return false;
    CarriedText carried = {runner, err, true};
    program_each_carried_text(runner->loaded->program, given->data, last + 1, bring_to_host, &carried);
    return carried.ok && exchange->give(exchange, given->data, err);
}

size_t first_result(const CudaRunner *runner)
{
    return runner->loaded->program->folding == FOLDING_BY_RUN ? 0 : (size_t)runner->launch.first;
}

static bool copy_outputs(CudaRunner *runner, size_t rows, void *const *outputs, bool is_upward, Error *err)
{
    const Program *program = runner->loaded->program;
    CUdeviceptr output = runner->buffers[REGION_RESULTS].address;
    for (size_t i = 0; rows && i < program->output_count; i++) {
        size_t row_bytes = program_row_bytes(program, program->outputs[i]), size = rows * row_bytes;
        CUdeviceptr first = output + first_result(runner) * row_bytes;
        if (!(is_upward ? CUDA(err, cuMemcpyHtoDAsync, first, outputs[i], size, runner->stream)
                        : CUDA(err, cuMemcpyDtoHAsync, outputs[i], first, size, runner->stream)))
            return false;
        output += (size_t)runner->launch.pitch * row_bytes;
    }
    return true;
}

bool upload_outputs(CudaRunner *runner, size_t rows, void *const *outputs, Error *err)
{
    return copy_outputs(runner, rows, outputs, true, err);
}

bool download_outputs(CudaRunner *runner, size_t rows, void *const *outputs, Error *err)
{
    return copy_outputs(runner, rows, outputs, false, err);
}

bool clear_status(CudaRunner *runner, Error *err)
{
    return CUDA(err, cuMemsetD8Async, runner->buffers[REGION_STATUS].address, 0xFF, sizeof(Status), runner->stream);
}

bool await_status(CudaRunner *runner, bool wanted, Error *err)
{
    static const char *const regions[] = {[REGION_RECORDS] = "records",
                                          [REGION_TEXT] = "text",
                                          [REGION_POOL] = "constants",
                                          [REGION_RESULTS] = "results",
                                          [REGION_RUNS] = "run numbers",
                                          [REGION_RUN_BASES] = "run bases",
                                          [REGION_CARRY_IN] = "carry",
                                          [REGION_CARRY_OUT] = "next carry",
                                          [REGION_CARRY_TEXT] = "carried text",
                                          [REGION_PREFIX_TREE] = "prefix tree",
                                          [REGION_CHUNKS] = "chunks",
                                          [REGION_PASSED] = "passed columns",
                                          [REGION_STEPS] = "steps",
                                          [REGION_NULLS] = "null texts",
                                          [REGION_TILE_COUNTS] = "tile counts",
                                          [REGION_STARTS] = "row starts",
                                          [REGION_LINES] = "lines",
                                          [REGION_PARSED] = "parsed records",
                                          [REGION_COLUMNS] = "columns",
                                          [REGION_LENGTHS] = "row lengths",
                                          [REGION_PRINTED] = "printed text",
                                          [REGION_SUMMARY] = "summary",
                                          [REGION_STATUS] = "status",
                                          [REGION_TILE] = "shared memory"};
    Status *status = &runner->reports->status;
    *status = (Status){UINT64_MAX, UINT64_MAX, 0};
    if ((wanted && !CUDA(err, cuMemcpyDtoHAsync, status, runner->buffers[REGION_STATUS].address, sizeof *status,
                         runner->stream)) ||
        !CUDA(err, cuStreamSynchronize, runner->stream))
        return false;
    return status->violation == UINT64_MAX ||
           fail(err, ERROR_SYSTEM, "--checked: a kernel reached out of range, at byte %" PRId64 " of the %s",
                (I64)(status->violation << 8) / 256, regions[status->violation >> VIOLATION_REGION_SHIFT]);
}
