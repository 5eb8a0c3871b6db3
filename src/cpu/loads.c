#include "cpu/loads.h"

#include "batch/column.h"
#include "cpu/registers.h"
#include "cpu/vectors/text_changes.h"
#include "kernels/value/operations.h"

#include <stdlib.h>
#include <sys/param.h>
#include <wchar.h>

/* The part of a tile whose neighbours exist. */
typedef struct {
    size_t skipped; /* rows of the tile before the overlap */
    size_t rows;
    size_t record; /* the neighbour of the overlap's first row */
} Overlap;

static Overlap overlap(const Tile *tile, int64_t shift)
{
    int64_t first = (int64_t)tile->first + shift;
    int64_t from = MAX(first, 0), to = MIN(first + (int64_t)tile->rows, (int64_t)tile->slice->total);
    return from < to ? (Overlap){(size_t)(from - first), (size_t)(to - from), (size_t)from} : (Overlap){0};
}

/* Returns where the values of the overlap go, with zeros around them. */
static uint8_t *pad(const Tile *tile, Overlap part, size_t row_bytes, uint8_t *out)
{
    if (part.rows < tile->rows)
        memset(out, 0, tile->rows * row_bytes);
    return out + part.skipped * row_bytes;
}

static void load_text(const Instruction *load, const Slice *slice, const Column *records, const uint32_t *chosen,
                      size_t rows, STRING *out)
{
    const Operand *operand = &load->operand;
    if (load->width == 1 && operand->type == TYPE_STRING && !chosen) {
        const uint8_t *field = records->base + operand->offsets[0], *text = slice->text;
#pragma GCC unroll 4
        for (size_t row = 0, stride = records->stride; row < rows; row++)
            out[row] = span_text(field + row * stride, text);
        return;
    }
    for (size_t row = 0; row < rows; row++) {
        for (size_t element = 0; element < load->width; element++) {
            const uint8_t *field = column_at(records, chosen ? chosen[row] : row) + operand->offsets[element];
            *out++ = operand->type == TYPE_CHAR ? text_unpadded((STRING){field, operand->size}, operand->keeps_nuls)
                                                : span_text(field, slice->text);
        }
    }
}

/* Unless `chosen` is NULL, it lists the slice's record for each of the tile's rows. */
static const uint8_t *load_chosen(const Evaluator *evaluator, const Instruction *load, const Register *target,
                                  const Tile *tile, const uint32_t *chosen, uint8_t *out)
{
    size_t stride = evaluator->program->stride;
    const Operand *operand = &load->operand;
    Overlap part = chosen ? (Overlap){.rows = tile->rows} : overlap(tile, load->shift);
    Column column = {tile->slice->records + part.record * stride, stride, operand->size, operand->big_endian};
    uint8_t *values = pad(tile, part, target->row_bytes, out);
    const uint8_t *records = column.base;
    if (load->type == TYPE_STRING) {
        load_text(load, tile->slice, &column, chosen, part.rows, (STRING *)values);
    } else if (target->adjacent && !operand->big_endian) {
        column.base += operand->offsets[0];
        column.size = target->row_bytes;
        if (!chosen && column.size == stride && part.rows == tile->rows && (uintptr_t)column.base % operand->size == 0)
            return column.base;
        if (chosen || load->width > 1 || !evaluator->set.gather(values, column.base, column.size, stride, part.rows))
            column_copy(&column, chosen, part.rows, values, column.size);
    } else {
        for (size_t element = 0; element < load->width; element++) {
            column.base = records + operand->offsets[element];
            column_copy(&column, chosen, part.rows, values + element * operand->size, target->row_bytes);
        }
    }
    return out;
}

static const uint8_t *load(const Evaluator *evaluator, const Instruction *load, const Register *target,
                           const Tile *tile, uint8_t *out)
{
    const uint32_t *linked = load->shift && tile->slice->previous ? tile->slice->previous + tile->first : NULL;
    return load_chosen(evaluator, load, target, tile, linked, out);
}

void load_rows(const Evaluator *evaluator, Value value, const Tile *tile, const uint32_t *rows, size_t count,
               uint8_t *out)
{
    Slice from_tile = *tile->slice;
    from_tile.records += tile->first * evaluator->program->stride;
    load_chosen(evaluator, &evaluator->program->instructions[value], &evaluator->registers[value],
                &(Tile){.slice = &from_tile, .rows = count}, rows, out);
}

bool load_text_changes(const Evaluator *evaluator, const Instruction *call, const Tile *tile, BOOL *out)
{
    const Instruction *a = &evaluator->program->instructions[call->args[0]],
                      *b = &evaluator->program->instructions[call->args[1]];
    Operator op = call->operation->op;
    if ((op != OP_DIFFERS && op != OP_EQUAL && op != OP_UNEQUAL) || a->kind != INSTRUCTION_LOAD ||
        b->kind != INSTRUCTION_LOAD || a->operand.type != TYPE_STRING || a->width != 1 ||
        llabs(a->shift - b->shift) != 1 || !load_is_of_same_leaves(a, b) || !evaluator->set.has_vectors ||
        tile->slice->previous || !tile->slice->text)
        return false;
    Overlap earlier = overlap(tile, MIN(a->shift, b->shift)), later = overlap(tile, MAX(a->shift, b->shift));
    size_t stride = evaluator->program->stride;
    Column spans = {.base = tile->slice->records + earlier.record * stride + *a->operand.offsets, .stride = stride};
    return tile->rows && earlier.rows == tile->rows && later.rows == tile->rows &&
           compare_neighbouring_texts(spans, tile->slice->text, tile->rows, op == OP_EQUAL, out);
}

static bool mark_linked(const Tile *tile, BOOL *out)
{
    const uint32_t *previous = tile->slice->previous + tile->first, none = (uint32_t)tile->slice->count;
    if (!wmemchr((const wchar_t *)previous, (wchar_t)none, tile->rows))
        return false;
    for (size_t row = 0; row < tile->rows; row++)
        out[row] = previous[row] != none;
    return true;
}

static const uint8_t *load_shared(const Evaluator *evaluator, const Instruction *call, Register *holder,
                                  const Tile *tile)
{
    if (holder->shared_tile != tile->number) {
        Instruction earliest = *call;
        Tile widened = *tile;
        earliest.shift = holder->least_shift;
        widened.rows += (size_t)(holder->most_shift - holder->least_shift);
        holder->shared = load(evaluator, &earliest, holder, &widened, holder->own);
        holder->shared_tile = tile->number;
    }
    return holder->shared + (size_t)(call->shift - holder->least_shift) * holder->row_bytes;
}

static const uint8_t *load_from_word(const Evaluator *evaluator, const Instruction *call, Register *holder,
                                     const Tile *tile, uint8_t *out)
{
    size_t stride = evaluator->program->stride, byte = *call->operand.offsets % sizeof(U64);
    if (holder->words_tile != tile->number) {
        const uint8_t *first = tile->slice->records + tile->first * stride + *call->operand.offsets - byte;
        column_copy(&(Column){first, stride, sizeof(U64), false}, NULL, tile->rows, holder->words, sizeof(U64));
        holder->words_tile = tile->number;
    }
    evaluator->set.gather(out, holder->words + byte, sizeof(BOOL), sizeof(U64), tile->rows);
    return out;
}

const uint8_t *load_field(const Evaluator *evaluator, Value value, const Tile *tile, uint8_t *out)
{
    const Instruction *call = &evaluator->program->instructions[value];
    const Register *target = &evaluator->registers[value];
    if (target->word_holder && evaluator->set.has_vectors && overlap(tile, 0).rows == tile->rows)
        return load_from_word(evaluator, call, target->word_holder, tile, out);
    return target->holder ? load_shared(evaluator, call, target->holder, tile)
                          : load(evaluator, call, target, tile, out);
}

bool load_existence(const Tile *tile, int64_t shift, BOOL *out)
{
    if (tile->slice->previous && shift)
        return mark_linked(tile, out);
    Overlap part = overlap(tile, shift);
    if (part.rows < tile->rows)
        memset(pad(tile, part, sizeof(BOOL), out), 1, part.rows);
    return part.rows < tile->rows;
}

void load_runs(const Evaluator *evaluator, const Tile *tile, int64_t shift, U32 *out)
{
    Overlap part = overlap(tile, shift);
    memcpy(pad(tile, part, sizeof(U32), (uint8_t *)out), evaluator->runs + part.record, part.rows * sizeof(U32));
}
