#include "cpu/backend.h"

#include "base/cores.h"
#include "cpu/slice_runner.h"

#include <stdlib.h>

typedef struct {
    Backend base;
    InstructionSet set;
} CpuBackend;

typedef struct {
    Runner base;
    SliceRunner main, boundaries;
    Buffer heads; /* a flag for each record: it starts a run */
    Buffer runs;  /* a uint32_t for each record: its run's number */
} CpuRunner;

static bool number_runs(CpuRunner *runner, const Slice *slice, Error *err)
{
    if (!buffer_reset(&runner->heads, slice->total, err) ||
        !buffer_reset(&runner->runs, slice->total * sizeof(uint32_t), err))
        return false;
    Slice whole = *slice;
    whole.first_row -= slice->first;
    whole.first = 0;
    whole.count = slice->total;
    Outcome unchecked;
    if (!run_slice(&runner->boundaries, &whole, NULL, (void *[]){runner->heads.data}, &unchecked, err))
        return false;
    uint32_t run = 0, *runs = (uint32_t *)runner->runs.data;
    for (size_t record = 0; record < slice->total; record++)
        runs[record] = run += runner->heads.data[record];
    return true;
}

static bool run(Runner *self, const Slice *slice, CarryExchange *exchange, void *const *outputs, Outcome *outcome,
                Error *err)
{
    CpuRunner *runner = (CpuRunner *)self;
    if (runner->boundaries.evaluator.program && !number_runs(runner, slice, err))
        return false;
    runner->main.evaluator.runs = (const uint32_t *)runner->runs.data;
    return run_slice(&runner->main, slice, exchange, outputs, outcome, err);
}

static void close_runner(Runner *self)
{
    CpuRunner *runner = (CpuRunner *)self;
    slice_runner_close(&runner->main);
    slice_runner_close(&runner->boundaries);
    buffer_free(&runner->heads);
    buffer_free(&runner->runs);
    free(runner);
}

static bool open_runner(const Backend *self, Runner **opened, Error *err)
{
    const CpuBackend *backend = (const CpuBackend *)self;
    const Program *boundaries = self->program->boundaries;
    CpuRunner *runner = calloc(1, sizeof *runner);
    *opened = (Runner *)runner;
    if (!runner)
        return fail_no_memory(err);
    runner->base = (Runner){run, close_runner, NULL};
    return slice_runner_open(&runner->main, self->program, backend->set, err) &&
           (!boundaries || slice_runner_open(&runner->boundaries, boundaries, backend->set, err));
}

static void close_backend(Backend *self)
{
    (void)self; /* the back end lies wholly in the arena */
}

bool cpu_backend_open(Arena *arena, const Program *program, const char *isa, Backend **opened, Error *err)
{
    InstructionSet sets[MAX_INSTRUCTION_SETS];
    size_t count = machine_instruction_sets(sets), chosen = count;
    while (isa && chosen && strcmp(sets[chosen - 1].name, isa) != 0)
        chosen--;
    if (!chosen) {
        error_set(err, ERROR_USAGE, "--isa: this processor cannot run %s; it has", quoted(isa ? isa : "").text);
        for (size_t i = 0; i < count; i++)
            error_append(err, " %s", sets[i].name);
        return false;
    }
    CpuBackend *backend = ARENA_NEW(arena, CpuBackend, 1);
    *backend = (CpuBackend){
        .base = {"cpu", sets[chosen - 1].name, NULL, machine_batch_bytes(), machine_cores(), open_runner, close_backend,
                 .program = program},
        .set = sets[chosen - 1],
    };
    *opened = &backend->base;
    return true;
}
