#include "formats/parquet/write/dictionary.h"

#include "base/inline.h"

#include <sys/param.h>

enum {
    FIRST_SLOT_BITS = 12,
    CACHED_SLOT_BITS = 16,
    LOOKAHEAD = 16,
    SLOTS_PER_ENTRY = 4, /* at least; a sparse table spares mispredicted branches */
    MOST_BYTES = 8 << 20,
    MOST_PROBES = 128, /* for one value. Only keys that were made to collide need more */
};

#define GOLDEN_RATIO UINT64_C(0x9E3779B97F4A7C15)

static inline uint64_t mix(uint64_t a, uint64_t b)
{
    unsigned __int128 product = (unsigned __int128)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* The `length` bytes at `bytes`, or the first 8 of them. 8 are read in any case. */
static inline uint64_t load_word(const uint8_t *bytes, size_t length)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word & (((UINT64_C(1) << 8 * (length % sizeof word)) - 1) | -(uint64_t)(length >= sizeof word));
}

static inline bool is_same_string(STRING a, STRING b)
{
    if (a.length > sizeof(uint64_t))
        return string_equals(a, b);
    return a.length == b.length && load_word(a.bytes, a.length) == load_word(b.bytes, a.length);
}

static inline uint64_t hash_string(STRING value)
{
    uint64_t hash = value.length;
    size_t at = 0;
    for (; value.length - at > sizeof hash; at += sizeof hash)
        hash = mix(hash ^ load_word(value.bytes + at, sizeof hash), GOLDEN_RATIO);
    return mix(hash ^ load_word(value.bytes + at, value.length - at), GOLDEN_RATIO);
}

static inline size_t slot_of(uint64_t key, unsigned slot_bits)
{
    return (key ^ key >> 32) * GOLDEN_RATIO >> (64 - slot_bits);
}

static inline STRING string_at(const ChunkDictionary *dictionary, size_t index)
{
    const uint32_t *ends = (const uint32_t *)dictionary->ends.data;
    return (STRING){dictionary->text.data + ends[index], ends[index + 1] - ends[index]};
}

static bool grow_table(ChunkDictionary *dictionary, Error *err)
{
    unsigned bits = dictionary->slot_bits = MAX(dictionary->slot_bits + 1, FIRST_SLOT_BITS);
    size_t count = (size_t)1 << bits;
    if (!buffer_reset(&dictionary->slots, count * sizeof(uint32_t), err) ||
        !buffer_reserve(&dictionary->keys, count / SLOTS_PER_ENTRY * sizeof(uint64_t) - dictionary->keys.size, err))
        return false;
    uint32_t *slots = memset(dictionary->slots.data, 0, dictionary->slots.size);
    for (size_t i = 0; i < dictionary->count; i++) {
        size_t slot = slot_of(((const uint64_t *)dictionary->keys.data)[i], bits);
        while (slots[slot])
            slot = (slot + 1) & (count - 1);
        slots[slot] = (uint32_t)i + 1;
    }
    return true;
}

static bool add_text(ChunkDictionary *dictionary, STRING value, Error *err)
{
    return buffer_append(&dictionary->text, value.bytes, value.length, err) &&
           buffer_append(&dictionary->ends, &(uint32_t){(uint32_t)dictionary->text.size}, sizeof(uint32_t), err);
}

/* Numbers the values from `*done` on, until they end, the table is full or the dictionary is given up. */
ALWAYS_INLINE bool add_some(ChunkDictionary *dictionary, bool is_number, const StoredValues *values, size_t *done,
                            uint32_t *restrict indexes, Error *err)
{
    uint32_t *slots = (uint32_t *)dictionary->slots.data;
    uint64_t *keys = (uint64_t *)dictionary->keys.data;
    const uint64_t *numbers = stored_numbers(values);
    unsigned bits = dictionary->slot_bits;
    size_t mask = ((size_t)1 << bits) - 1, room = MIN((mask + 1) / SLOTS_PER_ENTRY, dictionary->most + 1);
    size_t i = *done, count = dictionary->count, end = values->count;
    for (; i < end && count < room; i++) {
        /* A large table is out of the cache, so the slot and then the key of later numbers are fetched early. */
        if (is_number && bits > CACHED_SLOT_BITS && i + 2 * LOOKAHEAD < end) {
            __builtin_prefetch(&slots[slot_of(numbers[i + 2 * LOOKAHEAD], bits)]);
            __builtin_prefetch(&keys[MAX(slots[slot_of(numbers[i + LOOKAHEAD], bits)], 1) - 1]);
        }
        STRING text = is_number ? (STRING){0} : stored_strings(values)[i];
        uint64_t key = is_number ? numbers[i] : hash_string(text);
        size_t slot = slot_of(key, bits), probes = 0;
        uint32_t entry;
        while ((entry = slots[slot]) &&
               (keys[entry - 1] != key || !(is_number || is_same_string(string_at(dictionary, entry - 1), text)))) {
            slot = (slot + 1) & mask;
            probes++;
        }
        if (!entry) {
            if (probes > MOST_PROBES || (!is_number && dictionary->text.size + text.length > MOST_BYTES)) {
                dictionary->is_given_up = true;
                break;
            }
            if (!is_number && !add_text(dictionary, text, err))
                return false;
            keys[count++] = key;
            entry = slots[slot] = (uint32_t)count;
        }
        indexes[i] = entry - 1;
    }
    *done = i;
    dictionary->count = count;
    dictionary->keys.size = count * sizeof *keys;
    dictionary->is_given_up |= count > dictionary->most || dictionary->keys.size > MOST_BYTES;
    return true;
}

bool chunk_dictionary_add(ChunkDictionary *dictionary, const StoredColumn *column, const StoredValues *values,
                          Buffer *indexes, Error *err)
{
    if (!buffer_reserve(indexes, values->count * sizeof(uint32_t), err) ||
        (!dictionary->ends.size && !add_text(dictionary, (STRING){0}, err)))
        return false;
    uint32_t *out = (uint32_t *)(indexes->data + indexes->size);
    indexes->size += values->count * sizeof *out;
    for (size_t done = 0; done < values->count && !dictionary->is_given_up;) {
        bool is_full = dictionary->count * SLOTS_PER_ENTRY * sizeof *out == dictionary->slots.size;
        if ((is_full && !grow_table(dictionary, err)) ||
            !(column->is_number ? add_some(dictionary, true, values, &done, out, err)
                                : add_some(dictionary, false, values, &done, out, err)))
            return false;
    }
    return true;
}

/* Whether `renumbered` serves the array, or is worth clearing for it. */
static bool choose_source(ChunkDictionary *dictionary, const Array *array, bool *is_chosen, Error *err)
{
    const Array *source = array->dictionary, *last = dictionary->source;
    bool is_same = source && last && source->length == last->length && array_starts_with(source, last);
    *is_chosen = is_same || (source && source->length <= array->length);
    if (is_same || !*is_chosen)
        return true;
    if (!buffer_reset(&dictionary->renumbered, source->length * sizeof(uint32_t), err))
        return false;
    memset(dictionary->renumbered.data, 0, dictionary->renumbered.size);
    dictionary->source = source;
    return true;
}

static bool renumber(ChunkDictionary *dictionary, const StoredColumn *column, const Array *array, StoredValues *scratch,
                     Buffer *indexes, Error *err)
{
    size_t length = array->length, count = 0;
    if (!buffer_reset(&dictionary->unseen, length * sizeof(uint32_t), err) ||
        !buffer_reserve(indexes, length * sizeof(uint32_t), err))
        return false;
    const uint32_t *given = (const uint32_t *)array->values;
    const uint8_t *nulls = array->nulls;
    uint32_t *table = (uint32_t *)dictionary->renumbered.data, *unseen = (uint32_t *)dictionary->unseen.data;
    for (size_t i = 0; i < length; i++) {
        if (!(nulls && nulls[i]) && !table[given[i]]) {
            table[given[i]] = 1;
            unseen[count++] = given[i];
        }
    }
    Array entries = {count, dictionary->unseen.data, .dictionary = array->dictionary};
    dictionary->added.size = 0;
    if (!stored_values_fill(scratch, column, (ValueRange){&entries, 0, count}, err) ||
        !chunk_dictionary_add(dictionary, column, scratch, &dictionary->added, err))
        return false;
    if (dictionary->is_given_up)
        return true;
    for (size_t i = 0; i < count; i++)
        table[unseen[i]] = ((const uint32_t *)dictionary->added.data)[i] + 1;
    uint32_t *out = (uint32_t *)(indexes->data + indexes->size);
    for (size_t i = 0; i < length; i++)
        if (!(nulls && nulls[i]))
            *out++ = table[given[i]] - 1;
    indexes->size = (size_t)((uint8_t *)out - indexes->data);
    return true;
}

bool chunk_dictionary_add_range(ChunkDictionary *dictionary, const StoredColumn *column, ValueRange range,
                                StoredValues *scratch, Buffer *indexes, Error *err)
{
    while (range.length && !dictionary->is_given_up) {
        Array array = value_range_next(column->column->type, &range);
        bool has_source;
        if (!choose_source(dictionary, &array, &has_source, err) ||
            !(has_source ? renumber(dictionary, column, &array, scratch, indexes, err)
                         : stored_values_fill(scratch, column, (ValueRange){&array, 0, array.length}, err) &&
                               chunk_dictionary_add(dictionary, column, scratch, indexes, err)))
            return false;
    }
    return true;
}

bool chunk_dictionary_entries(const ChunkDictionary *dictionary, const StoredColumn *column, StoredValues *entries,
                              Error *err)
{
    entries->count = dictionary->count;
    entries->items.size = 0;
    if (column->is_number)
        return buffer_append(&entries->items, dictionary->keys.data, dictionary->keys.size, err);
    if (!buffer_reset(&entries->items, dictionary->count * sizeof(STRING), err))
        return false;
    for (size_t i = 0; i < dictionary->count; i++)
        stored_strings(entries)[i] = string_at(dictionary, i);
    return true;
}

void chunk_dictionary_free(ChunkDictionary *dictionary)
{
    buffer_free(&dictionary->keys);
    buffer_free(&dictionary->text);
    buffer_free(&dictionary->ends);
    buffer_free(&dictionary->slots);
    buffer_free(&dictionary->renumbered);
    buffer_free(&dictionary->unseen);
    buffer_free(&dictionary->added);
}
