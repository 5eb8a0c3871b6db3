#include "formats/parquet/write/range_dictionary.h"

#include "kernels/value/number_math.h"

#include <sys/param.h>

enum { PLACE_BITS = 30, FIRST_PLACE = 1 << (PLACE_BITS - 1) }; /* the first value lies in the middle */

/* In the sum of this and a number below 2^51, the low bits hold the number, rounded to an integer. */
static const double ROUNDER = 0x1.8p52;

static inline uint64_t whole_of(uint64_t bits, double scale)
{
    return f64_bits(f64_from_bits(bits) * scale + ROUNDER) - f64_bits(ROUNDER);
}

static inline uint64_t double_of(uint64_t whole, double scale)
{
    return f64_bits((f64_from_bits(whole + f64_bits(ROUNDER)) - ROUNDER) / scale);
}

/* The least power of ten that makes some of the values whole, or 0. They are taken from all over the page. */
static double find_scale(const StoredValues *values)
{
    enum { SAMPLE_VALUES = 128, MOST_DECIMALS = 9 };
    double scale = 1;
    for (size_t i = 0, decimals = 0; i < values->count; i += 1 + values->count / SAMPLE_VALUES) {
        uint64_t bits = stored_numbers(values)[i];
        for (; double_of(whole_of(bits, scale), scale) != bits; scale *= 10)
            if (decimals++ == MOST_DECIMALS)
                return 0;
    }
    return scale;
}

bool number_range_start(NumberRange *range, const StoredColumn *column, const StoredValues *first, size_t most_places)
{
    double scale = column->element.type == PHYSICAL_DOUBLE ? find_scale(first) : 0;
    uint64_t number = *stored_numbers(first);
    *range = (NumberRange){most_places, scale, (scale ? whole_of(number, scale) : number) - FIRST_PLACE, FIRST_PLACE,
                           FIRST_PLACE};
    return scale || column->element.type == PHYSICAL_INT32 || column->element.type == PHYSICAL_INT64;
}

/* Both return 0 if every value has a place. */

static uint64_t place_integers(const uint64_t *numbers, size_t count, uint64_t origin, uint32_t *restrict places)
{
    uint64_t all = 0;
    for (size_t i = 0; i < count; i++) {
        all |= numbers[i] - origin;
        places[i] = (uint32_t)(numbers[i] - origin);
    }
    return all >> PLACE_BITS;
}

/* A double has a place only if that gives its very bits back, so -0 has none. */
static uint64_t place_doubles(const uint64_t *numbers, size_t count, uint64_t origin, double scale,
                              uint32_t *restrict places)
{
    uint64_t all = 0, changed = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t whole = whole_of(numbers[i], scale);
        changed |= double_of(whole, scale) ^ numbers[i];
        all |= whole - origin;
        places[i] = (uint32_t)(whole - origin);
    }
    return all >> PLACE_BITS | changed;
}

bool number_range_add(NumberRange *range, const StoredValues *values, uint32_t *places)
{
    enum { STEP = 2048 }; /* values whose places stay in the first-level cache */
    for (size_t done = 0; done < values->count; done += STEP, places += STEP) {
        const uint64_t *numbers = stored_numbers(values) + done;
        size_t count = MIN(STEP, values->count - done);
        if (range->scale ? place_doubles(numbers, count, range->origin, range->scale, places)
                         : place_integers(numbers, count, range->origin, places))
            return false;
        int32_t least = range->least, greatest = range->greatest;
        for (size_t i = 0; i < count; i++) {
            least = MIN(least, (int32_t)places[i]);
            greatest = MAX(greatest, (int32_t)places[i]);
        }
        range->least = least;
        range->greatest = greatest;
        if ((size_t)(greatest - least) >= range->most_places)
            return false;
    }
    return true;
}

bool number_range_finish(const NumberRange *range, Buffer *places, ChunkDictionary *dictionary, Error *err)
{
    uint32_t least = (uint32_t)range->least, *indexes = (uint32_t *)places->data;
    size_t width = (size_t)(range->greatest - range->least) + 1, count = places->size / sizeof *indexes, entries = 0;
    if (!buffer_reset(&dictionary->slots, width * sizeof(uint32_t), err) ||
        !buffer_reset(&dictionary->keys, MIN(width, count) * sizeof(uint64_t), err))
        return false;
    uint32_t *table = memset(dictionary->slots.data, 0, dictionary->slots.size);
    uint64_t *keys = (uint64_t *)dictionary->keys.data, origin = range->origin + least;
    for (size_t i = 0; i < count; i++)
        table[indexes[i] - least] = 1;
    for (size_t place = 0; place < width; place++) {
        uint32_t is_taken = table[place];
        keys[entries] = origin + place;
        table[place] = (uint32_t)entries;
        entries += is_taken;
    }
    for (size_t i = 0; i < count; i++)
        indexes[i] = table[indexes[i] - least];
    for (size_t i = 0; range->scale && i < entries; i++)
        keys[i] = double_of(keys[i], range->scale);
    dictionary->count = entries;
    dictionary->keys.size = entries * sizeof *keys;
    return true;
}
