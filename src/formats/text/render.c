#include "formats/text/render.h"

#include "base/cache_line.h"
#include "formats/text/formula_guard.h"
#include "number/avx512/printing.h"
#include "number/float_vectors.h"
#include "number/iso_time.h"

#include <sys/param.h>

enum { QUOTES_BYTES = 2, NUMBER_BYTES = 2 * FIXED_TEXT_MAX + QUOTES_BYTES, MAX_ROOM = 256 << 10 };

_Static_assert(MAX_RENDERED_ROWS <= (int)AVX512_MOST_PRINTED, "a tile is printed in one call");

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
    char *end =
        unit ? print_timestamp_in(start, style->zone, (I64)time.bits, unit) : print_time_in(start, style->zone, time);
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
    STRING digits = column->is_long_decimal ? rows_text(rows, column, row) : (STRING){0};
    char *end = digits.length             ? mempcpy(out, digits.bytes, digits.length)
                : is_fixed(style, column) ? print_fixed(out, column->type, value, style->precision)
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
    bool is_text = column_is_text(column), has_value = rows_has_value(in->rows, column, row);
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

/* The rows' values side by side: where they lie if they are so already, and else gathered in `room`. */
static const uint8_t *dense(const Rendering *in, Origin origin, size_t size, void *room)
{
    if (!in->rows->kept && in->rows->tables[origin.table].stride == size && !in->column->big_endian)
        return rows_at(in->rows, origin, in->first);
    gather(in, origin, size, room, size);
    return room;
}

/* Puts `cell` in the rows whose flag is `chosen`. There is no branch, since such rows may come at random. */
static void replace_cells(const Rendering *in, const BOOL *flags, BOOL chosen, Span cell)
{
    U64 replacement, own;
    memcpy(&replacement, &cell, sizeof cell);
    Span *restrict cells = in->cells;
    for (size_t index = 0, count = in->count; index < count; index++) {
        memcpy(&own, &cells[index], sizeof own);
        own = flags[index] == chosen ? replacement : own;
        memcpy(&cells[index], &own, sizeof own);
    }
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
    BOOL room[MAX_RENDERED_ROWS];
    const BOOL *flags = dense(in, in->column->value, sizeof(BOOL), room);
    memcpy(in->room->data + in->text_start, "01", sizeof "01");
    for (size_t index = 0, count = in->count; index < count; index++)
        in->cells[index] = (Span){flags[index] != 0, 1};
    return true;
}

static uint8_t decimal_mark(const Rendering *in)
{
    return in->style->decimal_comma ? ',' : '.';
}

/* Pads `floats` to whole vectors, and prints them in the slots from `offset` on. */
static bool print_floats(const Rendering *in, F64 *floats, size_t offset, Span *cells)
{
    for (size_t index = in->count; index % NUMBER_LANES; index++)
        floats[index] = 0;
    return print_plain_floats(floats, in->count, decimal_mark(in), in->room->data + in->text_start, (U32)offset, cells);
}

static bool render_floats(const Rendering *in)
{
    F64 floats[MAX_RENDERED_ROWS];
    gather(in, in->column->value, sizeof(F64), floats, sizeof(F64));
    return print_floats(in, floats, 0, in->cells);
}

/* Tries the quicker way first, unless the first number is too long for it. */
static bool print_exact_numbers(const Rendering *in, const NUMBER *numbers)
{
    uint8_t *text = in->room->data + in->text_start;
    size_t index = 0;
    if (!is_long_number(numbers[0])) {
        if (print_short_numbers(numbers, in->count, decimal_mark(in), text, in->cells))
            return true;
        while (index < in->count && !is_long_number(numbers[index]))
            index++;
    }
    return index < in->count && print_long_numbers(numbers, in->count, decimal_mark(in), text, in->cells);
}

/* NUMBERs may be exact, floats, or a mixture. The slots of the floats follow those of the exact numbers. */
static bool render_numbers(const Rendering *in)
{
    NUMBER gathered[MAX_RENDERED_ROWS];
    const NUMBER *numbers = gather_numbers(in, gathered);
    bool starts_exact = numbers[0].tag != NUMBER_FLOAT, all = true;
    if (starts_exact && print_exact_numbers(in, numbers))
        return true;
    if (in->column->type != TYPE_NUMBER)
        return false;
    F64 floats[MAX_RENDERED_ROWS];
    size_t count = in->count, float_count = 0, offset = roundup(count, NUMBER_LANES) * LONG_SLOT;
    for (size_t index = 0; index < count; index++) {
        floats[index] = numbers[index].tag == NUMBER_FLOAT ? f64_from_bits(numbers[index].bits) : NAN;
        float_count += numbers[index].tag == NUMBER_FLOAT;
    }
    if (!float_count || float_count == count)
        return float_count && print_floats(in, floats, offset, in->cells);
    if (!starts_exact)
        print_exact_numbers(in, numbers);
    Span float_cells[MAX_RENDERED_ROWS];
    print_floats(in, floats, offset, float_cells);
    for (size_t index = 0; index < count; index++) {
        in->cells[index] = float_cells[index].length ? float_cells[index] : in->cells[index];
        all &= in->cells[index].length != 0;
    }
    return all;
}

static bool render_with_avx512(const Rendering *in)
{
    NUMBER room[MAX_RENDERED_ROWS];
    const uint8_t *values = dense(in, in->column->value, type_size(in->column->type), room);
    return avx512_print_values(in->column->type, values, in->count, decimal_mark(in), in->room->data + in->text_start,
                               in->cells);
}

/* Returns false if it has left any cell empty, for `render_cell` to fill. */
static bool render_with_vectors(const Rendering *in)
{
    const OutputColumn *column = in->column;
    bool all = column->type == TYPE_BOOL  ? render_flags(in)
               : in->style->uses_vbmi2    ? render_with_avx512(in)
               : column->type == TYPE_F64 ? render_floats(in)
                                          : render_numbers(in);
    BOOL room[MAX_RENDERED_ROWS];
    const BOOL *is_time = column->has_times ? dense(in, column->is_time, sizeof(BOOL), room) : NULL;
    if (!is_time || !memchr(is_time, true, in->count))
        return all;
    replace_cells(in, is_time, true, (Span){0});
    return false;
}

/* The room that vectors need for each cell of the column; 0 if they cannot render it. */
static size_t slot_size(const TextStyle *style, const OutputColumn *column)
{
    ScalarType type = column->type;
    if (!style->uses_vectors || style->quotes_numbers || column->unit || is_fixed(style, column))
        return 0;
    if (style->uses_vbmi2 && type != TYPE_BOOL)
        return type == TYPE_NUMBER || type == TYPE_F64 || type == TYPE_F32 || type_is_integer(type) ? AVX512_SLOT : 0;
    if (type == TYPE_NUMBER)
        return LONG_SLOT + FLOAT_SLOT;
    return type == TYPE_F64 ? FLOAT_SLOT : type_is_integer(type) ? LONG_SLOT : 0;
}

/* Renders with vectors what they can, and the rest one by one. */
static bool render_in_slots(Rendering *in, size_t slot_bytes, Error *err)
{
    if (!buffer_reserve(in->room, CACHE_LINE + slot_bytes + QUOTES_BYTES, err))
        return false;
    in->text_start += -(uintptr_t)(in->room->data + in->text_start) % CACHE_LINE;
    char *missing = (char *)in->room->data + in->text_start + slot_bytes;
    Span missing_cell = {(U32)slot_bytes, (U32)(put_text(in->style, (STRING){0}, false, missing) - missing)};
    in->room->size = in->text_start + slot_bytes + missing_cell.length;

    BOOL room[MAX_RENDERED_ROWS];
    Origin presence = in->column->presence;
    const BOOL *is_present = presence.table == TABLE_NONE ? NULL : dense(in, presence, sizeof(BOOL), room);
    for (size_t index = render_with_vectors(in) ? in->count : 0; index < in->count; index++)
        if (!in->cells[index].length && !render_cell(in, index, err))
            return false;
    if (is_present && memchr(is_present, false, in->count))
        replace_cells(in, is_present, false, missing_cell);
    return true;
}

bool render_column(const TextStyle *style, const OutputColumn *column, const Rows *rows, size_t first, size_t *count,
                   Buffer *room, Span *spans, RenderedColumn *rendered, Error *err)
{
    size_t slot_bytes = *count >= NUMBER_LANES ? roundup(*count, AVX512_LANES) * slot_size(style, column) : 0;
    Rendering in = {style, column, rows, first, *count, room, room->size, spans};
    *rendered = (RenderedColumn){.list.cells = {.base = (const uint8_t *)spans, .stride = sizeof(Span)},
                                 .text_start = room->size};
    if (!buffer_reserve(room, 0, err))
        return false;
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
    if (slot_bytes) {
        bool ok = render_in_slots(&in, slot_bytes, err);
        rendered->text_start = in.text_start;
        return ok;
    }
    for (size_t index = 0; index < *count; index++) {
        if (!render_cell(&in, index, err))
            return false;
        if (room->size - in.text_start > MAX_ROOM)
            *count = index + 1;
    }
    return true;
}
