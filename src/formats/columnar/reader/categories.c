#include "formats/columnar/reader/categories.h"

static bool are_equal(const ColumnType *type, const Array *a, const Array *b)
{
    if (a->length != b->length || array_starts_with(a, b))
        return a->length == b->length;
    for (size_t i = 0; i < a->length; i++)
        if (!string_equals(array_value(type, a, i), array_value(type, b, i)))
            return false;
    return true;
}

bool categories_number(Categories *categories, const ColumnType *type, const Array *dictionary, uint32_t *number,
                       Error *err)
{
    enum { LATEST = 4 };
    pthread_mutex_lock(&categories->lock);
    const Array *known = arrays_in(&categories->dictionaries);
    size_t count = array_count(&categories->dictionaries), found = 0;
    for (size_t i = count; i && count - i < LATEST && !found; i--)
        found = are_equal(type, &known[i - 1], dictionary) ? i : 0;
    bool ok = found || buffer_append(&categories->dictionaries, dictionary, sizeof *dictionary, err);
    if (ok && !found)
        array_memory_retain(dictionary->memory);
    pthread_mutex_unlock(&categories->lock);
    *number = (uint32_t)(found ? found : count + 1);
    return ok;
}

Array categories_dictionary(Categories *categories, uint32_t number)
{
    pthread_mutex_lock(&categories->lock);
    Array dictionary = array_retain(arrays_in(&categories->dictionaries)[number - 1]);
    pthread_mutex_unlock(&categories->lock);
    return dictionary;
}

void categories_free(Categories *categories)
{
    arrays_clear(&categories->dictionaries);
    buffer_free(&categories->dictionaries);
}
