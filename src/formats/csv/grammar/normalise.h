/* formats/csv/grammar/normalise.h: rewrites a tile of text so that it has the same cells and lines in a plain dialect.
 *
 *     -d space      [  a    "b  c"  ]      [a "b  c"]
 *     --trim        [ a , "b" ,c]          [a,"b",c]
 *     --escape      [a,"b\"c"]             [a,"b""c"]
 *
 * It can give the rows the output's separator too, so that neighbouring cells pass through as one.
 */
#pragma once

#include "formats/csv/grammar/marks.h"

/* Where the normal form lies, and how it lines up with the original. */
typedef struct {
    size_t original;   /* where the original starts */
    size_t start, end; /* of the normal form: the original itself, if nothing had to change */
    size_t blocks;     /* of the original; 0 if nothing had to change */
    U64 kept[CSV_TILE_BLOCKS];
    uint32_t kept_before[CSV_TILE_BLOCKS]; /* how many bytes were kept of the earlier blocks */
} CsvNormalForm;

/* The room that a normal form may need. */
enum { CSV_NORMAL_BYTES = 1 + CSV_TILE_BYTES };

/* Takes the text from the start of a row up to `end`, which is at most CSV_TILE_BYTES on. It stops early at what has no
 * normal form: an escape before anything but a quote, or a CR in a bare cell. A copy is appended to `text`, after a
 * line end. If `to` has another separator, the result is false, and nothing is done, where some bare cell would need
 * quotes. */
typedef bool CsvNormalise(const Dialect *from, const Dialect *to, Buffer *text, size_t start, size_t end,
                          CsvNormalForm *form);
CsvNormalise csv_normalise, csv_normalise_vbmi2;

/* Whether `to` may be given to `csv_normalise` for the sake of its separator. */
static inline bool csv_may_change_separator(const Dialect *from, const Dialect *to)
{
    return to->separator != from->separator && to->separator != MARK_BLANKS && to->separator != from->quote &&
           from->newline == '\n' && to->newline == '\n' && (!to->trims || from->trims);
}

/* An end of `row` that its normal form has too, and that is empty only if the row is blank. If the separator changes,
 * the row must not end with one. */
STRING csv_normal_suffix(const Dialect *from, const Dialect *to, STRING row);

/* Between the starts of the same line in the two texts. The original's must be within what was taken. */
size_t csv_normal_offset(const CsvNormalForm *form, size_t original);
size_t csv_original_offset(const CsvNormalForm *form, size_t normal);
