/* plan/notes/notes.h: warnings that a command which succeeds may not have done what was meant. */
#pragma once

#include "plan/command.h"
#include "plan/notes/left_out.h"
#include "plan/notes/row_counter.h"

typedef struct {
    const char *text;
    Value is_due;        /* the note is given if this is true for one of the first rows */
    RowCounter *counter; /* of those rows; NULL if `is_due` is a constant */
} Note;

typedef struct {
    Note *items;
    size_t count;
    LeftOut left_out;
    bool uses_calendar; /* for zone_notes.h: an expression takes a time's parts, or a step that depends on the zone */
    Value shares_run;   /* for by_note.h; VALUE_FALSE if there is to be no such note */
    RowCounter *shared_rows; /* counts `shares_run` */
} Notes;

/* Adds a note, to be given if `is_due` is true for any of the input's first 1,000 records. For a note that does not
 * depend on the records, that is VALUE_TRUE. It must not look at neighbours or folds. If it needs a stage,
 * there is no note. */
void planner_note(Planner *planner, Value is_due, const char *text);

/* Has the job look at the records that the notes depend on. Call it before its passes are made. */
MUST_CHECK bool plan_notes(Planner *planner, Job *job);

/* The notes to give after a run that read `rows_read` rows. */
NameList notes_due(Arena *arena, const Notes *notes, uint64_t rows_read);
