#include "program/stage.h"

#include <sys/param.h>

const char *stage_kind_name(StageKind kind)
{
    static const char *const names[STAGE_KIND_COUNT] = {
        [STAGE_PROGRAM] = "program",   [STAGE_LENGTHS] = "lengths", [STAGE_WINDOW] = "window",
        [STAGE_QUANTILE] = "quantile", [STAGE_PICK] = "pick",       [STAGE_RECURRENCE] = "recurrence",
        [STAGE_AHEAD] = "ahead"};
    return names[kind];
}

bool stages_are_equal(const Stage *a, const Stage *b)
{
    if (a == b || !a || !b)
        return a == b;
    return a->kind == b->kind && a->input_count == b->input_count && a->checks == b->checks &&
           a->restart == b->restart && a->folding == b->folding && a->fold == b->fold && a->rows == b->rows &&
           a->fraction == b->fraction && a->is_of_runs == b->is_of_runs && a->details == b->details &&
           memcmp(a->inputs, b->inputs, a->input_count * sizeof *a->inputs) == 0;
}

/* Gives the stage its own inputs. Those of a Sequencer become columns of one width, and take over the checks. */
static void prepare_inputs(Program *program, Stage *stage)
{
    Value *inputs = ARENA_NEW(program->arena, Value, stage->input_count);
    ScalarType *types = ARENA_NEW(program->arena, ScalarType, stage->input_count);
    stage->width = 1;
    for (size_t i = 0; i < stage->input_count; i++)
        stage->width = MAX(stage->width, program->instructions[stage->inputs[i]].width);
    for (size_t i = 0; i < stage->input_count; i++) {
        bool is_flag = stage->kind == STAGE_AHEAD && i; /* with a single flag, an array's elements wait as one */
        inputs[i] = is_flag ? stage->inputs[i] : program_spread(program, stage->inputs[i], stage->width);
        types[i] = program_type(program, inputs[i]);
        if (stage->kind == STAGE_PROGRAM || stage->kind == STAGE_AHEAD)
            continue;
        inputs[i] = program_column(program, inputs[i], VALUE_FALSE, FOLDING_INCLUSIVE, stage->checks);
        stage->checks = NO_CHECKS;
    }
    stage->inputs = inputs;
    stage->input_types = types;
}

static void list_needs(Program *program, Stage *stage)
{
    Arena scratch = {.exhausted = program->arena->exhausted};
    CheckParts checks = checks_take_apart(program, stage->checks, &scratch);
    stage->needs = ARENA_NEW(program->arena, Value, stage->input_count + 1 + checks.count);
    for (size_t i = 0; i < stage->input_count; i++)
        stage->needs[stage->need_count++] = stage->inputs[i];
    stage->needs[stage->need_count++] = stage->restart;
    for (size_t i = 0; i < checks.count; i++)
        stage->needs[stage->need_count++] = checks.values[i];
    arena_free(&scratch);
}

Value program_stage(Program *program, Stage stage)
{
    prepare_inputs(program, &stage);
    Instruction column = {.kind = INSTRUCTION_COLUMN, .type = stage.types[0], .width = stage.width, .stage = &stage};
    Value known = program_find(program, &column);
    if (known)
        return known;
    size_t bytes = stage.column_count * sizeof *stage.types;
    stage.types = memcpy(arena_alloc(program->arena, 1, bytes), stage.types, bytes);
    stage.first = (Value)program->count;
    list_needs(program, &stage);
    for (size_t i = 0; i < stage.need_count; i++)
        column.level = MAX(column.level, program->instructions[stage.needs[i]].level + 1);
    column.stage = memcpy(ARENA_NEW(program->arena, Stage, 1), &stage, sizeof stage);
    for (; column.column < stage.column_count; column.column++) {
        column.type = stage.types[column.column];
        program_add(program, column);
    }
    return stage.first;
}

Value program_column(Program *program, Value value, Value restart, Folding folding, Checks checks)
{
    const Instruction *source = &program->instructions[value];
    if (source->kind == INSTRUCTION_COLUMN && !source->shift && !checks)
        return value;
    ScalarType type = source->type;
    return program_stage(program, (Stage){STAGE_PROGRAM, &value, 1, &type, 1, .checks = checks,
                                          .restart = source->after_fold ? restart : VALUE_FALSE,
                                          .folding = source->after_fold ? folding : FOLDING_INCLUSIVE});
}
