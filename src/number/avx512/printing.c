/* Every value first becomes digits and a count of decimals. Those are spelt eight to a word, and then
 * laid out with a point and a sign. Each step is a loop of its own: in one loop, the chain of dependent instructions
 * would be too long for the processor to overlap iterations. */
#include "number/avx512/printing.h"

#ifdef __AVX512DQ__

#include "kernels/text/digit_words.h"
#include "number/avx512/powers.h"

enum { MOST_WORDS = 3, MOST_VECTORS = AVX512_MOST_PRINTED / WORD_LANES, F32_BITS = 23, F64_BITS = 52 };

/* digits * 10^-decimals, and where `is_scientific`, an exponent to write after that. */
typedef struct {
    Words digits, decimals, exponents;
    Mask is_negative, is_scientific, is_printed;
    Mask is_float; /* `digits` has the bits of a magnitude as an f64, until the shortest digits are found */
} Decimals;

/* Floats times the power of ten that puts their neighbours from 0.1 to 1 away. */
typedef struct {
    FloatSums products;
    Floats half_gaps;
    Words scales; /* the exponents of those powers */
} Scaled;

ALWAYS_INLINE Floats nearest_whole(Floats floats)
{
    return _mm512_roundscale_pd(floats, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
}

ALWAYS_INLINE Words to_words(Floats wholes)
{
    return (Words)_mm512_cvttpd_epi64(wholes);
}

ALWAYS_INLINE Scaled scale_floats(Floats magnitudes, U64 fraction_bits)
{
    enum { BIAS = 1023, LOG10_OF_2 = 1262611 /* over 2^22 */ };
    Words gap_exponents = choose(lanes_nonzero((Words)magnitudes),
                                 ((Words)magnitudes >> F64_BITS) - each_word(fraction_bits), each_word(BIAS));
    Words scales = (Words)((SignedWords)_mm512_mul_epi32((__m512i)(each_word(BIAS) - gap_exponents),
                                                         (__m512i)each_word(LOG10_OF_2)) >>
                           22);
    FloatSums powers = powers_of_ten(scales);
    return (Scaled){times_power(magnitudes, powers), (Floats)(gap_exponents << F64_BITS) * 0.5 * powers.high, scales};
}

/* Chooses how to write the floats in `lanes`, which may be of any size. Their digits number `least` or up to two more;
 * `one_more` is 10^least. */
ALWAYS_INLINE void choose_notation(Decimals *out, Mask lanes, U64 least, U64 one_more)
{
    enum { LEAST_PLAIN = -6, LEAST_TOO_LONG = 19, LEAST_LARGE = 21 };
    Words after_first = choose(lanes_below(out->digits, one_more), each_word(least - 1), each_word(least));
    after_first = choose(lanes_below(out->digits, 10 * one_more), after_first, each_word(least + 1));
    out->exponents = after_first - out->decimals;
    out->is_printed &= ~(lanes & lanes_below(out->exponents - each_word(LEAST_TOO_LONG), LEAST_LARGE - LEAST_TOO_LONG));
    out->is_scientific =
        lanes & out->is_printed & ~lanes_below(out->exponents + each_word(-LEAST_PLAIN), LEAST_LARGE - LEAST_PLAIN);
    out->decimals = only_in(out->is_printed, choose(out->is_scientific, after_first, out->decimals));
    Mask lacks_zeros = lanes_negative(out->decimals);
    if (lacks_zeros) {
        out->digits = choose(lacks_zeros, out->digits * integer_powers(-out->decimals), out->digits);
        out->decimals = only_in(~lacks_zeros, out->decimals);
    }
}

/* The shortest digits, by the method of float_vectors.c. With a scale from 10^0 to 10^21 each step is exact. With any
 * other, a float is left out if it is too close to call. */
ALWAYS_INLINE void find_shortest(const Scaled *in, bool is_f64, Decimals *out)
{
    enum { MOST_EXACT_SCALE = 21 };
    const Words magnitudes = out->digits;
    Floats wholes = nearest_whole(in->products.high), rest = in->products.high - wholes + in->products.low;
    Floats carries = nearest_whole(rest), fractions = rest - carries, tenths = fractions * 10;
    Floats excess = _mm512_abs_pd(fractions) - in->half_gaps, last = nearest_whole(tenths);
    Words ends = to_words(_mm512_mask_add_pd(carries * 10, ~floats_below(excess, 0), carries * 10, last));
    out->digits = choose(out->is_float, to_words(wholes) * each_word(10) + ends, magnitudes);
    out->decimals = choose(out->is_float, in->scales + each_word(1), out->decimals);

    /* With these scales no exponent is needed, and an f64 that is a power of two scales to an integer. */
    Mask is_unusual = out->is_float & ~lanes_below(in->scales, is_f64 ? MOST_EXACT_SCALE : 12);
    if (is_f64 && !is_unusual)
        return;
    /* A power of two has a nearer neighbour below, which matters unless it scales to an integer. */
    out->is_printed &=
        ~out->is_float | lanes_nonzero(magnitudes << (64 - F64_BITS)) | ~lanes_nonzero((Words)fractions << 1);
    if (!is_unusual)
        return;
    Mask is_close =
        floats_below(_mm512_abs_pd(excess), 0x1p-40) | ~floats_below(_mm512_abs_pd(tenths - last), 0.5 - 0x1p-40);
    Mask is_sure = has_power(in->scales) & (lanes_below(in->scales, MOST_EXACT_SCALE + 1) | ~is_close);
    if (!is_f64) /* subnormals have wider gaps */
        is_sure &= ~floats_below((Floats)magnitudes, 0x1p-126);
    out->is_printed &= ~is_unusual | is_sure;
    choose_notation(out, is_unusual, is_f64 ? 16 : 7, is_f64 ? 10000000000000000 : 10000000);
}

ALWAYS_INLINE void shorten_floats(Decimals *const *vectors, size_t count, bool is_f64)
{
    Scaled scaled[MOST_VECTORS];
    for (size_t i = 0; i < count; i++)
        scaled[i] =
            scale_floats((Floats)only_in(vectors[i]->is_float, vectors[i]->digits), is_f64 ? F64_BITS : F32_BITS);
    for (size_t i = 0; i < count; i++)
        find_shortest(&scaled[i], is_f64, vectors[i]);
}

/* `bits` are those of an f64 where `is_float`, and else an integer. */
ALWAYS_INLINE void set_decimals(Decimals *out, Words bits, Words decimals, Mask is_signed, Mask is_float,
                                Mask is_printed)
{
    Mask is_negative = lanes_negative(bits) & is_signed;
    out->digits = choose(is_float, (Words)_mm512_abs_pd((Floats)bits), choose(is_negative, -bits, bits));
    out->decimals = decimals;
    out->is_negative = is_negative;
    out->is_scientific = 0;
    out->is_printed = is_printed;
    out->is_float = is_float;
}

/* Loads the values from `row` on. The lanes that are not `wanted` are 0. */
ALWAYS_INLINE __m512i load_bits(ScalarType type, const uint8_t *values, size_t row, Mask wanted)
{
    switch (type) {
    case TYPE_I8:
        return _mm512_cvtepi8_epi64(_mm_maskz_loadu_epi8(wanted, values + row));
    case TYPE_U8:
        return _mm512_cvtepu8_epi64(_mm_maskz_loadu_epi8(wanted, values + row));
    case TYPE_I16:
        return _mm512_cvtepi16_epi64(_mm_maskz_loadu_epi16(wanted, values + row * sizeof(I16)));
    case TYPE_U16:
        return _mm512_cvtepu16_epi64(_mm_maskz_loadu_epi16(wanted, values + row * sizeof(U16)));
    case TYPE_I32:
        return _mm512_cvtepi32_epi64(_mm256_maskz_loadu_epi32(wanted, values + row * sizeof(I32)));
    case TYPE_U32:
        return _mm512_cvtepu32_epi64(_mm256_maskz_loadu_epi32(wanted, values + row * sizeof(U32)));
    case TYPE_F32:
        return (__m512i)_mm512_cvtps_pd(_mm256_maskz_loadu_ps(wanted, values + row * sizeof(F32)));
    default:
        return _mm512_maskz_loadu_epi64(wanted, values + row * sizeof(U64));
    }
}

static void load_decimals(ScalarType type, const uint8_t *values, size_t count, Decimals *out)
{
    const Mask is_signed = type == TYPE_U64 ? 0 : EVERY_LANE, is_float = type_is_float(type) ? EVERY_LANE : 0;
    for (size_t row = 0; type != TYPE_NUMBER && row < count; row += WORD_LANES)
        set_decimals(out++, (Words)load_bits(type, values, row, first_lanes(count - row)), each_word(0), is_signed,
                     is_float, EVERY_LANE);
    for (size_t row = 0; type == TYPE_NUMBER && row < count; row += WORD_LANES) {
        NumberWords numbers = load_number_words((const NUMBER *)values + row, first_lanes(count - row));
        Mask is_exact = lanes_below(numbers.tags, NUMBER_MAX_DECIMALS + 1),
             is_f64 = lanes_equal(numbers.tags, NUMBER_FLOAT);
        set_decimals(out++, numbers.bits, only_in(is_exact, numbers.tags), EVERY_LANE, is_f64, is_exact | is_f64);
    }
}

/* The digits of values below 10^4, which lie in the halves of each lane. Here the last digit is the low byte, so that
 * adding a multiple of a quotient both takes it out of its dividend and puts it above. */
ALWAYS_INLINE Words spell_fours(Words fours)
{
    Shorts hundreds = (Shorts)_mm512_mulhi_epu16((__m512i)fours, (__m512i)opaque((Words)((Shorts){0} + 5243))) >> 3;
    Shorts pairs = (Shorts)((Halves)fours + (Halves)hundreds * (Halves)opaque((Words)((Halves){0} + 65536 - 100)));
    Shorts tens = (Shorts)_mm512_mulhi_epu16((__m512i)pairs, (__m512i)opaque((Words)((Shorts){0} + 6554)));
    return (Words)(pairs + tens * (Shorts)opaque((Words)((Shorts){0} + 256 - 10)));
}

ALWAYS_INLINE Words spell_word(Words values)
{
    Words upper = low_times(values, 3518437209) >> 45; /* 2^45 / 10000 */
    return spell_fours(values + low_times(upper, (U32)-10000));
}

/* Spells the digits as `count` words, the most significant first. */
ALWAYS_INLINE void spell_digits(Words digits, size_t count, Words *words)
{
    enum { DOWN = _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC };
    if (count == 1) {
        words[0] = spell_word(digits);
        return;
    }
    /* Everything is rounded down, so the estimate is right or one too low. */
    Floats estimate =
        _mm512_mul_round_pd(_mm512_cvt_roundepu64_pd((__m512i)digits, DOWN), _mm512_set1_pd(0.9999999999999e-8), DOWN);
    Words upper = to_words(estimate), low = (digits - low_times(upper, WORD_LIMIT)) & each_word(UINT32_MAX);
    Mask is_right = lanes_below(low, WORD_LIMIT);
    upper = choose(is_right, upper, upper + each_word(1));
    words[count - 1] = spell_word(choose(is_right, low, low - each_word(WORD_LIMIT)));
    if (count == MOST_WORDS) {
        Words top = low_times(upper >> 8, 2882303762) >> 50; /* 2^58 / 10^8 */
        upper -= low_times(top, WORD_LIMIT);
        words[0] = spell_fours(top);
    }
    words[count - 2] = spell_word(upper);
}

/* How many zero bytes the words start with, from the top byte of `words[0]` on. `step` leads to the next word. */
ALWAYS_INLINE Words leading_zero_bytes(const Words *words, ptrdiff_t step, size_t count)
{
    Words bits = leading_zero_bits(words[(ptrdiff_t)(count - 1) * step]);
#pragma GCC unroll 2
    for (ptrdiff_t i = (ptrdiff_t)count - 2; i >= 0; i--)
        bits = choose(lanes_nonzero(words[i * step]), leading_zero_bits(words[i * step]), bits + each_word(64));
    return bits >> 3;
}

/* Stores a slot of two words or four for each lane: those of the even lanes, and then those of the odd ones. */
ALWAYS_INLINE void store_slots(const Words *words, size_t slot_bytes, uint8_t *slots)
{
    const Words halves = {0, 1, 8, 9, 2, 3, 10, 11};
#pragma GCC unroll 2
    for (size_t odd = 0; odd < 2; odd++, slots += slot_bytes * WORD_LANES / 2) {
        __m512i front = odd ? _mm512_unpackhi_epi64((__m512i)words[0], (__m512i)words[1])
                            : _mm512_unpacklo_epi64((__m512i)words[0], (__m512i)words[1]);
        if (slot_bytes < AVX512_SLOT) {
            _mm512_storeu_si512(slots, front);
            continue;
        }
        __m512i back = odd ? _mm512_unpackhi_epi64((__m512i)words[2], (__m512i)words[3])
                           : _mm512_unpacklo_epi64((__m512i)words[2], (__m512i)words[3]);
        _mm512_storeu_si512(slots, _mm512_permutex2var_epi64(front, (__m512i)halves, back));
        _mm512_storeu_si512(slots + sizeof(Words), _mm512_permutex2var_epi64(front, (__m512i)(halves + 4), back));
    }
}

/* Fills the lanes' slots, and returns the Spans of the cells within them. The decimals move up a byte for the point,
 * and leading zeros become minus signs, of which a cell takes one or none:
 *
 *     -12.50      digits 00001250      slot ----12.50      cell -12.5
 */
ALWAYS_INLINE Words lay_out(const Decimals *in, const Words *digits, size_t count, Words points, size_t slot_bytes,
                            uint8_t *slots)
{
    const Words one = each_word(1), places_in_all = each_word(WORD_DIGITS * count);
    Words point = places_in_all - in->decimals, first = lesser(leading_zero_bytes(digits, 1, count), point - one);
    __m512i point_bytes = (__m512i)spread_low_byte(point), first_bytes = (__m512i)spread_low_byte(first);
    Words words[MOST_WORDS + 1] = {0}, in_order[MOST_WORDS], before = each_word(0);
#pragma GCC unroll 3
    for (size_t i = 0; i < count; i++) {
        __m512i places = (__m512i)each_word(0x0706050403020100 + EVERY_BYTE(WORD_DIGITS * i));
        in_order[i] = reversed_bytes(digits[i]);
        Words letters = in_order[i] | each_byte('0');
        Words moved = (Words)_mm512_shldi_epi64((__m512i)letters, (__m512i)before, 8);
        Words word = choose_each_byte(_mm512_cmpgt_epi8_mask(places, point_bytes), moved, letters);
        word = choose_each_byte(_mm512_cmpeq_epi8_mask(places, point_bytes), points, word);
        words[i] = choose_each_byte(_mm512_cmplt_epi8_mask(places, first_bytes), each_byte('-'), word);
        before = letters;
    }
    words[count] = before >> 56;
    store_slots(words, slot_bytes, slots);
    Words start = choose(in->is_negative, first - one, first);
    Words end = places_in_all - leading_zero_bytes(in_order + count - 1, -1, count);
    end = choose(_mm512_cmpgt_epu64_mask((__m512i)end, (__m512i)point), end + one, point);
    return start | only_in(in->is_printed, end - start) << 32;
}

/* Prints all but the exponents, with `words` digit words for each value. The first digit must be a 0, to make room for
 * the sign. */
ALWAYS_INLINE void print_digits(const Decimals *decimals, size_t count, size_t words, uint8_t point, uint8_t *text,
                                Span *cells)
{
    const size_t slot_bytes = words == 1 ? AVX512_SLOT / 2 : AVX512_SLOT;
    Words digits[MOST_VECTORS][MOST_WORDS], offsets = (Words){0, 4, 1, 5, 2, 6, 3, 7} * slot_bytes;
    for (size_t i = 0; i * WORD_LANES < count; i++)
        spell_digits(decimals[i].digits, words, digits[i]);
    for (size_t i = 0, row = 0; row < count; i++, row += WORD_LANES, offsets += each_word(WORD_LANES * slot_bytes)) {
        Words spans = lay_out(&decimals[i], digits[i], words, each_byte(point), slot_bytes, text + row * slot_bytes);
        _mm512_mask_storeu_epi64(cells + row, first_lanes(count - row), (__m512i)(spans + offsets));
    }
}

/* Appends e-7 or e+100 to the cells of the lanes that are scientific. */
static void print_exponents(const Decimals *decimals, size_t count, uint8_t *text, Span *cells)
{
    enum { SUFFIX_BYTES = 6, LENGTH_SHIFT = 56 };
    U64 suffixes[AVX512_MOST_PRINTED], rows[AVX512_MOST_PRINTED / 64] = {0};
    for (size_t i = 0; i * WORD_LANES < count; i++) {
        if (!decimals[i].is_scientific)
            continue;
        Words exponents = decimals[i].exponents, digits = spell_fours(absolute(exponents));
        Words zeros = leading_zero_bytes(&digits, 1, 1),
              letters = (reversed_bytes(digits) | each_byte('0')) >> (zeros << 3);
        Words marks = choose(lanes_negative(exponents), each_word('e' | '-' << 8), each_word('e' | '+' << 8));
        _mm512_storeu_si512(suffixes + i * WORD_LANES,
                            (__m512i)(marks | letters << 16 | (2 + WORD_DIGITS - zeros) << LENGTH_SHIFT));
        ((U8 *)rows)[i] = decimals[i].is_scientific;
    }
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        for (U64 left = rows[i]; left; left &= left - 1) {
            size_t row = 64 * i + (size_t)low_zero_bits(left);
            Span cell = cells[row];
            memcpy(text + cell.offset + cell.length, &suffixes[row], SUFFIX_BYTES);
            cells[row].length = cell.length + (U32)(suffixes[row] >> LENGTH_SHIFT);
        }
    }
}

bool avx512_print_values(ScalarType type, const uint8_t *values, size_t count, uint8_t point, uint8_t *text,
                         Span *cells)
{
    Decimals decimals[MOST_VECTORS], *with_floats[MOST_VECTORS];
    size_t vectors = (count + WORD_LANES - 1) / WORD_LANES, float_vectors = 0;
    load_decimals(type, values, count, decimals);
    for (size_t i = 0; i < vectors; i++) {
        with_floats[float_vectors] = &decimals[i];
        float_vectors += decimals[i].is_float != 0;
    }
    if (type == TYPE_F32)
        shorten_floats(with_floats, float_vectors, false);
    else
        shorten_floats(with_floats, float_vectors, true);

    Words most_digits = each_word(0), most_decimals = each_word(0);
    Mask all_printed = EVERY_LANE, any_scientific = 0;
    for (size_t i = 0; i < vectors; i++) {
        most_digits = greater(most_digits, decimals[i].digits);
        most_decimals = greater(most_decimals, decimals[i].decimals);
        all_printed &= decimals[i].is_printed;
        any_scientific |= decimals[i].is_scientific;
    }
    if ((lanes_below(most_digits, 10000000) & lanes_below(most_decimals, 7)) == EVERY_LANE)
        print_digits(decimals, count, 1, point, text, cells);
    else if ((lanes_below(most_digits, 1000000000000000) & lanes_below(most_decimals, 15)) == EVERY_LANE)
        print_digits(decimals, count, 2, point, text, cells);
    else
        print_digits(decimals, count, MOST_WORDS, point, text, cells);
    if (any_scientific)
        print_exponents(decimals, count, text, cells);
    return all_printed == EVERY_LANE;
}

#else

bool avx512_print_values(ScalarType type, const uint8_t *values, size_t count, uint8_t point, uint8_t *text,
                         Span *cells)
{
    (void)type, (void)values, (void)point, (void)text;
    memset(cells, 0, count * sizeof *cells);
    return false;
}

#endif
