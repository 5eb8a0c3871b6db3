/* formats/parquet/format.h: Apache Parquet. */
#pragma once

#include "batch/format.h"

extern const Format parquet_format;
