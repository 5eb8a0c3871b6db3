#include "engine/group/kept_text.h"

#include <stdlib.h>

typedef struct {
    U32 length, capacity; /* 32 bits are enough, since a row has at most 64 MiB */
    U8 bytes[];
} LongText;

static LongText *long_text(KeptText kept)
{
    LongText *text;
    memcpy(&text, &kept, sizeof kept);
    return kept & 1 ? NULL : text;
}

STRING kept_text(const KeptText *kept)
{
    const LongText *text = long_text(*kept);
    return text ? (STRING){text->bytes, text->length} : (STRING){(const U8 *)kept + 1, (U8)*kept >> 1};
}

bool kept_text_load_any(KeptText kept, uint8_t *slot, Buffer *text, Error *err)
{
    STRING own = kept_text(&kept);
    memcpy(slot, &(Span){0, (U32)own.length}, sizeof(Span));
    return span_move(slot, own.bytes, text, err);
}

bool kept_text_set(KeptText *kept, STRING text, Error *err)
{
    LongText *room = long_text(*kept);
    if (text.length < sizeof *kept) {
        free(room);
        *kept = text.length << 1 | 1;
        for (size_t i = 0; i < text.length; i++)
            *kept |= (U64)text.bytes[i] << 8 * (i + 1);
        return true;
    }
    if (!room || text.length > room->capacity || text.length < room->capacity / 4) {
        room = realloc(room, sizeof *room + text.length);
        if (!room)
            return fail_no_memory(err);
        room->capacity = (U32)text.length;
    }
    room->length = (U32)text.length;
    memcpy(room->bytes, text.bytes, text.length);
    memcpy(kept, &room, sizeof *kept);
    return true;
}

void kept_text_free(KeptText kept)
{
    free(long_text(kept));
}
