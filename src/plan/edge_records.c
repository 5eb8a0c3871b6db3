#include "plan/edge_records.h"

#include "plan/planner.h"

static bool read_value(Arena *arena, const char **cursor, const char **value, Error *err)
{
    if (**cursor != '"') {
        size_t length = strcspn(*cursor, ",");
        *value = arena_copy(arena, *cursor, length);
        *cursor += length;
        return true;
    }
    const char *start = *cursor;
    *value = text_unquote(arena, cursor);
    return (*value && (**cursor == ',' || !**cursor)) ||
           fail(err, ERROR_USAGE, "the quotes in %s do not enclose a whole value", quoted(start).text);
}

static const char *option_text(const Planner *planner, EdgeSide side)
{
    return side == SIDE_BEFORE ? planner->request->command.before : planner->request->command.after;
}

static bool fail_in_option(Planner *planner, EdgeSide side)
{
    planner->err->kind = ERROR_USAGE;
    error_prepend(planner->err, "%s: ", side == SIDE_BEFORE ? "--before" : "--after");
    return false;
}

static bool read_fields(Planner *planner, const char *cursor, const char **values)
{
    do {
        const char *name, *value;
        FieldList fields = {0};
        if (!name_read(planner->arena, &cursor, "=,", &name, planner->err))
            return false;
        if (*cursor++ != '=')
            return fail(planner->err, ERROR_USAGE, "%s has no value; write NAME=VALUE", quoted(name).text);
        if (!read_value(planner->arena, &cursor, &value, planner->err) ||
            !planner_find_name(planner, name, EXPLAIN_FULLY, &fields))
            return false;
        for (size_t i = 0; i < fields.count; i++)
            values[fields.items[i]] = value;
    } while (*cursor++ == ',');
    return true;
}

bool plan_edge_values(Planner *planner, EdgeSide side)
{
    if (!option_text(planner, side))
        return true;
    planner->edge_values[side] = ARENA_NEW(planner->arena, const char *, planner->fields.input_count);
    return read_fields(planner, option_text(planner, side), planner->edge_values[side]) ||
           fail_in_option(planner, side);
}

/* Marks the fields that `program` loads at shifts from `least` to `most`. Unless `values` is NULL, only the loads that
 * are true in it count. */
static void mark_loads(const Program *program, const bool *values, int64_t least, int64_t most, bool *fields)
{
    for (Value value = 0; value < program->count; value++) {
        const Instruction *load = &program->instructions[value];
        if (load->live && (!values || values[value]) && load->shift >= least && load->shift <= most)
            for (size_t i = 0; i < load->operand.field_count; i++)
                fields[load->operand.fields[i]] = true;
    }
}

/* Marks the fields that are read from the edge record when it is a neighbour. */
static void mark_neighbour(const Program *program, EdgeSide side, bool *fields)
{
    int64_t least = side == SIDE_BEFORE ? INT64_MIN : 1, most = side == SIDE_BEFORE ? -1 : INT64_MAX;
    mark_loads(program, NULL, least, most, fields);
    for (const Instruction *each = program->instructions; each < program->instructions + program->count; each++)
        if (each->live && each->kind == INSTRUCTION_RUN) /* the boundary at a later record loads that record too */
            mark_loads(program->boundaries, NULL, side == SIDE_AFTER && each->shift > 0 ? 0 : least, most, fields);
}

static void mark_for_round(const Job *round, EdgeSide side, bool *fields)
{
    mark_neighbour(round->program, side, fields);
    for (const Sampler *sampler = round->sampler; sampler; sampler = sampler->next)
        mark_neighbour(sampler->program, side, fields);
    for (size_t i = 0; i < round->passes.count; i++)
        if (round->passes.items[i].program)
            mark_neighbour(round->passes.items[i].program, side, fields);
}

/* Marks the fields that are read from the record of --before to start the folds. */
static void mark_folded(Planner *planner, bool *fields)
{
    const Program *program = planner->program;
    bool *operands = ARENA_NEW(planner->arena, bool, program->count);
    for (size_t i = 0; i < program->fold_count; i++)
        operands[program->folds[i]] = true;
    program_trace(program, operands);
    mark_loads(program, operands, 0, 0, fields);
}

static bool fill_record(Planner *planner, Job *job, EdgeSide side, bool is_folded, uint8_t *record, Buffer *text)
{
    Reader *reader = planner->reader;
    bool *as_neighbour = ARENA_NEW(planner->arena, bool, planner->fields.input_count),
         *as_total = ARENA_NEW(planner->arena, bool, planner->fields.input_count);
    for (size_t i = 0; i <= job->earlier_count; i++)
        mark_for_round(job_round(job, i), side, as_neighbour);
    if (is_folded)
        mark_folded(planner, as_total);
    for (size_t field = 0; field < planner->fields.input_count; field++) {
        const char *value = planner->edge_values[side][field], *name = planner->fields.leaves[field].name;
        if (!value && (as_neighbour[field] || as_total[field]))
            return fail(planner->err, ERROR_USAGE, "column %s is used, so it needs a value", quoted(name).text);
        if (!value || reader->set_field(reader, field, value, record, text, planner->err))
            continue;
        /* A total too large for its field is a constant of the program already. The record holds 0 instead, just to
         * mark the field as present. */
        if (!is_folded || !planner->fields.traits[field].has_initial_total || as_neighbour[field] ||
            planner->parsed->lets.count || !reader->set_field(reader, field, "0", record, text, planner->err)) {
            error_in_column(planner->err, name);
            return false;
        }
        planner->err->kind = ERROR_NONE;
    }
    return true;
}

bool plan_edge_record(Planner *planner, EdgeSide side, Job *job)
{
    const Program *program = planner->program;
    if (!planner->edge_values[side])
        return true;
    bool is_folded = side == SIDE_BEFORE && planner->command->before_starts_folds && program->fold_count;
    uint8_t *record = arena_alloc(planner->arena, 1, job_stride(job, job->earlier_count));
    Buffer text = {0};
    bool ok = fill_record(planner, job, side, is_folded, record, &text);
    const uint8_t *kept_text = (const uint8_t *)arena_copy(planner->arena, (const char *)text.data, text.size);
    for (size_t i = 0; ok && i <= job->earlier_count; i++) {
        Job *round = job_round(job, i);
        if (side == SIDE_BEFORE ? round->program->reach_before : round->program->reach_after)
            *(side == SIDE_BEFORE ? &round->before : &round->after) =
                (EdgeRecord){record, kept_text, is_folded && round == job};
    }
    buffer_free(&text);
    return ok || fail_in_option(planner, side);
}
