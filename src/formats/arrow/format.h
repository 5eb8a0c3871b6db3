/* formats/arrow/format.h: Arrow's IPC format, as a file and as a stream. */
#pragma once

#include "batch/format.h"

extern const Format arrow_format;
