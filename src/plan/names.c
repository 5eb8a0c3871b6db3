#include "plan/names.h"

#include "base/utf8.h"
#include "expression/functions.h"
#include "expression/words.h"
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

/* Whether a name that finds no field reads as the start of an expression, such as "a*b" or "floor(ts". */
static bool looks_computed(Arena *arena, Scope *all, const char *name)
{
    size_t length = word_length(name);
    const char *word = arena_copy(arena, name, length), *rest = name + length + strspn(name + length, " ");
    if (*rest == '(')
        return !length || function_find(arena, word, &(Error){0});
    return *rest && strchr("+-*/%<>=!&|^", *rest) && scopes_find(arena, all, 1, word, &(FieldList){0}) == FIELD_FOUND;
}

/* Whether one of the scopes from `later` up to `end` has a field of exactly that name. */
static bool is_hidden(const Scope *later, const Scope *end, const char *name)
{
    for (size_t leaf; later < end; later++)
        if (field_find_leaf(&later->index, name, &leaf) == FIELD_FOUND && strcmp(later->leaves[leaf].name, name) == 0)
            return true;
    return false;
}

bool scopes_explain(Arena *arena, const Scope *scopes, size_t count, const char *name, FieldMatch match, Error *err)
{
    Scope all = {0};
    for (const Scope *scope = scopes; scope < scopes + count; scope++)
        for (size_t i = 0; i < scope->count; i++)
            if (!is_hidden(scope + 1, scopes + count, scope->leaves[i].name))
                scope_add(arena, &all, scope->leaves[i].name, scope->fields[i]);
    bool has_guess = field_explain(&(FieldIndex){.leaves = all.leaves, .count = all.count}, name, match, err);
    if (match != FIELD_UNKNOWN || !looks_computed(arena, &all, name))
        return has_guess;
    error_append(err, "; an expression needs a name first, as in -e 'x=EXPR'");
    return true;
}

/* Adds to the error why text input may lack a column that the user can see in the file. */
static void advise_on_header(Planner *planner, bool has_guess)
{
    bool all_utf8 = true;
    for (size_t field = 0; field < planner->fields.input_count; field++)
        all_utf8 &= utf8_is_valid(planner->fields.leaves[field].name);
    if (strncmp(planner->fields.leaves[0].name, "{\"", 2) == 0)
        error_append(planner->err, "; this looks like JSON Lines, so add --from jsonl");
    else if (!all_utf8)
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
    else if (match == FIELD_UNKNOWN && reader_input(planner->reader, 0)->column_advice)
        error_append(planner->err, "%s", reader_input(planner->reader, 0)->column_advice);
    else if (match == FIELD_UNKNOWN && reader_input(planner->reader, 0)->cells)
        advise_on_header(planner, has_guess);
}

void planner_add_siblings(Planner *planner, const char *name, FieldList *fields, size_t first)
{
    for (size_t i = first; i < fields->count; i++) {
        const char *given = planner->fields.traits[fields->items[i]].given_name;
        if (!given || strlen(given) <= strlen(name))
            return;
    }
    Scope lets = {0};
    FieldList members = {0};
    if (scopes_find(planner->arena, &planner->names.scopes[SCOPE_INPUT], 1, name, &members) != FIELD_FOUND ||
        strlen(planner->fields.leaves[members.items[0]].name) <= strlen(name))
        return;
    for (size_t i = first; i < fields->count; i++)
        scope_add(planner->arena, &lets, planner->fields.leaves[fields->items[i]].name, fields->items[i]);
    bool *is_placed = ARENA_NEW(planner->arena, bool, planner->fields.count);
    for (size_t i = 0; i < members.count; i++) {
        FieldList let = {0};
        if (scopes_find(planner->arena, &lets, 1, planner->fields.leaves[members.items[i]].name, &let) == FIELD_FOUND)
            is_placed[members.items[i] = let.items[0]] = true;
    }
    for (size_t i = 0; i < lets.count; i++)
        if (!is_placed[lets.fields[i]])
            *ARENA_PUSH(planner->arena, members.items, members.count) = lets.fields[i];
    FieldList all = {0};
    for (size_t i = 0; i < first + members.count; i++)
        *ARENA_PUSH(planner->arena, all.items, all.count) = i < first ? fields->items[i] : members.items[i - first];
    *fields = all;
}

bool planner_find_name(Planner *planner, const char *name, Explanation explanation, FieldList *fields)
{
    if (!planner_ok(planner))
        return false;
    size_t earlier = fields->count;
    FieldMatch match = scopes_find(planner->arena, planner->names.scopes, SCOPE_COUNT, name, fields);
    if (match == FIELD_FOUND)
        planner_add_siblings(planner, name, fields, earlier);
    for (size_t i = earlier; i < fields->count; i++)
        planner->fields.traits[fields->items[i]].is_named = true;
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

const char *advice_to_declare(Planner *planner, FieldList fields, const char *type)
{
    Arena *arena = planner->arena;
    const InputRequest *input = &planner->request->input;
    bool takes_types =
        planner->fields.traits[fields.items[0]].is_cell || planner->fields.leaves[fields.items[0]].stored;
    if (!takes_types || input->member_count > 1 || input_is_zipped(input) || input->schema_name)
        return arena_printf(arena, "give it the type %s", type);
    const char *types = "";
    for (size_t i = 0; i < fields.count; i++)
        types = arena_printf(arena, "%s%s%s:%s", types, i ? "," : "",
                             name_spelled(arena, planner->fields.leaves[fields.items[i]].name), type);
    return arena_printf(arena, "use -t %s", shell_word(arena, types));
}

void planner_advise_on_text(Planner *planner, size_t field, const char *advice)
{
    Reader *input = reader_input(planner->reader, reader_input_of(planner->reader, &field));
    if (!input->text_advice)
        input->text_advice = ARENA_NEW(planner->arena, const char *, input->fields.leaf_count);
    input->text_advice[field] = advice;
}

void advise_text_order(Planner *planner, FieldList fields)
{
    const char *advice =
        arena_printf(planner->arena, "; to order it as text, %s", advice_to_declare(planner, fields, "string"));
    for (size_t i = 0; i < fields.count; i++)
        planner_advise_on_text(planner, fields.items[i], advice);
}

void names_switch_to_runs(Arena *arena, Names *names, Value run_start)
{
    names->of_records = memcpy(ARENA_NEW(arena, Names, 1), names, sizeof *names);
    names->scopes[SCOPE_INPUT] = names->scopes[SCOPE_LETS] = (Scope){0};
    names->are_of_runs = true;
    names->run_start = run_start;
}
