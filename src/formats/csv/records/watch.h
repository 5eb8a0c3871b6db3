/* formats/csv/records/watch.h: what the first rows show of some columns, gathered as their chunks are handed out. */
#pragma once

#include "formats/csv/reader.h"

/* A Reader's `watch`. */
void csv_watch(Reader *self, ColumnWatch *columns);

/* Looks at the next chunk, which holds whole rows, and leaves it as it was. Call it while `rows_to_watch` is above 0.
 */
void csv_watch_chunk(CsvReader *reader, Batch *batch);
