#include "formats/text/text_writer.h"

#include <sys/param.h>

enum { TILE_CELLS = 4096, LEAST_TILE_ROWS = 16 };

/* The scratch has a SpeltColumn for each column, and then their Spans. */
static bool spell_tile(const TextWriter *writer, Tile *tile, Encoded *out, Error *err)
{
    size_t slots = tile->count < NUMBER_LANES ? tile->count : roundup(tile->count, NUMBER_LANES);
    if (!buffer_reset(&out->scratch, writer->count * (sizeof(SpeltColumn) + slots * sizeof(Span)), err))
        return false;
    SpeltColumn *spelt = (SpeltColumn *)out->scratch.data;
    Span *spans = (Span *)(spelt + writer->count);
    out->room.size = 0;
    for (size_t i = 0; i < writer->count; i++) {
        if (writer->joins_values && type_is_text(writer->columns[i].type))
            spelt[i] = (SpeltColumn){.list.text = (const uint8_t *)""};
        else if (!spell_column(&writer->style, &writer->columns[i], tile->rows, tile->first, &tile->count, &out->room,
                               spans + i * slots, &spelt[i], err))
            return false;
    }
    for (size_t i = 0; i < writer->count; i++)
        spelt[i].list.text = spelt[i].list.text ? spelt[i].list.text : out->room.data + spelt[i].room_start;
    tile->spelt = spelt;
    return true;
}

bool text_encode(const Writer *self, const Rows *rows, Encoded *out, Error *err)
{
    const TextWriter *writer = (const TextWriter *)self;
    Buffer *buffer = &out->buffer;
    size_t tile_rows = MIN(roundup(TILE_CELLS / writer->count + 1, LEAST_TILE_ROWS), MAX_SPELT_ROWS);
    bool ok = true;
    for (buffer->size = 0; ok && out->rows < rows->kept_count && buffer->size < PIECE_BYTES;) {
        size_t wanted = MIN(tile_rows, rows->kept_count - out->rows);
        Tile tile = {rows, out->rows, wanted, NULL};
        if (!spell_tile(writer, &tile, out, err))
            return false;
        ok = writer->join(writer, &tile, buffer, err);
        if (!ok && err->kind != ERROR_DATA)
            return false;
        tile_rows = tile.count < wanted ? tile.count : tile_rows;
        out->rows += tile.count;
    }
    out->bytes = (STRING){buffer->data, buffer->size};
    return ok;
}
