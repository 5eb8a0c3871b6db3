#include "formats/csv/grammar/normalise.h"
#include "formats/csv/grammar/quote_masks.h"
#include "kernels/text/cell_text.h"

STRING csv_normal_suffix(const Dialect *from, const Dialect *to, STRING row)
{
    enum { AMPLE_BYTES = 16 };
    bool converts = to->separator != from->separator;
    while (drops_blanks(*from) && row.length && is_blank_byte(row.bytes[row.length - 1]) &&
           (from->separator == MARK_BLANKS || row.bytes[row.length - 1] != from->separator))
        row.length--;
    size_t start = row.length - (row.length > 0);
    for (; start && row.length - start < AMPLE_BYTES; start--) {
        uint8_t byte = row.bytes[start - 1];
        if ((drops_blanks(*from) && is_blank_byte(byte)) || byte == from->escape ||
            (converts && byte == from->separator))
            break;
    }
    return (STRING){row.bytes + start, row.length - start};
}

size_t csv_normal_offset(const CsvNormalForm *form, size_t original)
{
    if (!form->blocks)
        return original;
    size_t block = (original - form->original) / BLOCK_BYTES, bit = (original - form->original) % BLOCK_BYTES;
    return block < form->blocks
               ? form->start + form->kept_before[block] + count_bits(form->kept[block] & first_bits(bit))
               : form->end;
}

/* A line starts just after the line end before it, which was kept. */
size_t csv_original_offset(const CsvNormalForm *form, size_t normal)
{
    if (!form->blocks || normal == form->start)
        return form->original + normal - form->start;
    size_t line_end = normal - form->start - 1, block = 0;
    for (size_t step = CSV_TILE_BLOCKS / 2; step; step /= 2)
        block += block + step < form->blocks && form->kept_before[block + step] <= line_end ? step : 0;
    U64 kept = form->kept[block];
    for (size_t before = form->kept_before[block]; before < line_end; before++)
        kept &= kept - 1;
    return form->original + block * BLOCK_BYTES + lowest_bit(kept) + 1;
}
