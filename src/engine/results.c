#include "engine/results.h"

#include "batch/flags.h"

#include <stdlib.h>

bool results_open(Results *results, const Program *program, const Allocator *memory, Error *err)
{
    size_t count = program->output_count + 1;
    *results = (Results){.program = program,
                         .buffers = calloc(count, sizeof(Buffer)),
                         .outputs = calloc(count, sizeof(void *)),
                         .tables = calloc(count, sizeof(Column))};
    if (!results->buffers || !results->outputs || !results->tables)
        return fail_no_memory(err);
    for (size_t i = 0; i < program->output_count; i++)
        results->buffers[i].allocator = memory;
    return true;
}

bool results_prepare(Results *results, const Slice *slice, Error *err)
{
    const Program *program = results->program;
    results->tables[TABLE_RECORDS] =
        (Column){.base = slice->records + slice->first * program->stride, .stride = program->stride};
    for (size_t i = 0; i < program->output_count; i++) {
        size_t row_bytes = program_row_bytes(program, program->outputs[i]);
        if (!buffer_reset(&results->buffers[i], (slice->count + 1) * row_bytes, err))
            return false;
        results->outputs[i] = results->buffers[i].data;
        results->tables[1 + i] = (Column){.base = results->buffers[i].data, .stride = row_bytes};
    }
    return true;
}

bool results_select(Results *results, const Job *job, Rows *rows, Error *err)
{
    rows->kept = NULL;
    rows->kept_count =
        job->keep == NO_OUTPUT ? rows->count : flags_count(results->tables[1 + job->keep].base, rows->count);
    if (rows->kept_count == rows->count || !job->writer)
        return true;
    if (!buffer_reset(&results->kept, rows->kept_count * sizeof(uint32_t), err))
        return false;
    flags_list(results->tables[1 + job->keep].base, rows->count, (uint32_t *)results->kept.data);
    rows->kept = (const uint32_t *)results->kept.data;
    return true;
}

void results_close(Results *results)
{
    for (size_t i = 0; results->buffers && i < results->program->output_count; i++)
        buffer_free(&results->buffers[i]);
    free(results->buffers);
    free(results->outputs);
    free(results->tables);
    buffer_free(&results->kept);
}
