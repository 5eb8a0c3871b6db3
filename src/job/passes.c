#include "job/passes.h"

#include "cpu/backend.h"
#include "cpu/sequencers/sequencers.h"
#include "cuda/backend.h"
#include "cuda/source/generator.h"

static bool open_pass(Arena *arena, const JobOptions *options, const Job *job, size_t index, bool on_gpu,
                      PassBackend *opened, Error *err)
{
    const Pass *pass = &job->passes.items[index];
    const Program *program = job_pass_program(job, index);
    int device = (int)options->device;
    if (on_gpu && !pass_only_moves_data(pass))
        return program ? cuda_backend_open(arena, program, NULL, device, options->checked, &opened->backend, err)
                       : cuda_sequencer_open(arena, pass->stage, device, options->checked, &opened->sequencer, err);
    if (program)
        return cpu_backend_open(arena, program, options->request.settings.isa, &opened->backend, err);
    opened->sequencer = cpu_sequencer_open(arena, pass->stage);
    return true;
}

bool passes_open(Arena *arena, const JobOptions *options, const Job *job, Backend *backend, bool on_gpu, Error *err)
{
    backend->pass_count = job->passes.count;
    backend->passes = ARENA_NEW(arena, PassBackend, backend->pass_count);
    for (size_t i = 0; i < backend->pass_count; i++)
        if (!open_pass(arena, options, job, i, on_gpu, &backend->passes[i], err))
            return false;
    return true;
}

void passes_close(Backend *backend)
{
    for (size_t i = 0; i < backend->pass_count; i++) {
        const PassBackend *pass = &backend->passes[i];
        if (pass->backend)
            pass->backend->close(pass->backend);
        if (pass->sequencer && pass->sequencer->close)
            pass->sequencer->close(pass->sequencer);
    }
}

typedef struct {
    Arena *arena;
    bool checked;
    bool only_needed; /* leaves out programs with nothing to compute */
    const char **sources;
    size_t count;
    bool is_too_large;
} SourceList;

static void list_program(SourceList *list, const Program *program)
{
    Kernel kernel = kernel_generate(list->arena, program, list->checked);
    list->is_too_large |= !kernel_fits(&kernel, program);
    if (!list->only_needed || program_has_work(program))
        *ARENA_PUSH(list->arena, list->sources, list->count) = kernel.source;
}

static void list_job(SourceList *list, const Job *job)
{
    for (size_t i = 0; i < job->earlier_count; i++)
        list_job(list, &job->earlier[i]);
    for (size_t i = 0; i < job->passes.count; i++) {
        const Pass *pass = &job->passes.items[i];
        const Program *program = job_pass_program(job, i);
        if (pass_only_moves_data(pass))
            continue;
        if (program)
            list_program(list, program);
        else
            *ARENA_PUSH(list->arena, list->sources, list->count) =
                sequencer_source(list->arena, pass->stage, list->checked);
    }
    list_program(list, job->program);
}

const char *job_kernel_sources(Arena *arena, const Job *job, bool checked)
{
    SourceList list = {.arena = arena, .checked = checked};
    list_job(&list, job);
    const char *sources = "";
    for (size_t i = 0; i < list.count; i++)
        sources = arena_printf(arena, "%s%s%s", sources, i ? KERNEL_SEPARATOR : "", list.sources[i]);
    return sources;
}

bool job_start_gpu(Arena *arena, const JobOptions *options, const Job *job, bool has_text, Error *err)
{
    SourceList list = {.arena = arena, .checked = options->checked, .only_needed = true};
    if (has_text)
        *ARENA_PUSH(arena, list.sources, list.count) = text_kernel_source(options->checked);
    list_job(&list, job);
    /* Opening the back end refuses a kernel that is too large, and should not have to wait. */
    return list.is_too_large || cuda_start(arena, (int)options->device, list.sources, list.count, err);
}
