/* What holds of every layout, whichever parser made it. */
#pragma once

#include "fuzz.h"
#include "schema/layout.h"

/* Beyond this, a round trip takes the time of thousands of other inputs. */
enum { MAX_COMPARED_LEAVES = 200 };

/* Its leaves lie apart within the record, and the schema that seam writes for it reads back the same. */
void require_sound_layout(Arena *arena, const Layout *layout);

void require_same_leaves(const Layout *a, const Layout *b);
