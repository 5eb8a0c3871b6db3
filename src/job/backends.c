#include "job/backends.h"

#include "cpu/backend.h"
#include "cuda/backend.h"
#include "cuda/code/cache.h"
#include "cuda/source/generator.h"
#include "job/forecast.h"
#include "job/passes.h"
#include "job/read_ahead.h"

static const double COMPILE_SECONDS = 5;

/* The cache key of a note that this program has run on a GPU, and so is probably compiled. Looking for the kernels
 * themselves would need the GPU's name, and asking for that takes much of CUDA's start-up time. */
static const char *has_run_key(Arena *arena, const JobOptions *options, const Plan *plan)
{
    return arena_printf(arena, "has run with text: %s",
                        kernel_generate(arena, plan->job.program, options->checked).source);
}

/* Opens what runs the job's program, its passes and its earlier rounds. Only the first round meets the input's text. */
static bool open_job(Arena *arena, const JobOptions *options, const Job *job, const TextTables *text, bool on_gpu,
                     Backend **opened, Error *err)
{
    if (!(on_gpu ? cuda_backend_open(arena, job->program, job->earlier_count ? NULL : text, (int)options->device,
                                     options->checked, opened, err)
                 : cpu_backend_open(arena, job->program, options->request.settings.isa, opened, err)))
        return false;
    Backend *backend = *opened;
    backend->earlier_count = job->earlier_count;
    backend->earlier = ARENA_NEW(arena, Backend *, job->earlier_count);
    for (size_t i = 0; i < job->earlier_count; i++)
        if (!open_job(arena, options, &job->earlier[i], i ? NULL : text, on_gpu, &backend->earlier[i], err))
            return false;
    return passes_open(arena, options, job, backend, on_gpu, err);
}

static bool open_gpu(Arena *arena, const JobOptions *options, const Plan *plan, const TextTables *text,
                     Backend **backend, Error *err)
{
    enum { MAX_KERNEL_STEPS = 20000 }; /* more would take too long to compile */
    if (plan->job.program->count > MAX_KERNEL_STEPS)
        return fail(err, ERROR_USAGE,
                    "the command takes more than %d steps, too many for one kernel; use --backend cpu",
                    MAX_KERNEL_STEPS);
    ReadAhead ahead;
    read_ahead_start(&ahead, plan->job.reader);
    bool is_open = job_start_gpu(arena, options, &plan->job, text, err) &&
                   open_job(arena, options, &plan->job, text, true, backend, err);
    read_ahead_stop(&ahead);
    if (is_open && text)
        cache_store(arena, has_run_key(arena, options, plan), (STRING){(const U8 *)"yes", sizeof "yes"});
    return is_open;
}

static bool may_round_sums(const Program *program)
{
    for (size_t i = 0; i < program->fold_count; i++) {
        const Fold *fold = program->instructions[program->folds[i]].fold;
        if (fold_rounds(fold->kind) && !type_is_integer(fold->operand))
            return true;
    }
    return false;
}

/* Whether `auto` should take the GPU. A small saving counts only if the kernels need no compiling. But float sums round
 * differently on each back end, so for them the choice must not depend on the cache. */
static bool gpu_would_win(Arena *arena, const JobOptions *options, const Plan *plan, const TextTables *text)
{
    double saving = forecast_saving(options, plan, text);
    return saving > 0 && (saving > COMPILE_SECONDS || may_round_sums(plan->job.program) ||
                          cache_find(arena, has_run_key(arena, options, plan)).bytes);
}

bool open_backend(Arena *arena, const JobOptions *options, const Plan *plan, Backend **backend, Error *err)
{
    const TextTables *text = options->backend == BACKEND_CPU ? NULL : plan_text_tables(arena, plan);
    if (options->backend == BACKEND_CUDA) {
        if (open_gpu(arena, options, plan, text, backend, err))
            return true;
        error_prepend(err, "--backend cuda: ");
        return false;
    }
    Error ignored = {0};
    if (gpu_would_win(arena, options, plan, text) && open_gpu(arena, options, plan, text, backend, &ignored) &&
        cuda_backend_check_room(*backend, forecast_device_bytes(options, plan, *backend), &ignored))
        return true;
    if (*backend)
        close_backend(*backend);
    *backend = NULL;
    return open_job(arena, options, &plan->job, NULL, false, backend, err);
}

void close_backend(Backend *backend)
{
    for (size_t i = 0; i < backend->earlier_count; i++)
        if (backend->earlier[i])
            close_backend(backend->earlier[i]);
    passes_close(backend);
    backend->close(backend);
}
