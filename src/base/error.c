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
    enum { LAST_START = sizeof(Excerpt) - sizeof "\\xFF...\"" };
    Excerpt out = {"\""};
    size_t used = 1, at = 0;
    while (at < length && used < LAST_START) {
        ShownCharacter shown = utf8_show((const uint8_t *)text + at, length - at);
        if (used + shown.length + sizeof "...\"" > sizeof out.text)
            break;
        used += sprintf(out.text + used, text[at] == '"' || text[at] == '\\' ? "\\%s" : "%s", shown.text);
        at += shown.taken;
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
