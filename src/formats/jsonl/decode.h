/* formats/jsonl/decode.h: lines into records. All errors in lines are worded here. */
#pragma once

#include "formats/jsonl/reader.h"

/* The reader's `decode`. */
MUST_CHECK bool json_decode(const Reader *self, Batch *batch, Error *err);

/* The cell that a token stands for: a string's text, nothing for null, and any other value as it is spelt. It lies in
 * `text`, or else in `room`, which has as many bytes as the token. */
STRING json_cell(const JsonReader *reader, const uint8_t *text, Token token, uint8_t *room);

/* Sets the error, without its place, for the bad line that was scanned last. */
void json_explain_line(const JsonScanner *scanner, bool may_drop, Error *err);

/* Does what --bad-rows says with that line, which is `line` lines into the batch and comes after `batch->rows` records:
 * it fails, or it lists a flaw. */
MUST_CHECK bool json_take_bad_line(const JsonReader *reader, const JsonScanner *scanner, Batch *batch, size_t line,
                                   Error *err);
