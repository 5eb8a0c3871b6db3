/* A cell's sign and exponent are read first. What lies between becomes three digit words (digit_words.h) that end where
 * it ends:
 *
 *     -1.2345678901234e-05     00000000 01.23456 78901234, and then 00000000 00123456 78901234 with exponent -18
 *
 * As in printing.c, each step is a loop of its own.
 */
#include "number/avx512/reading.h"

#ifdef __AVX512DQ__

#include "kernels/text/digit_words.h"
#include "kernels/text/powers_of_ten.h"
#include "number/avx512/powers.h"

#include <sys/param.h>

enum { CELL_BYTES = 32, WORD_COUNT = 3, VECTORS_PER_STEP = 8, STEP_ROWS = VECTORS_PER_STEP * WORD_LANES };

/* The first CELL_BYTES of eight cells, two in each vector. Digits are 0 to 9, as in digit words. */
typedef struct {
    __m512i pairs[WORD_LANES / 2];
} CellBytes;

/* Eight cells, on their way to digits * 10^(exponents - decimals). */
typedef struct {
    Words words[WORD_COUNT];
    Words widths; /* the bytes between sign and exponent; then, without the point */
    Words digits, decimals, exponents;
    Mask is_negative, is_scientific, is_read;
} Numerals;

ALWAYS_INLINE Words byte_places(size_t word)
{
    return each_word(0x0706050403020100 + EVERY_BYTE(WORD_DIGITS * word));
}

/* The bytes of each lane's cell at `places`, or 0 outside `wanted`. */
ALWAYS_INLINE Words bytes_at(const CellBytes *cells, Words places, __mmask64 wanted)
{
    const U64 step = EVERY_BYTE(CELL_BYTES);
    __m512i indexes =
        _mm512_add_epi8((__m512i)places, (__m512i)(Words){0, step, 2 * step, 3 * step, 0, step, 2 * step, 3 * step});
    __m512i half = _mm512_mask2_permutex2var_epi8(cells->pairs[0], indexes, UINT32_MAX, cells->pairs[1]);
    __m512i whole = _mm512_mask2_permutex2var_epi8(cells->pairs[2], half, ~(U64)UINT32_MAX, cells->pairs[3]);
    return (Words)_mm512_maskz_mov_epi8(wanted, whole);
}

/* The word that ends `skipped` words before `ends`, with zeros for what lies before `starts`. All bytes of a lane of
 * those two hold the same place. */
ALWAYS_INLINE Words word_before(const CellBytes *cells, Words starts, Words ends, size_t skipped)
{
    __m512i places =
        _mm512_add_epi8((__m512i)ends, (__m512i)each_word(0xFFFEFDFCFBFAF9F8 - EVERY_BYTE(WORD_DIGITS * skipped)));
    return bytes_at(cells, (Words)places, _mm512_cmpge_epi8_mask(places, (__m512i)starts));
}

ALWAYS_INLINE Mask are_digits(Words words)
{
    return ~lanes_nonzero((Words)_mm512_subs_epu8((__m512i)words, (__m512i)each_byte(9)));
}

/* The value of each half of a digit word. */
ALWAYS_INLINE Words half_values(Words digits)
{
    __m512i pairs = _mm512_maddubs_epi16((__m512i)digits, _mm512_set1_epi16(1 << 8 | 10));
    return (Words)_mm512_madd_epi16(pairs, _mm512_set1_epi32(1 << 16 | 100));
}

ALWAYS_INLINE Words word_values(Words digits)
{
    Words halves = half_values(digits);
    return low_times(halves, 10000) + (halves >> 32);
}

/* 1 where the byte in a lane is a sign, and else 0. */
ALWAYS_INLINE Words sign_widths(Words bytes, Mask *is_minus)
{
    *is_minus = lanes_equal(bytes, '-' ^ '0');
    return only_in(*is_minus | lanes_equal(bytes, '+' ^ '0'), each_word(1));
}

/* Reads the exponents at the ends of `last` words, and returns their widths. `marks` has the bytes that are e or E. */
ALWAYS_INLINE Words read_exponents(Words last, Words marks, Numerals *out)
{
    enum { MOST_DIGITS = 4 };
    Mask is_minus;
    Words bits_after = only_in(out->is_scientific, leading_zero_bits(marks));
    Words first = (Words)_mm512_srlv_epi64((__m512i)last, (__m512i)(each_word(64) - bits_after)) & each_word(0xFF);
    Words digit_bits = bits_after - (sign_widths(first, &is_minus) << 3);
    Words digits = last & ~(each_word(~0ull) >> digit_bits), exponents = half_values(digits) >> 32;
    out->is_read &=
        ~out->is_scientific | (are_digits(digits) & lanes_below(digit_bits - each_word(1), 8 * (U64)MOST_DIGITS));
    out->exponents = choose(is_minus, -exponents, exponents);
    return only_in(out->is_scientific, (bits_after >> 3) + each_word(1));
}

ALWAYS_INLINE void split_cells(const uint8_t *text, const Span *spans, Numerals *out)
{
    CellBytes cells;
#pragma GCC unroll 4
    for (size_t i = 0; i < WORD_LANES / 2; i++) {
        __m256i first = _mm256_loadu_epi8(text + spans[2 * i].offset);
        cells.pairs[i] =
            _mm512_inserti64x4(_mm512_castsi256_si512(first), _mm256_loadu_epi8(text + spans[2 * i + 1].offset), 1) ^
            (__m512i)each_byte('0');
    }
    Words ends = (Words)_mm512_loadu_si512(spans) >> 32;
    Words starts = sign_widths(bytes_at(&cells, each_word(0), EVERY_BYTE(1)), &out->is_negative);
    Words start_bytes = spread_low_byte(starts), end_bytes = spread_low_byte(ends);
    Words last = word_before(&cells, start_bytes, end_bytes, 0);
    Words marks = (Words)_mm512_movm_epi8(
        _mm512_cmpeq_epi8_mask((__m512i)(last | each_byte('e' ^ 'E')), (__m512i)each_byte('E' ^ '0')));
    out->is_read = lanes_below(ends - each_word(1), CELL_BYTES);
    out->is_scientific = lanes_nonzero(marks);
    out->exponents = each_word(0);
    if (out->is_scientific) {
        ends -= read_exponents(last, marks, out);
        end_bytes = spread_low_byte(ends);
        last = word_before(&cells, start_bytes, end_bytes, 0);
    }
    out->words[0] = word_before(&cells, start_bytes, end_bytes, 2);
    out->words[1] = word_before(&cells, start_bytes, end_bytes, 1);
    out->words[2] = last;
    out->widths = ends - starts;
}

/* What precedes the point moves up a byte, over it. With two points, one remains, and is no digit. */
ALWAYS_INLINE void read_digits(Numerals *in, Words points)
{
    enum { TOP_WORD_LIMIT = 1000, PLACES = WORD_COUNT * WORD_DIGITS };
    Words marked = each_word(0), before = each_word(0), greatest = each_word(0), values[WORD_COUNT];
#pragma GCC unroll 3
    for (size_t i = 0; i < WORD_COUNT; i++)
        marked = choose_each_byte(_mm512_cmpeq_epi8_mask((__m512i)in->words[i], (__m512i)points),
                                  byte_places(i) + EVERY_BYTE(1), marked);
    Words up_to_point = (Words)_mm512_sad_epu8((__m512i)marked, _mm512_setzero_si512());
    __m512i limits = (__m512i)spread_low_byte(up_to_point);
#pragma GCC unroll 3
    for (size_t i = 0; i < WORD_COUNT; i++) {
        Words moved = (Words)_mm512_shldi_epi64((__m512i)in->words[i], (__m512i)before, 8);
        Words word = choose_each_byte(_mm512_cmplt_epu8_mask((__m512i)byte_places(i), limits), moved, in->words[i]);
        greatest = (Words)_mm512_max_epu8((__m512i)greatest, (__m512i)word);
        values[i] = word_values(word);
        before = in->words[i];
    }
    Mask has_point = lanes_nonzero(up_to_point), fits = lanes_below(in->widths, PLACES + 1);
    in->widths -= only_in(has_point, each_word(1));
    in->is_read &= fits & lanes_nonzero(in->widths) & are_digits(greatest) & lanes_below(values[0], TOP_WORD_LIMIT);
    in->digits = (low_times(values[0], WORD_LIMIT) + values[1]) * each_word(WORD_LIMIT) + values[2];
    in->decimals = only_in(has_point, each_word(PLACES) - up_to_point);
}

ALWAYS_INLINE Words float_bits(const Numerals *in, Mask *is_sure)
{
    Words magnitudes = (Words)nearest_floats(in->digits, in->exponents - in->decimals, is_sure);
    return choose(in->is_negative, magnitudes | each_word(1ull << 63), magnitudes);
}

/* A second rounding is harmless unless the f64 lies halfway between two f32. Subnormals are left too. */
ALWAYS_INLINE Words f32_bits_of(Numerals *in)
{
    enum { SPARE_BITS = 52 - 23 };
    Words wide = float_bits(in, &in->is_read);
    Floats magnitudes = _mm512_abs_pd((Floats)wide);
    in->is_read &= ~lanes_equal(wide << (64 - SPARE_BITS), 1ull << 63) & floats_below(magnitudes, 0x1p127) &
                   (~floats_below(magnitudes, 0x1p-126) | ~lanes_nonzero(in->digits));
    return (Words)_mm512_cvtepu32_epi64((__m256i)_mm512_cvtpd_ps((Floats)wide));
}

/* Leaves the cells whose NUMBER depends on which zeros `parse_value` drops. */
ALWAYS_INLINE NumberWords numbers_of(Numerals *in)
{
    Mask is_exact =
        ~in->is_scientific & lanes_below(in->decimals, NUMBER_MAX_DECIMALS + 1) & ~lanes_negative(in->digits);
    Mask is_sure = EVERY_LANE;
    NumberWords numbers = {choose(in->is_negative, -in->digits, in->digits), in->decimals};
    in->is_read &=
        ~is_exact | lanes_below(in->widths, SMALL_POWER_MAX + 1) | lanes_below(in->digits, 1000000000000000000);
    if (is_exact == EVERY_LANE)
        return numbers;
    Mask needs_decimals =
        lanes_nonzero(in->decimals) & lanes_nonzero(in->words[2] >> 56) & ~lanes_equal(in->digits, 1ull << 63);
    numbers.bits = choose(is_exact, numbers.bits, float_bits(in, &is_sure));
    numbers.tags = choose(is_exact, numbers.tags, each_word(NUMBER_FLOAT));
    in->is_read &= is_exact | (is_sure & (in->is_scientific | needs_decimals));
    return numbers;
}

ALWAYS_INLINE void scatter(const uint8_t *made, size_t step, const uint32_t *rows, size_t count, uint8_t *values,
                           size_t stride, size_t size)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        memcpy(values + rows[i] * stride, made + i * step, size);
}

/* Reads up to STEP_ROWS cells, and returns a bit for each one that it could not read. */
static U64 read_step(ScalarType type, const uint8_t *text, const Span *cells, const uint32_t *rows, size_t count,
                     uint8_t point, uint8_t *values, size_t stride)
{
    _Alignas(Words) Span spans[STEP_ROWS];
    _Alignas(Words) NUMBER made[STEP_ROWS];
    Numerals numerals[VECTORS_PER_STEP];
    size_t vectors = (count + WORD_LANES - 1) / WORD_LANES;
    uint32_t misplaced = count % WORD_LANES;
    for (uint32_t i = 0; i < count; i++)
        misplaced |= rows[i] - rows[0] - i;
    if (!misplaced) {
        cells += rows[0];
    } else {
        for (size_t i = 0; i < vectors * WORD_LANES; i++)
            spans[i] = cells[rows[i < count ? i : 0]];
        cells = spans;
    }
    for (size_t i = 0; i < vectors; i++)
        split_cells(text, cells + i * WORD_LANES, &numerals[i]);
    for (size_t i = 0; i < vectors; i++)
        read_digits(&numerals[i], each_byte(point ^ '0'));
    U64 is_read = 0;
    for (size_t i = 0; i < vectors; i++) {
        Numerals *in = &numerals[i];
        if (type == TYPE_NUMBER)
            store_number_words(numbers_of(in), made + i * WORD_LANES);
        else
            _mm512_store_si512(made + i * WORD_LANES / 2,
                               (__m512i)(type == TYPE_F64 ? float_bits(in, &in->is_read) : f32_bits_of(in)));
        is_read |= (U64)in->is_read << i * WORD_LANES;
    }
    if (type == TYPE_NUMBER)
        scatter((const uint8_t *)made, sizeof(NUMBER), rows, count, values, stride, sizeof(NUMBER));
    else if (type == TYPE_F64)
        scatter((const uint8_t *)made, sizeof(U64), rows, count, values, stride, sizeof(F64));
    else
        scatter((const uint8_t *)made, sizeof(U64), rows, count, values, stride, sizeof(F32));
    return _bzhi_u64(~is_read, (unsigned)count);
}

size_t avx512_read_numbers(ScalarType type, const uint8_t *text, const Span *cells, uint32_t *rows, size_t count,
                           uint8_t point, uint8_t *values, size_t stride)
{
    size_t left = 0;
    for (size_t first = 0; first < count; first += STEP_ROWS)
        for (U64 unread =
                 read_step(type, text, cells, rows + first, MIN(count - first, STEP_ROWS), point, values, stride);
             unread; unread &= unread - 1)
            rows[left++] = rows[first + (size_t)low_zero_bits(unread)];
    return left;
}

#else

size_t avx512_read_numbers(ScalarType type, const uint8_t *text, const Span *cells, uint32_t *rows, size_t count,
                           uint8_t point, uint8_t *values, size_t stride)
{
    (void)type, (void)text, (void)cells, (void)rows, (void)point, (void)values, (void)stride;
    return count;
}

#endif
