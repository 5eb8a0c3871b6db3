/* Asks a plan's reader and writer what of their work a device can take over. */
#include "plan/plan.h"
#include "program/device.h"

/* Under --by, or after passes, the results go back to the device to be printed. That does not pay for the few rows of
 * `runs`, and a result's text may lie in a group's state, which only the host has. */
static bool prints_best_on_host(const Job *job, const DevicePrinter *printer)
{
    if (!job_computes_from_host(job))
        return false;
    for (size_t i = 0; i < printer->column_count; i++)
        if (printer->columns[i].type == TYPE_STRING && printer->columns[i].is_result)
            return true;
    return job->grouping ? job->grouping->ends_runs : job->program->folding == FOLDING_BY_RUN;
}

static DevicePrinter plan_printer(Arena *arena, const Job *job)
{
    const Program *program = job->program;
    size_t *row_bytes = ARENA_NEW(arena, size_t, 1 + program->output_count);
    row_bytes[TABLE_RECORDS] = job->reader->stride; /* --by widens the program's rows, but not those that are printed */
    for (size_t i = 0; i < program->output_count; i++)
        row_bytes[1 + i] = program_row_bytes(program, program->outputs[i]);
    DeviceRows rows = {row_bytes, 1 + program->output_count, job->keep == NO_OUTPUT ? TABLE_NONE : 1 + job->keep};
    DevicePrinter printer = job->writer->device_tables(job->writer, arena, &rows);
    return prints_best_on_host(job, &printer) ? (DevicePrinter){0} : printer;
}

const TextTables *plan_text_tables(Arena *arena, const Plan *plan)
{
    const Job *job = &plan->job;
    TextTables *text = ARENA_NEW(arena, TextTables, 1);
    if (job->reader->device_tables)
        text->parser = job->reader->device_tables(job->reader, arena);
    if (job->writer && job->writer->device_tables && !job->earlier_count)
        text->printer = plan_printer(arena, job);
    return text->parser.tables || text->printer.tables ? text : NULL;
}
