#include "engine/results.h"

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

bool results_prepare(Results *results, const Window *window, Error *err)
{
    const Program *program = results->program;
    results->tables[TABLE_RECORDS] =
        (Column){.base = window->records + window->first * program->stride, .stride = program->stride};
    for (size_t i = 0; i < program->output_count; i++) {
        size_t row_bytes = program_row_bytes(program, program->outputs[i]);
        if (!buffer_reset(&results->buffers[i], window->count * row_bytes, err))
            return false;
        results->outputs[i] = results->buffers[i].data;
        results->tables[1 + i] = (Column){.base = results->buffers[i].data, .stride = row_bytes};
    }
    return true;
}

/* Flags are taken eight at a time, in one word. */
static U64 eight_flags(const BOOL *flags)
{
    U64 word;
    memcpy(&word, flags, sizeof word);
    return word;
}

static size_t count_set(const BOOL *flags, size_t count)
{
    size_t set = 0, row = 0;
    for (; row + 8 <= count; row += 8)
        set += eight_flags(flags + row) * 0x0101010101010101 >> 56; /* the top byte gets the sum of all */
    for (; row < count; row++)
        set += flags[row];
    return set;
}

/* `rows` has room for one more than are set. */
static void list_set(const BOOL *flags, size_t count, uint32_t *rows)
{
    for (size_t start = 0; start < count; start += 8) {
        if (start + 8 <= count && !eight_flags(flags + start))
            continue;
        for (size_t row = start; row < start + 8 && row < count; row++) {
            *rows = (uint32_t)row;
            rows += flags[row];
        }
    }
}

bool results_select(Results *results, const Job *job, Rows *rows, Error *err)
{
    rows->kept = NULL;
    rows->kept_count = job->keep == KEEP_ALL ? rows->count : count_set(results->outputs[job->keep], rows->count);
    if (rows->kept_count == rows->count || !job->writer)
        return true;
    if (!buffer_reset(&results->kept, (rows->kept_count + 1) * sizeof(uint32_t), err))
        return false;
    list_set(results->outputs[job->keep], rows->count, (uint32_t *)results->kept.data);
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
