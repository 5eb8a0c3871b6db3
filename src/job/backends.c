#include "job/backends.h"

#include "cpu/backend.h"
#include "cuda/backend.h"
#include "cuda/code/cache.h"
#include "cuda/source/generator.h"
#include "job/auto/forecast.h"
#include "job/passes.h"

/* The cache key of a note that this program has run on a GPU, and so is probably compiled. Looking for the kernels
 * themselves would need the GPU's name, and asking for that takes much of CUDA's start-up time. */
static const char *has_run_key(Arena *arena, const JobKernels *kernels)
{
    return arena_printf(arena, "has run: %s", kernels->sources);
}

static void note_has_run(Arena *arena, const char *key)
{
    if (!cache_find(arena, key).bytes)
        cache_store(arena, key, (STRING){(const U8 *)"yes", sizeof "yes"});
}

double gpu_start_seconds(Arena *arena, const JobOptions *options, const Job *job)
{
    JobKernels kernels = job_kernels(arena, job, options->checked, false);
    bool has_run = cache_find(arena, has_run_key(arena, &kernels)).bytes;
    return GPU_START_SECONDS + (has_run ? 0 : kernels.compile_seconds);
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
    backend->threads = options->threads ? (unsigned)options->threads : backend->threads;
    backend->earlier_count = job->earlier_count;
    backend->earlier = ARENA_NEW(arena, Backend *, job->earlier_count);
    for (size_t i = 0; i < job->earlier_count; i++)
        if (!open_job(arena, options, &job->earlier[i], i ? NULL : text, on_gpu, &backend->earlier[i], err))
            return false;
    return passes_open(arena, options, job, backend, on_gpu, err);
}

bool open_cpu(Arena *arena, const JobOptions *options, const Job *job, Backend **backend, Error *err)
{
    return open_job(arena, options, job, NULL, false, backend, err);
}

static bool start_and_open_gpu(Arena *arena, const JobOptions *options, const Job *job, const TextTables *text,
                               Backend **backend, Error *err)
{
    enum { MAX_KERNEL_STEPS = 20000 }; /* more would take too long to compile */
    JobKernels kernels = job_kernels(arena, job, options->checked, text);
    if (kernels.most_steps > MAX_KERNEL_STEPS)
        return fail(err, ERROR_USAGE,
                    "the command takes more than %d steps, too many for one kernel; use --backend cpu",
                    MAX_KERNEL_STEPS);
    /* Opening the back end refuses a kernel that is too large, and should not have to wait for the others. */
    if (!kernels.is_too_large && !cuda_start(arena, (int)options->device, kernels.needed, kernels.needed_count, err))
        return false;
    if (!open_job(arena, options, job, text, true, backend, err))
        return false;
    note_has_run(arena, has_run_key(arena, &kernels));
    return true;
}

bool open_gpu(Arena *arena, const JobOptions *options, const Job *job, const TextTables *text, Backend **backend,
              Error *err)
{
    bool is_open = start_and_open_gpu(arena, options, job, text, backend, err);
    if (!is_open)
        error_prepend(err, "--backend cuda: ");
    return is_open;
}

bool try_gpu(Arena *arena, const JobOptions *options, const Job *job, const TextTables *text, Backend **backend)
{
    Error ignored = {0};
    if (open_gpu(arena, options, job, text, backend, &ignored) &&
        cuda_backend_check_room(*backend, forecast_device_bytes(job, *backend), &ignored))
        return true;
    if (*backend)
        close_backend(*backend);
    *backend = NULL;
    return false;
}

void close_backend(Backend *backend)
{
    for (size_t i = 0; i < backend->earlier_count; i++)
        if (backend->earlier[i])
            close_backend(backend->earlier[i]);
    passes_close(backend);
    backend->close(backend);
}
