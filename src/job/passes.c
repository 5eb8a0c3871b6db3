#include "job/passes.h"

#include "cpu/backend.h"
#include "cpu/sequencers/sequencers.h"
#include "cuda/backend.h"
#include "cuda/source/generator.h"
#include "job/auto/forecast.h"
#include "program/routine.h"

#include <sys/param.h>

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

static void add_source(Arena *arena, JobKernels *kernels, const char *source, bool has_work)
{
    kernels->sources =
        kernels->sources ? arena_printf(arena, "%s" KERNEL_SEPARATOR "%s", kernels->sources, source) : source;
    if (has_work)
        *ARENA_PUSH(arena, kernels->needed, kernels->needed_count) = source;
}

static size_t steps_of(const Program *program)
{
    size_t steps = program->boundaries ? steps_of(program->boundaries) : 0;
    for (const Instruction *each = program->instructions; each < program->instructions + program->count; each++)
        if (each->live)
            steps += each->fold && each->fold->combine ? steps_of(each->fold->combine->program) : 1;
    return steps;
}

static void add_program(Arena *arena, JobKernels *kernels, const Program *program, bool checked)
{
    Kernel kernel = kernel_generate(arena, program, checked);
    kernels->most_steps = MAX(kernels->most_steps, steps_of(program));
    kernels->is_too_large |= !kernel_fits(&kernel, program);
    kernels->compile_seconds = MAX(kernels->compile_seconds, forecast_compile_seconds(&kernel, program));
    add_source(arena, kernels, kernel.source, program_has_work(program));
}

static void add_sequencer(Arena *arena, JobKernels *kernels, const Stage *stage, bool checked)
{
    if (stage->kind == STAGE_RECURRENCE)
        kernels->most_steps = MAX(kernels->most_steps, steps_of(((const Routine *)stage->details)->program));
    add_source(arena, kernels, sequencer_source(arena, stage, checked), true);
}

static void add_job(Arena *arena, JobKernels *kernels, const Job *job, bool checked)
{
    for (size_t i = 0; i < job->earlier_count; i++)
        add_job(arena, kernels, &job->earlier[i], checked);
    for (size_t i = 0; i < job->passes.count; i++) {
        const Pass *pass = &job->passes.items[i];
        const Program *program = job_pass_program(job, i);
        if (pass_only_moves_data(pass))
            continue;
        if (program)
            add_program(arena, kernels, program, checked);
        else
            add_sequencer(arena, kernels, pass->stage, checked);
    }
    add_program(arena, kernels, job->program, checked);
}

JobKernels job_kernels(Arena *arena, const Job *job, bool checked, bool has_text)
{
    JobKernels kernels = {0};
    if (has_text)
        *ARENA_PUSH(arena, kernels.needed, kernels.needed_count) = text_kernel_source(checked);
    add_job(arena, &kernels, job, checked);
    return kernels;
}
