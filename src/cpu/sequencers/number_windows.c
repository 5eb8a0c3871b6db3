/* The commonest windows of untyped numbers, with the same results as their folds give. The divisions that turn numbers
 * into states, and states into means, are done in vectors, a tile of rows at a time. */
#include "cpu/sequencers/window_loop.h"
#include "kernels/value/folds.h"

enum { TILE_ROWS = 256 };

/* As `number_best`, but with no branch on which number is the better. */
ALWAYS_INLINE NUMBER best_of(NUMBER a, NUMBER b, int side)
{
    if (__builtin_expect(a.tag != b.tag || a.tag > NUMBER_MAX_DECIMALS, false))
        return number_best(a, b, side);
    I64 left = (I64)a.bits, right = (I64)b.bits;
    return (NUMBER){(U64)(side < 0 ? MIN(left, right) : MAX(left, right)), a.tag};
}

ALWAYS_INLINE Average average_of_parts(FloatSum parts)
{
    Average average = average_make(parts.sum);
    average.total.error = parts.error;
    return average;
}

/* Rows in the form of the table in folds.h. A FloatSum is a number as `number_in_two` gives it. */
#define FOR_EACH_QUICK_FOLD(FOLD)                                                                                      \
    FOLD(LEAST, NUMBER, NUMBER, NUMBER, a, best_of(a, b, -1), a)                                                       \
    FOLD(MOST, NUMBER, NUMBER, NUMBER, a, best_of(a, b, 1), a)                                                         \
    FOLD(AVERAGE, Average, FloatSum, Average, average_of_parts(a), average_combine(a, b), a)                           \
    FOLD(VARIANCE, F64, FloatSum, Moments, moments_make(a.sum, a.error), moments_combine(a, b), moments_variance(a))

FOR_EACH_QUICK_FOLD(DEFINE_FOLD)
DEFINE_WINDOWS(LEAST_NUMBER, FOLD_MIN, NUMBER, NUMBER, NUMBER)
DEFINE_WINDOWS(MOST_NUMBER, FOLD_MAX, NUMBER, NUMBER, NUMBER)
DEFINE_WINDOWS(AVERAGE_FloatSum, FOLD_MEAN, Average, FloatSum, Average)
DEFINE_WINDOWS(VARIANCE_FloatSum, FOLD_VARIANCE, F64, FloatSum, Moments)

/* Sets `parts` to `number_in_two` of each number. Vectors do it if all have the same decimals, and digits that an f64
 * holds. */
static void split_numbers(const NUMBER *restrict numbers, size_t count, FloatSum *restrict parts)
{
    const F64 offset = 0x1.8p52; /* adding an integer below 2^51 to its bits adds that integer to its value */
    const U64 tag = numbers[0].tag, limit = (U64)1 << 51;
    U64 misfits = tag > NUMBER_MAX_DECIMALS;
    for (size_t row = 0; row < count; row++)
        misfits |= (numbers[row].tag ^ tag) | (numbers[row].bits + limit) / (2 * limit);
    if (misfits) {
        for (size_t row = 0; row < count; row++)
            parts[row] = number_in_two(numbers[row]);
        return;
    }
    F64 unit = 1;
    for (U64 decimal = 0; decimal < tag; decimal++)
        unit *= 10;
    for (size_t row = 0; row < count; row++) {
        F64 digits = f64_from_bits(f64_bits(offset) + numbers[row].bits) - offset, near = digits / unit;
        parts[row] = (FloatSum){near, (fma(-near, unit, digits) + 0.0) / unit};
    }
}

/* Sets `means` to `average_closely` of each average. Vectors do it if all are finite. */
static void finish_means(const Average *restrict averages, size_t count, F64 *restrict means)
{
    U64 misfits = 0;
    for (size_t row = 0; row < count; row++) {
        const FloatSum total = averages[row].total;
        F64 terms = averages[row].count, near = total.sum / terms;
        means[row] = near + (fma(-near, terms, total.sum) + total.error) / terms + 0.0;
        misfits |= f64_bits(means[row] - means[row]);
    }
    for (size_t row = 0; misfits && row < count; row++)
        means[row] = average_closely(averages[row]);
}

ALWAYS_INLINE bool slide_tiles(bool is_mean, Stacks *stacks, Slide slide)
{
    FloatSum parts[TILE_ROWS];
    Average averages[TILE_ROWS];
    for (size_t first = 0; first < slide.count; first += TILE_ROWS) {
        F64 *results = (F64 *)slide.results + first;
        Slide tile = {parts, slide.lengths ? slide.lengths + first : NULL, is_mean ? (void *)averages : results,
                      MIN(TILE_ROWS, slide.count - first), slide.rows};
        split_numbers((const NUMBER *)slide.values + first, tile.count, parts);
        if (!(is_mean ? windows_AVERAGE_FloatSum(stacks, tile) : windows_VARIANCE_FloatSum(stacks, tile)))
            return false;
        if (is_mean)
            finish_means(averages, tile.count, results);
    }
    return true;
}

static bool slide_means(Stacks *stacks, Slide slide)
{
    return slide_tiles(true, stacks, slide);
}

static bool slide_variances(Stacks *stacks, Slide slide)
{
    return slide_tiles(false, stacks, slide);
}

WindowLoop *number_window_loop(const Fold *fold)
{
    switch (fold->operand == TYPE_NUMBER ? fold->kind : FOLD_FIRST) {
    case FOLD_MIN:
        return windows_LEAST_NUMBER;
    case FOLD_MAX:
        return windows_MOST_NUMBER;
    case FOLD_MEAN:
        return slide_means;
    case FOLD_VARIANCE:
        return slide_variances;
    default:
        return NULL;
    }
}
