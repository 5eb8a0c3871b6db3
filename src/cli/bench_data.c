#include "cli/bench_data.h"

#include "batch/column.h"
#include "kernels/value/half.h"

#include <sys/param.h>

/* How many runs are drawn at random; later records repeat them. That is much quicker than drawing more, and still too
 * many for a branch predictor to learn. */
enum { DRAWN_RUNS = 1 << 20 };

/* SplitMix64. */
static U64 next_random(U64 *state)
{
    U64 bits = *state += 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
}

/* A value of `type`, in the low bytes of the result. A 64-bit integer stays small, so that no sum overflows. */
static U64 random_value(ScalarType type, U64 bits)
{
    F64 real = (F64)(I64)bits * 0x1p-54; /* within 512 of zero */
    switch (type) {
    case TYPE_BOOL:
        return bits & 1;
    case TYPE_U64:
        return bits >> 32;
    case TYPE_I64:
        return (U64)((I64)bits >> 32);
    case TYPE_F16:
        return f16_from_f32((F32)real);
    case TYPE_BF16:
        return bf16_from_f32((F32)real);
    case TYPE_F32:
        return f32_bits((F32)real);
    case TYPE_F64:
        return f64_bits(real);
    default:
        return bits;
    }
}

static void fill_record(const Layout *layout, U64 *state, uint8_t *record)
{
    for (const Leaf *leaf = layout->leaves; leaf < layout->leaves + layout->leaf_count; leaf++) {
        U64 value = random_value(leaf->type, next_random(state));
        uint8_t *field = record + leaf->offset;
        if (leaf->type == TYPE_CHAR)
            for (size_t i = 0; i < leaf->size; i++)
                field[i] = (uint8_t)('a' + next_random(state) % 26);
        else
            for (size_t i = 0; i < leaf->size; i++, value >>= 8)
                field[leaf->big_endian ? leaf->size - 1 - i : i] = (uint8_t)value;
    }
}

void bench_generate(const Layout *layout, uint64_t run_length, uint8_t *records, size_t count)
{
    U64 state = 0;
    size_t stride = layout->stride, row = 0;
    for (size_t runs = 0, end; row < count && runs < DRAWN_RUNS; row = end, runs++) {
        uint8_t *record = records + row * stride;
        memset(record, 0, stride);
        fill_record(layout, &state, record);
        for (end = row + 1; end < count && (next_random(&state) >> 32) * run_length >> 32;)
            end++;
        if (end > row + 1)
            column_copy(&(Column){record, 0, stride, false}, NULL, end - row - 1, record + stride, stride);
    }
    for (size_t drawn = row; row < count; row += drawn)
        memcpy(records + row * stride, records, MIN(drawn, count - row) * stride);
}
