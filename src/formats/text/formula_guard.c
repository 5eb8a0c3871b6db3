#include "formats/text/formula_guard.h"

static bool is_formula(const TextStyle *style, STRING value)
{
    size_t at = 0;
    while (at < value.length && (value.bytes[at] == '\t' || value.bytes[at] == '\r'))
        at++;
    int first = at < value.length ? value.bytes[at] : 0;
    return first == '=' || first == '@' || ((first == '+' || first == '-') && !text_is_number(style, value));
}

/* To a spreadsheet, a CR or LF outside quotes starts a row, so what follows it may be a formula. */
static bool has_line_end(STRING text)
{
    bool any = false;
    for (size_t i = 0; i < text.length; i++)
        any |= text.bytes[i] == '\r' || text.bytes[i] == '\n';
    return any;
}

char *put_guarded(const TextStyle *style, STRING text, bool is_verbatim, char *out)
{
    const Dialect *dialect = &style->dialect;
    const char *bytes = (const char *)text.bytes;
    CellValue value = cell_value(text, is_verbatim ? dialect->quote : MARK_NONE);
    bool is_guarded = is_formula(style, value.text), is_bare = value.doubled == MARK_NONE;
    bool needs_quotes =
        is_bare && ((is_guarded && (dialect->quote == '\'' || dialect->separator == '\'')) || has_line_end(text));
    size_t apostrophes = !is_guarded ? 0 : dialect->quote == '\'' ? 2 : 1;
    char *cell = out + apostrophes, *end = needs_quotes  ? put_quoted_cell(dialect, cell, bytes, text.length)
                                           : is_verbatim ? mempcpy(cell, bytes, text.length)
                                                         : put_cell_value(dialect, cell, bytes, text.length);
    if (is_guarded) {
        bool is_quoted = (uint8_t)*cell == dialect->quote;
        *out = (char)dialect->quote;
        memset(out + is_quoted, '\'', apostrophes);
    }
    return end;
}
