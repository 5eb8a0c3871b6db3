#include "plan/notes/row_counter.h"

#include "batch/flags.h"
#include "cpu/backend.h"

#include <sys/param.h>

static bool count_rows(Sampler *self, const Slice *slice, Error *err)
{
    RowCounter *counter = (RowCounter *)self;
    Buffer flags = {0};
    Runner *runner = NULL;
    Outcome outcome;
    bool ok = buffer_reset(&flags, slice->count + 1, err) &&
              counter->backend->open_runner(counter->backend, &runner, err) &&
              runner->run(runner, slice, NULL, (void *[]){flags.data}, &outcome, err);
    if (ok)
        counter->count += flags_count(flags.data, slice->count);
    if (runner)
        runner->close(runner);
    buffer_free(&flags);
    return ok;
}

const Program *sampler_program(const Job *job, const Value *values, size_t count)
{
    Program *command = job->program, *program = program_new(command->arena);
    Value **copies = ARENA_NEW(command->arena, Value *, count + 1);
    for (size_t i = 0; i < count; i++)
        *ARENA_PUSH(command->arena, program->outputs, program->output_count) = values[i];
    for (size_t i = 0; i < count; i++)
        copies[i] = &program->outputs[i];
    program->boundary = command->boundary;
    copies[count] = &program->boundary;
    program_copy(command, program, copies, count + 1, 0);
    program_finish(program, job->reader->stride);
    /* The halo is sized by the command, which under --count may look at no neighbour. */
    command->reach_before = MAX(command->reach_before, program->reach_before);
    command->reach_after = MAX(command->reach_after, program->reach_after);
    return program;
}

bool row_counter_plan(Job *job, Value flag, uint64_t rows, const char *isa, RowCounter **planned, Error *err)
{
    const Program *command = job->program, *program = sampler_program(job, &flag, 1);
    RowCounter *counter = *planned = ARENA_NEW(command->arena, RowCounter, 1);
    *counter = (RowCounter){.base = {program, rows, count_rows, job->sampler}};
    job->sampler = &counter->base;
    return cpu_backend_open(command->arena, program, isa, &counter->backend, err);
}
