#include "plan/names.h"

#include "base/utf8.h"
#include "plan/planner.h"

#include <strings.h>

void scope_add(Arena *arena, Scope *scope, const char *name, size_t field)
{
    size_t count = scope->count;
    *ARENA_PUSH(arena, scope->leaves, count) = (Leaf){.name = name};
    *ARENA_PUSH(arena, scope->fields, scope->count) = field;
}

/* An exact match in any scope wins over a loose match, so the scopes are searched twice. */
FieldMatch scopes_find(Arena *arena, Scope *scopes, size_t count, const char *name, FieldList *found)
{
    size_t start = found->count;
    for (size_t attempt = 0; attempt < 2 * count; attempt++) {
        Scope *scope = &scopes[count - 1 - attempt % count];
        if (scope->index.count != scope->count)
            field_index_extend(arena, &scope->index, scope->leaves, scope->count);
        FieldMatch match = field_find_matching(arena, &scope->index, name, attempt >= count, found);
        for (size_t i = start; i < found->count; i++)
            found->items[i] = scope->fields[found->items[i]];
        if (match != FIELD_UNKNOWN)
            return match;
    }
    return FIELD_UNKNOWN;
}

bool scopes_explain(Arena *arena, const Scope *scopes, size_t count, const char *name, FieldMatch match, Error *err)
{
    Scope all = {0};
    for (const Scope *scope = scopes; scope < scopes + count; scope++)
        for (size_t i = 0; i < scope->count; i++)
            scope_add(arena, &all, scope->leaves[i].name, scope->fields[i]);
    return field_explain(&(FieldIndex){.leaves = all.leaves, .count = all.count}, name, match, err);
}

/* Adds to the error why text input may lack a column that the user can see in the file. */
static void advise_on_header(Planner *planner, bool has_guess)
{
    bool all_utf8 = true;
    for (size_t field = 0; field < planner->fields.input_count; field++)
        all_utf8 &= utf8_is_valid(planner->fields.leaves[field].name);
    if (!all_utf8)
        error_append(planner->err, "; they are not UTF-8, so see --encoding");
    else if (planner->request->input.text.no_header)
        error_append(planner->err, "; if the first line is not a row of the table, see --skip and -d");
    else if (!has_guess)
        error_append(planner->err, "; if that is not the header, see --no-header, --skip and -d");
}

/* Sets the error for a name that is not found. If a waiting let has the name, that let's own error is the cause. */
static void explain(Planner *planner, const char *name, FieldMatch match)
{
    NameList lets = planner->parsed->let_names;
    for (size_t i = 0; match == FIELD_UNKNOWN && i < lets.count; i++) {
        size_t length = strlen(lets.names[i]);
        if (planner->lets[i].error && strncasecmp(name, lets.names[i], length) == 0 && strchr("[", name[length])) {
            *planner->err = *planner->lets[i].error;
            return;
        }
    }
    bool has_guess = scopes_explain(planner->arena, planner->names.scopes, SCOPE_COUNT, name, match, planner->err);
    if (match == FIELD_UNKNOWN && planner->names.are_of_runs)
        error_append(planner->err, "; a run has only these: see --agg, or --while to choose records");
    else if (match == FIELD_UNKNOWN && planner->reader->cells)
        advise_on_header(planner, has_guess);
}

bool planner_find_name(Planner *planner, const char *name, Explanation explanation, FieldList *fields)
{
    if (!planner_ok(planner))
        return false;
    size_t earlier = fields->count;
    FieldMatch match = scopes_find(planner->arena, planner->names.scopes, SCOPE_COUNT, name, fields);
    planner_count_leaves(planner, fields->count - earlier);
    if (match != FIELD_FOUND && explanation == EXPLAIN_BRIEFLY)
        field_name_failure(name, match, planner->err);
    else if (match != FIELD_FOUND)
        explain(planner, name, match);
    return planner_ok(planner);
}

bool planner_find(Planner *planner, NameList names, FieldList *fields, FieldList *families)
{
    for (size_t i = 0; i < names.count && planner_find_name(planner, names.names[i], EXPLAIN_FULLY, fields); i++)
        while (families && families->count < fields->count)
            *ARENA_PUSH(planner->arena, families->items, families->count) = i;
    return planner_ok(planner);
}

void names_switch_to_runs(Arena *arena, Names *names, Value run_start)
{
    names->of_records = memcpy(ARENA_NEW(arena, Names, 1), names, sizeof *names);
    names->scopes[SCOPE_INPUT] = names->scopes[SCOPE_LETS] = (Scope){0};
    names->are_of_runs = true;
    names->run_start = run_start;
}
