#include "cpu/groups/group_folds.h"

#include "base/cache_line.h"
#include "base/inline.h"
#include "cpu/short_numbers.h"
#include "kernels/value/folds.h"

/* One fold's work on a tile. */
typedef struct {
    FoldArguments in;
    const BOOL *restarts;
    const uint32_t *of_row;
    uint8_t *const *carries;
    size_t state; /* the offset of the fold's state in a carry */
    Folding folding;
    bool keeps_first; /* a row that continues a run leaves the state as it is */
} GroupFold;

ALWAYS_INLINE void *state_of(GroupFold fold, size_t row)
{
    return fold.carries[fold.of_row[row]] + fold.state;
}

/* True if the row, which continues a run, needs nothing more. */
ALWAYS_INLINE bool folds_in_place(FoldKind kind, ScalarType type, void *state, const void *values, size_t row)
{
    return type == TYPE_NUMBER && fold_short_numbers(kind, state, values, row, row + 1) > row;
}

/* clang-format off */
#define SECOND(kind) (fold_second_type(kind) == TYPE_F64 ? ((const F64 *)fold.in.seconds)[row] : ((const BOOL *)fold.in.seconds)[row])
#define LIFTED(name, kind, T) LIFT_##name(((const T *)fold.in.values)[row], SECOND(kind))

#define DEFINE_LOOPS(name, kind, R, T, State) \
    ALWAYS_INLINE void scan_##name(GroupFold fold, R *restrict out) \
    { \
        for (size_t row = 0; row < fold.in.rows; row++) { \
            State *state = state_of(fold, row); \
            if (fold.folding == FOLDING_EXCLUSIVE) \
                out[row] = FINISH_##name(*state); \
            if (fold.restarts[row] || !folds_in_place(kind, TYPE_##T, state, fold.in.values, row)) { \
                State own = LIFTED(name, kind, T); \
                *state = fold.restarts[row] ? own : COMBINE_##name(*state, own); \
            } \
            if (fold.folding != FOLDING_EXCLUSIVE) \
                out[row] = FINISH_##name(*state); \
        } \
    } \
    \
    ALWAYS_INLINE void reduce_##name(GroupFold fold, Tile tile, R *restrict out) \
    { \
        for (size_t i = 0; i < tile.new_groups; i++) { \
            size_t row = tile.arrivals[i]; \
            *(State *)state_of(fold, row) = LIFTED(name, kind, T); \
        } \
        const uint32_t *later = fold.keeps_first ? tile.cuts : tile.arrivals + tile.new_groups; \
        for (size_t i = 0, count = fold.keeps_first ? tile.cut_count : tile.rows - tile.new_groups; i < count; i++) { \
            size_t row = later[i]; \
            State *state = state_of(fold, row); \
            if (fold.restarts[row]) { \
                *out++ = FINISH_##name(*state); \
                *state = LIFTED(name, kind, T); \
            } else if (!folds_in_place(kind, TYPE_##T, state, fold.in.values, row)) { \
                *state = COMBINE_##name(*state, LIFTED(name, kind, T)); \
            } \
        } \
    } \
    \
    static void fold_##name(const GroupFold *fold, const Tile *tile, void *out) \
    { \
        if (tile->slice->ends_input) \
            for (size_t row = 0; row < tile->rows; row++) \
                ((R *)out)[row] = FINISH_##name(*(const State *)state_of(*fold, row)); \
        else if (fold->folding == FOLDING_BY_RUN) \
            reduce_##name(*fold, *tile, out); \
        else \
            scan_##name(*fold, out); \
    }
/* clang-format on */

#define LOOPS_OF(op, R, T, State, lift, combine, finish) DEFINE_LOOPS(op##_##T, FOLD_##op, R, T, State)
#define ENTRY(op, R, T, State, lift, combine, finish) fold_##op##_##T,

FOR_EACH_FOLD(LOOPS_OF)

/* In the order of `folds`. */
static void (*const loops[])(const GroupFold *fold, const Tile *tile, void *out) = {FOR_EACH_FOLD(ENTRY)};

void group_folds_list_rows(const Evaluator *evaluator, Tile *tile, uint32_t *lists, uint32_t *cuts)
{
    const Slice *slice = tile->slice;
    const uint32_t rows = (uint32_t)tile->rows, none = (uint32_t)slice->count;
    tile->cuts = cuts;
    if (slice->ends_input) {
        for (uint32_t row = 0; row < rows; row++)
            cuts[row] = row;
        tile->cut_count = rows;
        return;
    }
    const BOOL *restarts = evaluator_values(evaluator, evaluator->program->restart, tile, NULL);
    const uint32_t *previous = slice->previous + tile->first;
    uint32_t *newest = lists + rows, *latest = newest; /* the two lists grow apart from the middle */
    size_t cut_count = 0;
    for (uint32_t row = 0; row < rows; row++) {
        bool is_new = previous[row] == none;
        newest[-1] = *latest = cuts[cut_count] = row;
        newest -= is_new;
        latest += !is_new;
        cut_count += restarts[row] & !is_new;
    }
    tile->cut_count = cut_count;
    tile->arrivals = newest;
    tile->new_groups = (size_t)(lists + rows - newest);
}

void group_folds_prefetch(const Evaluator *evaluator, const Tile *tile)
{
    const SliceGroups *groups = tile->slice->groups;
    const size_t size = evaluator->program->carry_size;
    enum { FEW_GROUPS = 2048, MOST_BYTES = 4 * CACHE_LINE };
    for (size_t row = tile->first; groups->count > FEW_GROUPS && row < tile->first + tile->rows; row++)
        for (size_t at = 0; at < size && at < MOST_BYTES; at += CACHE_LINE)
            __builtin_prefetch(groups->carries[groups->of_row[row]] + at, 1);
}

/* Whether the fold is `any` or `all` of a flag that has been the same in every row so far, as "is present" often is. */
static bool is_steady(const Instruction *call, const FoldArguments *in, uint8_t *seen)
{
    enum { SEEN_FALSE = 1, SEEN_TRUE = 2 };
    if (call->type != TYPE_BOOL || (call->fold->kind != FOLD_MIN && call->fold->kind != FOLD_MAX))
        return false;
    *seen |= (memchr(in->values, 0, in->rows) ? SEEN_FALSE : 0) | (memchr(in->values, 1, in->rows) ? SEEN_TRUE : 0);
    return *seen != (SEEN_FALSE | SEEN_TRUE);
}

void group_folds_compute(const Evaluator *evaluator, Value fold, const Tile *tile, uint8_t *out)
{
    const Program *program = evaluator->program;
    const Instruction *call = &program->instructions[fold];
    const SliceGroups *groups = tile->slice->groups;
    GroupFold work = {.of_row = groups->of_row + tile->first,
                      .carries = groups->carries,
                      .state = call->state,
                      .folding = program->folding};
    if (!tile->slice->ends_input) {
        const bool by_run = program->folding == FOLDING_BY_RUN, is_first = call->fold->kind == FOLD_FIRST;
        if (by_run && is_first && !tile->new_groups && !tile->cut_count)
            return;
        work.in = evaluator_operands(evaluator, fold, tile, 0, evaluator->states);
        work.keeps_first = is_first || (by_run && is_steady(call, &work.in, &groups->flags_seen[call->state]));
        work.restarts = evaluator_values(evaluator, program->restart, tile, NULL);
    }
    loops[call->fold - folds](&work, tile, out);
}
