/* Each worker makes its cells fit to be shown, and measures them. layout.c then aligns them, in order. */
#include "formats/table/format.h"

#include "base/utf8.h"
#include "formats/table/layout.h"
#include "formats/text/text_writer.h"
#include "io/descriptor.h"

#include <wchar.h>

typedef struct {
    TextWriter base;
    TableLayout *layout;
} TableWriter;

/* Writes a TableCell, and then the text with all that is not printable escaped. Returns how many bytes that took. The
 * thread's locale is `utf8_locale`. */
static size_t put_cell(uint8_t *start, CellValue value, bool is_number)
{
    const uint8_t *text = value.text.bytes;
    char *out = (char *)start + sizeof(TableCell);
    uint32_t used = 0, all_width = 0;
    for (size_t at = 0; at < value.text.length;) {
        at += text[at] == value.doubled;
        if (text[at] >= ' ' && text[at] <= '~') {
            out[used++] = (char)text[at++];
            all_width++;
            continue;
        }
        uint32_t code;
        size_t length = utf8_read(text + at, value.text.length - at, &code);
        int width = length && !utf8_is_control(code) ? wcwidth((wchar_t)code) : -1; /* -1 if it is unassigned, too */
        if (width >= 0) {
            memcpy(out + used, text + at, length);
            used += (uint32_t)length;
            all_width += (uint32_t)width;
            at += length;
            continue;
        }
        ShownCharacter shown = utf8_show(text + at, value.text.length - at);
        memcpy(out + used, shown.text, shown.length);
        used += shown.length;
        all_width += shown.length;
        at += shown.taken;
    }
    memcpy(start, &(TableCell){used, all_width, is_number}, sizeof(TableCell));
    return sizeof(TableCell) + used;
}

static size_t room_for(CellValue value)
{
    return sizeof(TableCell) + UTF8_SHOWN_PER_BYTE * value.text.length + 1;
}

static bool add_row(const TextWriter *writer, const RowTile *tile, size_t index, Buffer *buffer, Error *err)
{
    size_t row = rows_kept_at(tile->rows, tile->first + index);
    for (size_t i = 0; i < writer->count; i++) {
        const OutputColumn *column = &writer->columns[i];
        CellValue value = {.doubled = MARK_NONE};
        bool is_number = false;
        if (!column_is_text(column)) {
            value.text = rendered_cell(&tile->rendered[i], index);
            is_number = !rows_has_time(tile->rows, column, row);
        } else if (rows_has_value(tile->rows, column, row)) {
            value = text_value(&writer->style, column, tile->rows, row);
            is_number = column->may_be_number && text_is_number(&writer->style, value.text);
        }
        if (!buffer_reserve(buffer, room_for(value), err))
            return false;
        buffer->size += put_cell(buffer->data + buffer->size, value, is_number);
    }
    return true;
}

static bool assemble_rows(const TextWriter *self, RowTile *tile, Buffer *buffer, Error *err)
{
    locale_t own = uselocale(utf8_locale());
    bool ok = true;
    size_t index = 0;
    while (ok && index < tile->count && buffer->size < PIECE_BYTES)
        ok = add_row(self, tile, index++, buffer, err);
    tile->count = index;
    uselocale(own);
    return ok;
}

static bool write_rows(const Writer *self, Sink *sink, STRING encoded, Error *err)
{
    return table_layout_add(((const TableWriter *)self)->layout, sink, encoded, err);
}

static bool flush(const Writer *self, Sink *sink, Error *err)
{
    return table_layout_end(((const TableWriter *)self)->layout, sink, err);
}

static CellValue name_of(const OutputColumn *column)
{
    return (CellValue){{(const U8 *)column->name, strlen(column->name)}, MARK_NONE};
}

static STRING show_names(Arena *arena, TextOutput output)
{
    size_t room = 0, used = 0;
    for (size_t i = 0; i < output.count; i++)
        room += room_for(name_of(&output.columns[i]));
    uint8_t *cells = ARENA_NEW(arena, uint8_t, room);
    locale_t own = uselocale(utf8_locale());
    for (size_t i = 0; i < output.count; i++)
        used += put_cell(cells + used, name_of(&output.columns[i]), false);
    uselocale(own);
    return (STRING){cells, used};
}

static bool make_writer(const WriterRequest *request, Writer **made, Error *err)
{
    Arena *arena = request->arena;
    TextOutput output = text_output_of_values(request);
    bool may_stall = !reader_total_bytes(request->reader);
    if (!utf8_locale())
        return descriptor_check_free("the locale of --to table", err) &&
               fail(err, ERROR_SYSTEM, "--to table needs the locale C.UTF-8, which cannot be loaded");
    TableWriter *writer = ARENA_NEW(arena, TableWriter, 1);
    Writer base = {.encode = text_encode, .write = write_rows, .flush = flush};
    *writer = (TableWriter){{base, output.style, output.columns, output.count, true, assemble_rows},
                            table_layout_new(arena, output.count,
                                             request->has_header ? show_names(arena, output) : (STRING){0}, may_stall)};
    *made = &writer->base.base;
    return text_output_describe(request, false, *made, err);
}

const Format table_format = {
    .name = "table",
    .title = "a table",
    .make_writer = make_writer,
    .verbatim = VERBATIM_ALL,
    .why_not_in_parts = "--to table, whose widths depend on earlier rows",
};
