/* formats/csv/chunks/seek.h: finds the start of a row in the middle of a file, and counts rows without parsing. */
#pragma once

#include "batch/row_seeker.h"

extern const RowSeeker csv_seeker;
