#include "cuda/transfers.h"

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

bool provide_region(CudaRunner *runner, int region, const void *bytes, size_t size, Error *err)
{
    DeviceBuffer *buffer = &runner->buffers[region];
    if (!device_reserve(buffer, size, err))
        return false;
    runner->launch.regions[region] = (Region){buffer->address, size};
    runner->on_host[region] = bytes;
    return !bytes || !size || CUDA(err, cuMemcpyHtoDAsync, buffer->address, bytes, size, runner->stream);
}

/* Sizes the memory that folds work in. The row after the last takes part in them. */
static bool provide_for_folds(CudaRunner *runner, size_t total, Error *err)
{
    const Kernel *kernel = &runner->loaded->kernel;
    Launch *launch = &runner->launch;
    size_t entries = (size_t)board_entries((U32)howmany(total + 1, shape_tile_rows(&kernel->main)));
    launch->chunk_pitch = (I64)roundup(total / CHUNK_ROWS + 1, PITCH_ALIGN);
    return provide_region(runner, REGION_GIVEN, NULL, runner->carry.size, err) &&
           provide_region(runner, REGION_BOARD, NULL,
                          entries * (1 + kernel->main.state_bytes / sizeof(U32)) * sizeof(U64), err) &&
           provide_region(runner, REGION_CHUNKS, NULL, (size_t)launch->chunk_pitch * kernel->chunk_bytes, err) &&
           provide_region(runner, REGION_FOLDED, NULL, (size_t)launch->pitch * kernel->folded_bytes, err);
}

bool upload_window(CudaRunner *runner, const Window *window, Error *err)
{
    const Program *program = runner->loaded->program;
    Launch *launch = &runner->launch;
    size_t total = window->total, pitch = roundup(total + 1, PITCH_ALIGN), row_bytes = program_output_bytes(program);
    launch->total = (I64)total;
    launch->pitch = (I64)pitch;
    launch->first = (I64)window->first;
    launch->count = (I64)window->count;
    launch->row_of_zero = (I64)window->first_row - (I64)window->first;
    launch->ends_input = window->ends_input;
    launch->carry_size = (I64)program->carry_size;
    launch->last_carry = (I64)window->resumed;
    return buffer_reset(&runner->carry, (window->resumed + 1) * program->carry_size, err) &&
           provide_region(runner, REGION_RECORDS, window->records, total * program->stride, err) &&
           provide_region(runner, REGION_TEXT, window->text, program->reads_text ? window->text_size : 0, err) &&
           provide_region(runner, REGION_RESULTS, NULL, pitch * MAX(row_bytes, sizeof(BOOL)), err) &&
           (!program_folds(program) || provide_for_folds(runner, total, err)) &&
           (!program->boundaries ||
            (provide_region(runner, REGION_RUNS, NULL, total * sizeof(U32), err) &&
             provide_region(runner, REGION_RUN_BASES, NULL, howmany(total, RUN_BLOCK) * sizeof(U32), err)));
}

/* A STRING on the device points into the device's copy of some text, and on the host into the host's. */
static void point_at_device(STRING *text, void *context)
{
    const CudaRunner *runner = context;
    U64 address = runner->launch.regions[REGION_TAKEN_TEXT].base +
                  (U64)(text->bytes - (const U8 *)runner->on_host[REGION_TAKEN_TEXT]);
    memcpy(&text->bytes, &address, sizeof address);
}

void point_at_host(STRING *text, void *context)
{
    static const int regions[] = {REGION_TEXT, REGION_RECORDS, REGION_TAKEN_TEXT, REGION_POOL};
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

bool upload_carry(CudaRunner *runner, Relay *relay, Error *err)
{
    const Program *program = runner->loaded->program;
    STRING text;
    memcpy(runner->carry.data, relay->take(relay, &text), runner->carry.size);
    if (!provide_region(runner, REGION_TAKEN_TEXT, text.bytes, text.length, err))
        return false;
    program_each_carried_text(program, runner->carry.data, (size_t)runner->launch.last_carry + 1, point_at_device,
                              runner);
    return provide_region(runner, REGION_TAKEN, runner->carry.data, runner->carry.size, err);
}

bool download_outputs(CudaRunner *runner, size_t first, size_t rows, void *const *outputs, Error *err)
{
    const Program *program = runner->loaded->program;
    CUdeviceptr output = runner->buffers[REGION_RESULTS].address;
    for (size_t i = 0; rows && i < program->output_count; i++) {
        size_t row_bytes = program_row_bytes(program, program->outputs[i]);
        if (!CUDA(err, cuMemcpyDtoHAsync, outputs[i], output + first * row_bytes, rows * row_bytes, runner->stream))
            return false;
        output += (size_t)runner->launch.pitch * row_bytes;
    }
    return true;
}
