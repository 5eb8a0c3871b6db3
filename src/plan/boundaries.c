#include "plan/boundaries.h"

#include "expression/coverage.h"
#include "plan/binder/compiler.h"
#include "plan/binder/conditions.h"
#include "plan/notes/zone_notes.h"
#include "plan/planner.h"

/* `keys` are of one kind. */
static Term set_differs(Planner *planner, FieldList keys)
{
    Program *program = planner->program;
    BuildContext context = planner_context(planner, keys);
    Term own = planner_load(planner, keys, USE_TEXT);
    note_clocks_as_text(planner, keys);
    if (keys.items[0] >= planner->fields.input_count)
        return term_differs_as_key(&context, plan_staged(planner, &context, own));
    /* Missing values of the input are zeros, so they equal one another. For its text, the validity adds nothing: only
     * missing text is empty, unless the file marks nulls. */
    Term previous = term_shifted(&context, own, -1, VALUE_TRUE);
    Value differs = program_binary(program, OP_DIFFERS, own.value, previous.value);
    if (program_type(program, own.value) != TYPE_STRING || planner->fields.leaves[keys.items[0]].stored)
        differs = planner_or(planner, differs, program_binary(program, OP_DIFFERS, own.present, previous.present));
    return term_of(differs);
}

Term plan_keys_differ(Planner *planner, FieldList keys)
{
    FieldSets sets = field_sets_make(planner, &keys, 1);
    Term any = term_of(VALUE_FALSE);
    for (size_t i = 0; i < sets.count; i++) {
        Term differs = set_differs(planner, fields_pick(planner, keys, sets.items[i]));
        any.value = planner_or(planner, any.value, program_any(planner->program, differs.value));
        any.checks = checks_union(planner->program, any.checks, differs.checks, VALUE_TRUE);
    }
    return any;
}

/* Sets the keys to the fields of --by, then the other `named` fields. Returns those others, since only they can change
 * within a group. */
static FieldList list_keys(Planner *planner, FieldList named)
{
    FieldList *keys = &planner->boundaries.keys, by = planner->group_keys.fields;
    bool *is_listed = ARENA_NEW(planner->arena, bool, planner->fields.count);
    for (size_t i = 0; i < by.count; i++) {
        if (!is_listed[by.items[i]])
            *ARENA_PUSH(planner->arena, keys->items, keys->count) = by.items[i];
        is_listed[by.items[i]] = true;
    }
    FieldList others = {0};
    for (size_t i = 0; i < named.count; i++)
        if (!is_listed[named.items[i]])
            *ARENA_PUSH(planner->arena, keys->items, keys->count) =
                *ARENA_PUSH(planner->arena, others.items, others.count) = named.items[i];
    return others;
}

bool plan_boundaries(Planner *planner, bool by_record)
{
    Expressions when = planner->parsed->when;
    FieldList keys = {0};
    if (!planner_find(planner, planner->request->command.keys, &keys, NULL))
        return false;
    if (by_record && !keys.count && !when.count) {
        keys = (FieldList){planner->names.scopes[SCOPE_INPUT].fields, planner->fields.input_count};
        for (size_t i = 0; i < reader_input_count(planner->reader); i++)
            reader_input(planner->reader, i)->compares_all_fields = true;
    }
    planner->boundaries.step = BOUNDARIES_FROM_KEYS;
    Term differ = plan_keys_differ(planner, list_keys(planner, keys));
    planner->boundaries.starts_run = differ.value;
    planner->boundaries.step = BOUNDARIES_FROM_CONDITIONS;
    plan_conditions(planner, planner->parsed->whiles, &planner->is_counted);
    planner_check(planner, differ, planner->is_counted);
    BuildContext context = planner_context(planner, (FieldList){0});
    planner->boundaries.when = term_of(VALUE_FALSE);
    for (size_t i = 0; i < when.count; i++)
        planner->boundaries.when =
            term_connect(&context, NODE_OR, planner->boundaries.when, plan_condition(planner, when.items[i]));
    planner_check(planner, planner->boundaries.when, program_exists(planner->program, -1));
    planner->boundaries.starts_run =
        planner_or(planner, planner->boundaries.starts_run, planner->boundaries.when.value);
    Value holds = planner->is_counted, held = holds;
    if (planner->parsed->whiles.count)
        program_shift(planner->program, (Value *[]){&held}, 1, -1);
    planner->boundaries.starts_run =
        planner_or(planner, planner->boundaries.starts_run, program_binary(planner->program, OP_DIFFERS, holds, held));
    planner->boundaries.step = BOUNDARIES_SET;
    return planner_ok(planner);
}

/* True where a boundary lies between a record and the one `shift` rows on, provided that the latter exists. */
static Value crosses_boundary(Planner *planner, int64_t shift)
{
    Program *program = planner->program;
    Value crosses = planner->boundaries.starts_run;
    /* The record of --after has no row of its own, so a failure of --when on it is reported at the last row. */
    if (shift > 0 && planner->request->command.after) {
        BuildContext context = planner_context(planner, (FieldList){0});
        Value has_next = program_exists(program, 1),
              is_last = planner_and(planner, has_next, planner_not(planner, program_exists(program, 2)));
        planner_check(planner, term_shifted(&context, planner->boundaries.when, 1, is_last), VALUE_TRUE);
    }
    if (shift == 1)
        program_shift(program, (Value *[]){&crosses}, 1, 1);
    if (shift == 1 || shift == -1 || crosses == VALUE_FALSE)
        return crosses;
    if (planner->boundaries.step != BOUNDARIES_SET) { /* the program's run numbers are for the final boundaries */
        BuildContext context = planner_context(planner, (FieldList){0});
        context.coverage = &(Coverage){.restart = plan_restart(planner)};
        return program_binary(program, OP_LESS_EQUAL, covered_fold(&context, FOLD_LENGTH, VALUE_TRUE, VALUE_TRUE),
                              program_constant(program, TYPE_I64, &(I64){-shift}));
    }
    program->boundary = crosses;
    Value own = program_run(program, 0);
    return program_binary(program, OP_DIFFERS, own, program_run(program, shift));
}

Value plan_other_run(Planner *planner, int64_t shift)
{
    Value exists = program_exists(planner->program, shift);
    return program_select(planner->program, exists, crosses_boundary(planner, shift), VALUE_TRUE);
}

Value plan_same_run(Planner *planner, int64_t shift)
{
    Value exists = program_exists(planner->program, shift);
    return planner_and(planner, exists, planner_not(planner, crosses_boundary(planner, shift)));
}

Value plan_restart(Planner *planner)
{
    return planner->request->command.before
               ? planner_or(planner, plan_is_first_row(planner), planner->boundaries.starts_run)
               : plan_other_run(planner, -1);
}

Value plan_is_first_row(Planner *planner)
{
    Program *program = planner->program;
    if (!planner->request->command.before)
        return planner_not(planner, program_exists(program, -1));
    Value row = program_row(program);
    return program_binary(program, OP_EQUAL, row, program_constant(program, TYPE_I64, NULL));
}
