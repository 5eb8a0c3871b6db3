/* Settles which of a plan's CSV a device can parse and print. */
#include "formats/csv/tables.h"
#include "plan/plan.h"

/* Under --by the results go back to the device to be printed. That does not pay for the few rows of `runs`, and the
 * text of a result may lie in the ledger. */
static bool prints_best_on_host(const Plan *plan)
{
    const Grouping *grouping = plan->job.grouping;
    for (size_t i = 0; grouping && i < plan->text_output.count; i++)
        if (plan->text_output.columns[i].type == TYPE_STRING && plan->text_output.columns[i].is_result)
            return true;
    return grouping && grouping->ends_runs;
}

static RowPlace place_of_flags(const RowPlace *places, int output)
{
    return place_on_device(places, (Origin){output == NO_OUTPUT ? TABLE_NONE : 1 + output, 0});
}

const TextTables *plan_text_tables(Arena *arena, const Plan *plan)
{
    const Job *job = &plan->job;
    TextTables *tables = ARENA_NEW(arena, TextTables, 1);
    const CsvReader *reader = job->reader->is_text ? (const CsvReader *)job->reader : NULL;
    if (reader && reader->output.quote != CSV_NONE) /* a device quotes cells where the separator changes */
        csv_tabulate_reader(arena, reader, tables);
    if (plan->text_output.count && !plan->text_output.style.guards_formulas && !prints_best_on_host(plan)) {
        Program printed = *job->program;
        printed.stride = job->reader->stride; /* --by widens the program's rows, but not those that are printed */
        const RowPlace *places = tables_on_device(arena, &printed);
        csv_tabulate_writer(arena, &plan->text_output, places, tables);
        tables->print_format.keep = place_of_flags(places, job->keep);
        tables->print_format.tallied = place_of_flags(places, job->tallied);
    }
    return tables->parses || tables->column_count ? tables : NULL;
}
