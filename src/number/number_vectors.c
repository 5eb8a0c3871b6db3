/* A lane is a word of digit_words.h, and the steps are the same. */
#include "number/number_vectors.h"

#ifdef __AVX2__

#include "base/inline.h"
#include "number/number_lanes.h"

#define WORDS(value) _mm256_set1_epi64x(value)
#define BYTES(value) _mm256_set1_epi8((char)(value))

static inline I64 word_at(const uint8_t *text)
{
    I64 word;
    memcpy(&word, text, sizeof word);
    return word;
}

static inline Lanes words_at(const uint8_t *text, U32 a, U32 b, U32 c, U32 d)
{
    Lanes low = _mm256_blend_epi32(WORDS(word_at(text + a)), WORDS(word_at(text + b)), 0x0C);
    Lanes high = _mm256_blend_epi32(WORDS(word_at(text + c)), WORDS(word_at(text + d)), 0xC0);
    return _mm256_blend_epi32(low, high, 0xF0);
}

/* Where the cell's last word starts; its first, if it has only one. */
static inline U32 last_word(Span cell)
{
    return cell.offset + (cell.length > 8 ? cell.length - 8 : 0);
}

static inline Lanes is_zero(Lanes words)
{
    return _mm256_cmpeq_epi64(words, WORDS(0));
}

/* Of the bytes of a mask. */
static inline Lanes count_of(Lanes mask)
{
    return _mm256_sad_epu8(mask & BYTES(1), WORDS(0));
}

static inline Lanes below_lowest_bit(Lanes words)
{
    return _mm256_add_epi64(words, WORDS(-1)) & ~words;
}

static inline Lanes to_integers(Lanes digits)
{
    Lanes pairs = _mm256_maddubs_epi16(digits, _mm256_set1_epi16(1 << 8 | 10));
    Lanes fours = _mm256_madd_epi16(pairs, _mm256_set1_epi32(1 << 16 | 100));
    return _mm256_mul_epu32(fours, WORDS(10000)) + _mm256_srli_epi64(fours, 32);
}

static inline Lanes to_digits(Lanes values)
{
    Lanes upper = _mm256_srli_epi64(_mm256_mul_epu32(values, WORDS(3518437209)), 45); /* 2^45 / 10000 */
    Lanes fours = upper | (values - _mm256_mul_epu32(upper, WORDS(10000))) << 32;
    Lanes hundreds = _mm256_srli_epi16(_mm256_mulhi_epu16(fours, _mm256_set1_epi16(5243)), 3);
    Lanes pairs = hundreds | (fours - _mm256_mullo_epi16(hundreds, _mm256_set1_epi16(100))) << 16;
    Lanes tens = _mm256_mulhi_epu16(pairs, _mm256_set1_epi16(6554));
    return tens | (pairs - _mm256_mullo_epi16(tens, _mm256_set1_epi16(10))) << 8;
}

/* Returns the lanes that it could read.
 *
 *     -1234567.890      high 00000123     low 4567.890, and then 04567890     3 places
 */
ALWAYS_INLINE Lanes read_lanes(const uint8_t *text, const Span *cells, Lanes lengths, Lanes point, bool has_high,
                               uint8_t *numbers, size_t stride)
{
    Lanes first = words_at(text, cells[0].offset, cells[1].offset, cells[2].offset, cells[3].offset) ^ BYTES('0');
    Lanes is_negative = _mm256_cmpeq_epi64(first & 0xFF, WORDS('-' ^ '0'));
    first &= ~(is_negative & 0xFF);
    Lanes low = _mm256_sllv_epi64(first, 64 - (lengths << 3)), high = WORDS(0);
    if (has_high) {
        Lanes last = words_at(text, last_word(cells[0]), last_word(cells[1]), last_word(cells[2]), last_word(cells[3]));
        low |= (last ^ BYTES('0')) & _mm256_cmpgt_epi64(lengths, WORDS(8));
        high = _mm256_sllv_epi64(first, 128 - (lengths << 3));
    }
    Lanes points = _mm256_cmpeq_epi8(low, point), is_whole = is_zero(points);
    Lanes up_to_point = below_lowest_bit(points) << 8 | 0xFF;
    low = _mm256_blendv_epi8(low, low << 8, up_to_point & ~is_whole);
    Lanes is_plain = is_zero(_mm256_subs_epu8(_mm256_max_epu8(low, high), BYTES(9))) &
                     _mm256_cmpgt_epi64(lengths + is_negative - is_whole, WORDS(1));
    Lanes values = to_integers(low);
    if (has_high) {
        values += _mm256_mul_epu32(to_integers(high), 10000000 + (is_whole & 90000000));
        is_plain &= _mm256_cmpgt_epi64(WORDS(17), lengths);
    }
    store_pairs((values ^ is_negative) - is_negative,
                _mm256_blendv_epi8(WORDS(NUMBER_LOST), count_of(~up_to_point), is_plain), numbers, stride);
    return is_plain;
}

bool read_short_numbers(const uint8_t *text, const Span *cells, size_t count, uint8_t point, uint8_t *numbers,
                        size_t stride)
{
    Lanes all_plain = WORDS(-1), points = BYTES(point ^ '0');
    bool has_high = false; /* it stays set, so that a column of mixed lengths is not mispredicted */
    for (const Span *end = cells + count; cells < end; cells += NUMBER_LANES, numbers += NUMBER_LANES * stride) {
        Lanes lengths = _mm256_srli_epi64(_mm256_loadu_si256((const __m256i_u *)cells), 32);
        has_high |= _mm256_movemask_epi8(_mm256_cmpgt_epi64(lengths, WORDS(8))) != 0;
        all_plain &= has_high ? read_lanes(text, cells, lengths, points, true, numbers, stride)
                              : read_lanes(text, cells, lengths, points, false, numbers, stride);
    }
    return _mm256_movemask_epi8(all_plain) == -1;
}

/* Puts each number's digits in its cell, or all ones if it is not short. */
static void find_digits(const NUMBER *numbers, size_t count, Span *cells)
{
    for (size_t row = 0; row < count; row += NUMBER_LANES) {
        NumberLanes in = number_lanes_load(numbers + row);
        Lanes is_negative = in.digits < 0, magnitudes = _mm256_sub_epi64(in.digits ^ is_negative, is_negative);
        Lanes is_long = (magnitudes > 9999999) | (magnitudes < 0) | (in.tags > 6);
        _mm256_storeu_si256((__m256i_u *)(cells + row), to_digits(magnitudes & ~is_long) | is_long);
    }
}

/* The digits are not moved to the start of the slot; the cell says which of its bytes count.
 *
 *     -12.50      digits 00001250      slot .......----12.50      cell -12.5
 *
 * As one loop, the chain of steps is too long for a processor to overlap with the next. */
bool print_short_numbers(const NUMBER *numbers, size_t count, uint8_t point, uint8_t *text, Span *cells)
{
    const Lanes ones = WORDS(-1), points = WORDS((I64)((U64)point << 56));
    Lanes all_short = ones, slots = _mm256_setr_epi64x(0, PRINTED_SLOT, 2LL * PRINTED_SLOT, 3LL * PRINTED_SLOT);
    find_digits(numbers, count, cells);
    for (size_t row = 0; row < count; row += NUMBER_LANES, slots += (I64)NUMBER_LANES * PRINTED_SLOT) {
        NumberLanes in = number_lanes_load(numbers + row);
        Lanes digits = _mm256_loadu_si256((const __m256i_u *)(cells + row)), is_short = digits > ones;
        Lanes is_negative = in.digits < 0, places = in.tags, whole = _mm256_srlv_epi64(ones, places << 3);
        Lanes leading =
            _mm256_cmpeq_epi8(below_lowest_bit(digits | _mm256_srlv_epi64(WORDS(1LL << 56), places << 3)), ones);
        Lanes fraction = digits & ~whole;
        fraction |= _mm256_srli_epi64(fraction, 8);
        fraction |= _mm256_srli_epi64(fraction, 16);
        fraction |= _mm256_srli_epi64(fraction, 32);
        Lanes dropped = _mm256_min_epu32(count_of(_mm256_cmpeq_epi8(fraction, WORDS(0))), places + 1);

        Lanes letters = _mm256_sub_epi8(digits | BYTES('0'), leading & BYTES('0' - '-'));
        Lanes last =
            _mm256_srli_epi64(letters & whole, 8) | _mm256_srlv_epi64(points, places << 3) | (letters & ~whole);
        store_pairs(_mm256_slli_epi64(letters, 56), last, text + row * PRINTED_SLOT, PRINTED_SLOT);
        Lanes starts = count_of(leading) + 7 + is_negative, lengths = ((I64)PRINTED_SLOT - dropped - starts) & is_short;
        _mm256_storeu_si256((__m256i_u *)(cells + row), (slots + starts) | lengths << 32);
        all_short &= is_short;
    }
    return _mm256_movemask_epi8(all_short) == -1;
}

#else

bool read_short_numbers(const uint8_t *text, const Span *cells, size_t count, uint8_t point, uint8_t *numbers,
                        size_t stride)
{
    (void)text, (void)cells, (void)point;
    for (size_t row = 0; row < count; row++)
        memcpy(numbers + row * stride, &(NUMBER){0, NUMBER_LOST}, sizeof(NUMBER));
    return false;
}

bool print_short_numbers(const NUMBER *numbers, size_t count, uint8_t point, uint8_t *text, Span *cells)
{
    (void)numbers, (void)point, (void)text;
    memset(cells, 0, count * sizeof *cells);
    return false;
}

#endif
