#include "plan/by_note.h"

#include "batch/flags.h"
#include "cpu/backend.h"

#include <inttypes.h>
#include <sys/param.h>

enum { SAMPLED_ROWS = 100000, LEAST_ROWS = 4, RARITY = 10 };

static bool count_shared_rows(Sampler *self, const Slice *slice, Error *err)
{
    ByNote *note = (ByNote *)self;
    Buffer shares_run = {0};
    Runner *runner = NULL;
    Outcome outcome;
    bool ok = buffer_reset(&shares_run, slice->count + 1, err) &&
              note->backend->open_runner(note->backend, &runner, err) &&
              runner->run(runner, slice, NULL, (void *[]){shares_run.data}, &outcome, err);
    if (ok)
        note->shared_rows += flags_count(shares_run.data, slice->count);
    if (runner)
        runner->close(runner);
    buffer_free(&shares_run);
    return ok;
}

bool by_note_plan(Job *job, Value shares_run, const char *isa, ByNote **planned, Error *err)
{
    Program *command = job->program, *program = program_new(command->arena);
    program_copy(command, program, (Value *[]){&shares_run}, 1, 0);
    program_output(program, shares_run);
    program_finish(program, command->stride);
    /* The halo is sized by the command, which under --count may look at no neighbour. */
    command->reach_before = MAX(command->reach_before, program->reach_before);
    command->reach_after = MAX(command->reach_after, program->reach_after);
    ByNote *note = *planned = ARENA_NEW(command->arena, ByNote, 1);
    *note = (ByNote){.base = {program, SAMPLED_ROWS, count_shared_rows}};
    job->sampler = &note->base;
    return cpu_backend_open(command->arena, program, isa, &note->backend, err);
}

const char *by_note_text(Arena *arena, const ByNote *note, uint64_t rows_read)
{
    uint64_t sampled = MIN(rows_read, SAMPLED_ROWS);
    if (!note || sampled < LEAST_ROWS || note->shared_rows > sampled / RARITY)
        return NULL;
    return arena_printf(arena,
                        "with -k, only %" PRIu64 " of %s%" PRIu64
                        " rows have a neighbour with the same key; if the keys are interleaved, --by may be meant",
                        note->shared_rows, rows_read > sampled ? "the first " : "", sampled);
}
