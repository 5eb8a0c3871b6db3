/* STAGE_WINDOW for the sum, mean, minimum or maximum of untyped numbers, while a group's numbers are short decimals.
 * Those are integers of digits, so the group keeps one word for each row, and its results are exact:
 *
 *     values      0.5  1.2  0.3  0.9
 *     sum, mean   5    17   20   29      running totals; a window's total is the difference of two
 *     min, max    12   12 | 3    9       the two stacks of two_stacks.h, side by side
 *
 * At the first number that does not suit, the window's rows go through the usual stacks, which serve the group from
 * then on. The results are the same either way.
 */
#include "base/queue.h"
#include "cpu/sequencers/sequencers.h"
#include "cpu/sequencers/window_loop.h"
#include "kernels/value/folds.h"

enum {
    MISSING_BITS = 20, /* the low bits of a total count the missing values */
    TOTAL_BITS = 64 - MISSING_BITS - 1,
    MOST_DECIMALS = 9, /* so that a count of units is exact as an f64 */
    AT_ONCE = 1024,    /* rows; their words stay in the first-level cache */
};

/* What the words are: totals, or digits of which the greatest is wanted. For a minimum they are negated. */
typedef enum { FOR_SUM, FOR_MEAN, FOR_MIN, FOR_MAX } Purpose;

static const I64 NO_DIGITS = INT64_MIN; /* a missing value, for a minimum or maximum */

typedef struct {
    Queue words;    /* of the latest window's rows, after one more */
    I64 best;       /* of the back stack */
    U32 length;     /* of the latest window */
    U32 back_count; /* of those rows, how many the usual stacks would have at the back */
    U8 decimals;
    U8 digit_bits; /* all digits so far are below 2 to this power in magnitude; 0 before the first number */
    bool has_negatives;
} Decimals;

typedef struct {
    union {
        Decimals decimals;
        struct {
            Stacks stacks;
            NumberSum total; /* the largest of the folds' states */
        };
    };
    bool uses_stacks;
} Window;

static const F64 UNITS[MOST_DECIMALS + 1] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};

static Purpose purpose_of(const Stage *stage)
{
    FoldKind kind = stage->fold->kind;
    return kind == FOLD_SUM ? FOR_SUM : kind == FOLD_MEAN ? FOR_MEAN : kind == FOLD_MIN ? FOR_MIN : FOR_MAX;
}

static U64 *words_of(const Decimals *window)
{
    return (U64 *)queue_last(&window->words, queue_size(&window->words));
}

/* The most rows whose total fits its bits. */
static size_t longest_window(unsigned digit_bits)
{
    return digit_bits > TOTAL_BITS ? 0 : ((size_t)1 << MIN(TOTAL_BITS - digit_bits, MISSING_BITS)) - 1;
}

static unsigned bits_of(U64 magnitude)
{
    return 64 - (unsigned)__builtin_clzll(magnitude | 1);
}

/* Makes the window ready for `number`, and gives that the window's decimals. False if that cannot be done. Only a mean
 * can take numbers whose decimals differ, since the other results show their decimals. */
static bool admit(Purpose purpose, Decimals *window, NUMBER *number)
{
    const U64 magnitude = (I64)number->bits < 0 ? -number->bits : number->bits;
    const bool is_first = !window->digit_bits, is_total = purpose <= FOR_MEAN;
    if (number->tag > MOST_DECIMALS || bits_of(magnitude) > (is_total ? TOTAL_BITS : 62) ||
        (!is_first && number->tag != window->decimals && purpose != FOR_MEAN))
        return false;
    const size_t decimals = is_first ? number->tag : MAX(number->tag, window->decimals);
    const U64 own_scale = (U64)UNITS[decimals - number->tag],
              scale = is_first ? 1 : (U64)UNITS[decimals - window->decimals];
    const unsigned bits = MAX(bits_of(magnitude) + (own_scale > 1 ? bits_of(own_scale) : 0),
                              window->digit_bits + (scale > 1 ? bits_of(scale) : 0));
    if (is_total && window->length >= longest_window(bits))
        return false;
    U64 *words = words_of(window);
    for (size_t row = 0, scaled = words[0], before = words[0]; scale > 1 && row <= window->length; row++) {
        const U64 step = words[row] - before;
        before = words[row];
        words[row] = scaled += step == 1 ? 1 : step * scale;
    }
    window->decimals = (U8)decimals;
    window->digit_bits = (U8)bits;
    window->has_negatives |= (I64)number->bits < 0;
    *number = (NUMBER){number->bits * own_scale, decimals};
    return true;
}

/* Takes the rows from `row` on for as long as they need no `admit`, and returns the next. `first` stands for the value
 * of `row`. The queue must have room. */
ALWAYS_INLINE size_t slide_usual_rows(Purpose purpose, bool has_lengths, Decimals *window, Slide slide, size_t row,
                                      NUMBER first)
{
    const NUMBER *values = slide.values;
    const U64 decimals = window->decimals, range = window->digit_bits ? ((U64)1 << window->digit_bits) - 1 : 0,
              below = window->has_negatives ? range : 0, tag = window->digit_bits ? decimals : UINT64_MAX;
    const size_t longest = longest_window(window->digit_bits), start = row;
    const F64 unit = UNITS[decimals];
    U64 *last = (U64 *)queue_last(&window->words, sizeof(U64)), total = *last;
    size_t length = window->length, back_count = window->back_count;
    I64 best = window->best;
    for (NUMBER own = first;; own = values[row]) {
        const bool is_missing = __builtin_expect(own.tag != tag || own.bits + below > range + below, false);
        if (is_missing && !number_is_nan(own))
            break;
        const size_t next_length = has_lengths ? slide.lengths[row] : MIN(length + 1, slide.rows);
        if (purpose <= FOR_MEAN) {
            total += is_missing ? 1 : own.bits << MISSING_BITS;
            const I64 both = (I64)(total - *(last + 1 - next_length)), sum = both >> MISSING_BITS;
            const I64 count = (I64)next_length - (both & ((1 << MISSING_BITS) - 1));
            /* The stacks round each decimal, and so may give a mean that is not quite 0. */
            if (next_length > longest || (purpose == FOR_MEAN && __builtin_expect(!sum, false) && below && decimals))
                break;
            *++last = total;
            if (purpose == FOR_MEAN)
                ((F64 *)slide.results)[row] = count ? (F64)sum / ((F64)count * unit) : -0.0;
            else
                ((NUMBER *)slide.results)[row] = (NUMBER){(U64)sum, count ? decimals : 0};
            back_count = next_length > back_count ? back_count + 1 : 0;
        } else {
            const I64 digits = is_missing ? NO_DIGITS : purpose == FOR_MIN ? -(I64)own.bits : (I64)own.bits;
            I64 *stacks = (I64 *)++last;
            *stacks = digits;
            best = back_count++ ? MAX(best, digits) : digits;
            if (__builtin_expect(next_length < back_count, false)) {
                best = digits;
                for (I64 *older = stacks - 1; older > stacks - next_length; older--)
                    *older = best = MAX(*older, best);
                back_count = 0;
            }
            const I64 found = MAX(*(stacks + 1 - next_length), best);
            ((NUMBER *)slide.results)[row] = found == NO_DIGITS
                                                 ? number_from_f64(NAN)
                                                 : (NUMBER){(U64)(purpose == FOR_MIN ? -found : found), decimals};
        }
        length = next_length;
        if (++row == slide.count)
            break;
    }
    window->words.end += (row - start) * sizeof(U64);
    queue_keep_last(&window->words, (length + 1) * sizeof(U64));
    window->length = (U32)length;
    window->back_count = (U32)back_count;
    window->best = best;
    return row;
}

/* Returns how many of the rows suit. The queue must have room for all. */
ALWAYS_INLINE size_t slide_decimals(Purpose purpose, Decimals *window, Slide slide)
{
    for (size_t row = 0, tried = SIZE_MAX;; tried = row) {
        NUMBER own = ((const NUMBER *)slide.values)[row];
        if (row == tried && (number_is_nan(own) || !admit(purpose, window, &own)))
            return row;
        size_t next = slide.lengths ? slide_usual_rows(purpose, true, window, slide, row, own)
                                    : slide_usual_rows(purpose, false, window, slide, row, own);
        if (next == slide.count || next == tried)
            return next;
        row = next;
    }
}

/* A number that gives the same results as that of the window's row, counted from 1. */
static NUMBER number_at(Purpose purpose, const Decimals *window, size_t row)
{
    const U64 *words = words_of(window), step = words[row] - words[row - 1];
    if (purpose <= FOR_MEAN ? step == 1 : (I64)words[row] == NO_DIGITS)
        return number_from_f64(NAN);
    return (NUMBER){purpose <= FOR_MEAN  ? (U64)((I64)step >> MISSING_BITS)
                    : purpose == FOR_MIN ? -words[row]
                                         : words[row],
                    window->decimals};
}

/* Leaves the stacks as they would be had they taken all the rows. One more row before the front stack's makes them flip
 * at its last. */
static bool move_to_stacks(const Stage *stage, Window *window)
{
    Decimals old = window->decimals;
    memset(window, 0, sizeof *window);
    window->uses_stacks = true;
    const size_t front_count = old.length - old.back_count;
    bool ok = true;
    for (size_t row = !front_count; ok && row <= old.length; row++) {
        NUMBER value = number_at(purpose_of(stage), &old, MAX(row, 1)), unused;
        U32 length = (U32)(row < front_count ? row + 1 : row);
        ok = window_loop(stage->fold)(&window->stacks, (Slide){&value, &length, &unused, 1, stage->rows});
    }
    queue_free(&old.words);
    return ok;
}

static Slide slide_from(const Stage *stage, Slide slide, size_t row, size_t most)
{
    return (Slide){(const NUMBER *)slide.values + row, slide.lengths ? slide.lengths + row : NULL,
                   (U8 *)slide.results + row * type_size(stage->fold->result), MIN(slide.count - row, most),
                   slide.rows};
}

ALWAYS_INLINE bool slide_window(Purpose purpose, const Stage *stage, Window *window, Slide slide, Error *err)
{
    size_t row = 0;
    while (row < slide.count && !window->uses_stacks) {
        Slide part = slide_from(stage, slide, row, AT_ONCE);
        Queue *words = &window->decimals.words;
        if ((!words->end && !queue_append(words, &(U64){0}, sizeof(U64), err)) ||
            !queue_reserve(words, part.count * sizeof(U64), err))
            return false;
        size_t done = slide_decimals(purpose, &window->decimals, part);
        if (done < part.count && !move_to_stacks(stage, window))
            return fail_no_memory(err);
        row += done;
    }
    return row == slide.count || window_loop(stage->fold)(&window->stacks, slide_from(stage, slide, row, SIZE_MAX)) ||
           fail_no_memory(err);
}

ALWAYS_INLINE bool run_for(Purpose purpose, const Stage *stage, const Sequences *work, Error *err)
{
    for (size_t index = 0; index < work->count; index++) {
        const Sequence *sequence = sequence_walk(work, index);
        Window *window = sequence->state;
        const Sequence *later = sequence_ahead(work, index);
        const Window *coming = later->state;
        if (coming->uses_stacks)
            stacks_prefetch(&coming->stacks, stage->fold->state_size, later->count);
        else
            queue_prefetch_ends(&coming->decimals.words, later->count * sizeof(U64));
        bool is_new = !(window->uses_stacks ? window->stacks.length : window->decimals.length);
        if (!slide_window(purpose, stage, window, window_slide_of(stage, work, sequence, is_new), err))
            return false;
    }
    return true;
}

static bool run(Sequencer *self, const Sequences *work, Error *err)
{
    const Purpose purpose = purpose_of(self->stage);
    return purpose == FOR_SUM    ? run_for(FOR_SUM, self->stage, work, err)
           : purpose == FOR_MEAN ? run_for(FOR_MEAN, self->stage, work, err)
           : purpose == FOR_MIN  ? run_for(FOR_MIN, self->stage, work, err)
                                 : run_for(FOR_MAX, self->stage, work, err);
}

static void free_window(void *state)
{
    Window *window = state;
    if (window->uses_stacks)
        stacks_free(&window->stacks);
    else
        queue_free(&window->decimals.words);
}

bool window_suits_decimals(const Stage *stage)
{
    FoldKind kind = stage->fold->kind;
    return stage->fold->operand == TYPE_NUMBER &&
           (kind == FOLD_SUM || kind == FOLD_MEAN || kind == FOLD_MIN || kind == FOLD_MAX);
}

Sequencer decimal_window_sequencer(void)
{
    return (Sequencer){run, sizeof(Window), .free_state = free_window};
}
