/* formats/binary/seek.h: finds records of a fixed size, by arithmetic alone. */
#pragma once

#include "batch/row_seeker.h"

extern const RowSeeker binary_seeker;
