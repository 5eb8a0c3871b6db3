/* Most jobs are timed as they run. Two kinds are forecast instead. A job with stages cannot move, since each back end
 * keeps its windows in a form of its own. A job whose floats round differently on each back end must give the same
 * digits every time, so neither timing nor the cache may decide where it runs. */
#include "job/auto/choice.h"

#include "job/auto/forecast.h"
#include "job/backends.h"
#include "kernels/value/number_math.h"
#include "program/device.h"

#include <math.h>

enum { LEAST_BYTES = 8 << 20 }; /* of stored input; with less, the CPU ends before a GPU could start */

typedef enum { EXACT, ROUNDS_UNTYPED_FLOATS, ROUNDS } Rounding;

static Rounding worse(Rounding a, Rounding b)
{
    return a > b ? a : b;
}

static Rounding rounding_of_fold(const Fold *fold)
{
    if (!fold_rounds(fold->kind) || type_is_integer(fold->operand))
        return EXACT;
    return fold_is_sum(fold->kind) && fold->operand == TYPE_NUMBER ? ROUNDS_UNTYPED_FLOATS : ROUNDS;
}

static Rounding rounding_of_program(const Program *program)
{
    Rounding rounding = EXACT;
    for (size_t i = 0; i < program->fold_count; i++)
        rounding = worse(rounding, rounding_of_fold(program->instructions[program->folds[i]].fold));
    return rounding;
}

/* A sum takes NaN for a missing value, and that rounds nothing. */
static bool is_finite_float(const uint64_t *constant)
{
    NUMBER number = {constant[0], constant[1]};
    return number.tag == NUMBER_FLOAT && isfinite(f64_from_bits(number.bits));
}

/* Whether an untyped number that may be summed can be a float, though all cells are exact decimals. */
static bool makes_untyped_floats(const Program *program)
{
    for (const Instruction *each = program->instructions; each < program->instructions + program->count; each++) {
        const Operation *operation = each->operation;
        if (!each->live || each->after_fold || each->type != TYPE_NUMBER)
            continue;
        if (operation ? operation->op == OP_MUL || operation->op == OP_MOD || type_is_float(operation->operand)
                      : each->kind == INSTRUCTION_CONSTANT && is_finite_float(each->constant))
            return true;
    }
    return false;
}

static Rounding rounding_of_job(const Job *job)
{
    Rounding rounding = rounding_of_program(job->program);
    bool makes_floats = makes_untyped_floats(job->program);
    for (const Pass *pass = job->passes.items; pass < job->passes.items + job->passes.count; pass++) {
        makes_floats |= pass->program && makes_untyped_floats(pass->program);
        if (pass->program)
            rounding = worse(rounding, rounding_of_program(pass->program));
        else if (pass->stage->kind == STAGE_WINDOW)
            rounding = worse(rounding, rounding_of_fold(pass->stage->fold));
    }
    return rounding == ROUNDS_UNTYPED_FLOATS && makes_floats ? ROUNDS : rounding;
}

/* A sum of untyped numbers is exact as long as they are decimals. A part's first rows are not the input's. */
static bool may_round(Arena *arena, const JobOptions *options, const Job *job)
{
    Rounding rounding = rounding_of_job(job);
    if (rounding != ROUNDS_UNTYPED_FLOATS || options->part)
        return rounding != EXACT;
    const ColumnSample *samples = reader_sample(arena, job->reader, NULL, &(Error){0});
    for (size_t i = 0; i < job->reader->fields.leaf_count; i++)
        if (samples[i].has_float)
            return true;
    return !job->reader->sample;
}

AutoChoice auto_choose(Arena *arena, const JobOptions *options, const Job *job, const TextTables *text,
                       uint64_t total_bytes)
{
    Reader *reader = job->reader;
    if (job->grouping || job->earlier_count || reader->join || options->request.settings.isa || options->batch_rows ||
        (reader->decodes_rows && !(text && text->parser.tables)) || total_bytes < LEAST_BYTES)
        return AUTO_CPU;
    bool rounds = may_round(arena, options, job);
    if (!rounds && !job->passes.count && reader->limits.limit == UINT64_MAX)
        return AUTO_SWITCH;
    double saving = forecast_saving(options, job, text) - GPU_END_SECONDS;
    bool wins = saving > GPU_START_SECONDS && (rounds || saving > gpu_start_seconds(arena, options, job));
    return wins ? AUTO_GPU : AUTO_CPU;
}
