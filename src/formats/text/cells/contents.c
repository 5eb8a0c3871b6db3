#include "formats/text/cells/contents.h"

#include "formats/text/cell_forms.h"
#include "formats/text/type_evidence.h"
#include "kernels/text/cell_text.h"

#include <ctype.h>
#include <sys/param.h>

enum { UNIT_SIZE = sizeof " km/h" + 1 };

bool cell_looks_like_value(STRING cell)
{
    size_t at = 0;
    while (at < cell.length && !isalnum(cell.bytes[at]))
        at++;
    return at < cell.length && isdigit(cell.bytes[at]);
}

static bool written_as_integer(NumberStyle style, NUMBER number, const char *text, size_t length)
{
    bool is_whole = number.tag == 0 || number.tag == NUMBER_UNSIGNED;
    return is_whole && !memchr(text, style.decimal_comma ? ',' : '.', length);
}

void cell_sample(const CellSlots *slots, STRING cell, ColumnSample *sample)
{
    const char *text = (const char *)cell.bytes;
    size_t length = cell.length;
    NUMBER number;
    if (cell_lacks_number(slots, text, length))
        return;
    ParseResult result = cell_parse(slots->style.numbers, TYPE_NUMBER, text, length, &number);
    sample->starts_with_number |= !sample->has_value && result != PARSE_SYNTAX;
    sample->starts_with_time |= !sample->has_value && result == PARSE_SYNTAX &&
                                cell_parse_time_in(slots->style.times, text, length, &(NUMBER){0}) == PARSE_OK;
    if (!sample->has_value && sample->starts_with_time) {
        STRING bare = without_blanks(cell);
        sample->starts_with_clock =
            is_changing_clock(cell_time_style(slots->style), (const char *)bare.bytes, bare.length);
    }
    sample->has_value = true;
    if (slots->reader->samples_types)
        evidence_add_cell(&sample->evidence, slots->style, text, length);
    sample->has_float |= result == PARSE_OK && number.tag == NUMBER_FLOAT;
    sample->has_non_integer |= result == PARSE_OK && !written_as_integer(slots->style.numbers, number, text, length);
}

/* The bytes of a cell that are no part of a number, as in "70.25 W" or "($2.50)". False if they are too many. */
static bool find_unit(STRING cell, char *unit)
{
    size_t length = 0;
    for (size_t i = 0; i < cell.length && length < UNIT_SIZE; i++)
        if (!isdigit(cell.bytes[i]) && !strchr("+-.,()", cell.bytes[i]))
            unit[length++] = (char)cell.bytes[i];
    return length < UNIT_SIZE;
}

/* Whether the cell is a number with a unit. Codes such as "P0", "3rd" and "720p" do not count. */
static bool is_quantity(NumberStyle style, STRING cell, const char *unit)
{
    bool is_marked = strpbrk(unit, " %$") || !isascii(*unit) || memchr(cell.bytes, '.', cell.length);
    return *unit && is_marked && !isalpha(*cell.bytes) &&
           cell_parse_amount(style, (const char *)cell.bytes, cell.length, &(NUMBER){0}) == PARSE_OK;
}

static void watch_unit(NumberStyle style, STRING cell, ColumnWatch *shown)
{
    char unit[UNIT_SIZE] = "", first_unit[UNIT_SIZE] = "";
    if (!shown->has_value)
        shown->has_unit = *shown->first_value && find_unit(cell, unit) && is_quantity(style, cell, unit);
    else if (shown->has_unit && cell_looks_like_value(cell))
        shown->has_unit =
            find_unit(cell, unit) &&
            find_unit(without_blanks(text_between(shown->first_value, strchr(shown->first_value, 0))), first_unit) &&
            strcmp(unit, first_unit) == 0;
}

void cell_watch(const CellSlots *slots, size_t column, STRING cell, ColumnWatch *shown)
{
    const char *text = (const char *)cell.bytes;
    size_t length = cell.length;
    if (shown->has_value && !shown->watches_gaps && (!length || isalpha((unsigned char)*text))) /* most cells of text */
        return;
    if (type_is_text(slots->reader->fields.leaves[column].type) ? !length : cell_lacks_number(slots, text, length)) {
        shown->has_gap_after_value |= shown->has_value;
        return;
    }
    if (!shown->has_value && length < sizeof shown->first_value)
        memcpy(shown->first_value, text, length);
    watch_unit(slots->style.numbers, without_blanks(cell), shown);
    shown->has_value = true;
    shown->has_number =
        shown->has_number || cell_parse(slots->style.numbers, TYPE_NUMBER, text, length, &(NUMBER){0}) == PARSE_OK;
}

void cell_weigh(const CellSlots *slots, STRING cell, TypeEvidence *evidence)
{
    evidence->longest = MAX(evidence->longest, (uint32_t)cell.length);
    if (!cell_lacks_number(slots, (const char *)cell.bytes, cell.length))
        evidence_add_cell(evidence, slots->style, (const char *)cell.bytes, cell.length);
}
