/* Runs a STAGE_RECURRENCE on the GPU. The host cuts each sequence where runs start, so that they go side by side. */
#include "cuda/sequencer.h"
#include "kernels/device/recurrence_launch.h"

#include <sys/param.h>

_Static_assert((int)RECURRENCE_COLUMNS <= MAX_RECURRENCE_COLUMNS, "a Stretch must hold every column");

enum { LEAST_STRETCH_ROWS = 32 }; /* shorter runs share a thread */

/* Lists the stretches of all the sequences, in order. */
static bool list_stretches(const Stage *stage, const Sequences *work, Buffer *stretches, Error *err)
{
    const BOOL *restarts = stage->restart_input < stage->input_count ? work->inputs[stage->restart_input] : NULL;
    stretches->size = 0;
    for (const Sequence *sequence = work->items; sequence < work->items + work->count; sequence++) {
        for (size_t row = sequence->first, end = row + sequence->count, stop; row < end; row = stop) {
            stop = MIN(row + LEAST_STRETCH_ROWS, end);
            const BOOL *next = restarts ? memchr(restarts + stop, 1, end - stop) : NULL;
            stop = next ? (size_t)(next - restarts) : end;
            Stretch stretch = {(U32)row, .count = (U32)(stop - row)};
            memcpy(stretch.before, sequence->state, sizeof stretch.before);
            if (!buffer_append(stretches, &stretch, sizeof stretch, err))
                return false;
        }
    }
    return true;
}

/* Gives each sequence the state of its last stretch, or the failure of its first that has one. */
static void finish_sequences(const Stage *stage, const Sequences *work, const Buffer *stretches)
{
    const Stretch *stretch = (const Stretch *)stretches->data, *last = stretch + stretches->size / sizeof *stretch;
    for (Sequence *sequence = work->items; sequence < work->items + work->count; sequence++) {
        for (size_t end = sequence->first + sequence->count; stretch < last && stretch->first < end; stretch++) {
            memcpy(sequence->state, stretch->after, sizeof stretch->after);
            if (!stretch->failure || sequence->failure)
                continue;
            sequence->failure = &stage->failures[stretch->failure - 1];
            sequence->count = stretch->failed_row - sequence->first;
        }
    }
}

static size_t bytes_of_row(const ScalarType *types, size_t count)
{
    size_t bytes = 0;
    for (size_t i = 0; i < count; i++)
        bytes += type_size(types[i]);
    return bytes;
}

static bool download(CudaRunner *runner, int region, Buffer *to, Error *err)
{
    return CUDA(err, cuMemcpyDtoHAsync, to->data, runner->buffers[region].address, to->size, runner->stream);
}

bool start_recurrence_kernel(CudaSequencer *sequencer, Error *err)
{
    CudaRunner *runner = sequencer->runner;
    return CUDA(err, cuLaunchKernel, sequencer->kernels[RUN_RECURRENCE],
                (unsigned)howmany(runner->launch.count, RECURRENCE_THREADS), 1, 1, RECURRENCE_THREADS, 1, 1, 0,
                runner->stream, (void *[]){&runner->launch}, NULL);
}

static bool compute(CudaSequencer *sequencer, Error *err)
{
    CudaRunner *runner = sequencer->runner;
    Buffer *stretches = &sequencer->lengths;
    runner->launch.count = (I64)(stretches->size / sizeof(Stretch));
    return provide_region(runner, REGION_RECORDS, sequencer->values.data, sequencer->values.size, err) &&
           provide_region(runner, REGION_CHUNKS, stretches->data, stretches->size, err) &&
           provide_region(runner, REGION_RESULTS, NULL, sequencer->results.size, err) &&
           (!runner->loaded->checked || clear_status(runner, err)) && start_recurrence_kernel(sequencer, err) &&
           download(runner, REGION_RESULTS, &sequencer->results, err) &&
           download(runner, REGION_CHUNKS, stretches, err) && await_status(runner, runner->loaded->checked, err);
}

bool run_recurrence_on_gpu(Sequencer *self, const Sequences *work, Error *err)
{
    CudaSequencer *sequencer = (CudaSequencer *)self;
    const Stage *stage = self->stage;
    size_t pitch = roundup(work->rows, PITCH_ALIGN);
    if (!work->count)
        return true;
    sequencer->runner->launch.pitch = (I64)pitch;
    if (!CUDA(err, cuCtxSetCurrent, sequencer->runner->loaded->context) ||
        !buffer_reset(&sequencer->values, pitch * bytes_of_row(stage->input_types, stage->input_count), err) ||
        !buffer_reset(&sequencer->results, pitch * bytes_of_row(stage->types, stage->column_count), err) ||
        !list_stretches(stage, work, &sequencer->lengths, err))
        return false;
    for (size_t i = 0; i < stage->input_count; i++)
        memcpy(sequencer->values.data + pitch * bytes_of_row(stage->input_types, i), work->inputs[i],
               work->rows * type_size(stage->input_types[i]));
    if (!compute(sequencer, err))
        return false;
    for (size_t i = 0; i < stage->column_count; i++)
        memcpy(work->outputs[i], sequencer->results.data + pitch * bytes_of_row(stage->types, i),
               work->rows * type_size(stage->types[i]));
    finish_sequences(stage, work, &sequencer->lengths);
    return true;
}
