/* formats/csv/chunks/total_row.h: finds a file that ends with a row of totals, which would pass for a record. */
#pragma once

#include "formats/csv/reader.h"

/* Takes batches of whole rows in input order. Once a file has ended so, it lists a FLAW_TOTAL_ROW in the batch. */
MUST_CHECK bool csv_look_for_total(CsvReader *reader, Batch *batch, Error *err);

/* False if the batch's last row is seen to be no total. Then `csv_look_for_total` reads none of the `absent` text. */
bool csv_may_end_in_total(const CsvReader *reader, const Batch *batch);
