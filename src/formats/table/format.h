/* formats/table/format.h: columns that are aligned for reading. */
#pragma once

#include "batch/format.h"

extern const Format table_format;
