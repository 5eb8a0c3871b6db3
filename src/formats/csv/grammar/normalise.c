#include "formats/csv/grammar/normalise.h"

#include "formats/csv/grammar/quote_masks.h"
#include "formats/text/bytes/compress.h"

#include <sys/param.h>

/* What is to change in a block. No blank here is within quotes. */
typedef struct {
    U64 blanks, dropped;
    U64 cell_ends;  /* the blanks before these are dropped too */
    U64 separators; /* each becomes the new separator */
    U64 escapes;    /* each becomes a quote */
} Changes;

static const size_t NEEDS_QUOTES = SIZE_MAX;

/* Finds all the changes but for trailing blanks. Returns how many bytes have a normal form, or NEEDS_QUOTES. */
ALWAYS_INLINE size_t find_changes(Dialect from, Dialect to, const uint8_t *text, size_t size, bool quoted,
                                  Changes *changes)
{
    bool converts = to.separator != from.separator, splits_at_blanks = from.separator == MARK_BLANKS;
    Quoting quoting = quoting_at_line_start(false);
    U64 was_blank = 0;
    for (size_t at = 0; at < size; at += BLOCK_BYTES, changes++) {
        Block block = block_load(text + at), next = block_load(text + at + 1);
        U64 was_inside = quoting.inside & 1;
        BlockMasks masks = mask_any_dialect(&quoting, from, block, ~(U64)0, quoted);
        U64 bare = ~masks.inside, blanks = masks.blanks & bare;
        U64 returns = drops_blanks(from) || converts ? block_matches(block, '\r') & ~masks.line_ends & bare : 0;
        *changes = (Changes){blanks, masks.leading & bare, masks.delimiters | returns, 0, masks.escapes & masks.inside};
        if (splits_at_blanks) {
            changes->dropped |= blanks & (blanks << 1 | was_blank);
            changes->separators = converts ? blanks : blanks & block_matches(block, '\t');
            was_blank = blanks >> 63;
        } else if (converts) {
            changes->separators = masks.delimiters & ~masks.line_ends & bare;
        }
        U64 odd = returns ? returns & ~block_matches(next, (uint8_t)from.newline) : 0;
        if (converts) {
            U64 marks = block_matches(block, (uint8_t)to.separator) | block_matches(block, (uint8_t)to.quote);
            U64 within_cells = bare & ~(masks.inside << 1 | was_inside | changes->separators);
            if (at + lowest_bit(odd | (marks & within_cells)) < MIN(size, at + BLOCK_BYTES))
                return NEEDS_QUOTES;
        }
        if (quoted && from.escape != MARK_NONE)
            odd |= changes->escapes & ~block_matches(next, (uint8_t)from.quote);
        if (odd)
            return MIN(at + lowest_bit(odd), size);
    }
    return size;
}

/* The last two calls are alike on purpose. Each is inlined, and the test before the first lets the compiler leave out
 * all but the work for escapes. */
static size_t find_any_changes(Dialect from, Dialect to, const uint8_t *text, size_t size, Changes *changes)
{
    if (!has_quotes(&from, text, size))
        return find_changes(from, to, text, size, false, changes);
    if (!drops_blanks(from) && to.separator == from.separator)
        return find_changes(from, to, text, size, true, changes);
    return find_changes(from, to, text, size, true, changes);
}

/* Spreads each of the `seeds` down through the run of `blanks` that it ends. */
static inline U64 spread_down(U64 seeds, U64 blanks)
{
#pragma GCC unroll 6
    for (unsigned step = 0; step < 6; step++) {
        seeds |= blanks & seeds >> (1 << step);
        blanks &= blanks >> (1 << step);
    }
    return seeds;
}

/* Drops the trailing blanks too. Returns whether anything changes. */
static bool finish_changes(Changes *changes, size_t blocks)
{
    U64 any = 0, later = 0;
    for (Changes *own = changes + blocks; own-- > changes;) {
        U64 trailing = own->blanks & (own->cell_ends >> 1 | later << 63);
        if (trailing)
            own->dropped |= trailing = spread_down(trailing, own->blanks);
        later = own->cell_ends | trailing;
        any |= own->dropped | own->separators | own->escapes;
    }
    return any;
}

bool IN_THIS_BUILD(csv_normalise)(const Dialect *from, const Dialect *to, Buffer *text, size_t start, size_t end,
                                  CsvNormalForm *form)
{
    const uint8_t *original = text->data + start;
    Changes changes[CSV_TILE_BLOCKS];
    size_t size = end - start;
    form->original = form->start = start;
    form->end = end;
    form->blocks = 0;
    if (!drops_blanks(*from) && to->separator == from->separator &&
        (from->escape == MARK_NONE || !memchr(original, from->escape, size)))
        return true;
    size = find_any_changes(*from, *to, original, size, changes);
    if (size == NEEDS_QUOTES)
        return false;
    form->end = start + size;
    size_t blocks = (size + BLOCK_BYTES - 1) / BLOCK_BYTES;
    if (!finish_changes(changes, blocks))
        return true;
    changes[blocks - 1].dropped |= size % BLOCK_BYTES ? ~first_bits(size % BLOCK_BYTES) : 0;
    text->data[text->size++] = (uint8_t)from->newline;
    uint8_t *copy = text->data + text->size, *out = copy, separator = (uint8_t)to->separator,
            quote = (uint8_t)from->quote;
    for (size_t i = 0; i < blocks; i++) {
        form->kept[i] = ~changes[i].dropped;
        form->kept_before[i] = (uint32_t)(out - copy);
        out = copy_kept_bytes(original + i * BLOCK_BYTES, ~changes[i].dropped,
                              (Replacement){changes[i].separators, separator}, (Replacement){changes[i].escapes, quote},
                              out);
    }
    form->blocks = blocks;
    form->start = text->size;
    form->end = text->size += (size_t)(out - copy);
    return true;
}
