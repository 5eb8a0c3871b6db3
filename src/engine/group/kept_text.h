/* engine/group/kept_text.h: text that outlives its batch, owned by one word. */
#pragma once

#include "base/error.h"
#include "kernels/value/values.h"

/* 0 is empty text. An odd word holds up to 7 bytes itself, above a low byte of 2 * length + 1. Any other word is the
 * address of longer text on the heap. */
typedef U64 KeptText;

/* The text lasts until the word changes or moves. */
STRING kept_text(const KeptText *kept);

/* Replaces the word's text by a copy of `text`, which must not be the word's own. */
MUST_CHECK bool kept_text_set(KeptText *kept, STRING text, Error *err);

void kept_text_free(KeptText kept);
