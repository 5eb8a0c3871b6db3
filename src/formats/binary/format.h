/* formats/binary/format.h: records of a fixed size, bare or under the header of a NumPy file. */
#pragma once

#include "batch/format.h"

extern const Format bin_format, npy_format;
