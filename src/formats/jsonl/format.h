/* formats/jsonl/format.h: JSON Lines: one object a row, keyed by the columns' names. */
#pragma once

#include "batch/format.h"

extern const Format jsonl_format;
