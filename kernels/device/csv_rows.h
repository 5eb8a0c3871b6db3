/* kernels/device/csv_rows.h: where rows and cells start, in CSV that is well-formed.
 *
 * A row starts after each line end that has an even number of quotes before it. That holds only if no quote stands
 * within an unquoted cell, as in `3" nail`, so `cell_at` looks for such quotes. The first row that has one still starts
 * at the right offset, and sends the batch to the host.
 */
#pragma once

#include "kernels/device/csv_launch.h"
#include "kernels/text/cell_text.h"
#include "kernels/text/digit_words.h"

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

/* A bit for each byte of `word` that is `mark`; none if that is negative. The product gathers a bit from each byte.
 *
 *     "a,bc,,de" and ','    0b00110010
 */
PORTABLE U32 marks_in_word(U64 word, I32 mark)
{
    U64 difference = word ^ EVERY_BYTE((U8)mark), low = EVERY_BYTE(0x7F);
    U64 is_equal = ~(((difference & low) + low) | difference | low) >> 7;
    return mark < 0 ? 0 : (U32)(is_equal * 0x0102040810204080ull >> 56);
}

/* The word at `at`, a multiple of 8. Bytes past the text's end are 0. */
PORTABLE U64 word_of_text(const TextLaunch *launch, STRING text, U32 at)
{
    if (at + sizeof(U64) <= text.length)
        return ITEM_IN(launch, REGION_TEXT, U64, at);
    U64 word = 0;
    for (U64 end = text.length; end > at; end--)
        word = word << 8 | text.bytes[end - 1];
    return word;
}

/* Adds piece `piece` of the text to `counts`. With `lists`, it also stores the start and line of each row in the piece;
 * `counts` must then cover all the text before the piece. */
PORTABLE RowCounts count_piece(const TextLaunch *launch, U32 piece, RowCounts counts, bool lists)
{
    const RowFormat *format = &launch->row_format;
    STRING text = text_of_rows(launch);
    U32 first = piece * TEXT_PIECE_BYTES, newlines = 0, quotes = 0; /* a bit for each byte of the piece */
    if (first >= text.length)
        return counts;
    for (U32 at = 0; at < TEXT_PIECE_BYTES; at += sizeof(U64)) {
        U64 word = word_of_text(launch, text, first + at);
        newlines |= marks_in_word(word, format->marks.newline) << at;
        quotes |= marks_in_word(word, format->marks.quote) << at;
    }
    U32 in_text = text.length - first < TEXT_PIECE_BYTES ? (1u << (text.length - first)) - 1 : ~0u;
    U32 starts = (newlines << 1 | (first == 0 || text.bytes[first - 1] == format->marks.newline)) & in_text;
    for (; starts; starts &= starts - 1) {
        U32 at = first + (U32)low_zero_bits(starts), before = ~starts & (starts - 1);
        U32 is_inside = counts.odd_quotes ^ (one_bits(quotes & before) & 1);
        if (!format->keeps_blank && row_is_blank(format, text, at))
            continue;
        if (lists && !is_inside && counts.rows_if_outside < COUNT_IN(launch, REGION_STARTS, U32)) {
            ELEMENT_OF(launch, REGION_STARTS, U32, counts.rows_if_outside) = at;
            ELEMENT_OF(launch, REGION_LINES, U32, counts.rows_if_outside) = counts.lines + one_bits(newlines & before);
        }
        counts.rows_if_outside += !is_inside;
        counts.rows_if_inside += is_inside;
    }
    counts.lines += one_bits(newlines & in_text);
    counts.odd_quotes ^= one_bits(quotes & in_text) & 1;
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
