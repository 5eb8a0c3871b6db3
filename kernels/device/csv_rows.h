/* kernels/device/csv_rows.h: where rows and cells start, in CSV that is well-formed.
 *
 * A row starts after each line end that has an even number of quotes before it. That holds only if no quote stands
 * within an unquoted cell, as in `3" nail`, so `cell_at` looks for such quotes. The first row that has one still starts
 * at the right offset, and sends the batch to the host.
 */
#pragma once

#include "kernels/device/csv_launch.h"
#include "kernels/text/cell_text.h"

PORTABLE STRING text_of_rows(const TextLaunch *launch)
{
    return bytes_in(launch, REGION_TEXT, 0, launch->text_bytes);
}

/* Whether the row at `start` has nothing but separators, or nothing but blanks where several cells are expected. */
PORTABLE bool row_is_blank(const RowFormat *format, STRING text, U32 start)
{
    CsvMarks marks = format->marks;
    U32 at = start;
    while (at < text.length && text.bytes[at] == marks.separator)
        at++;
    if (at == start && format->columns != 1)
        while (at < text.length && is_blank_byte(text.bytes[at]) && text.bytes[at] != marks.separator)
            at++;
    while (at < text.length && text.bytes[at] == '\r' && marks.newline != '\r')
        at++;
    return at == text.length || text.bytes[at] == marks.newline;
}

/* Whether one of the blank rows from `at` on may have the shape of a record. */
PORTABLE bool has_hole_at(const RowFormat *format, STRING text, U32 at)
{
    for (; at < text.length && row_is_blank(format, text, at); at++) {
        if (format->columns == 1 || text.bytes[at] == format->marks.separator)
            return true;
        while (at < text.length && text.bytes[at] != format->marks.newline)
            at++;
    }
    return false;
}

PORTABLE RowCounts combine_row_counts(RowCounts a, RowCounts b)
{
    RowCounts both = {a.odd_quotes ^ b.odd_quotes, a.lines + b.lines,
                      a.rows_if_outside + (a.odd_quotes ? b.rows_if_inside : b.rows_if_outside),
                      a.rows_if_inside + (a.odd_quotes ? b.rows_if_outside : b.rows_if_inside)};
    return both;
}

/* Adds piece `piece` of the text to `counts`. With `lists`, it also stores the start and line of each row in the piece;
 * `counts` must then cover all the text before the piece. */
PORTABLE RowCounts count_piece(const TextLaunch *launch, U32 piece, RowCounts counts, bool lists)
{
    const RowFormat *format = &launch->row_format;
    STRING text = text_of_rows(launch);
    U32 at = piece * TEXT_PIECE_BYTES,
        end = at + TEXT_PIECE_BYTES < text.length ? at + TEXT_PIECE_BYTES : (U32)text.length;
    bool starts_line = at < end && (at == 0 || text.bytes[at - 1] == format->marks.newline);
    for (; at < end; at++) {
        if (starts_line && (format->keeps_blank || !row_is_blank(format, text, at))) {
            if (lists && !counts.odd_quotes && counts.rows_if_outside < COUNT_IN(launch, REGION_STARTS, U32)) {
                ELEMENT_OF(launch, REGION_STARTS, U32, counts.rows_if_outside) = at;
                ELEMENT_OF(launch, REGION_LINES, U32, counts.rows_if_outside) = counts.lines;
            }
            counts.rows_if_outside += !counts.odd_quotes;
            counts.rows_if_inside += counts.odd_quotes;
        }
        starts_line = text.bytes[at] == format->marks.newline;
        counts.lines += starts_line;
        counts.odd_quotes ^= text.bytes[at] == format->marks.quote;
    }
    return counts;
}

/* The offsets of one cell in the text.
 *
 *     "a ""b""" ,x
 *     ^        ^^^
 *     start    closed, stop, next        doubled = 2
 */
typedef struct {
    U32 start, stop, next;
    U32 closed;  /* just past the closing quote; `start` if the cell is not quoted */
    U32 doubled; /* how many quotes are doubled within the cell */
    bool is_last, is_well_formed;
} Cell;

PORTABLE Cell cell_at(CsvMarks marks, STRING text, U32 start)
{
    Cell cell = {start, start, start, start, 0, false, true};
    U32 at = start, end = (U32)text.length;
    if (at < end && text.bytes[at] == marks.quote) {
        for (at++; at < end && cell.closed == start; at++) {
            if (text.bytes[at] != marks.quote)
                continue;
            if (at + 1 < end && text.bytes[at + 1] == marks.quote)
                at++, cell.doubled++;
            else
                cell.closed = at + 1;
        }
        cell.is_well_formed = cell.closed != start;
    }
    for (; at < end && text.bytes[at] != marks.separator && text.bytes[at] != marks.newline; at++)
        cell.is_well_formed &= text.bytes[at] != marks.quote;
    cell.is_last = at == end || text.bytes[at] == marks.newline;
    cell.next = at + 1;
    while (cell.is_last && at > cell.closed && text.bytes[at - 1] == '\r')
        at--;
    cell.stop = at;
    for (; cell.closed != start && at > cell.closed; at--)
        cell.is_well_formed &= is_blank_byte(text.bytes[at - 1]);
    return cell;
}
