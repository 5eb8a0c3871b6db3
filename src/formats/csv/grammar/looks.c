#include "formats/csv/grammar/looks.h"

#include "kernels/text/cell_text.h"

#include <ctype.h>

bool csv_has_value(const uint8_t *text, const Span *cells, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (cell_looks_like_value((STRING){text + cells[i].offset, cells[i].length}))
            return true;
    return false;
}

static bool is_word_among(STRING text, const char *const *words)
{
    for (; *words; words++)
        if (text_equals_word((const char *)text.bytes, (const char *)text.bytes + text.length, *words))
            return true;
    return false;
}

bool csv_looks_missing(STRING cell)
{
    static const char *const words[] = {"n/a", "na",      "n.a.",    "nan",   "null", "none",
                                        "nil", "missing", "unknown", "error", NULL};
    STRING bare = without_blanks(cell);
    return !bare.length || strchr("#-?.", *bare.bytes) || is_word_among(bare, words);
}

bool csv_looks_like_total(STRING cell)
{
    static const char *const words[] = {"total", "totals", "grand total", NULL};
    STRING bare = without_blanks(cell);
    bare.length -= bare.length && bare.bytes[bare.length - 1] == ':';
    return is_word_among(bare, words);
}
