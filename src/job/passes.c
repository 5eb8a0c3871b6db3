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

const char *job_kernel_sources(Arena *arena, const Job *job, bool checked)
{
    const char *sources = "";
    for (size_t i = 0; i < job->earlier_count; i++)
        sources =
            arena_printf(arena, "%s%s" KERNEL_SEPARATOR, sources, job_kernel_sources(arena, &job->earlier[i], checked));
    for (size_t i = 0; i < job->passes.count; i++) {
        const Program *program = job_pass_program(job, i);
        if (!pass_only_moves_data(&job->passes.items[i]))
            sources = arena_printf(arena, "%s%s" KERNEL_SEPARATOR, sources,
                                   program ? kernel_generate(arena, program, checked).source
                                           : sequencer_source(arena, job->passes.items[i].stage, checked));
    }
    return arena_printf(arena, "%s%s", sources, kernel_generate(arena, job->program, checked).source);
}
