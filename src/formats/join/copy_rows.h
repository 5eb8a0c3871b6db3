/* formats/join/copy_rows.h: moves rows of an input's current piece into a joined batch. */
#pragma once

#include "formats/join/joiner.h"

/* Rows of a piece: those of `list`, which may repeat, or if that is NULL those from `first` on. */
typedef struct {
    const uint32_t *list;
    size_t first, count;
} RowChoice;

/* Makes room for `rows` joined records in all, and keeps those that the batch has. */
MUST_CHECK bool reserve_joined_rows(const Joiner *joiner, Batch *batch, size_t rows, Error *err);

/* Fills the input's slots in the joined records from `first_joined` on, and copies their text. */
MUST_CHECK bool copy_rows(const Joiner *joiner, const JoinInput *input, RowChoice rows, Batch *batch,
                          size_t first_joined, Error *err);

/* Gives a batch the places in the input of its rows. */
MUST_CHECK bool copy_positions(const Piece *piece, RowChoice rows, Batch *batch, Error *err);

/* The row of the piece's first flaw that is not taken; SIZE_MAX if there is none. */
static inline size_t next_flaw_row(const Piece *piece)
{
    return piece->flaws_taken < batch_flaw_count(&piece->batch) ? batch_flaws(&piece->batch)[piece->flaws_taken].row
                                                                : SIZE_MAX;
}

/* Moves that flaw to the joined batch, where `joined_row` records come before it. */
MUST_CHECK bool take_flaw(Piece *piece, Batch *batch, size_t joined_row, Error *err);

/* Moves the flaws before the piece's row `end`, if its row `rows_taken` becomes the batch's `first_joined`. */
MUST_CHECK bool take_flaws(Piece *piece, size_t end, Batch *batch, size_t first_joined, Error *err);

/* Adds a record after those of the piece, and returns it; NULL after a failure. It is not counted in the rows. */
uint8_t *input_add_record(const JoinInput *input, Piece *piece, uint32_t *row, Error *err);

/* Adds to the piece a record in which every field is missing, and sets `blank_row`. */
MUST_CHECK bool input_add_blank_row(const JoinInput *input, Piece *piece, Error *err);

/* The dialect in which the input gives `field` under USE_VERBATIM. */
Dialect input_cell_dialect(const JoinInput *input, size_t field);
