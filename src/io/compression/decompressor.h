/* io/compression/decompressor.h: the filter that reads gzip or zstd data from its start, and finds all its errors. */
#pragma once

#include "io/compression/speculation.h"
#include "io/filter.h"

/* Members or frames that follow one another are read as one stream. */
MUST_CHECK bool decompressor_open(Compression compression, Filter **opened, Error *err);

/* Call it when the filter has taken the input up to the speculation's start, and has no more output. If the speculation
 * made what the filter would make, the filter moves to its end. Otherwise false. */
bool decompressor_skip(Filter *filter, const Speculation *speculation);
