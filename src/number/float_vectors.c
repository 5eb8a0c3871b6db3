/* The method is that of shortest_decimal.h. In this range of floats each step is exact in f64 arithmetic, so no wide
 * integers are needed, and no case is too close to call.
 *
 * A float is scaled by the power of ten that puts its neighbours from 0.1 to 1 away. If the nearest integer still reads
 * back as the float, that integer is the shortest decimal. If not, one more digit is enough:
 *
 *     0.3          times 10^16: 2999999999999999.89 +- 0.28     3000000000000000, so 0.3
 *     0.1 + 0.2    times 10^16: 3000000000000000.44 +- 0.28     3000000000000000.4
 *
 * A power of two has a nearer neighbour below, but here it always scales to an integer.
 */
#include "number/float_vectors.h"

#include "base/simd/float_lanes.h"

#if HAS_LANES

#include "number/digit_lanes.h"

/* 17 digits, of which only the first may be a leading zero unless all are zeros. */
typedef struct {
    Lanes high, low; /* eight digits each: as a number, until `spell_digits` makes them a digit word */
    Lanes last;      /* the 17th */
    Lanes power;     /* how many of the first 16 are decimals; negative for a float that is not printed */
} Digits;

/* The steps are loops of their own. In one loop, the chain of dependent instructions would be too long for the
 * processor to overlap iterations. */
enum { VECTORS_PER_STEP = 16 };

static inline Digits shortest_digits(FloatLanes floats)
{
    FloatLanes magnitudes = magnitudes_of(floats);
    Lanes is_nonzero = (Lanes)(magnitudes >= 1e-6) & (Lanes)(magnitudes < 0x1p52);
    Lanes is_other = ~(is_nonzero | is_zero((Lanes)magnitudes));
    Lanes exponents = choose_bytes(is_nonzero, (Lanes)magnitudes >> 52, WORDS(1023));
    magnitudes = (FloatLanes)((Lanes)magnitudes & is_nonzero);

    Lanes power = low_products(1023 + 52 - exponents, WORDS(1233)) >> 12; /* 1233 / 2^12 is log10(2) */
    FloatLanes scale = float_powers(power), half_gap = (FloatLanes)((exponents - 53) << 52) * scale;
    FloatLanes scaled = magnitudes * scale, loss = product_loss(magnitudes, scale);
    FloatLanes high = nearest_whole(scaled * 1e-8), rest = scaled - high * 1e8;
    FloatLanes low = nearest_whole(rest + loss), fraction = rest - low + loss;
    Lanes last = nearest_integers(fraction * 10) & (Lanes)(magnitudes_of(fraction) > half_gap);

    /* Each part was rounded to the nearest, so one that is negative borrows from the part above. */
    Lanes last_borrows = is_greater(WORDS(0), last), lows = nearest_integers(low) + last_borrows;
    Lanes low_borrows = is_greater(WORDS(0), lows);
    return (Digits){nearest_integers(high) + low_borrows, lows + (low_borrows & 100000000), last + (last_borrows & 10),
                    power | is_other};
}

static inline void spell_digits(Digits *digits)
{
    digits->high = to_digits(digits->high);
    digits->low = to_digits(digits->low);
}

/* Fills a slot for each lane, and returns the Spans of the cells within their slots. The 17 digits follow 8 zeros:
 *
 *     -12.5       digits 0000000001250000000000000      slot --------12.50000000000000
 *     0.00125     digits 0000000012500000000000000      slot ----0.0012500000000000000
 */
static inline Lanes lay_out(Digits digits, Lanes is_negative, Lanes points, uint8_t *slots)
{
    const Lanes zeros = BYTES('0'), places = WORDS(0x0706050403020100);
    Lanes point = (23 - digits.power) & 0xFF, point_places = in_every_byte(point);
    Lanes first_digit = small_min(point - 1, 7 - is_zero(digits.high & 0xFF));
    Lanes high = digits.high | zeros, low = digits.low | zeros, last = digits.last | zeros;
    Lanes leading = choose_bytes(shift_up(WORDS(-1), first_digit << 3),
                                 with_point(zeros, high, places, point_places, points), BYTES('-'));
    store_pairs(leading, with_point(high, low, places + BYTES(8), point_places, points), slots, FLOAT_SLOT);
    store_pairs(with_point(low, last, places + BYTES(16), point_places, points), last, slots + 16, FLOAT_SLOT);

    Lanes low_is_zero = is_zero(digits.low);
    Lanes dropped = 1 + (low_is_zero & 8) + trailing_zeros(digits.low | (digits.high & low_is_zero));
    Lanes end = 25 - (dropped & is_zero(digits.last)), start = first_digit + is_negative;
    return cell_spans(start, point, end, ~is_greater(WORDS(0), digits.power));
}

bool print_plain_floats(const F64 *floats, size_t count, uint8_t point, uint8_t *text, U32 offset, Span *cells)
{
    const Lanes points = BYTES(point);
    Lanes powers = WORDS(0), slots = load_lanes((const U64[NUMBER_LANES]){0, 1, 2, 3}) * (U64)FLOAT_SLOT + offset;
    for (size_t row = 0; row < count;) {
        Digits digits[VECTORS_PER_STEP];
        size_t vectors = 0;
        for (; vectors < VECTORS_PER_STEP && row + vectors * LANE_COUNT < count; vectors++)
            digits[vectors] = shortest_digits((FloatLanes)load_lanes(floats + row + vectors * LANE_COUNT));
        for (size_t i = 0; i < vectors; i++)
            spell_digits(&digits[i]);
        for (size_t i = 0; i < vectors; i++, row += LANE_COUNT, slots += (U64)LANE_COUNT * FLOAT_SLOT) {
            Lanes is_negative = is_greater(WORDS(0), load_lanes(floats + row));
            store_lanes(slots + lay_out(digits[i], is_negative, points, text + offset + row * FLOAT_SLOT), cells + row);
            powers |= digits[i].power;
        }
    }
    return all_zero(powers >> 63);
}

#else

bool print_plain_floats(const F64 *floats, size_t count, uint8_t point, uint8_t *text, U32 offset, Span *cells)
{
    (void)floats, (void)point, (void)text, (void)offset;
    memset(cells, 0, count * sizeof *cells);
    return false;
}

#endif
