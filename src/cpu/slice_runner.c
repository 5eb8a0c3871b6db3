/* A program that folds goes through its slice twice. The backward pass stops at the last restart. That gives the
 * outgoing carry, so the next slice need not wait for the rest. The forward pass starts from the incoming carry.
 *
 *     restarts   0 0 1 0 0 1 0 0
 *     backwards            <----     combined with the incoming carry only if there is no restart
 *     forwards   -------------->     by run, it can stop at the last restart
 *
 * A program that resumes groups has an open run for each group. It makes only the forward pass, and then hands on all
 * their states. One that follows links has no carry to hand on: it updates each group's own.
 */
#include "cpu/slice_runner.h"

#include "batch/flags.h"
#include "cpu/groups/group_folds.h"

#include <sys/param.h>

enum { EDGE_ROWS = 64 };

static const size_t NO_RESTART = SIZE_MAX;

static void combine_states(const Evaluator *evaluator, Value fold, const uint8_t *earlier, uint8_t *later)
{
    FoldArguments states = evaluator_operands(evaluator, fold, &(Tile){0}, 0, later);
    evaluator_fold_loops(evaluator, fold)->combine(&states, earlier + evaluator->program->instructions[fold].state);
}

/* Folds the rows from the slice's last restart on into `carry_out`. Returns the row of that restart, or NO_RESTART. */
static size_t fold_open_run(SliceRunner *runner, const Slice *slice)
{
    Evaluator *evaluator = &runner->evaluator;
    const Program *program = evaluator->program;
    for (size_t end = slice->count, start; end; end = start) {
        start = end - MIN(end, evaluator->tile_rows);
        Tile tile = evaluator_tile(evaluator, slice, start, end - start);
        const BOOL *restarts = evaluator_values(evaluator, program->restart, &tile, NULL);
        const BOOL *last = memrchr(restarts, 1, tile.rows);
        bool is_end = end == slice->count;
        for (const Value *fold = program->folds; fold < program->folds + program->fold_count; fold++) {
            FoldKind kind = program->instructions[*fold].fold->kind;
            if ((kind == FOLD_FIRST && !last) || (kind == FOLD_LAST && !is_end))
                continue;
            FoldArguments operands = evaluator_operands(evaluator, *fold, &tile, last ? (size_t)(last - restarts) : 0,
                                                        is_end ? runner->carry_out.data : runner->tile_states.data);
            evaluator_fold_loops(evaluator, *fold)->reduce(&operands, true, NULL, 0, NULL);
            if (!is_end)
                combine_states(evaluator, *fold, runner->tile_states.data, runner->carry_out.data);
        }
        if (last)
            return start + (size_t)(last - restarts);
    }
    return NO_RESTART;
}

static bool exchange_carry(SliceRunner *runner, const Slice *slice, size_t last_restart, CarryExchange *exchange,
                           Error *err)
{
    const Program *program = runner->evaluator.program;
    STRING text;
    memcpy(runner->states.data, exchange->take(exchange, &text), program->carry_size);
    if (!slice->count)
        memcpy(runner->carry_out.data, runner->states.data, program->carry_size);
    for (size_t i = 0; slice->count && last_restart == NO_RESTART && i < program->fold_count; i++)
        combine_states(&runner->evaluator, program->folds[i], runner->states.data, runner->carry_out.data);
    return exchange->give(exchange, runner->carry_out.data, err);
}

/* Sets the tile's `cuts` to its restarts. The input's first row is left out, since it ends no run. */
static void find_cuts(SliceRunner *runner, Tile *tile)
{
    const BOOL *restarts = evaluator_values(&runner->evaluator, runner->evaluator.program->restart, tile, NULL);
    tile->fresh = !tile->slice->first_row && tile->first == tile->slice->first;
    tile->cut_count = flags_list(restarts, tile->rows, (uint32_t *)runner->cuts.data) - tile->fresh;
    tile->cuts = (const uint32_t *)runner->cuts.data + tile->fresh;
}

/* Finds the tile's first failed check. The outcome's `rows` and `row` count from the tile's start. */
static Outcome run_checks(const Evaluator *evaluator, const Tile *tile)
{
    const Program *program = evaluator->program;
    bool by_run = program->folding == FOLDING_BY_RUN;
    size_t rows = tile->slice->groups && tile->slice->ends_input ? 0 : tile->rows - evaluator->spare_rows;
    Outcome outcome = {.rows = by_run ? tile->cut_count : rows};
    int64_t earliest = INT64_MAX;
    for (size_t check = 0; check < program->check_count; check++) {
        const Instruction *failed = &program->instructions[program->checks[check]];
        bool of_runs = by_run && failed->after_fold;
        size_t count = (of_runs ? tile->cut_count : rows) * failed->width;
        const BOOL *flags = count ? evaluator_values(evaluator, program->checks[check], tile, NULL) : NULL;
        const BOOL *set = count ? memchr(flags, 1, count) : NULL;
        size_t index = set ? (size_t)(set - flags) / failed->width : 0;
        int64_t row = set && of_runs ? (int64_t)tile->cuts[index] - 1 : (int64_t)index;
        int64_t moment = 2 * row + (of_runs && program->follows_links); /* a group's run ends between two rows */
        if (set && moment < earliest) {
            earliest = moment;
            outcome = (Outcome){index, true, row, check, (size_t)(set - flags) % failed->width};
        }
    }
    if (by_run && outcome.failed && !program->instructions[program->checks[outcome.check]].after_fold)
        for (outcome.rows = 0; outcome.rows < tile->cut_count && tile->cuts[outcome.rows] < outcome.row;)
            outcome.rows++;
    return outcome;
}

/* Adds the tile's rows to the outputs and to `outcome`. */
static void run_tile(const Evaluator *evaluator, const Tile *tile, void *const *outputs, Outcome *outcome)
{
    const Program *program = evaluator->program;
    size_t rows = program->folding == FOLDING_BY_RUN ? tile->cut_count : tile->rows - evaluator->spare_rows;
    if (tile->slice->groups)
        group_folds_prefetch(evaluator, tile);
    for (size_t i = 0; rows && i < program->output_count; i++) {
        size_t row_bytes = program_row_bytes(program, program->outputs[i]);
        uint8_t *out = (uint8_t *)outputs[i] + outcome->rows * row_bytes;
        /* By run, a value from before the fold is computed for every row, which would overflow the output. */
        bool fits = program->folding != FOLDING_BY_RUN || program->instructions[program->outputs[i]].after_fold;
        const uint8_t *values = evaluator_values(evaluator, program->outputs[i], tile, fits ? out : NULL);
        if (values != out)
            memcpy(out, values, rows * row_bytes);
    }
    for (size_t i = 0; i < program->fold_count; i++) /* the states must advance even if no output needs them */
        evaluator_values(evaluator, program->folds[i], tile, NULL);
    Outcome own = run_checks(evaluator, tile);
    own.rows += outcome->rows;
    own.row = own.failed ? own.row + (int64_t)(tile->first - tile->slice->first) : 0;
    *outcome = own;
}

static bool checks_every_row(const Program *program)
{
    for (size_t i = 0; i < program->check_count; i++)
        if (!program->instructions[program->checks[i]].after_fold)
            return true;
    return false;
}

/* A tile that lacks some neighbours must copy its fields, and guard its results. So tiles at the slice's edges are
 * short. */
static size_t rows_of_tile(const Evaluator *evaluator, const Slice *slice, size_t start, size_t end)
{
    const Program *program = evaluator->program;
    size_t rows = MIN(evaluator->tile_rows - evaluator->spare_rows * EDGE_ROWS, end - start),
           first = slice->first + start;
    if (rows > EDGE_ROWS && !first && program->reach_before)
        return EDGE_ROWS;
    bool lacks_later = first + rows + evaluator->spare_rows + program->reach_after > slice->total;
    return lacks_later && rows > EDGE_ROWS && program->reach_after < EDGE_ROWS ? (rows - 1) / EDGE_ROWS * EDGE_ROWS
                                                                               : rows;
}

static bool run_groups(SliceRunner *runner, const Slice *slice, CarryExchange *exchange, void *const *outputs,
                       Outcome *outcome, Error *err)
{
    Evaluator *evaluator = &runner->evaluator;
    size_t size = evaluator->program->carry_size;
    runner->carry_out.size = 0;
    if (!buffer_append(&runner->carry_out, exchange->take(exchange, &(STRING){0}), (slice->resumed + 1) * size, err))
        return false;
    evaluator->carries = runner->carry_out.data;
    memcpy(evaluator->states, evaluator->carries, size);
    for (size_t start = 0; start < slice->count; start += evaluator->tile_rows) {
        Tile tile = evaluator_tile(evaluator, slice, start, MIN(evaluator->tile_rows, slice->count - start));
        const U32 *resumes = (const U32 *)evaluator_values(evaluator, evaluator->program->resume, &tile, NULL);
        uint32_t *cuts = (uint32_t *)runner->cuts.data;
        for (uint32_t row = 0; row < tile.rows; row++) {
            cuts[tile.cut_count] = row;
            tile.cut_count += resumes[row] != 0;
        }
        tile.cuts = cuts;
        run_tile(evaluator, &tile, outputs, outcome);
    }
    memcpy(evaluator->carries + slice->resumed * size, evaluator->states, size);
    return exchange->give(exchange, evaluator->carries, err);
}

static bool run_linked_runs(SliceRunner *runner, const Slice *slice, void *const *outputs, Outcome *outcome, Error *err)
{
    Evaluator *evaluator = &runner->evaluator;
    if (!buffer_reset(&runner->arrivals, 2 * runner->cuts.size, err))
        return false;
    for (size_t start = 0; start < slice->count && !outcome->failed; start += evaluator->tile_rows) {
        Tile tile = evaluator_tile(evaluator, slice, start, MIN(evaluator->tile_rows, slice->count - start));
        group_folds_list_rows(evaluator, &tile, (uint32_t *)runner->arrivals.data, (uint32_t *)runner->cuts.data);
        for (size_t cut = 0; cut < tile.cut_count; cut++)
            slice->groups->run_ends[outcome->rows + cut] = (uint32_t)start + tile.cuts[cut];
        run_tile(evaluator, &tile, outputs, outcome);
    }
    return true;
}

bool run_slice(SliceRunner *runner, const Slice *slice, CarryExchange *exchange, void *const *outputs, Outcome *outcome,
               Error *err)
{
    Evaluator *evaluator = &runner->evaluator;
    const Program *program = evaluator->program;
    bool by_run = program->folding == FOLDING_BY_RUN;
    size_t end = slice->count;
    *outcome = (Outcome){0};
    evaluator->states = runner->states.data;
    if (program->resume)
        return run_groups(runner, slice, exchange, outputs, outcome, err);
    if (by_run && program->follows_links)
        return run_linked_runs(runner, slice, outputs, outcome, err);
    if (program_folds(program) && !program->follows_links) {
        size_t last_restart = fold_open_run(runner, slice);
        if (!exchange_carry(runner, slice, last_restart, exchange, err))
            return false;
        if (by_run && !checks_every_row(program))
            end = last_restart == NO_RESTART ? 0 : last_restart + 1;
    }
    for (size_t start = 0, rows; start < end && !outcome->failed; start += rows) {
        rows = rows_of_tile(evaluator, slice, start, end);
        Tile tile = evaluator_tile(evaluator, slice, start, rows + evaluator->spare_rows);
        if (by_run)
            find_cuts(runner, &tile);
        run_tile(evaluator, &tile, outputs, outcome);
    }
    if (by_run && slice->ends_input && !outcome->failed) {
        Tile past_the_end = evaluator_tile(evaluator, slice, slice->count, 0);
        past_the_end.cuts = &(uint32_t){0};
        past_the_end.cut_count = 1;
        evaluator->states = runner->carry_out.data;
        run_tile(evaluator, &past_the_end, outputs, outcome);
    }
    return true;
}

bool slice_runner_open(SliceRunner *runner, const Program *program, InstructionSet set, Error *err)
{
    *runner = (SliceRunner){0};
    if (!evaluator_open(&runner->evaluator, program, set, err) ||
        !buffer_reset(&runner->cuts, runner->evaluator.tile_rows * sizeof(uint32_t), err) ||
        !buffer_reset(&runner->states, program->carry_size, err) ||
        !buffer_reset(&runner->carry_out, program->carry_size, err) ||
        !buffer_reset(&runner->tile_states, program->carry_size, err))
        return false;
    memset(runner->carry_out.data, 0, program->carry_size);
    memset(runner->tile_states.data, 0, program->carry_size);
    return true;
}

void slice_runner_close(SliceRunner *runner)
{
    evaluator_close(&runner->evaluator);
    buffer_free(&runner->cuts);
    buffer_free(&runner->arrivals);
    buffer_free(&runner->states);
    buffer_free(&runner->carry_out);
    buffer_free(&runner->tile_states);
}
