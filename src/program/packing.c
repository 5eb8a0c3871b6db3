/* Lays out the records of a program that reads columns. They hold just what it loads. */
#include "program/passes.h"

#include <sys/param.h>

typedef struct {
    Packing packing;
    const size_t *columns;
    size_t alignment;
    Program *sources;         /* each load or column, with no shift, so that those of the same bytes are found */
    const uint32_t **offsets; /* for each instruction of `sources`, where its elements are in the new record */
    size_t offset_count;
} Packer;

static void add_piece(Packer *packer, size_t column, uint32_t from, uint32_t size)
{
    Packing *packing = &packer->packing;
    Piece *last = packing->count ? &packing->pieces[packing->count - 1] : NULL;
    if (last && last->column == column && last->from + last->size == from && last->to + last->size == packing->stride)
        last->size += size;
    else
        *ARENA_PUSH(packer->sources->arena, packing->pieces, packing->count) =
            (Piece){column, from, (uint32_t)packing->stride, size};
    packing->stride += size;
}

/* Where the elements of a load or a column lie in the new record. */
static const uint32_t *offsets_of(Packer *packer, Instruction source)
{
    Arena *arena = packer->sources->arena;
    source.shift = 0;
    size_t index = program_add(packer->sources, source) - VALUE_TRUE - 1;
    if (index < packer->offset_count)
        return packer->offsets[index];
    uint32_t size = source.stage ? (uint32_t)column_element_size(source.type) : source.operand.size;
    size_t alignment = MIN(size & -size, sizeof(U64));
    packer->alignment = MAX(packer->alignment, alignment);
    packer->packing.stride = roundup(packer->packing.stride, alignment);
    uint32_t *offsets = ARENA_NEW(arena, uint32_t, source.width);
    for (uint32_t element = 0; element < source.width; element++) {
        offsets[element] = (uint32_t)packer->packing.stride;
        if (source.stage)
            add_piece(packer, packer->columns[source.stage->first + source.column], element * size, size);
        else
            add_piece(packer, FROM_RECORD, source.operand.offsets[element], size);
    }
    return *ARENA_PUSH(arena, packer->offsets, packer->offset_count) = offsets;
}

static void move_loads(Packer *packer, Program *program, const bool *needed)
{
    for (Value value = 0; value < program->count; value++) {
        Instruction *load = &program->instructions[value];
        if (!needed[value] || (load->kind != INSTRUCTION_LOAD && load->kind != INSTRUCTION_COLUMN))
            continue;
        const uint32_t *offsets = offsets_of(packer, *load);
        if (load->stage)
            load->operand = (Operand){.type = load->type, .size = (uint32_t)column_element_size(load->type)};
        load->operand.offsets = offsets;
        load->kind = INSTRUCTION_LOAD;
        load->stage = NULL;
        program->reads_text |= load->operand.type == TYPE_STRING;
    }
}

Packing packing_make(Program *program, const size_t *columns)
{
    const bool *needed = program_find_needed(program);
    bool reads_columns = false;
    for (Value value = 0; value < program->count; value++)
        reads_columns |= needed[value] && program->instructions[value].stage;
    if (!reads_columns)
        return (Packing){.stride = program->stride};
    Packer packer = {.columns = columns, .alignment = 1, .sources = program_new(program->arena)};
    move_loads(&packer, program, needed);
    program->stride = packer.packing.stride = roundup(packer.packing.stride, packer.alignment);
    if (program->boundaries) {
        move_loads(&packer, program->boundaries, program_find_needed(program->boundaries));
        program->boundaries->stride = program->stride;
    }
    return packer.packing;
}
