/* Chooses and names the output columns. */
#include "plan/output.h"

#include <stdlib.h>

static bool rename_results(Planner *planner, Error *err)
{
    NameList names = planner->request->as;
    Result *results = planner->results;
    size_t count = planner->result_count, families = count ? results[count - 1].family + 1 : 0;
    if (!names.count || (!count && planner->request->primitive == PRIMITIVE_DIFF)) /* a header alone shows no numbers */
        return true;
    if (names.count != count && names.count != families)
        return fail(err, ERROR_USAGE, "--as gives %zu name%s for %zu result%s", names.count,
                    names.count == 1 ? "" : "s", count, count == 1 ? "" : "s");
    for (size_t i = 0; i < count; i++)
        results[i].name = names.count == count ? names.names[i]
                                               : arena_printf(planner->arena, "%s%s", names.names[results[i].family],
                                                              field_subscript(results[i].name));
    return true;
}

static Choice row_number(Planner *planner)
{
    Result *row = ARENA_NEW(planner->arena, Result, 1);
    *row = (Result){.name = "row",
                    .term = {program_row(planner->program), VALUE_TRUE},
                    .type = TYPE_I64,
                    .size = sizeof(I64),
                    .field = NO_FIELD};
    return (Choice){row->name, row, NO_FIELD};
}

/* Every column that is written, or that --select may name. */
static Choices all_columns(Planner *planner)
{
    const Request *request = planner->request;
    Choices all = {ARENA_NEW(planner->arena, Choice, 1 + planner->index.count + planner->result_count), 0};
    if (request->row_number)
        all.items[all.count++] = row_number(planner);
    size_t first_field = all.count;
    for (size_t field = 0; !request->only && field < planner->index.count; field++)
        all.items[all.count++] = (Choice){planner->fields[field].name, NULL, field};
    for (size_t i = 0; i < planner->result_count && (!planner->results_hidden || request->select.count); i++) {
        Choice choice = {planner->results[i].name, &planner->results[i], NO_FIELD};
        if (request->replace && !request->only)
            all.items[first_field + choice.result->field] = choice;
        else
            all.items[all.count++] = choice;
    }
    return all;
}

static bool select_columns(Planner *planner, Choices all, Choices *chosen, Error *err)
{
    const Request *request = planner->request;
    Leaf *names = ARENA_NEW(planner->arena, Leaf, all.count);
    for (size_t i = 0; i < all.count; i++)
        names[i].name = all.items[i].name;
    FieldIndex index = field_index_make(planner->arena, names, all.count);
    FieldList places = {0};
    for (size_t i = 0; i < request->select.count; i++) {
        FieldMatch match = field_find(planner->arena, &index, request->select.names[i], &places);
        if (match != FIELD_FOUND) {
            field_explain(&index, request->select.names[i], match, err);
            error_prepend(err, "--select: ");
            if (match == FIELD_AMBIGUOUS && planner->result_count)
                error_append(err, "; results can be renamed with --as");
            return false;
        }
    }
    bool row_unplaced = request->row_number;
    for (size_t i = 0; i < places.count; i++)
        row_unplaced &= places.items[i] != 0;
    *chosen = (Choices){ARENA_NEW(planner->arena, Choice, 1 + places.count), 0};
    if (row_unplaced)
        chosen->items[chosen->count++] = all.items[0];
    for (size_t i = 0; i < places.count; i++)
        chosen->items[chosen->count++] = all.items[places.items[i]];
    return true;
}

static int name_order(const void *a, const void *b)
{
    return strcmp(((const Choice *)a)->name, ((const Choice *)b)->name);
}

/* Input columns that share a name pass through as they came, unless a schema must name them. */
static bool check_names(Planner *planner, Choices choices, Error *err)
{
    Choice *sorted = ARENA_NEW(planner->arena, Choice, choices.count);
    for (size_t i = 0; i < choices.count; i++)
        sorted[i] = choices.items[i];
    qsort(sorted, choices.count, sizeof *sorted, name_order);
    for (size_t i = 1; i < choices.count; i++) {
        const Choice *a = &sorted[i - 1], *b = &sorted[i];
        bool came_so = !a->result && !b->result && a->field != b->field && !planner->request->schema_out;
        if (!came_so && name_order(a, b) == 0)
            return fail(err, ERROR_USAGE, "two output columns are named %s; %s", quoted(a->name).text,
                        planner->request->row_number && strcmp(a->name, "row") == 0
                            ? "--row-number adds one"
                            : "rename results with --as, or use --select");
    }
    return true;
}

bool plan_columns(Planner *planner, Choices *choices, Error *err)
{
    const Request *request = planner->request;
    if (!rename_results(planner, err))
        return false;
    Choices all = all_columns(planner);
    if (!request->select.count)
        *choices = all;
    else if (!select_columns(planner, all, choices, err))
        return false;
    if (request->count)
        return true;
    if (!choices->count && request->primitive != PRIMITIVE_DIFF)
        return fail(err, ERROR_USAGE, "--only leaves no column with %s; add --row-number, or use --select",
                    request->filter ? "--filter" : "convert");
    return check_names(planner, *choices, err);
}
