/* kernels/device/csv_parse.h: parses one row into its record, with the same result as src/formats/csv/records/decode.c.
 * A function returns false for a row that it leaves to the host, which words all errors. */
#pragma once

#include "kernels/device/csv_rows.h"
#include "kernels/device/csv_writer.h"
#include "kernels/text/null_set.h"
#include "kernels/text/parse_time.h"

enum { COMMA_NUMBER_BYTES = 64 }; /* the longest number with a decimal comma, which is parsed from a copy */

/* Allocates `length` bytes after the rows' text, and sets `span` to them. If the region is full, the span is empty and
 * the writer stores nothing. */
PORTABLE ByteWriter add_text(const TextLaunch *launch, U64 length, Span *span)
{
#ifdef __CUDACC__
    U64 offset = launch->text_bytes + atomicAdd(&SUMMARY_OF(launch).bytes, length);
#else
    U64 offset = launch->text_bytes + (SUMMARY_OF(launch).bytes += length) - length;
#endif
    bool fits = offset + length <= launch->regions[REGION_TEXT].size;
    span->offset = fits ? (U32)offset : 0;
    span->length = fits ? (U32)length : 0;
    return writer_in(launch, REGION_TEXT, span->offset, span->length);
}

PORTABLE STRING nulls_of(const TextLaunch *launch)
{
    return bytes_in(launch, REGION_NULLS, 0, launch->regions[REGION_NULLS].size);
}

/* The cell's text without its quotes; empty if it is one of the --null texts. */
PORTABLE Span cell_content(const TextLaunch *launch, STRING text, Cell cell)
{
    Span span = {cell.start, cell.stop - cell.start};
    if (cell.doubled) {
        ByteWriter writer = add_text(launch, cell.closed - cell.start - 2 - cell.doubled, &span);
        for (U32 at = cell.start + 1; at < cell.closed - 1; at += 1 + (text.bytes[at] == text.bytes[cell.start]))
            put_byte(&writer, text.bytes[at]);
    } else if (cell.closed != cell.start) {
        span.offset++;
        span.length = cell.closed - cell.start - 2;
    }
    STRING content = bytes_in(launch, REGION_TEXT, span.offset, span.length);
    if (is_null_text(content, nulls_of(launch)))
        span.length = 0;
    return span;
}

PORTABLE_COLD ParseResult parse_bare(ScalarType type, STRING bare, NUMBER *value)
{
    return value_from_text(type, (const char *)bare.bytes, bare.length, value);
}

PORTABLE ParseResult parse_with_comma(ScalarType type, STRING bare, NUMBER *value)
{
    U8 plain[COMMA_NUMBER_BYTES];
    for (U64 i = 0; i < bare.length; i++) {
        if (bare.bytes[i] == '.')
            return PARSE_SYNTAX;
        plain[i] = bare.bytes[i] == ',' ? '.' : bare.bytes[i];
    }
    return parse_bare(type, text_between(plain, plain + bare.length), value);
}

/* A number with a decimal comma must have at most COMMA_NUMBER_BYTES. */
PORTABLE ParseResult parse_number_in(const RowFormat *format, ScalarType type, STRING bare, NUMBER *value)
{
    return format->decimal_comma ? parse_with_comma(type, bare, value) : parse_bare(type, bare, value);
}

PORTABLE bool has_null_value(const TextLaunch *launch, STRING bare)
{
    NUMBER number = {0, 0};
    STRING nulls = nulls_of(launch);
    return null_counts(nulls).numbers && parse_number_in(&launch->row_format, TYPE_NUMBER, bare, &number) == PARSE_OK &&
           is_null_number(number, nulls);
}

/* A parsed cell. A value of any type but NUMBER lies at the start of `value.bits`. */
typedef struct {
    NUMBER value;
    bool is_present, is_time;
} Parsed;

PORTABLE bool parse_number_or_time(const RowFormat *format, const CellStep *step, STRING bare, Parsed *parsed)
{

    NUMBER value = {0, 0};
    ParseResult result = step->takes_numbers ? parse_number_in(format, step->type, bare, &value) : PARSE_SYNTAX;
    parsed->is_time = result != PARSE_OK && step->takes_times &&
                      time_from_text((const char *)bare.bytes, bare.length, &value) == PARSE_OK;
    parsed->is_present = result == PARSE_OK || parsed->is_time;
    if (!parsed->is_present)
        return step->takes_anything || means_missing(bare);
    bool is_rounded =
        value.tag == NUMBER_FLOAT && (step->takes_anything || step->refuses_codes) && is_written_as_integer(bare);
    if (step->takes_anything && is_rounded)
        value.tag = NUMBER_LOST;
    parsed->value = value;
    return !step->refuses_codes || parsed->is_time || !(is_rounded || has_leading_zero(bare));
}

PORTABLE bool parse_cell(const RowFormat *format, const CellStep *step, STRING bare, Parsed *parsed)
{
    if (step->kind == STEP_NUMBER)
        return parse_number_or_time(format, step, bare, parsed);
    if (means_missing(bare))
        return true;
    parsed->is_present = true;
    if (step->kind == STEP_TIMESTAMP)
        return timestamp_from_text((const char *)bare.bytes, bare.length, step->unit, &parsed->value.bits) == PARSE_OK;
    parsed->value.bits = is_nan_text(bare);
    return true;
}

/* Stores a cell in the zeroed record. */
PORTABLE bool store_cell(const TextLaunch *launch, const CellStep *step, Span content, Region record)
{
    if (!content.length)
        return true;
    if (step->kind == STEP_TEXT) {
        FIELD_IN(launch, record, Span, step->offset) = content;
        FIELD_IN(launch, record, BOOL, step->presence) = true;
        return content.length <= step->most_bytes;
    }
    Parsed parsed = {{0, 0}, false, false};
    STRING bare = without_blanks(bytes_in(launch, REGION_TEXT, content.offset, content.length));
    if (launch->row_format.decimal_comma && bare.length > COMMA_NUMBER_BYTES)
        return false;
    if (has_null_value(launch, bare))
        return true;
    if (!parse_cell(&launch->row_format, step, bare, &parsed))
        return false;
    FIELD_IN(launch, record, U64, step->offset) = parsed.value.bits;
    if (step->type == TYPE_NUMBER)
        FIELD_IN(launch, record, U64, step->offset + sizeof(U64)) = parsed.value.tag;
    FIELD_IN(launch, record, BOOL, step->presence) = parsed.is_present;
    if (step->is_time != NO_OFFSET)
        FIELD_IN(launch, record, BOOL, step->is_time) = parsed.is_time;
    return true;
}

/* Writes `cells` cells from `at` on with the output's separator. Past the end of `text` they are empty. */
PORTABLE_LARGE void transcribe_cells(ByteWriter *writer, const RowFormat *format, STRING text, U32 at, U32 cells)
{
    for (U32 i = 0; i < cells; i++) {
        if (i)
            put_byte(writer, format->output.separator);
        if (at >= text.length)
            continue;
        Cell cell = cell_at(format->marks, text, at);
        if (cell.closed != cell.start)
            put_bytes(writer, text_between(text.bytes + cell.start, text.bytes + cell.closed));
        else
            put_cell_value(writer, format->output, text_between(text.bytes + cell.start, text.bytes + cell.stop));
        at = cell.next;
    }
}

PORTABLE_COLD Span transcribed_span(const TextLaunch *launch, STRING text, U32 start, U32 cells)
{
    Span span;
    ByteWriter writer = measuring_writer();
    transcribe_cells(&writer, &launch->row_format, text, start, cells);
    writer = add_text(launch, writer.length, &span);
    transcribe_cells(&writer, &launch->row_format, text, start, cells);
    return span;
}

PORTABLE bool take_step(const TextLaunch *launch, const CellStep *step, STRING text, Cell cell, Region record)
{
    const RowFormat *format = &launch->row_format;
    if (step->kind < STEP_PASS_THROUGH_START)
        return store_cell(launch, step, cell_content(launch, text, cell), record);
    Span *span = &FIELD_IN(launch, record, Span, step->offset);
    if (step->kind == STEP_PASS_THROUGH_START)
        span->offset = cell.start;
    else if (format->marks.separator == format->output.separator)
        span->length = cell.stop - span->offset;
    else
        *span = transcribed_span(launch, text, span->offset, step->cells);
    return true;
}

PORTABLE void store_blank_row(const TextLaunch *launch, STRING text, Region record)
{
    for (U64 i = 0; i < COUNT_IN(launch, REGION_STEPS, CellStep); i++) {
        const CellStep *step = &ELEMENT_OF(launch, REGION_STEPS, CellStep, i);
        if (step->kind == STEP_PASS_THROUGH_END)
            FIELD_IN(launch, record, Span, step->offset) =
                transcribed_span(launch, text, (U32)text.length, step->cells);
    }
}

/* True for each row that repeats the header, with or without a byte order mark, and for few others. */
PORTABLE bool may_repeat_heading(const RowFormat *format, STRING text, U32 start, U32 stop)
{
    U32 extra = stop - start - format->heading_length;
    return format->heading_length && (extra == 0 || (extra == 3 && text.bytes[start] == 0xEF)) &&
           tail_of_text(text_between(text.bytes + start + extra, text.bytes + stop)) == format->heading_tail;
}

/* Ends the row at `cell`, or at one more cell that is empty. `next` gets the start of the next row. */
PORTABLE bool end_row_at(const RowFormat *format, STRING text, U32 row_start, Cell cell, U32 *next)
{
    Cell last = cell.is_last ? cell : cell_at(format->marks, text, cell.next);
    *next = last.next;
    return last.is_last &&
           (cell.is_last ||
            (last.stop == last.start && (cell.stop == cell.start || text.bytes[cell.stop - 1] != '\r'))) &&
           !may_repeat_heading(format, text, row_start, last.stop);
}

PORTABLE bool parse_row(const TextLaunch *launch, U64 row, Region record)
{
    const RowFormat *format = &launch->row_format;
    STRING text = text_of_rows(launch);
    U32 start = ELEMENT_OF(launch, REGION_STARTS, U32, row), at = start;
    U64 done = 0, steps = COUNT_IN(launch, REGION_STEPS, CellStep);
    for (U32 offset = 0; offset < format->stride; offset += sizeof(U64))
        FIELD_IN(launch, record, U64, offset) = 0;
    if (format->keeps_blank && row_is_blank(format, text, at)) {
        store_blank_row(launch, text, record);
        return true;
    }
    for (U32 column = 0; column < format->columns; column++) {
        Cell cell = cell_at(format->marks, text, at);
        at = cell.next;
        if (!cell.is_well_formed ||
            (column + 1 == format->columns ? !end_row_at(format, text, start, cell, &at) : cell.is_last))
            return false;
        for (; done < steps && ELEMENT_OF(launch, REGION_STEPS, CellStep, done).column == column; done++)
            if (!take_step(launch, &ELEMENT_OF(launch, REGION_STEPS, CellStep, done), text, cell, record))
                return false;
    }
    if (format->reports_holes && (has_hole_at(format, text, at) || (!row && has_hole_at(format, text, 0))))
        SUMMARY_OF(launch).has_holes = 1; /* every thread that stores here stores the same */
    return true;
}
