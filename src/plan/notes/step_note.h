/* plan/notes/step_note.h: a note on adding up x - prev(x) over runs. Outside `eval` and `compare`, prev sees across a
 * boundary, so each run's total would include the step from the run before it. */
#pragma once

#include "plan/binder/binding.h"

/* Whether the node is such a step, or is computed from one whatever the record. Its arguments' `has_step` must be set.
 */
bool node_has_step(const Planner *planner, const Binding *binding, const Node *node);

/* A step is being added up. Notes that, if it can cross a boundary of -k. With --before, that is taken as meant. */
void note_steps_across_runs(Planner *planner);

/* As `note_steps_across_runs`, if `fields`, which are of one kind, have a step. */
void note_fields_added_up(Planner *planner, FieldList fields);
