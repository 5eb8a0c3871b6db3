/* Chooses and names the output columns. */
#include "plan/output/output.h"

#include <assert.h>
#include <stdlib.h>

/* Gives the results from `first` on the names of --as, if there is one for each of them or for each family. */
static bool rename_from(Planner *planner, size_t first)
{
    NameList names = planner->request->output.as;
    const Result *results = planner->results.items + first;
    size_t count = planner->results.count - first,
           families = count ? results[count - 1].family + 1 - results->family : 0;
    if (names.count != count && names.count != families)
        return false;
    for (size_t i = 0; i < count; i++) {
        const char **name = &planner->fields.leaves[results[i].field].name;
        *name = names.count == count
                    ? names.names[i]
                    : arena_printf(planner->arena, "%s%s", names.names[results[i].family - results->family],
                                   field_subscript(*name));
    }
    return true;
}

static bool rename_results(Planner *planner)
{
    const Request *request = planner->request;
    bool may_have_none = planner->command->takes_fields;
    if (!request->output.as.count ||
        (!planner->results.count && may_have_none)) /* input with no rows shows no numbers to work on */
        return true;
    /* For `runs`, --as names the aggregates. One more name goes to `length`, and two more to `row` and `length`. */
    size_t first = planner->results.key_count + (planner->command->writes_runs ? 2 : 0),
           count = planner->results.count - first;
    for (size_t spare = 0; spare <= first - planner->results.key_count; spare++)
        if (rename_from(planner, first - spare))
            return true;
    return fail(planner->err, ERROR_USAGE, "--as gives %zu name%s for %zu %s%s%s", request->output.as.count,
                request->output.as.count == 1 ? "" : "s", count, planner->command->writes_runs ? "aggregate" : "result",
                count == 1 ? "" : "s",
                planner->command->writes_runs ? "; one or two more, before them, name length, or row and length" : "");
}

bool plan_result_names(Planner *planner)
{
    Scope *scope = &planner->names.scopes[SCOPE_RESULTS];
    if (!rename_results(planner))
        return false;
    for (size_t i = 0; i < planner->results.count; i++)
        scope_add(planner->arena, scope, planner->fields.leaves[planner->results.items[i].field].name,
                  planner->results.items[i].field);
    if (!planner->request->output.row_number)
        return true;
    planner->results.row_field = planner->command->writes_runs
                                     ? planner->results.items[planner->results.key_count].field
                                     : planner_define_value(planner, "row", program_row(planner->program));
    if (scopes_find(planner->arena, planner->names.scopes, SCOPE_COUNT, "row", &(FieldList){0}) == FIELD_UNKNOWN)
        scope_add(planner->arena, scope, "row", planner->results.row_field);
    return true;
}

static void add_column(Planner *planner, Scope *columns, size_t field)
{
    scope_add(planner->arena, columns, planner->fields.leaves[field].name, field);
}

/* Every column that is written, or that --select may name, but for the lets. */
static Scope all_columns(Planner *planner)
{
    const Request *request = planner->request;
    Scope all = {0};
    if (request->output.row_number)
        add_column(planner, &all, planner->results.row_field);
    size_t first_input = all.count;
    for (size_t field = 0;
         !request->output.only && !planner->command->writes_runs && field < planner->fields.input_count; field++)
        add_column(planner, &all, field);
    for (size_t i = request->output.only ? planner->results.key_count : 0; i < planner->results.count; i++) {
        size_t field = planner->results.items[i].field;
        if ((planner->results.items[i].is_optional && !request->output.select.count) ||
            (request->output.row_number && field == planner->results.row_field))
            continue;
        if (request->command.replace && !request->output.only) {
            const Definition *definition = planner->fields.traits[field].definition;
            size_t index = first_input + definition->sources.items[field - definition->first_field];
            assert(index < all.count);
            all.leaves[index].name = planner->fields.leaves[field].name;
            all.fields[index] = field;
        } else {
            add_column(planner, &all, field);
        }
    }
    return all;
}

static bool select_columns(Planner *planner, Scope all, Scope *chosen)
{
    const Request *request = planner->request;
    Scope scopes[] = {all, planner->names.scopes[SCOPE_LETS]};
    scopes[1].index = (FieldIndex){0}; /* an index grows in place, so a copy needs its own */
    FieldList fields = {0};
    for (size_t i = 0; i < request->output.select.count; i++) {
        size_t earlier = fields.count;
        FieldMatch match =
            scopes_find(planner->arena, scopes, COUNT_OF(scopes), request->output.select.names[i], &fields);
        if (match == FIELD_FOUND)
            planner_add_siblings(planner, request->output.select.names[i], &fields, earlier);
        if (!planner_count_leaves(planner, fields.count - earlier))
            return false;
        if (match != FIELD_FOUND) {
            scopes_explain(planner->arena, scopes, COUNT_OF(scopes) - planner->command->lets_are_results,
                           request->output.select.names[i], match, planner->err);
            error_prepend(planner->err, "--select: ");
            if (match == FIELD_AMBIGUOUS && planner->results.count)
                error_append(planner->err, "; results can be renamed with --as");
            else if (planner->command->writes_runs)
                error_append(planner->err, "; to write another, see --agg first:FIELD");
            return false;
        }
    }
    bool row_unplaced = request->output.row_number;
    for (size_t i = 0; i < fields.count; i++)
        row_unplaced &= fields.items[i] != planner->results.row_field;
    if (row_unplaced)
        add_column(planner, chosen, planner->results.row_field);
    for (size_t i = 0; i < fields.count; i++)
        add_column(planner, chosen, fields.items[i]);
    return true;
}

static int name_order(const void *a, const void *b)
{
    return strcmp(((const SelectedColumn *)a)->name, ((const SelectedColumn *)b)->name);
}

/* Whether the column is the input's, unchanged. In `runs`, that is so only when the whole record is the key. */
static bool passes_through(const Planner *planner, const SelectedColumn *selected)
{
    size_t key = planner->results.key_count ? selected->field - planner->results.items[0].field : SIZE_MAX;
    return !column_is_computed(planner, selected) ||
           (key < planner->results.key_count && !planner->request->command.keys.count &&
            planner->boundaries.keys.items[key] < planner->fields.input_count);
}

/* Refuses two columns of one name. Columns that shared a name in the input may keep it, unless a schema must name
 * them. */
static bool check_names(Planner *planner, Selection selection)
{
    SelectedColumn *sorted = ARENA_NEW(planner->arena, SelectedColumn, selection.count);
    for (size_t i = 0; i < selection.count; i++)
        sorted[i] = selection.items[i];
    qsort(sorted, selection.count, sizeof *sorted, name_order);
    for (size_t i = 1; i < selection.count; i++) {
        const SelectedColumn *a = &sorted[i - 1], *b = &sorted[i];
        bool both_pass_through = passes_through(planner, a) && passes_through(planner, b) && a->field != b->field &&
                                 !planner->request->output.schema_path;
        if (!both_pass_through && name_order(a, b) == 0)
            return fail(planner->err, ERROR_USAGE, "two output columns are named %s; %s", quoted(a->name).text,
                        planner->request->output.row_number && !planner->command->writes_runs &&
                                strcmp(a->name, "row") == 0
                            ? "--row-number adds one"
                            : "rename results with --as, or use --select");
    }
    return true;
}

bool plan_columns(Planner *planner, Selection *selection)
{
    const Request *request = planner->request;
    Scope all = all_columns(planner), chosen = request->output.select.count ? (Scope){0} : all;
    if (request->output.select.count && !select_columns(planner, all, &chosen))
        return false;
    *selection = (Selection){ARENA_NEW(planner->arena, SelectedColumn, chosen.count), chosen.count};
    for (size_t i = 0; i < chosen.count; i++)
        selection->items[i] = (SelectedColumn){.name = chosen.leaves[i].name, .field = chosen.fields[i]};
    if (request->output.count)
        return true;
    if (!selection->count && !planner->command->takes_fields)
        return fail(planner->err, ERROR_USAGE, "--only leaves no column with %s; add --row-number, or use --select",
                    request->command.filter ? "--filter" : planner->command->usage.name);
    return check_names(planner, *selection);
}
