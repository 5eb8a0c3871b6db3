/* The CUDA back end of a build that had no CUDA Toolkit. */
#include "cuda/backend.h"
#include "cuda/timing.h"

static bool fail_absent(Error *err)
{
    return fail(err, ERROR_SYSTEM, "this seam was built without the CUDA Toolkit");
}

void cuda_set_environment(void)
{
}

bool cuda_start(Arena *arena, int device, const char *const *sources, size_t count, Error *err)
{
    (void)arena, (void)device, (void)sources, (void)count;
    return fail_absent(err);
}

bool cuda_backend_open(Arena *arena, const Program *program, const TextTables *text, int device, bool checked,
                       Backend **backend, Error *err)
{
    (void)arena, (void)program, (void)text, (void)device, (void)checked, (void)backend;
    return fail_absent(err);
}

bool cuda_sequencer_open(Arena *arena, const Stage *stage, int device, bool checked, Sequencer **sequencer, Error *err)
{
    (void)arena, (void)stage, (void)device, (void)checked, (void)sequencer;
    return fail_absent(err);
}

bool cuda_backend_check_room(const Backend *backend, size_t bytes, Error *err)
{
    (void)backend, (void)bytes;
    return fail_absent(err);
}

bool cuda_time_last_run(Runner *runner, double *kernels, double *copy, Error *err) // NOLINT(*-non-const-parameter)
{
    (void)runner, (void)kernels, (void)copy;
    return fail_absent(err);
}

bool cuda_time_sequencer(Sequencer *sequencer, double *kernels, double *copy,
                         Error *err) // NOLINT(*-non-const-parameter)
{
    (void)sequencer, (void)kernels, (void)copy;
    return fail_absent(err);
}

bool cuda_describe_device(Arena *arena, int device, DeviceDescription *description, Error *err)
{
    (void)arena, (void)device, (void)description;
    return fail_absent(err);
}
