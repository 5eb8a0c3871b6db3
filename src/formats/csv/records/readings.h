/* formats/csv/records/readings.h: the values of number(), seconds() and time(). Each is made from cells whose text is
 * in the record already, so its CsvValue comes after theirs. */
#pragma once

#include "formats/csv/reader.h"

typedef struct CsvReading {
    CellReading asked;
    const uint32_t *spans; /* for each of the fields, the offset of its text's Span in the record */
} CsvReading;

/* Whether two readings give the same values. */
bool csv_readings_agree(CellReading a, CellReading b);

/* Fills the slot of a value that has a `reading`. The record's Spans point into `text`. `err` may be NULL. */
MUST_CHECK bool csv_store_reading(const CsvValue *value, NumberStyle style, const Nulls *nulls, const Buffer *text,
                                  uint8_t *record, Error *err);
