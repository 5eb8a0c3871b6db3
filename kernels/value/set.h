/* kernels/value/set.h: whether a value equals one of many constants, in a time that does not depend on how many.
 *
 * The set is a perfect hash table, by hashing and displacing. A value's key picks a bucket, and the bucket's multiplier
 * picks the only slot that can hold that key. So there is no probing.
 *
 * The table is a constant STRING, so a back end carries it as it does any text. It is made of U32s, since a kernel's
 * constants are aligned to 4 bytes only: the shift that turns a hash into an index, the slots, and then the members.
 */
#pragma once

#include "kernels/value/rounding.h"
#include "kernels/value/texts.h"

/* A slot that no member needs repeats another, so none is empty. */
typedef struct {
    U32 multiplier; /* of the bucket that has this slot's index */
    U32 key_low, key_high;
    U32 member; /* where in the table's U32s a NUMBER's two halves and tag are, or a STRING's length and bytes */
} SetSlot;

PORTABLE U64 set_hash(U64 key)
{
    key *= 0x9E3779B97F4A7C15ull;
    return (key ^ key >> 32) * 0xD6E8FEB86659FD93ull;
}

/* The only slot that can have a key with this hash. */
PORTABLE const SetSlot *set_slot(const U32 *table, U64 hash)
{
    const SetSlot *slots = (const SetSlot *)(table + 1);
    return &slots[hash * slots[hash >> table[0]].multiplier >> table[0]];
}

PORTABLE bool slot_has_key(const SetSlot *slot, U64 key)
{
    return ((U64)slot->key_high << 32 | slot->key_low) == key;
}

/* For each type of set, `key_of_T` gives equal keys for equal values. Unequal values may have one key too, so
 * `is_member_T` then compares the value with the `member` of the slot that has its key. */

PORTABLE U64 key_of_I64(I64 value)
{
    return (U64)value;
}

PORTABLE bool is_member_I64(I64 value, const U32 *member)
{
    (void)value, (void)member;
    return true;
}

PORTABLE U64 key_of_F64(F64 value)
{
    return value == 0 ? 0 : f64_bits(value); /* -0 equals 0 */
}

PORTABLE bool is_member_F64(F64 value, const U32 *member)
{
    (void)member;
    return value == value; /* a NaN equals nothing */
}

/* An integer is its own key, even if it is spelt 3.0 or 3e0. So ids too long for an f64 have different keys. */
PORTABLE_LARGE U64 key_of_NUMBER(NUMBER value)
{
    if (!value.tag)
        return value.bits;
    if (!number_is_short(value) && number_is_integer(value))
        return number_whole(value).bits;
    F64 real = number_to_f64(value);
    U64 whole = f64_integer_bits(real);
    return (real < 0 ? (F64)(I64)whole : (F64)whole) == real ? whole : f64_bits(real);
}

PORTABLE bool is_member_NUMBER(NUMBER value, const U32 *member)
{
    return !number_order(value, number_make((U64)member[1] << 32 | member[0], member[2]));
}

/* The first and last words are always taken, so the loop does not run for text of up to 16 bytes. */
PORTABLE_LARGE U64 key_of_STRING(STRING value)
{
    U64 key = set_hash(text_word(value, 0) + value.length);
    for (U64 at = sizeof(U64); at + sizeof(U64) < value.length; at += sizeof(U64))
        key = set_hash(key ^ text_word(value, at));
    return key ^ text_word(value, value.length);
}

PORTABLE_LARGE bool is_member_STRING(STRING value, const U32 *member)
{
    STRING text = {(const U8 *)(member + 1), member[0]};
    if (text.length != value.length)
        return false;
    U64 changes =
        (text_word(value, 0) ^ text_word(text, 0)) | (text_word(value, text.length) ^ text_word(text, text.length));
    for (U64 at = sizeof(U64); at + sizeof(U64) < text.length; at += sizeof(U64))
        changes |= text_word(value, at) ^ text_word(text, at);
    return !changes;
}

/* clang-format off */

#define FOR_EACH_SET_TYPE(X) X(I64) X(F64) X(NUMBER) X(STRING)

#define DEFINE_IN_SET(T) \
    PORTABLE BOOL IN_SET_##T(T value, STRING set) \
    { \
        const U32 *table = (const U32 *)set.bytes; \
        U64 key = key_of_##T(value); \
        const SetSlot *slot = set_slot(table, set_hash(key)); \
        return slot_has_key(slot, key) && is_member_##T(value, table + slot->member); \
    }

/* clang-format on */

FOR_EACH_SET_TYPE(DEFINE_IN_SET)
