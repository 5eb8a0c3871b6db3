/* engine/group/kept_text.h: text that outlives its batch, owned by one word. */
#pragma once

#include "base/error.h"
#include "kernels/value/values.h"

/* 0 is empty. An odd word has up to 7 bytes above their count; an even one is the address of more. */
typedef U64 KeptText;

/* It lasts until the word changes or moves. */
STRING kept_text(const KeptText *kept);

/* `text` must not be the word's own. */
MUST_CHECK bool kept_text_set(KeptText *kept, STRING text, Error *err);

void kept_text_free(KeptText kept);
