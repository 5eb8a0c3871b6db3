/* formats/csv/chunks/not_csv.h: what a file that was taken for CSV seems to be instead. It serves error messages alone.
 *
 * The advice reads after "FILE: ", and names the way out. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The advice for a file that starts as another format must, or NULL. */
const char *not_csv_by_signature(const char *start, size_t size);

/* Whether `start` is too short to tell, being the beginning of a signature. */
bool not_csv_needs_more(const char *start, size_t size);

/* The advice for a file whose first bytes are unlike text, or NULL. CSV may hold any bytes, so this proves nothing. */
const char *not_csv_by_look(const char *start, size_t size);

/* The advice for any binary file. */
extern const char NOT_CSV_BINARY[];

/* Whether `byte` is a control character that text has no use for. */
static inline bool is_binary_byte(unsigned char byte)
{
    return byte < ' ' && (byte < '\a' || byte > '\r') && byte != '\033';
}
