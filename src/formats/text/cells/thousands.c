#include "formats/text/cells/thousands.h"

#include "formats/text/bytes/compress.h"
#include "number/number_vectors.h"

#include <sys/param.h>

static inline U32 sixteen_matches(const uint8_t *text, int byte)
{
    return (U16)block_matches(block_load(text), (uint8_t)byte);
}

/* The rule is that of `parse_styled`: a mark at every fourth byte back from the point, and before the first of them one
 * to three digits that do not start with 0.
 *
 *     -12,345,678.9      marks 0001000100000
 */
bool remove_thousands_marks(ColumnFill in, NumberStyle style, UnmarkedCells *out)
{
    size_t first = 0;
    while (first < in.rows &&
           lowest_bit(sixteen_matches(in.text + in.cells[first].offset, style.thousands)) >= in.cells[first].length)
        first++;
    if (first == in.rows)
        return false;
    const int point = style.decimal_comma ? ',' : '.';
    for (size_t row = 0, rows = roundup(in.rows, NUMBER_LANES); row < rows; row++) {
        const uint8_t *text = in.text + in.cells[row].offset;
        U32 length = in.cells[row].length <= UNMARKED_BYTES ? in.cells[row].length : 0, end = 1u << length;
        U32 sign = *text == '-', whole = lowest_bit(sixteen_matches(text, point) | end);
        U32 marks = sixteen_matches(text, style.thousands) & (end - 1);
        U32 places = 0x1111 << whole >> UNMARKED_BYTES & -(1u << sign);
        marks &= -(U32)((marks == places) & (text[sign] != '0') & (text[sign] != style.thousands));
        uint8_t *copy = out->text + row * UNMARKED_BYTES;
        copy_kept_of_eight(text + 8, (uint8_t)(~marks >> 8), copy_kept_of_eight(text, (uint8_t)~marks, copy));
        out->cells[row] = (Span){(U32)(row * UNMARKED_BYTES), length - (U32)count_bits(marks)};
    }
    memset(out->text + roundup(in.rows, NUMBER_LANES) * UNMARKED_BYTES, 0, BUFFER_SLACK);
    return true;
}
