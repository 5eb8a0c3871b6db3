#include "expression/words.h"

#include "kernels/value/number_math.h"
#include "number/calendar_step.h"
#include "number/number_text.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <strings.h>

size_t word_length(const char *text)
{
    const unsigned char *end = (const unsigned char *)text;
    while (isalnum(*end) || *end == '_' || *end == '.' || *end >= 0x80)
        end++;
    return (size_t)(end - (const unsigned char *)text);
}

bool word_is(const char *text, const char *word)
{
    return word_length(text) == strlen(word) && strncasecmp(text, word, strlen(word)) == 0;
}

bool word_is_date(const char *text)
{
    for (const char *form = "0000-00-00"; *form; form++, text++)
        if (*form == '-' ? *text != '-' : !isdigit((unsigned char)*text))
            return false;
    return !isdigit((unsigned char)*text);
}

static bool read_hexadecimal(const char *text, size_t length, NUMBER *number)
{
    if (length < 3 || strncasecmp(text, "0x", 2) != 0)
        return false;
    char *end;
    errno = 0;
    *number = number_from_u64(strtoull(text, &end, 16));
    return !errno && end == text + length;
}

static bool read_duration(const char *text, size_t length, NUMBER *seconds)
{
    CalendarStep step;
    if (!calendar_step_parse(text, length, &step) || step.unit == STEP_OF_MONTHS)
        return false;
    *seconds = step.size;
    return true;
}

const char *word_of_number(Arena *arena, NUMBER number)
{
    return arena_printf(arena, "%s", value_text(TYPE_NUMBER, &number).text);
}

const char *word_number(Arena *arena, const char **cursor, bool *is_duration)
{
    const char *text = *cursor;
    size_t length = word_length(text);
    NUMBER number;
    *is_duration = read_duration(text, length, &number);
    if (*is_duration || read_hexadecimal(text, length, &number)) {
        *cursor += length;
        return word_of_number(arena, number);
    }
    if (length && tolower((unsigned char)text[length - 1]) == 'e' && (text[length] == '-' || text[length] == '+'))
        length += 1 + word_length(text + length + 1);
    if (parse_value(TYPE_NUMBER, text, length, &number) == PARSE_SYNTAX)
        return NULL;
    *cursor += length;
    return arena_copy(arena, text, length);
}
