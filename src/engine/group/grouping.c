#include "engine/group/grouping.h"

#include "cpu/backend.h"
#include "schema/layout.h"

#include <sys/param.h>

enum { WORD = sizeof(U64), MAX_WIDE_ROW_BYTES = 4 * MAX_RECORD_BYTES };

typedef struct {
    const Program *from;
    Grouping *grouping;
    bool *needed;       /* for each instruction of `from`: it must be restated */
    uint32_t *in_block; /* for each word of a record: 1 + its index in `grouping->recalled`, or 0 */
    uint32_t *own;      /* for each word of a record: 1 + its index in `grouping->own`, or 0 */
} Restating;

static bool is_recalled(const Restating *restating, uint32_t offset, uint32_t size)
{
    for (size_t word = offset / WORD; word * WORD < (size_t)offset + size; word++)
        if (!restating->in_block[word])
            return false;
    return true;
}

/* With `of_neighbours`, lists the record's words that are loaded from neighbours. Without, lists the remaining words
 * that are loaded. Sets `indexes` for each listed word to 1 + its index in the list. */
static WordList list_words(Restating *restating, bool of_neighbours, uint32_t *indexes)
{
    const Program *program = restating->from;
    for (Value value = 0; value < program->count; value++) {
        const Instruction *load = &program->instructions[value];
        if (!restating->needed[value] || load->kind != INSTRUCTION_LOAD || (load->shift != 0) != of_neighbours)
            continue;
        for (const uint32_t *offset = load->operand.offsets; offset < load->operand.offsets + load->width; offset++)
            if (!is_recalled(restating, *offset, load->operand.size))
                for (size_t word = *offset / WORD; word * WORD < (size_t)*offset + load->operand.size; word++)
                    indexes[word] = 1;
    }
    WordList list = {0};
    for (uint32_t word = 0; word * (size_t)WORD < program->stride; word++) {
        if (indexes[word]) {
            *ARENA_PUSH(program->arena, list.offsets, list.count) = word * WORD;
            indexes[word] = (uint32_t)list.count;
        }
    }
    return list;
}

static void add_distance(Arena *arena, Grouping *grouping, uint64_t distance)
{
    for (size_t i = 0; i < grouping->distance_count; i++)
        if (grouping->distances[i] == distance)
            return;
    uint64_t *index = ARENA_PUSH(arena, grouping->distances, grouping->distance_count);
    for (; index > grouping->distances && index[-1] > distance; index--)
        *index = index[-1];
    *index = distance;
}

static void lay_out(Restating *restating)
{
    const Program *program = restating->from;
    Grouping *grouping = restating->grouping;
    grouping->recalled = list_words(restating, true, restating->in_block);
    grouping->own = list_words(restating, false, restating->own);
    grouping->serial = grouping->recalled.count;
    grouping->run = program->boundaries ? grouping->serial + 1 : NO_WORD;
    grouping->block_words = grouping->serial + (program->boundaries ? 2 : 1);
    grouping->first_neighbour = grouping->block_words + grouping->own.count;
    grouping->resume = program_folds(program) ? grouping->first_neighbour++ : NO_WORD;
    grouping->is_span = ARENA_NEW(program->arena, bool, grouping->block_words);
    if (program->boundaries || grouping->ends_runs)
        add_distance(program->arena, grouping, 1);
    for (Value value = 0; value < program->count; value++) {
        const Instruction *each = &program->instructions[value];
        if (!restating->needed[value] || !each->shift)
            continue;
        add_distance(program->arena, grouping, (uint64_t)-each->shift);
        for (size_t i = 0; each->kind == INSTRUCTION_LOAD && each->operand.type == TYPE_STRING && i < each->width; i++)
            grouping->is_span[restating->in_block[each->operand.offsets[i] / WORD] - 1] = true;
    }
    grouping->row_words = grouping->first_neighbour + grouping->distance_count * grouping->block_words;
}

/* The wide row's word where the block of the record `shift` rows on starts. */
static size_t block_at(const Grouping *grouping, int64_t shift)
{
    size_t index = 0;
    while (shift && grouping->distances[index] != (uint64_t)-shift)
        index++;
    return shift ? neighbour_word(grouping, index) : 0;
}

static Value load_word(Program *program, ScalarType type, size_t word)
{
    uint32_t *offset = ARENA_NEW(program->arena, uint32_t, 1);
    *offset = (uint32_t)(word * WORD);
    return program_load(program, (Operand){.type = type, .size = (uint32_t)type_size(type), .offsets = offset}, 1);
}

static Value is_not_zero(Program *program, Value value)
{
    return program_binary(program, OP_UNEQUAL, value, program_constant(program, program_type(program, value), NULL));
}

static Value load_serial(const Grouping *grouping, Program *program, int64_t shift)
{
    return load_word(program, TYPE_I64, block_at(grouping, shift) + grouping->serial);
}

static Value restate_load(const Restating *restating, Program *program, const Instruction *load)
{
    Operand operand = load->operand;
    uint32_t *offsets = ARENA_NEW(program->arena, uint32_t, load->width);
    for (size_t i = 0; i < load->width; i++) {
        uint32_t offset = operand.offsets[i];
        size_t word = is_recalled(restating, offset, operand.size)
                          ? block_at(restating->grouping, load->shift) + restating->in_block[offset / WORD]
                          : restating->grouping->block_words + restating->own[offset / WORD];
        offsets[i] = (uint32_t)(word - 1) * WORD + offset % WORD;
    }
    operand.offsets = offsets;
    return program_load(program, operand, load->width);
}

static Value restate_one(const Restating *restating, Program *program, Instruction instruction)
{
    const Grouping *grouping = restating->grouping;
    switch (instruction.kind) {
    case INSTRUCTION_LOAD:
        return restate_load(restating, program, &instruction);
    case INSTRUCTION_EXISTS:
        return is_not_zero(program, load_serial(grouping, program, instruction.shift));
    case INSTRUCTION_ROW:
        return program_binary(program, OP_SUB, load_serial(grouping, program, instruction.shift),
                              program_constant(program, TYPE_I64, &(I64){1}));
    case INSTRUCTION_RUN:
        return load_word(program, TYPE_U32, block_at(grouping, instruction.shift) + grouping->run);
    default:
        return program_add(program, instruction);
    }
}

/* Adds the needed instructions to `program`. Returns, for each old value, the new value. */
static const Value *restate(const Restating *restating, Program *program)
{
    Value *values = ARENA_NEW(program->arena, Value, restating->from->count);
    for (Value value = 0; value < restating->from->count; value++) {
        Instruction instruction = restating->from->instructions[value];
        for (unsigned i = 0; i < instruction.arity; i++)
            instruction.args[i] = values[instruction.args[i]];
        values[value] = restating->needed[value] ? restate_one(restating, program, instruction) : VALUE_FALSE;
    }
    return values;
}

static void restate_folds(const Restating *restating, const Value *values, int *keep)
{
    const Program *from = restating->from;
    Grouping *grouping = restating->grouping;
    Program *program = grouping->program;
    Value is_record = VALUE_TRUE, ends_run = VALUE_TRUE, restart = values[from->restart];
    if (grouping->ends_runs) {
        is_record = is_not_zero(program, load_serial(grouping, program, 0));
        restart = program_binary(program, OP_OR, restart, program_unary(program, OP_NOT, is_record));
        ends_run = program_binary(program, OP_AND, restart, is_not_zero(program, load_serial(grouping, program, -1)));
        Value is_kept = *keep < 0 ? VALUE_TRUE : program->outputs[*keep];
        *keep = (int)program_output(program, program_binary(program, OP_AND, ends_run, is_kept));
    }
    program->folding = grouping->ends_runs ? FOLDING_EXCLUSIVE : from->folding;
    program->resume = load_word(program, TYPE_U32, grouping->resume);
    program->restart = program_binary(program, OP_OR, restart, is_not_zero(program, program->resume));
    for (const Value *check = from->checks; check < from->checks + from->check_count; check++) {
        bool is_of_run = grouping->ends_runs && from->instructions[*check].after_fold;
        Value failed = program_binary(program, OP_AND, is_of_run ? ends_run : is_record, values[*check]);
        *ARENA_PUSH(program->arena, grouping->checks, grouping->check_count) =
            (DeferredCheck){program_output(program, failed), is_of_run};
    }
}

static bool open_boundaries(const Restating *restating, const char *isa, Error *err)
{
    Program *program = program_new(restating->from->arena);
    program_output(program, restate(restating, program)[restating->from->boundary]);
    program_finish(program, restating->grouping->row_words * WORD);
    return cpu_backend_open(program->arena, program, isa, &restating->grouping->boundary_backend, err);
}

static bool can_link(const Program *program)
{
    for (const Instruction *each = program->instructions; each < program->instructions + program->count; each++)
        if (each->live && each->kind == INSTRUCTION_ROW && each->shift)
            return false;
    for (const Value *fold = program->folds; fold < program->folds + program->fold_count; fold++)
        if (program->instructions[*fold].fold->combine || program->instructions[*fold].width > 1)
            return false; /* these are quick only on a group's rows side by side */
    return program->reach_before <= 1 && !program->boundaries;
}

/* Lets states of less than a word share words, since every group pays for a carry. The folds are in order of falling
 * size, so each state stays aligned. */
static void pack_carry(Program *program)
{
    size_t size = 0;
    for (const Value *fold = program->folds; fold < program->folds + program->fold_count; fold++) {
        Instruction *call = &program->instructions[*fold];
        call->state = size;
        size += call->fold->state_size < WORD ? call->fold->state_size : roundup(call->fold->state_size, WORD);
    }
    program->carry_size = roundup(size, WORD);
}

static void link_rows(Program *program, Value run_start, Grouping *grouping)
{
    if (program_is_first_row(program, program->restart))
        run_start = VALUE_FALSE;
    if (run_start && !program->instructions[run_start].live) {
        program_output(program, run_start);
        program->folds = NULL;
        program->fold_count = program->carry_size = 0;
        program_finish(program, program->stride);
    }
    pack_carry(program);
    program->follows_links = grouping->is_linked = true;
    program->reach_before = 0;
    grouping->program = program;
    grouping->block_words = grouping->recalled.count;
    grouping->resume = NO_WORD;
    grouping->start_state = run_start ? program->instructions[run_start].state : NO_WORD;
}

bool grouping_make(Program *from, const Program *keys, Value run_start, bool may_link, const char *isa, int *keep,
                   Grouping *grouping, Error *err)
{
    Arena *arena = from->arena;
    Program *program = program_new(arena);
    *grouping = (Grouping){
        .program = program, .stride = from->stride, .keys = keys, .ends_runs = from->folding == FOLDING_BY_RUN};
    Restating restating = {from, grouping, ARENA_NEW(arena, bool, from->count),
                           ARENA_NEW(arena, uint32_t, from->stride / WORD + 1),
                           ARENA_NEW(arena, uint32_t, from->stride / WORD + 1)};
    for (Value value = 0; value < from->count; value++)
        restating.needed[value] = from->instructions[value].live || value <= VALUE_TRUE || value == run_start ||
                                  (from->boundaries && value == from->boundary);
    program_trace(from, restating.needed);
    lay_out(&restating);
    if (!cpu_backend_open(arena, keys, isa, &grouping->key_backend, err))
        return false;
    if (may_link && can_link(from)) {
        link_rows(from, run_start, grouping);
        return true;
    }
    if (grouping->row_words > MAX_WIDE_ROW_BYTES / WORD)
        return fail(err, ERROR_USAGE, "--by: a record and the neighbours that it uses take more than %d MiB",
                    MAX_WIDE_ROW_BYTES >> 20);

    const Value *values = restate(&restating, program);
    for (size_t i = 0; i < from->output_count; i++)
        *ARENA_PUSH(arena, program->outputs, program->output_count) = values[from->outputs[i]];
    program->messages = from->messages;
    if (program_folds(from))
        restate_folds(&restating, values, keep);
    for (size_t i = 0; !program_folds(from) && i < from->check_count; i++)
        *ARENA_PUSH(arena, program->checks, program->check_count) = values[from->checks[i]];
    if (run_start)
        program_output(program, values[run_start]);
    program_finish(program, grouping->row_words * WORD);
    grouping->start_state = program->instructions[values[run_start]].state;
    return !from->boundaries || open_boundaries(&restating, isa, err);
}
