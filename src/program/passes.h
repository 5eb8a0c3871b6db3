/* program/passes.h: a program's stages, in the order that they run over each slice.
 *
 * A *pass* runs one stage, or several of STAGE_PROGRAM that restart alike. The program itself comes after the last
 * pass. Columns are numbered over all the passes.
 */
#pragma once

#include "program/stage.h"

/* Bytes that are copied into each record of a program. */
typedef struct {
    size_t column; /* where they come from; FROM_RECORD for the input's record */
    uint32_t from, to, size;
} Piece;

#define FROM_RECORD SIZE_MAX

/* How the records of a program that reads columns are put together. With no pieces, they are the input's own. */
typedef struct {
    Piece *pieces;
    size_t count;
    size_t stride;
} Packing;

typedef struct {
    const Stage *stage; /* the first of the pass's stages */
    size_t first_column, column_count;
    Program *program; /* for STAGE_PROGRAM; its leading outputs are the columns */
    Packing packing;  /* of `program` */
    size_t *inputs;   /* for other kinds: the column of each input */
    size_t lead;      /* how many rows past the slice's own the pass must compute, because later ones look ahead */
    size_t history;   /* how many of the columns' latest rows the next slice needs */
} Pass;

typedef struct {
    ScalarType type;
    uint32_t width;
} PassColumn;

typedef struct {
    Pass *items;
    size_t count;
    PassColumn *columns;
    size_t column_count;
    Packing packing; /* of the program itself */
    /* How many rows the stages must see before their columns are right, if they start within the input. It is 0 only if
     * there are no stages, whether in passes or taken over by the program. */
    uint64_t warm_up;
} Passes;

#define ALL_EARLIER_ROWS UINT64_MAX

/* Does `program_finish` for a program that may have stages. With `may_inline`, a program that has no folds takes over
 * those of its stages if that leaves no pass. The program's reach then covers that of the passes. */
Passes passes_make(Program *program, size_t stride, bool may_inline);

/* Whether the pass computes no value: it only copies fields, or finds where windows start and fetches from them. Such
 * work stays on the host, like the finding of groups. */
bool pass_only_moves_data(const Pass *pass);

/* Bytes of one element of a column. Text is held as a Span. */
static inline size_t column_element_size(ScalarType type)
{
    return type == TYPE_STRING ? sizeof(Span) : type_size(type);
}

static inline size_t column_row_bytes(PassColumn column)
{
    return column_element_size(column.type) * column.width;
}

/* packing.c: replaces each column that the finished program reads by a load, and lays out the records that this takes.
 * `columns` has the number of each stage's column, by its value in the program that the stage was added to. */
Packing packing_make(Program *program, const size_t *columns);
