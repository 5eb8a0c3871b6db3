/* cpu/vectors/text_changes.h: compares a text field of each record with that of the next, where the records lie. */
#pragma once

#include "batch/column.h"
#include "kernels/value/values.h"

/* `spans` has `rows` + 1 Spans into `text`. Sets flag i to whether texts i and i + 1 are equal or, unless `if_equal`,
 * differ. False if it leaves the work to the caller, as it does with long texts. Call it only where there are vectors.
 */
bool compare_neighbouring_texts(Column spans, const uint8_t *text, size_t rows, bool if_equal, BOOL *flags);
