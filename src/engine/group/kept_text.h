/* engine/group/kept_text.h: text that outlives its batch, owned by one word. */
#pragma once

#include "batch/column.h"

/* 0 is empty text. An odd word holds up to 7 bytes itself, above a low byte of 2 * length + 1. Any other word is the
 * address of longer text on the heap. */
typedef U64 KeptText;

/* The text lasts until the word changes or moves. */
STRING kept_text(const KeptText *kept);

/* Replaces the word's text by a copy of `text`, which must not be the word's own. */
MUST_CHECK bool kept_text_set(KeptText *kept, STRING text, Error *err);

/* The slow path of `kept_text_load`. */
MUST_CHECK bool kept_text_load_any(KeptText kept, uint8_t *slot, Buffer *text, Error *err);

static inline bool kept_text_is_inside(KeptText kept)
{
    return (kept & 1) | !kept;
}

/* Appends the word's text to `text`, and puts its Span at `slot`. */
MUST_CHECK static inline bool kept_text_load(KeptText kept, uint8_t *slot, Buffer *text, Error *err)
{
    if (!kept_text_is_inside(kept) || text->size + sizeof kept >= text->capacity || text->size > INT32_MAX)
        return kept_text_load_any(kept, slot, text, err);
    Span span = {(U32)text->size, (U8)kept >> 1};
    memcpy(text->data + text->size, &(U64){kept >> 8}, sizeof kept);
    memcpy(slot, &span, sizeof span);
    text->size += span.length;
    return true;
}

/* As `kept_text_set`, for the Span at `slot`. `text` must be a Buffer's data, whose slack may be read. */
MUST_CHECK static inline bool kept_text_save(KeptText *kept, const uint8_t *slot, const uint8_t *text, Error *err)
{
    STRING own = span_text(slot, text);
    if (!kept_text_is_inside(*kept) || !own.length || own.length >= sizeof *kept)
        return kept_text_set(kept, own, err);
    U64 bytes;
    memcpy(&bytes, own.bytes, sizeof bytes);
    *kept = (bytes & (((U64)1 << 8 * own.length) - 1)) << 8 | own.length << 1 | 1;
    return true;
}

void kept_text_free(KeptText kept);
