/* base/choice.h: one word of a list such as "a|b|c". */
#pragma once

#include <string.h>

/* The index of `word` among `choices`, or -1. */
static inline int choice_find(const char *choices, const char *word)
{
    for (int index = 0;; index++) {
        size_t length = strcspn(choices, "|");
        if (strlen(word) == length && strncmp(choices, word, length) == 0)
            return index;
        if (!choices[length])
            return -1;
        choices += length + 1;
    }
}
