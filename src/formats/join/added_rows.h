/* formats/join/added_rows.h: the records that --every adds. Each starts as a copy of the blank row. It then gets the
 * keys of its later neighbour and the value of FIELD, in every slot and every range of cells that holds them. */
#pragma once

#include "formats/join/copy_rows.h"
#include "formats/join/spelling.h"

typedef struct {
    NUMBER value;
    uint32_t row;       /* in the joined batch */
    uint32_t neighbour; /* the later one, in the input's piece */
} AddedRow;

typedef struct {
    const Joiner *joiner;
    size_t field;       /* FIELD */
    const bool *is_key; /* for each field: -k or --by names it */
    ColumnSpelling spelling;

    /* Set by `added_rows_start`. */
    const SlotCopy **shared, **own; /* the copies that come from the neighbour, and those that hold the value */
    size_t shared_count, own_count;
    struct CellRange *ranges; /* the verbatim cells that hold FIELD or a key */
    size_t range_count;
    uint32_t *key_cells; /* for each key within those: the offset of its verbatim cell in the input's records */
    uint32_t value_cell; /* the offset there of FIELD's text, or NO_FLAG */
    bool has_text;       /* some slot holds the value as text */
    Buffer around;       /* for each range, its cells before and after FIELD, in the current gap */
} AddedRows;

/* Call it once the planner has asked for its slots, and before the input is read. */
void added_rows_start(AddedRows *added);

/* Completes `count` records of the batch. `are_times` says what the values are. After an ERROR_DATA, which does not
 * name a place, `*done` is the index of the row that could not be made. */
MUST_CHECK bool added_rows_fill(AddedRows *added, const AddedRow *rows, size_t count, bool are_times, Batch *batch,
                                size_t *done, Error *err);
