/* formats/csv/records/sample.h: looks at the first rows, to tell columns of numbers from columns of text. */
#pragma once

#include "batch/reader.h"

/* The reader's `sample`. The chunks that it reads are kept, and `next_chunk` hands them out first. */
void csv_sample(Reader *self, const bool *awaited, ColumnSample *samples, Error *problem);
