#include "cuda/sequencer.h"

#include "base/queue.h"
#include "cuda/backend.h"
#include "cuda/code/gpu.h"
#include "cuda/timing.h"
#include "kernels/device/recurrence_launch.h"
#include "kernels/device/window_launch.h"

#include <sys/param.h>

static const char *const kernel_names[WINDOW_KERNEL_COUNT] = {
    [FOLD_TILES] = "fold_tiles",         [BUILD_TREE] = "build_tree",
    [FOLD_FROM_TREE] = "fold_from_tree", [SELECT_IN_TILES] = "select_in_tiles",
    [MARK_BITS] = "mark_bits",           [SUM_BLOCKS] = "sum_blocks",
    [SPLIT_KEYS] = "split_keys",         [SELECT_FROM_MATRIX] = "select_from_matrix",
    [RUN_RECURRENCE] = "run_recurrence"};

/* Fills in the lengths of a sequence and of its `earlier` rows, and returns the greatest that is wanted. */
static U32 copy_lengths(const Stage *stage, const U32 *own, size_t count, size_t earlier, U32 *lengths)
{
    U32 longest = 1;
    for (U32 row = 0; row < earlier; row++)
        lengths[row] = (row + 1) | UNWANTED;
    for (size_t row = 0; row < count; row++) {
        bool is_wanted = !stage->is_of_runs || row + 1 == count || own[row + 1] == 1;
        lengths[earlier + row] = own[row] | (is_wanted ? 0 : UNWANTED);
        longest = MAX(longest, own[row]);
    }
    return longest;
}

/* Puts each sequence's values after those that its group has kept, and describes them in the launch. */
static bool lay_out(CudaSequencer *sequencer, const Sequences *work, Error *err)
{
    const Stage *stage = sequencer->base.stage;
    const size_t size = type_size(stage->input_types[0]);
    size_t total = work->rows, at = 0;
    for (size_t i = 0; i < work->count; i++)
        total += queue_size(work->items[i].state) / size;
    if (total > INT32_MAX)
        return fail(err, ERROR_DATA, "the windows of one batch's groups have more than %d records; use --backend cpu",
                    INT32_MAX);
    if (!buffer_reset(&sequencer->values, total * size, err) ||
        !buffer_reset(&sequencer->lengths, stage->rows ? 0 : total * sizeof(U32), err) ||
        !buffer_reset(&sequencer->results, total * type_size(stage->types[0]), err))
        return false;
    Launch *launch = &sequencer->runner->launch;
    launch->total = (I64)total;
    launch->first = (I64)(queue_size(work->items[0].state) / size);
    launch->words[WORD_LONGEST] = stage->rows;
    sequencer->base.rows_repeated = total - work->rows;
    for (const Sequence *sequence = work->items; sequence < work->items + work->count; sequence++) {
        size_t kept = queue_size(sequence->state);
        const U32 *lengths = sequence_lengths(stage, work, sequence, 1);
        if (kept)
            memcpy(sequencer->values.data + at * size, queue_last(sequence->state, kept), kept);
        memcpy(sequencer->values.data + at * size + kept, (const U8 *)work->inputs[0] + sequence->first * size,
               sequence->count * size);
        U32 longest =
            lengths ? copy_lengths(stage, lengths, sequence->count, kept / size, (U32 *)sequencer->lengths.data + at)
                    : 0;
        launch->words[WORD_LONGEST] = MAX(launch->words[WORD_LONGEST], longest);
        at += kept / size + sequence->count;
    }
    return true;
}

static bool compute(CudaSequencer *sequencer, Error *err)
{
    CudaRunner *runner = sequencer->runner;
    const Buffer *results = &sequencer->results;
    size_t skipped = (size_t)runner->launch.first * type_size(sequencer->base.stage->types[0]);
    return provide_region(runner, REGION_RECORDS, sequencer->values.data, sequencer->values.size, err) &&
           provide_region(runner, REGION_RUNS, sequencer->lengths.data, sequencer->lengths.size, err) &&
           provide_region(runner, REGION_RESULTS, NULL, results->size, err) &&
           (!runner->loaded->checked || clear_status(runner, err)) && start_window_kernels(sequencer, err) &&
           CUDA(err, cuMemcpyDtoHAsync, results->data + skipped, runner->buffers[REGION_RESULTS].address + skipped,
                results->size - skipped, runner->stream) &&
           await_status(runner, runner->loaded->checked, err);
}

/* Copies out each sequence's results, and keeps the values of its last window. */
static bool hand_out(const CudaSequencer *sequencer, const Sequences *work, Error *err)
{
    const Stage *stage = sequencer->base.stage;
    const size_t size = type_size(stage->input_types[0]), result_size = type_size(stage->types[0]);
    const U8 *results = sequencer->results.data;
    for (const Sequence *sequence = work->items; sequence < work->items + work->count; sequence++) {
        const U32 *lengths = sequence_lengths(stage, work, sequence, 1);
        results += queue_size(sequence->state) / size * result_size;
        memcpy((U8 *)work->outputs[0] + sequence->first * result_size, results, sequence->count * result_size);
        results += sequence->count * result_size;
        if (!queue_slide(sequence->state, (const U8 *)work->inputs[0] + sequence->first * size, sequence->count * size,
                         (lengths ? lengths[sequence->count - 1] : stage->rows - 1) * size, err))
            return false;
    }
    return true;
}

static bool run(Sequencer *self, const Sequences *work, Error *err)
{
    CudaSequencer *sequencer = (CudaSequencer *)self;
    return CUDA(err, cuCtxSetCurrent, sequencer->runner->loaded->context) && lay_out(sequencer, work, err) &&
           compute(sequencer, err) && hand_out(sequencer, work, err);
}

static bool start_again(void *sequencer, Error *err)
{
    bool is_recurrence = ((Sequencer *)sequencer)->stage->kind == STAGE_RECURRENCE;
    return (is_recurrence ? start_recurrence_kernel : start_window_kernels)(sequencer, err);
}

bool cuda_time_sequencer(Sequencer *self, double *kernels, double *copy, Error *err)
{
    return cuda_time_kernels(&((CudaSequencer *)self)->runner->base, start_again, self, kernels, copy, err);
}

static void free_kept(void *state)
{
    queue_free(state);
}

static void close_sequencer(Sequencer *self)
{
    CudaSequencer *sequencer = (CudaSequencer *)self;
    if (sequencer->runner)
        sequencer->runner->base.close(&sequencer->runner->base);
    buffer_free(&sequencer->values);
    buffer_free(&sequencer->lengths);
    buffer_free(&sequencer->results);
    if (sequencer->module)
        driver.cuModuleUnload(sequencer->module);
    if (sequencer->device)
        sequencer->device->close(sequencer->device);
}

static StageKind kind_run_by(WindowKernel kernel)
{
    return kernel < SELECT_IN_TILES ? STAGE_WINDOW : kernel < RUN_RECURRENCE ? STAGE_QUANTILE : STAGE_RECURRENCE;
}

static bool load_kernels(Arena *arena, CudaSequencer *sequencer, bool checked, Error *err)
{
    const Stage *stage = sequencer->base.stage;
    if (!gpu_load(arena, sequencer_source(arena, stage, checked), sequencer->device->target, &sequencer->module, err))
        return false;
    for (WindowKernel kernel = 0; kernel < WINDOW_KERNEL_COUNT; kernel++)
        if (kind_run_by(kernel) == stage->kind &&
            !CUDA(err, cuModuleGetFunction, &sequencer->kernels[kernel], sequencer->module, kernel_names[kernel]))
            return false;
    return true;
}

bool cuda_sequencer_open(Arena *arena, const Stage *stage, int device, bool checked, Sequencer **opened, Error *err)
{
    CudaSequencer *sequencer = ARENA_NEW(arena, CudaSequencer, 1);
    sequencer->base = (Sequencer){run, sizeof(Queue), free_kept, close_sequencer, .stage = stage};
    if (stage->kind == STAGE_RECURRENCE)
        sequencer->base =
            (Sequencer){run_recurrence_on_gpu, sizeof((Stretch){0}.before), NULL, close_sequencer, .stage = stage};
    *opened = &sequencer->base;
    Program *idle = program_new(arena);
    program_finish(idle, 1);
    Runner *runner;
    if (!cuda_backend_open(arena, idle, NULL, device, checked, &sequencer->device, err) ||
        !load_kernels(arena, sequencer, checked, err) ||
        !sequencer->device->open_runner(sequencer->device, &runner, err))
        return false;
    sequencer->runner = (CudaRunner *)runner;
    sequencer->runner->stage = stage;
    sequencer->runner->launch.words[WORD_ROWS] = stage->rows;
    sequencer->runner->launch.words[WORD_FRACTION] = f64_bits(stage->fraction);
    sequencer->values.allocator = sequencer->lengths.allocator = sequencer->results.allocator =
        sequencer->device->memory;
    return true;
}
