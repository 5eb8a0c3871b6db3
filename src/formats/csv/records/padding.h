/* formats/csv/records/padding.h: finds text that would compare unequal only for the blanks round it. */
#pragma once

#include "formats/csv/reader.h"

/* Lists in the batch the first padded cell that is used as text, among the input's first rows. It takes batches of
 * whole rows in input order, whoever then parses them, so every back end gives the same note. */
MUST_CHECK bool csv_look_for_padding(CsvReader *reader, Batch *batch, Error *err);

/* Whether `csv_look_for_padding` has yet to see all the rows that it wants. */
bool csv_looks_for_padding(const CsvReader *reader);
