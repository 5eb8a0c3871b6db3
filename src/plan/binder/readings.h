/* plan/binder/readings.h: number(), seconds() and time(). The reader computes them as it decodes each row, so a cell
 * that they cannot read is a bad row like any other. */
#pragma once

#include "plan/binder/binding.h"

/* The term of the context's node, which is such a call, for the elements at `indexes` of the expression. */
Term compile_reading(Planner *planner, const BuildContext *context, const Binding *binding, FieldList indexes);
