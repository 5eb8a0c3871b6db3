#include "base/nearest.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>
#include <sys/param.h>

enum { LONGEST = 80 };

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* The edit distance: letters added, dropped, changed or swapped. Only the last three rows of the table are kept. */
static size_t edits_between(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t rows[3][LONGEST + 1] = {{0}};
    for (size_t i = 0; i <= a_length; i++) {
        size_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *higher = rows[(i + 1) % 3];
        for (size_t j = 0; j <= b_length; j++) {
            row[j] =
                !i || !j ? i + j : MIN(MIN(above[j], row[j - 1]) + 1, above[j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
                row[j] = MIN(row[j], higher[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

/* Up to half of a name may be wrong. */
Nearest nearest_start(const char *wanted)
{
    return (Nearest){.wanted = wanted, .edits = strlen(wanted) / 2 + 1};
}

void nearest_offer(Nearest *nearest, const char *name, size_t length)
{
    size_t wanted = strlen(nearest->wanted);
    if (MAX(length, wanted) > LONGEST || MAX(length, wanted) - MIN(length, wanted) >= nearest->edits)
        return;
    size_t edits = edits_between(nearest->wanted, wanted, name, length);
    if (edits < nearest->edits)
        *nearest = (Nearest){nearest->wanted, name, length, edits};
}
