#include "plan/notes/notes.h"

#include "plan/notes/by_note.h"
#include "plan/notes/zone_notes.h"
#include "plan/planner.h"

enum { SAMPLED_ROWS = 1000, MAX_NOTES = 60 }; /* a wide file must not get a note, or a counter, for each column */

void planner_note(Planner *planner, Value is_due, const char *text)
{
    Notes *notes = &planner->notes;
    for (size_t i = 0; i < notes->count; i++)
        if (strcmp(notes->items[i].text, text) == 0)
            return;
    if (is_due != VALUE_FALSE && !program_is_staged(planner->program, is_due) &&
        (is_due == VALUE_TRUE || notes->count < MAX_NOTES))
        *ARENA_PUSH(planner->arena, notes->items, notes->count) = (Note){text, is_due, NULL};
}

bool plan_notes(Planner *planner, Job *job)
{
    Notes *notes = &planner->notes;
    const char *isa = planner->request->settings.isa;
    note_stored_zones(planner);
    for (size_t i = 0; i < notes->count; i++) {
        Note *note = &notes->items[i];
        if (note->is_due != VALUE_TRUE &&
            !row_counter_plan(job, note->is_due, SAMPLED_ROWS, isa, &note->counter, planner->err))
            return false;
    }
    return !notes->shares_run || program_is_staged(job->program, notes->shares_run) ||
           by_note_plan(job, notes->shares_run, isa, &notes->shared_rows, planner->err);
}

NameList notes_due(Arena *arena, const Notes *notes, uint64_t rows_read)
{
    NameList due = {0};
    for (size_t i = 0; i < notes->count; i++)
        if (!notes->items[i].counter || notes->items[i].counter->count)
            *ARENA_PUSH(arena, due.names, due.count) = notes->items[i].text;
    left_out_add_notes(arena, &notes->left_out, &due);
    const char *by_note = by_note_text(arena, notes->shared_rows, rows_read);
    if (by_note)
        *ARENA_PUSH(arena, due.names, due.count) = by_note;
    return due;
}
