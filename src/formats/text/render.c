#include "formats/text/render.h"

#include "formats/text/formula_guard.h"
#include "number/iso_time.h"

#include <sys/param.h>

enum { QUOTES_BYTES = 2, NUMBER_BYTES = 2 * FIXED_TEXT_MAX + QUOTES_BYTES, MAX_ROOM = 256 << 10 };

/* Some of a column's kept rows, on their way into a RenderedColumn. */
typedef struct {
    const TextStyle *style;
    const OutputColumn *column;
    const Rows *rows;
    size_t first, count;
    Buffer *room;
    size_t text_start;
    Span *cells;
} Rendering;

static bool is_fixed(const TextStyle *style, const OutputColumn *column)
{
    return style->precision >= 0 && column->is_result && !type_is_integer(column->type);
}

static char *put_time(const TextStyle *style, TimeUnit unit, const uint8_t *value, char *out)
{
    char text[VALUE_TEXT_MAX], *start = style->quotes_numbers ? text : out;
    NUMBER time = {0};
    memcpy(&time, value, unit ? sizeof(I64) : sizeof time);
    char *end = unit ? print_timestamp(start, (I64)time.bits, unit) : print_time(start, time);
    return style->quotes_numbers ? put_cell_value(&style->dialect, out, text, (size_t)(end - text)) : end;
}

static char *put_number(const TextStyle *style, const OutputColumn *column, const Rows *rows, size_t row, char *out)
{
    const uint8_t *value = rows_at(rows, column->value, row);
    uint8_t swapped[sizeof(U64)];
    if (column->big_endian) {
        column_copy(&(Column){value, 0, column->size, true}, NULL, 1, swapped, column->size);
        value = swapped;
    }
    if (rows_has_time(rows, column, row))
        return put_time(style, column->unit, value, out);
    char *end = is_fixed(style, column) ? print_fixed(out, column->type, value, style->precision)
                                        : print_value(out, column->type, value);
    size_t length = (size_t)(end - out);
    char text[FIXED_TEXT_MAX], *point = style->decimal_comma ? memchr(out, '.', length) : NULL;
    if (point)
        *point = ',';
    return style->quotes_numbers ? put_cell_value(&style->dialect, out, memcpy(text, out, length), length) : end;
}

static char *put_text(const TextStyle *style, STRING text, bool is_verbatim, char *out)
{
    if (style->guards_formulas && text.length)
        return put_guarded(style, text, is_verbatim, out);
    const char *bytes = text.length ? (const char *)text.bytes : "";
    return is_verbatim ? mempcpy(out, bytes, text.length) : put_cell_value(&style->dialect, out, bytes, text.length);
}

/* Renders one cell of any kind, at the end of `room`. */
static bool render_cell(const Rendering *in, size_t index, Error *err)
{
    const OutputColumn *column = in->column;
    size_t row = rows_kept_at(in->rows, in->first + index);
    bool is_text = type_is_text(column->type), has_value = rows_has_value(in->rows, column, row);
    STRING text = is_text && has_value ? rows_text(in->rows, column, row) : (STRING){0};
    if (!buffer_reserve(in->room, is_text ? 2 * text.length + GUARD_BYTES : NUMBER_BYTES, err))
        return false;
    char *start = (char *)in->room->data + in->room->size,
         *end = has_value && !is_text ? put_number(in->style, column, in->rows, row, start)
                                      : put_text(in->style, text, has_value && column->is_verbatim, start);
    in->cells[index] = (Span){(U32)(in->room->size - in->text_start), (U32)(end - start)};
    in->room->size += (size_t)(end - start);
    return true;
}

static void gather(const Rendering *in, Origin origin, size_t size, void *out, size_t stride)
{
    Column column = rows_column(in->rows, origin, size, size == in->column->size && in->column->big_endian);
    column.base += in->rows->kept ? 0 : in->first * column.stride;
    column_copy(&column, in->rows->kept ? in->rows->kept + in->first : NULL, in->count, out, stride);
}

/* Empties the cells of the rows where the flag is `unusual`, and says whether there are any. */
static bool empty_flagged_cells(const Rendering *in, Origin origin, BOOL unusual)
{
    BOOL flags[MAX_RENDERED_ROWS];
    gather(in, origin, sizeof(BOOL), flags, sizeof(BOOL));
    bool any = memchr(flags, unusual, in->count);
    for (size_t index = 0; any && index < in->count; index++)
        in->cells[index].length = flags[index] == unusual ? 0 : in->cells[index].length;
    return any;
}

/* The values of a column of integers or NUMBERs, as NUMBERs, padded with zeros to whole vectors. */
static const NUMBER *gather_numbers(const Rendering *in, NUMBER *numbers)
{
    const OutputColumn *column = in->column;
    if (column->type == TYPE_NUMBER && !in->rows->kept && in->count % NUMBER_LANES == 0 &&
        in->rows->tables[column->value.table].stride == sizeof(NUMBER))
        return (const NUMBER *)rows_at(in->rows, column->value, in->first);
    memset(numbers, 0, roundup(in->count, NUMBER_LANES) * sizeof *numbers);
    gather(in, column->value, column->size, numbers, sizeof *numbers);
    unsigned unused = type_is_signed(column->type) ? 64 - 8 * column->size : 0;
    for (size_t index = 0; unused && index < in->count; index++)
        numbers[index].bits = (U64)((I64)(numbers[index].bits << unused) >> unused);
    for (size_t index = 0; column->type == TYPE_U64 && index < in->count; index++)
        numbers[index].tag = numbers[index].bits >> 63 ? NUMBER_UNSIGNED : 0;
    return numbers;
}

static bool render_flags(const Rendering *in)
{
    BOOL flags[MAX_RENDERED_ROWS];
    gather(in, in->column->value, sizeof(BOOL), flags, sizeof(BOOL));
    memcpy(in->room->data + in->text_start, "01", sizeof "01");
    for (size_t index = 0, count = in->count; index < count; index++)
        in->cells[index] = (Span){flags[index] != 0, 1};
    return true;
}

/* Renders with vectors. Returns false if it has left any cell empty, for `render_cell` to fill. */
static bool render_short_numbers(const Rendering *in)
{
    const OutputColumn *column = in->column;
    NUMBER numbers[MAX_RENDERED_ROWS];
    bool all = column->type == TYPE_BOOL
                   ? render_flags(in)
                   : print_short_numbers(gather_numbers(in, numbers), in->count, in->style->decimal_comma ? ',' : '.',
                                         in->room->data + in->text_start, in->cells);
    if (column->presence.table != TABLE_NONE && empty_flagged_cells(in, column->presence, false))
        all = false;
    return !(column->has_times && empty_flagged_cells(in, column->is_time, true)) && all;
}

static bool may_be_short(const TextStyle *style, const OutputColumn *column)
{
    return style->uses_vectors && !style->quotes_numbers && !column->unit && !is_fixed(style, column) &&
           (type_is_integer(column->type) || column->type == TYPE_NUMBER);
}

bool render_column(const TextStyle *style, const OutputColumn *column, const Rows *rows, size_t first, size_t *count,
                   Buffer *room, Span *spans, RenderedColumn *rendered, Error *err)
{
    bool is_short = *count >= NUMBER_LANES && may_be_short(style, column);
    size_t slot_bytes = is_short ? roundup(*count, NUMBER_LANES) * PRINTED_SLOT : 0;
    Rendering in = {style, column, rows, first, *count, room, room->size, spans};
    *rendered = (RenderedColumn){.list.cells = {.base = (const uint8_t *)spans, .stride = sizeof(Span)},
                                 .text_start = room->size};
    if (!buffer_reserve(room, slot_bytes, err))
        return false;
    room->size += slot_bytes;
    if (column->is_verbatim && !column->is_result && !style->guards_formulas) {
        rendered->list.text = rows->text;
        if (rows->kept) {
            gather(&in, column->value, sizeof(Span), in.cells, sizeof(Span));
        } else {
            rendered->list.cells = rows_column(rows, column->value, sizeof(Span), false);
            rendered->list.cells.base += first * rendered->list.cells.stride;
        }
        return true;
    }
    for (size_t index = is_short && render_short_numbers(&in) ? *count : 0; index < *count; index++) {
        if (!(is_short && in.cells[index].length) && !render_cell(&in, index, err))
            return false;
        if (room->size - in.text_start > MAX_ROOM)
            *count = index + 1;
    }
    return true;
}
