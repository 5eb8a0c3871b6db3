#include "base/error.h"

#include "base/utf8.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void error_set(Error *err, ErrorKind kind, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    err->kind = kind;
    vsnprintf(err->message, sizeof err->message, format, args);
    va_end(args);
}

void error_prepend(Error *err, const char *format, ...)
{
    Error cause = *err;
    va_list args;
    va_start(args, format);
    vsnprintf(err->message, sizeof err->message, format, args);
    va_end(args);
    error_append(err, "%s", cause.message);
}

void error_append(Error *err, const char *format, ...)
{
    size_t used = strlen(err->message);
    va_list args;
    va_start(args, format);
    vsnprintf(err->message + used, sizeof err->message - used, format, args);
    va_end(args);
}

Excerpt excerpt(const char *text, size_t length)
{
    static const char special[] = "\"\\\n\r\t", escaped[] = "\"\\nrt";
    Excerpt out = {"\""};
    size_t used = 1, at = 0;
    while (at < length && used < sizeof out.text - sizeof "\\xFF...\"") {
        const unsigned char *next = (const unsigned char *)text + at;
        const char *found = memchr(special, *next, sizeof special - 1);
        size_t whole = utf8_printable_length(next, length - at);
        if (found) {
            used += sprintf(out.text + used, "\\%c", escaped[found - special]);
        } else if (whole) {
            memcpy(out.text + used, next, whole);
            used += whole;
        } else {
            used += sprintf(out.text + used, "\\x%02X", *next);
        }
        at += whole ? whole : 1;
    }
    sprintf(out.text + used, at < length ? "...\"" : "\"");
    return out;
}

Excerpt quoted(const char *string)
{
    return excerpt(string, strlen(string));
}

void error_in_column(Error *err, const char *name)
{
    error_prepend(err, "column %s: ", quoted(name).text);
}
