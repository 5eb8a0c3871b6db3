#include "formats/text/quoting.h"

#include "kernels/text/cell_text.h"

#include <csv.h>

static bool is_separator(const Dialect *dialect, int byte)
{
    return dialect->separator == MARK_BLANKS ? is_blank_byte(byte) : byte == dialect->separator;
}

char *put_quoted_cell(const Dialect *dialect, char *out, const char *value, size_t length)
{
    const int quote = dialect->quote, escape = dialect->escape;
    if (escape == MARK_NONE)
        return out + csv_write2(out, 2 * length + 2, value, length, (unsigned char)quote);
    *out++ = (char)quote;
    for (size_t i = 0; i < length; i++) {
        if ((uint8_t)value[i] == quote || (uint8_t)value[i] == escape)
            *out++ = value[i];
        *out++ = value[i];
    }
    *out++ = (char)quote;
    return out;
}

char *put_cell_value(const Dialect *dialect, char *out, const char *value, size_t length)
{
    bool needs_quotes = length ? dialect->trims && (is_blank_byte(value[0]) || is_blank_byte(value[length - 1]))
                               : dialect->separator == MARK_BLANKS;
    for (size_t i = 0; i < length; i++) {
        uint8_t byte = (uint8_t)value[i];
        needs_quotes |= is_separator(dialect, byte) || byte == dialect->quote || byte == '\n' || byte == '\r';
    }
    if (needs_quotes && dialect->quote != MARK_NONE)
        return put_quoted_cell(dialect, out, value, length);
    return mempcpy(out, value, length);
}
