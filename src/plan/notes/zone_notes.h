/* plan/notes/zone_notes.h: notes on times that do not follow the zone which the user may expect them to. */
#pragma once

#include "plan/command.h"
#include "schema/field_index.h"

/* `fields` are compared as text. Under --tz, notes an untyped column of local times among them, since its text is the
 * same in both of the hours that the clocks repeat. */
void note_clocks_as_text(Planner *planner, FieldList fields);

/* Whether the multiples of a step are other instants in one zone than in another. */
bool step_depends_on_zone(double seconds);

/* Without --tz, the calendar is UTC's. Notes if it is applied to a column that Parquet or Arrow stores with another
 * zone. Call it once all the expressions are planned. */
void note_stored_zones(Planner *planner);
