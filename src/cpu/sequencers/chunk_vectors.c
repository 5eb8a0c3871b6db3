/* The chunks of chunked_window.c, four at a time. Each lane of a vector adds up the ends of one chunk, in the same
 * order as the plain code, so the results have the same bits.
 *
 *     rows     a b c d | e f g h | i j k l | m n o p
 *     vectors  a e i m,  b f j n,  c g k o,  d h l p
 */
#include "cpu/sequencers/chunks.h"

typedef F64 Lanes __attribute__((vector_size(CHUNK_LANES * sizeof(F64))));
typedef F64 Pair __attribute__((vector_size(2 * sizeof(F64)), aligned(sizeof(F64)), may_alias));

typedef struct {
    Lanes distances, squares;
} LaneSums;

/* Sets `rows` to four rows of each of four chunks, which are `size` apart. */
ALWAYS_INLINE void load_rows(const F64 *first, size_t size, Lanes *rows)
{
#pragma GCC unroll 2
    for (size_t row = 0; row < CHUNK_LANES; row += 2, first += 2) {
        Lanes even = __builtin_shufflevector(*(const Pair *)first, *(const Pair *)(first + 2 * size), 0, 1, 2, 3),
              odd =
                  __builtin_shufflevector(*(const Pair *)(first + size), *(const Pair *)(first + 3 * size), 0, 1, 2, 3);
        rows[row] = __builtin_shufflevector(even, odd, 0, 4, 2, 6);
        rows[row + 1] = __builtin_shufflevector(even, odd, 1, 5, 3, 7);
    }
}

/* Stores four rows of `earlier` + `later` for each of four chunks, which are `bytes` apart. */
ALWAYS_INLINE void store_sums(const Lanes *earlier, const Lanes *later, F64 *first, size_t bytes)
{
    const Lanes a = earlier[0] + later[0], b = earlier[1] + later[1], c = earlier[2] + later[2],
                d = earlier[3] + later[3];
    const Lanes halves[] = {__builtin_shufflevector(a, b, 0, 4, 2, 6), __builtin_shufflevector(a, b, 1, 5, 3, 7),
                            __builtin_shufflevector(c, d, 0, 4, 2, 6), __builtin_shufflevector(c, d, 1, 5, 3, 7)};
#pragma GCC unroll 2
    for (size_t lane = 0; lane < 2; lane++) {
        const Lanes low = __builtin_shufflevector(halves[lane], halves[lane + 2], 0, 1, 4, 5),
                    high = __builtin_shufflevector(halves[lane], halves[lane + 2], 2, 3, 6, 7);
        memcpy((U8 *)first + lane * bytes, &low, sizeof low);
        memcpy((U8 *)first + (lane + 2) * bytes, &high, sizeof high);
    }
}

ALWAYS_INLINE void add_values(LaneSums *sums, const Lanes *values, const Lanes *origin)
{
    const Lanes distance = *values - *origin;
    sums->distances += distance;
    sums->squares += distance * distance;
}

/* Sets the ends of the four chunks that start at `own`. */
ALWAYS_INLINE void add_ends(bool is_mean, size_t size, const F64 *own, const F64 *oldest, size_t loose, Ends *ends)
{
    const Lanes origin = {own[0], own[size], own[2 * size], own[3 * size]};
    Lanes earlier[2][LONG_CHUNK], later[2][LONG_CHUNK], old_rows[CHUNK_LANES], new_rows[CHUNK_LANES];
    LaneSums suffix = {0}, prefix = {0};
    const F64 *old = oldest + size + loose;
    for (size_t left = loose % CHUNK_LANES; left; left--) {
        old--;
        add_values(&suffix, &(Lanes){old[0], old[size], old[2 * size], old[3 * size]}, &origin);
    }
    for (size_t left = loose / CHUNK_LANES; left; left--) {
        load_rows(old -= CHUNK_LANES, size, old_rows);
#pragma GCC unroll 4
        for (size_t i = 1; i <= CHUNK_LANES; i++)
            add_values(&suffix, &old_rows[CHUNK_LANES - i], &origin);
    }
    for (size_t first = 0; first < size; first += CHUNK_LANES) {
        load_rows(old -= CHUNK_LANES, size, old_rows);
        load_rows(own + first, size, new_rows);
#pragma GCC unroll 4
        for (size_t i = 0; i < CHUNK_LANES; i++) {
            add_values(&suffix, &old_rows[CHUNK_LANES - 1 - i], &origin);
            add_values(&prefix, &new_rows[i], &origin);
            earlier[0][size - 1 - first - i] = suffix.distances;
            later[0][first + i] = prefix.distances;
            if (!is_mean) {
                earlier[1][size - 1 - first - i] = suffix.squares;
                later[1][first + i] = prefix.squares;
            }
        }
    }
    for (size_t first = 0; first < size; first += CHUNK_LANES) {
        store_sums(earlier[0] + first, later[0] + first, ends->distances + first, sizeof *ends);
        if (!is_mean)
            store_sums(earlier[1] + first, later[1] + first, ends->squares + first, sizeof *ends);
    }
#pragma GCC unroll 4
    for (size_t lane = 0; lane < CHUNK_LANES; lane++) {
        ends[lane].suffix = (Sums){suffix.distances[lane], is_mean ? 0 : suffix.squares[lane]};
        ends[lane].prefix = (Sums){prefix.distances[lane], is_mean ? 0 : prefix.squares[lane]};
    }
}

/* Without `has_middle`, the windows are too narrow to hold a whole chunk besides their ends. */
ALWAYS_INLINE bool slide(bool is_mean, size_t size, bool has_middle, Window *kept, size_t width, const F64 *own,
                         size_t count, F64 *results)
{
    const size_t chunks = (width - 1) / size - 1, loose = (width - 1) % size;
    Window window = *kept;
    bool ok = true;
    for (; ok && count; count -= CHUNK_LANES) {
        Ends ends[CHUNK_LANES];
        add_ends(is_mean, size, own, own - (width - 1), loose, ends);
        for (size_t lane = 0; ok && lane < CHUNK_LANES; lane++, own += size, results += size) {
            State state = fold_chunk(is_mean, size, (Chunk){own, own - (width - 1), size, loose}, &ends[lane],
                                     has_middle ? &window.middle : &(State){.moments = {0}}, results);
            ok = !has_middle || close_chunk(is_mean, &window, state, chunks);
        }
    }
    *kept = window;
    return ok;
}

ALWAYS_INLINE bool slide_fold(bool is_mean, size_t size, Window *window, size_t width, const F64 *own, size_t count,
                              F64 *results)
{
    return size == LONG_CHUNK ? slide(is_mean, LONG_CHUNK, width > 2 * size, window, width, own, count, results)
           : width > 2 * size ? slide(is_mean, SHORT_CHUNK, true, window, width, own, count, results)
                              : slide(is_mean, SHORT_CHUNK, false, window, width, own, count, results);
}

bool slide_chunks_in_lanes(bool is_mean, size_t size, Window *window, size_t width, const F64 *own, size_t count,
                           F64 *results)
{
    return is_mean ? slide_fold(true, size, window, width, own, count, results)
                   : slide_fold(false, size, window, width, own, count, results);
}
