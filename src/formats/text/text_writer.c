#include "formats/text/text_writer.h"

#include <sys/param.h>

enum { TILE_CELLS = 4096, LEAST_TILE_ROWS = 16 };

/* The scratch has a RenderedColumn for each column, and then their Spans. */
static bool render_tile(const TextWriter *writer, RowTile *tile, Encoded *out, Error *err)
{
    size_t slots = tile->count < NUMBER_LANES ? tile->count : roundup(tile->count, NUMBER_LANES);
    if (!buffer_reset(&out->scratch, writer->count * (sizeof(RenderedColumn) + slots * sizeof(Span)), err))
        return false;
    RenderedColumn *rendered = (RenderedColumn *)out->scratch.data;
    Span *spans = (Span *)(rendered + writer->count);
    out->room.size = 0;
    for (size_t i = 0; i < writer->count; i++) {
        if (writer->takes_text_from_rows && column_is_text(&writer->columns[i]))
            rendered[i] = (RenderedColumn){.list.text = (const uint8_t *)""};
        else if (!render_column(&writer->style, &writer->columns[i], tile->rows, tile->first, &tile->count, &out->room,
                                spans + i * slots, &rendered[i], err))
            return false;
    }
    for (size_t i = 0; i < writer->count; i++)
        rendered[i].list.text = rendered[i].list.text ? rendered[i].list.text : out->room.data + rendered[i].text_start;
    tile->rendered = rendered;
    return true;
}

bool text_encode(const Writer *self, const Rows *rows, Encoded *out, Error *err)
{
    const TextWriter *writer = (const TextWriter *)self;
    Buffer *buffer = &out->buffer;
    size_t tile_rows = MIN(roundup(TILE_CELLS / MAX(writer->count, 1) + 1, LEAST_TILE_ROWS), MAX_RENDERED_ROWS);
    bool ok = true;
    for (buffer->size = 0; ok && out->rows < rows->kept_count && buffer->size < PIECE_BYTES;) {
        size_t wanted = MIN(tile_rows, rows->kept_count - out->rows);
        RowTile tile = {rows, out->rows, wanted, NULL};
        if (!render_tile(writer, &tile, out, err))
            return false;
        ok = writer->assemble_rows(writer, &tile, buffer, err);
        if (!ok && err->kind != ERROR_DATA)
            return false;
        tile_rows = tile.count < wanted ? tile.count : tile_rows;
        out->rows += tile.count;
    }
    out->bytes = (STRING){buffer->data, buffer->size};
    return ok;
}
