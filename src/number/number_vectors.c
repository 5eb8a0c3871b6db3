#include "number/number_vectors.h"

#include "base/inline.h"
#include "base/simd/lanes.h"

#if HAS_LANES

#include "kernels/text/print_number.h"
#include "number/digit_lanes.h"

_Static_assert(NUMBER_LANES % LANE_COUNT == 0, "the arrays hold whole vectors");

/* The first 8 bytes of each cell, or the last 8, as digit words. For a cell of up to 8 bytes they are the same. */
ALWAYS_INLINE Lanes words_of(const uint8_t *text, const Span *cells, bool last)
{
    U32 offsets[LANE_COUNT];
#pragma GCC unroll 4
    for (size_t i = 0; i < LANE_COUNT; i++)
        offsets[i] = cells[i].offset + (last && cells[i].length > 8 ? cells[i].length - 8 : 0);
    return load_words(text, offsets) ^ BYTES('0');
}

static inline Lanes below_lowest_bit(Lanes words)
{
    return (words - 1) & ~words;
}

/* Reads one cell in each lane, and returns a mask of the lanes that it could read.
 *
 *     -1234567.890      high 00000123     low 4567.890, and then 04567890     3 decimals
 */
ALWAYS_INLINE Lanes read_lanes(const uint8_t *text, const Span *cells, Lanes lengths, Lanes point, bool has_high,
                               uint8_t *numbers, size_t stride)
{
    Lanes first = words_of(text, cells, false);
    Lanes is_negative = is_equal(first & 0xFF, WORDS('-' ^ '0'));
    first &= ~(is_negative & 0xFF);
    Lanes low = shift_up(first, 64 - (lengths << 3)), high = WORDS(0);
    if (has_high) {
        low |= words_of(text, cells, true) & is_greater(lengths, WORDS(8));
        high = shift_up(first, 128 - (lengths << 3));
    }
    Lanes points = equal_bytes(low, point), is_whole = is_zero(points);
    Lanes up_to_point = below_lowest_bit(points) << 8 | 0xFF;
    low = choose_bytes(up_to_point & ~is_whole, low << 8, low);
    Lanes is_plain =
        is_zero(excess_bytes(max_bytes(low, high), BYTES(9))) & is_greater(lengths + is_negative - is_whole, WORDS(1));
    Lanes values = to_integers(low);
    if (has_high) {
        values += low_products(to_integers(high), 10000000 + (is_whole & 90000000));
        is_plain &= is_greater(WORDS(17), lengths);
    }
    store_pairs((values ^ is_negative) - is_negative,
                choose_bytes(is_plain, count_of(~up_to_point), WORDS(NUMBER_LOST)), numbers, stride);
    return is_plain;
}

/* The 8 bytes of each cell that end `skipped` bytes before its end, as digit words. Zeros stand for bytes before the
 * cell's start. */
ALWAYS_INLINE Lanes words_from_end(const uint8_t *text, Lanes starts, Lanes lengths, U64 skipped)
{
    Lanes padded = small_max(lengths, WORDS(skipped + 8)), firsts = starts + padded - (skipped + 8);
    U32 offsets[LANE_COUNT];
#pragma GCC unroll 4
    for (size_t i = 0; i < LANE_COUNT; i++)
        offsets[i] = (U32)firsts[i];
    return shift_up(load_words(text, offsets) ^ BYTES('0'), (padded - lengths) << 3);
}

/* As `read_lanes`, but slower, for cells of up to three words with the point anywhere. */
static Lanes read_long_lanes(const uint8_t *text, const Span *cells, Lanes point, uint8_t *numbers, size_t stride)
{
    enum { WORD_COUNT = 3, TOP_WORD_LIMIT = INT64_MAX / 10000000000000000 };
    Lanes lengths = load_lanes(cells) >> 32;
    Lanes is_negative = is_equal(words_of(text, cells, false) & 0xFF, WORDS('-' ^ '0')) & ~is_zero(lengths);
    Lanes starts = (load_lanes(cells) & UINT32_MAX) - is_negative, words[WORD_COUNT + 1] = {0};
    lengths += is_negative;
#pragma GCC unroll 3
    for (U64 i = 0; i < WORD_COUNT; i++)
        words[i] = words_from_end(text, starts, lengths, 8 * i);

    /* What precedes the point moves up a byte, over it. */
    Lanes has_point = WORDS(0), decimals = WORDS(0), greatest = WORDS(0);
#pragma GCC unroll 3
    for (size_t i = 0; i < WORD_COUNT; i++) {
        Lanes points = equal_bytes(words[i], point), is_here = ~is_zero(points);
        Lanes moves = has_point | (is_here & (below_lowest_bit(points) << 8 | 0xFF));
        has_point |= is_here;
        decimals += count_of(~moves);
        words[i] = choose_bytes(moves, words[i] << 8 | words[i + 1] >> 56, words[i]);
        greatest = max_bytes(greatest, words[i]);
    }
    decimals &= has_point;
    Lanes top = to_integers(words[2]), upper = low_products(top, WORDS(100000000)) + to_integers(words[1]);
    Lanes values = low_products(upper, WORDS(100000000)) + (low_products(upper >> 32, WORDS(100000000)) << 32) +
                   to_integers(words[0]);
    Lanes is_plain = is_zero(excess_bytes(greatest, BYTES(9))) & is_greater(lengths + has_point, WORDS(0)) &
                     is_greater(WORDS(8 * WORD_COUNT + 1), lengths) & is_greater(WORDS(TOP_WORD_LIMIT), top) &
                     is_greater(WORDS(NUMBER_MAX_DECIMALS + 1), decimals);
    store_pairs((values ^ is_negative) - is_negative, choose_bytes(is_plain, decimals, WORDS(NUMBER_LOST)), numbers,
                stride);
    return is_plain;
}

bool read_plain_numbers(const uint8_t *text, const Span *cells, size_t count, uint8_t point, bool may_be_long,
                        uint8_t *numbers, size_t stride)
{
    Lanes all_plain = WORDS(-1), points = BYTES(point ^ '0');
    const Span *end = cells + count;
    bool has_high = false; /* it stays set, so that a column of mixed lengths is not mispredicted */
    for (; cells < end; cells += LANE_COUNT, numbers += LANE_COUNT * stride) {
        Lanes lengths = load_lanes(cells) >> 32, is_high = is_greater(lengths, WORDS(8));
        has_high |= lane_bits(is_high) != 0;
        Lanes is_plain = has_high ? read_lanes(text, cells, lengths, points, true, numbers, stride)
                                  : read_lanes(text, cells, lengths, points, false, numbers, stride);
        if (has_high && may_be_long && !all_zero(is_high & ~is_plain)) {
            /* If long reading gains nothing, as in a column of times, it is not tried again. */
            may_be_long = !all_zero(read_long_lanes(text, cells, points, numbers, stride) & ~is_plain);
            if (may_be_long)
                break;
        }
        all_plain &= is_plain;
    }
    for (; cells < end; cells += LANE_COUNT, numbers += LANE_COUNT * stride)
        all_plain &= read_long_lanes(text, cells, points, numbers, stride);
    return lane_bits(all_plain) == ALL_LANES;
}

/* What the cells of a column have in common. The words are like a cell's last 8 bytes, as digits.
 *
 *     with 2 decimals     point 00000.00     greatest 99999099     moving 11111100
 */
typedef struct {
    U64 point, greatest, moving;
    U64 decimals, least_bytes; /* not counting a sign */
} Likeness;

static Likeness likeness_of(const uint8_t *text, Span cell, uint8_t point)
{
    const U64 nines = 0x0909090909090909;
    for (U64 decimals = 0; decimals < 8 && decimals < cell.length; decimals++) {
        U64 shift = 56 - 8 * decimals;
        if (text[cell.offset + cell.length - 1 - decimals] == point)
            return (Likeness){(U64)(point ^ '0') << shift, nines & ~((U64)0xFF << shift), UINT64_MAX >> 8 * decimals,
                              decimals, decimals + 2};
    }
    return (Likeness){.greatest = nines, .least_bytes = 1};
}

ALWAYS_INLINE size_t read_alike(const uint8_t *text, const Span *cells, size_t row, size_t count, Likeness like,
                                bool has_signs, bool has_high, uint8_t *numbers, size_t stride, ptrdiff_t flag)
{
    const Lanes most_bits = WORDS(64 * (1 + has_high)), scale = WORDS(like.moving ? 10000000 : 100000000);
    for (numbers += row * stride; row < count; row += LANE_COUNT, numbers += LANE_COUNT * stride) {
        Lanes first = words_of(text, cells + row, false), bits = load_lanes(cells + row) >> 32 << 3;
        Lanes is_negative = has_signs ? is_equal(first & 0xFF, WORDS('-' ^ '0')) : WORDS(0);
        first ^= is_negative & ('-' ^ '0');
        Lanes low = shift_up(first, 64 - bits), high = has_high ? shift_up(first, 128 - bits) : WORDS(0);
        if (has_high)
            low |= words_of(text, cells + row, true) & is_greater(bits, WORDS(64));
        low ^= like.point;
        Lanes wrong = excess_bytes(low, WORDS(like.greatest)) | is_greater(bits, most_bits) |
                      is_greater(WORDS(8 * like.least_bytes), bits + (is_negative << 3));
        if (!all_zero(has_high ? wrong | excess_bytes(high, BYTES(9)) : wrong))
            break;
        Lanes values = to_integers(choose_bytes(WORDS(like.moving), low << 8, low));
        if (has_high)
            values += low_products(to_integers(high), scale);
        store_pairs((values ^ is_negative) - is_negative, WORDS(like.decimals), numbers, stride);
#pragma GCC unroll 4
        for (size_t i = 0; i < LANE_COUNT; i++)
            (numbers + i * stride)[flag] = true;
    }
    return row;
}

/* Each loop takes more than the one before, and is slower. */
size_t read_alike_numbers(const uint8_t *text, const Span *cells, size_t count, uint8_t point, uint8_t *numbers,
                          size_t stride, ptrdiff_t flag)
{
    Likeness like = likeness_of(text, *cells, point);
    size_t row = read_alike(text, cells, 0, count, like, false, false, numbers, stride, flag);
    row = read_alike(text, cells, row, count, like, true, false, numbers, stride, flag);
    return read_alike(text, cells, row, count, like, true, true, numbers, stride, flag);
}

/* Puts each number's digits in its cell, or all ones if it is not short. */
static void find_digits(const NUMBER *numbers, size_t count, Span *cells)
{
    for (size_t row = 0; row < count; row += LANE_COUNT) {
        LanePairs in = load_pairs(numbers + row);
        Lanes is_negative = is_greater(WORDS(0), in.firsts), magnitudes = (in.firsts ^ is_negative) - is_negative;
        Lanes is_long = is_greater(magnitudes, WORDS(MOST_SHORT_VALUE)) | is_greater(WORDS(0), magnitudes) |
                        is_greater(in.seconds, WORDS(MOST_SHORT_DECIMALS));
        store_lanes(to_digits(magnitudes & ~is_long) | is_long, cells + row);
    }
}

/* The digits are not moved to the start of the slot; the cell says which of its bytes count.
 *
 *     -12.50      digits 00001250      slot .......----12.50      cell -12.5
 *
 * `find_digits` is a loop of its own: in one loop, the chain of dependent steps would be too long for the processor to
 * overlap iterations.
 */
bool print_short_numbers(const NUMBER *numbers, size_t count, uint8_t point, uint8_t *text, Span *cells)
{
    const Lanes ones = WORDS(-1), points = WORDS((U64)point << 56);
    Lanes all_short = ones, slots = load_lanes((const U64[NUMBER_LANES]){0, 1, 2, 3}) * (U64)PRINTED_SLOT;
    find_digits(numbers, count, cells);
    for (size_t row = 0; row < count; row += LANE_COUNT, slots += (U64)LANE_COUNT * PRINTED_SLOT) {
        LanePairs in = load_pairs(numbers + row);
        Lanes digits = load_lanes(cells + row), is_short = is_greater(digits, ones);
        Lanes is_negative = is_greater(WORDS(0), in.firsts), decimals = in.seconds,
              whole = shift_down(ones, decimals << 3);
        Lanes leading = equal_bytes(below_lowest_bit(digits | shift_down(WORDS(1LL << 56), decimals << 3)), ones);
        Lanes dropped = small_min(trailing_zeros(digits & ~whole), decimals + 1);

        Lanes letters = (digits | BYTES('0')) - (leading & BYTES('0' - '-'));
        Lanes last = (letters & whole) >> 8 | shift_down(points, decimals << 3) | (letters & ~whole);
        store_pairs(letters << 56, last, text + row * PRINTED_SLOT, PRINTED_SLOT);
        Lanes starts = count_of(leading) + 7 + is_negative, lengths = ((U64)PRINTED_SLOT - dropped - starts) & is_short;
        store_lanes((slots + starts) | lengths << 32, cells + row);
        all_short &= is_short;
    }
    return lane_bits(all_short) == ALL_LANES;
}

/* The 24 digits of each number of a vector, as three digit words. */
typedef struct {
    Lanes words[3];
} LongDigits;

/* Vectors cannot divide 64 bits, so each number is split alone. */
static inline void split_into_words(const NUMBER *numbers, LongDigits *digits)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < LANE_COUNT; i++) {
        U64 magnitude = integer_magnitude((I64)numbers[i].bits), upper = magnitude / WORD_LIMIT;
        const U64 parts[] = {upper / WORD_LIMIT, upper % WORD_LIMIT, magnitude % WORD_LIMIT};
#pragma GCC unroll 3
        for (size_t word = 0; word < 3; word++)
            memcpy((uint8_t *)&digits->words[word] + i * sizeof(U64), &parts[word], sizeof(U64));
    }
}

/* The first of three words that is not 0, and the number of bytes in those before it. */
static inline LanePairs first_nonzero(Lanes first, Lanes second, Lanes third)
{
    Lanes skips_one = is_zero(first), skips_two = is_zero(first | second);
    return (LanePairs){first | (second & skips_one) | (third & skips_two), (skips_one & 8) + (skips_two & 8)};
}

/* Fills a slot for each lane, and returns the Spans of the cells within their slots.
 *
 *     -1234.567890100      digits 000000000001234567890100      slot ----------1234.567890100
 */
static inline Lanes lay_out_long(const Lanes digits[3], LanePairs numbers, Lanes points, uint8_t *slots)
{
    const Lanes ones = WORDS(-1), places = WORDS(0x0706050403020100);
    Lanes is_exact = is_greater(WORDS(NUMBER_MAX_DECIMALS + 1), numbers.seconds) & is_greater(numbers.seconds, ones);
    Lanes point = 23 - (numbers.seconds & is_exact), point_places = in_every_byte(point);
    LanePairs head = first_nonzero(digits[0], digits[1], digits[2]);
    Lanes first_digit = small_min(point, head.seconds + count_of(equal_bytes(below_lowest_bit(head.firsts), ones)));
    Lanes first_places = in_every_byte(first_digit), letters[4] = {0};
#pragma GCC unroll 3
    for (U64 i = 0; i < 3; i++)
        letters[i] =
            choose_bytes(bytes_before(places + BYTES(8 * i), first_places), BYTES('-'), digits[i] | BYTES('0'));
#pragma GCC unroll 3
    for (U64 i = 0; i < 3; i++)
        letters[i] = with_point(letters[i], letters[i + 1], places + BYTES(8 * i), point_places, points);
    store_pairs(letters[0], letters[1], slots, LONG_SLOT);
    store_pairs(letters[2], letters[3], slots + 16, LONG_SLOT);

    LanePairs tail = first_nonzero(digits[2], digits[1], digits[0]);
    Lanes end = 24 - tail.seconds - trailing_zeros(tail.firsts);
    Lanes start = first_digit - 1 + is_greater(WORDS(0), numbers.firsts);
    return cell_spans(start, point, end, is_exact);
}

/* As in `print_short_numbers`, the steps are loops of their own. */
bool print_long_numbers(const NUMBER *numbers, size_t count, uint8_t point, uint8_t *text, Span *cells)
{
    enum { VECTORS_PER_STEP = 16 };
    Lanes any_empty = WORDS(0), slots = load_lanes((const U64[NUMBER_LANES]){0, 1, 2, 3}) * (U64)LONG_SLOT;
    for (size_t row = 0; row < count;) {
        LongDigits digits[VECTORS_PER_STEP];
        size_t vectors = 0;
        for (; vectors < VECTORS_PER_STEP && row + vectors * LANE_COUNT < count; vectors++)
            split_into_words(numbers + row + vectors * LANE_COUNT, &digits[vectors]);
        for (size_t i = 0; i < vectors; i++)
            for (size_t word = 0; word < 3; word++)
                digits[i].words[word] = to_digits(digits[i].words[word]);
        for (size_t i = 0; i < vectors; i++, row += LANE_COUNT, slots += (U64)LANE_COUNT * LONG_SLOT) {
            Lanes spans =
                lay_out_long(digits[i].words, load_pairs(numbers + row), BYTES(point), text + row * LONG_SLOT);
            store_lanes(slots + spans, cells + row);
            any_empty |= is_zero(spans >> 32);
        }
    }
    return all_zero(any_empty);
}

#else

size_t read_alike_numbers(const uint8_t *text, const Span *cells, size_t count, uint8_t point, uint8_t *numbers,
                          size_t stride, ptrdiff_t flag)
{
    (void)text, (void)cells, (void)count, (void)point, (void)numbers, (void)stride, (void)flag;
    return 0;
}

bool read_plain_numbers(const uint8_t *text, const Span *cells, size_t count, uint8_t point, bool may_be_long,
                        uint8_t *numbers, size_t stride)
{
    (void)text, (void)cells, (void)point, (void)may_be_long;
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

bool print_long_numbers(const NUMBER *numbers, size_t count, uint8_t point, uint8_t *text, Span *cells)
{
    return print_short_numbers(numbers, count, point, text, cells);
}

#endif
