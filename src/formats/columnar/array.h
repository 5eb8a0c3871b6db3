/* formats/columnar/array.h: consecutive values of one column, in memory that several holders share.
 *
 * The layout is Arrow's, except that bools and nulls take a byte each, so that a slice may start anywhere:
 *
 *     "ab", null, "c"      offsets 0 2 2 3      values "abc"      nulls 0 1 0
 */
#pragma once

#include "base/buffer.h"
#include "formats/columnar/type.h"

#include <stdatomic.h>

typedef struct ArrayMemory ArrayMemory;

/* Passed by value. A zeroed Array is empty. */
typedef struct Array {
    size_t length;
    /* `length` values of the type's size, aligned to that or to 8 bytes; or the bytes that `offsets` point into; or
     * with a `dictionary`, a uint32_t index for each value. A null has a place too, with any contents. BUFFER_SLACK
     * bytes past the end may be read. */
    const uint8_t *values;
    const uint32_t *offsets; /* for text and bytes with no `dictionary`: `length` + 1, which never fall */
    /* NULL if no value is null. Else for each value: 0 if it is there, 1 if it is null, 2 if its parent is, and so on.
     * The outermost null counts. */
    const uint8_t *nulls;
    /* NULL, or the values that the indexes stand for. It has no nulls and no dictionary, and is held by `memory`. Any
     * array may have one, whatever its type says. The index of each value that is not null is within it. */
    const struct Array *dictionary;
    ArrayMemory *memory; /* one counted reference, which keeps all the above alive */
} Array;

/* Fill the buffers, then call `array_of`. They must not change after that. */
struct ArrayMemory {
    atomic_size_t references;
    Buffer values, offsets, nulls;
    Array dictionary;      /* released with this; its `memory` is NULL if there is none */
    ArrayMemory *borrowed; /* released with this: other memory that an array points into; or NULL */
    size_t spare_length;   /* how many values `array_extend` may still add in place */
};

/* Call it before the first arrays are made. */
void array_memory_prepare(void);

/* Has one reference, and empty buffers. NULL on failure. */
ArrayMemory *array_memory_new(Error *err);

/* Any thread may call these. `memory` may be NULL. */
ArrayMemory *array_memory_retain(ArrayMemory *memory);
void array_memory_release(ArrayMemory *memory);

/* The array that is in `memory`, whose reference it takes over. An empty `offsets` or `nulls` stands for NULL. */
Array array_of(ArrayMemory *memory, size_t length);

/* Another reference to the same values. */
static inline Array array_retain(Array array)
{
    array_memory_retain(array.memory);
    return array;
}

static inline void array_release(Array *array)
{
    array_memory_release(array->memory);
    *array = (Array){0};
}

/* Some of the values, with no reference of their own. */
Array array_slice(const ColumnType *type, Array array, size_t first, size_t length);

static inline bool array_is_null(const Array *array, size_t index)
{
    return array->nulls && array->nulls[index];
}

/* The bytes of text that an array's `offsets` cover. */
static inline uint32_t array_text_size(const Array *array)
{
    return array->offsets[array->length] - array->offsets[0];
}

/* Whether `array` is `start`, or is what `array_extend` has made of that in place. */
static inline bool array_starts_with(const Array *array, const Array *start)
{
    return array->memory == start->memory && array->values == start->values && array->offsets == start->offsets &&
           array->length >= start->length;
}

/* The bytes of a value of any type, which must not be null. */
static inline STRING array_value(const ColumnType *type, const Array *array, size_t index)
{
    if (array->dictionary) {
        index = ((const uint32_t *)array->values)[index];
        array = array->dictionary;
    }
    return array->offsets
               ? (STRING){array->values + array->offsets[index], array->offsets[index + 1] - array->offsets[index]}
               : (STRING){array->values + index * type->size, type->size};
}

/* Puts `count` arrays end to end, with no dictionary. One such array is not copied. Release `joined`. */
MUST_CHECK bool array_join(const ColumnType *type, const Array *arrays, size_t count, Array *joined, Error *err);

/* Appends `more`, in time that is on average in proportion to its length. Neither array may have a dictionary. Other
 * holders of `array` keep their values, but may not extend them. */
MUST_CHECK bool array_extend(const ColumnType *type, Array *array, const Array *more, Error *err);

/* Copies the values at `count` indexes. A dictionary is shared, not looked up. Release `taken`. */
MUST_CHECK bool array_take(const ColumnType *type, const Array *array, const uint32_t *indexes, size_t count,
                           Array *taken, Error *err);

/* A Buffer may hold a list of Arrays. */

static inline Array *arrays_in(const Buffer *arrays)
{
    return (Array *)arrays->data;
}

static inline size_t array_count(const Buffer *arrays)
{
    return arrays->size / sizeof(Array);
}

/* Moves `array` to the end of `arrays`. It is released if it is empty, or on failure. */
MUST_CHECK bool arrays_add(Buffer *arrays, Array array, Error *err);

/* Releases the Arrays in the buffer, and empties it. */
void arrays_clear(Buffer *arrays);
