/* program/sequencer.h: what runs a stage that is not a program. It sees dense columns, one group after another, and
 * keeps for each group whatever later rows need. So it knows nothing of halos, keys or arrays. */
#pragma once

#include "base/buffer.h"
#include "program/stage.h"

/* Rows of one batch that belong to one group, and to one element if the stage is of arrays. On the CPU, a group's rows
 * may be cut into several sequences, which share a `state` and must be taken in order. */
typedef struct {
    size_t first, count; /* a range of the inputs and outputs; never empty */
    void *state;         /* what is kept for the group; it starts as zeros, and may move between batches */
    /* To fail at a row, set this to one of the stage's `failures`, and `count` to the rows before that one. */
    const CheckMessage *failure;
} Sequence;

/* One batch's work. Text is held as Spans. */
typedef struct {
    Sequence *items; /* in the order of their ranges, which leave no gaps */
    size_t count;
    size_t rows; /* of all the sequences */
    const void *const *inputs;
    void *const *outputs;
    Buffer *text;       /* what the inputs' Spans point into; append to it what the outputs' Spans need */
    uint64_t first_row; /* the row number in the input at which each sequence starts; 0 under --by */
} Sequences;

typedef struct Sequencer Sequencer;
struct Sequencer {
    /* Gets the batches in input order, from one thread at a time. */
    bool (*run)(Sequencer *self, const Sequences *work, Error *err);
    size_t state_size;               /* a multiple of 8 */
    void (*free_state)(void *state); /* NULL if a state owns nothing */
    void (*close)(Sequencer *self);  /* NULL if the sequencer lies wholly in the arena */
    const Stage *stage;
    size_t rows_repeated; /* rows of earlier batches that the last `run` went over again; batches grow to match */
};

/* The sequence's lengths, which are the stage's input `index`; NULL if the stage has no such input. */
static inline const U32 *sequence_lengths(const Stage *stage, const Sequences *work, const Sequence *sequence,
                                          size_t index)
{
    return index < stage->input_count ? (const U32 *)work->inputs[index] + sequence->first : NULL;
}
