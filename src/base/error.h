/* base/error.h: a failure on its way up to `main`, which alone prints it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, format_index + 1)))
#define MUST_CHECK __attribute__((warn_unused_result))

/* Each value is the exit code. */
typedef enum {
    ERROR_NONE = 0,
    ERROR_DATA = 1,
    ERROR_USAGE = 2,
    ERROR_SYSTEM = 3,
    ERROR_ASSERTION = 4,     /* a record for which --assert is false */
    ERROR_CLOSED_PIPE = 141, /* what a shell reports for SIGPIPE; never printed */
} ErrorKind;

typedef struct {
    ErrorKind kind;
    char message[2048]; /* one line, without "seam: "; cut short if it must be */
} Error;

void error_set(Error *err, ErrorKind kind, const char *format, ...) PRINTF_LIKE(3);

/* Puts text before the message, usually to say where the error is. */
void error_prepend(Error *err, const char *format, ...) PRINTF_LIKE(2);

/* Puts text after the message, usually to say what the user can do. */
void error_append(Error *err, const char *format, ...) PRINTF_LIKE(2);

/* `return fail(err, ERROR_DATA, "...")`. A macro, so that analysers see the false. */
#define fail(...) (error_set(__VA_ARGS__), false)
#define fail_no_memory(err) fail(err, ERROR_SYSTEM, "out of memory")

/* Users' text made fit for a message: in double quotes, escaped, and cut after about 80 bytes. */
typedef struct {
    char text[96];
} Excerpt;

Excerpt excerpt(const char *text, size_t length);

/* The excerpt of a string that ends in a NUL. */
Excerpt quoted(const char *string);

/* Starts the message with the name of a column. */
void error_in_column(Error *err, const char *name);
