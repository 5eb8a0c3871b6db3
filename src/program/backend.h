/* program/backend.h: what runs a program. A back end knows no commands and no formats. */
#pragma once

#include "base/buffer.h"
#include "program/program.h"

/* For a program that follows links and folds: where the rows' groups keep their carries, which are updated in place. */
typedef struct {
    const uint32_t *of_row;  /* each row's group */
    uint8_t *const *carries; /* by group */
    size_t count;            /* of groups */
    uint32_t *run_ends;      /* by run, this gets for each result the row that ended its run, by starting the next */
    /* Laid out like a carry, but shared by all groups, and zeros at first. Where a fold of flags has its state, the
     * runner notes which values its operand has had. */
    uint8_t *flags_seen;
} SliceGroups;

/* The rows to compute, amid the neighbours they need. No record exists outside [0, total).
 *
 *     records   [ halo | first ... first + count - 1 | halo ]
 */
typedef struct {
    const uint8_t *records; /* `program->stride` bytes each; borrowed */
    size_t total;           /* records, halo included; below 2^31 */
    size_t first;           /* index of the first record to compute */
    size_t count;           /* records to compute */
    uint64_t first_row;     /* row number in the input of record `first`; -1 for the record of --before */
    const uint8_t *text;    /* what the records' Spans point into; borrowed */
    size_t text_size;
    bool ends_input; /* no row follows, so the last row's run ends here */
    /* Only if the program follows links: for each row, the index of the row before it in its group. A row that has
     * none gets `count`. */
    const uint32_t *previous;
    const SliceGroups *groups; /* with `ends_input`, each row has no record, and only ends its group's open run */
    size_t resumed; /* under --by: rows that resume a group's carry; the exchange holds one more carry than this */

    size_t parsed_first; /* index of the first of the `parsed_rows` */
    size_t parsed_rows;  /* records that the runner parsed itself (device.h); the host may not have them */
    size_t parsed_text;  /* leading bytes of `text` that the runner has already */
    size_t absent_text;  /* leading bytes of `text` that the host lacks; the runner fills in those that a carry needs */
} Slice;

/* How far a slice got. Where several checks fail, the earliest row wins, then the lowest check, then the lowest
 * element. */
typedef struct {
    size_t rows;    /* rows in the outputs: one for each row before the failure, or for each run that ended before it */
    bool failed;    /* a check failed; the members below say where */
    int64_t row;    /* counted from the slice's `first`; a run fails at its last row, which may be -1 */
    size_t check;   /* index in the program's checks */
    size_t element; /* index in the array, if the check is of one */
} Outcome;

/* Hands the carry, which is the folds' states, from each slice to the next. A runner whose program folds calls `take`
 * and then `give`. It should do little in between, because the next slice waits. */
typedef struct CarryExchange CarryExchange;
struct CarryExchange {
    /* Waits for the states after the row before the slice, and sets `text` to what their STRINGs point into. Both last
     * until the runner's next slice. */
    const uint8_t *(*take)(CarryExchange *self, STRING *text);
    /* Copies the states after the slice's last row, and their text. */
    bool (*give)(CarryExchange *self, const uint8_t *states, Error *err);
};

typedef struct Device Device;
typedef struct TextTables TextTables;

/* One thread's means of running the program. */
typedef struct Runner Runner;
struct Runner {
    /* Fills `outputs`, which have room for `slice->count` + 1 rows. STRINGs in them point into the slice, the carry's
     * text or the program. The slice must have a row to compute, or else end an open run. A runner that has a `device`
     * accepts NULL for `outputs`, and then leaves the results on the device. */
    bool (*run)(Runner *self, const Slice *slice, CarryExchange *exchange, void *const *outputs, Outcome *outcome,
                Error *err);
    void (*close)(Runner *self);
    const Device *device; /* NULL if the runner works in the host's memory */
};

typedef struct Backend Backend;
typedef struct Sequencer Sequencer;

/* What runs one pass (passes.h). One of the members is NULL. */
typedef struct {
    Backend *backend;
    Sequencer *sequencer;
} PassBackend;

/* A back end, made ready for one program. */
struct Backend {
    const char *name;
    const char *target;      /* the instruction set: "avx2", "sm_90" */
    const Allocator *memory; /* the best memory for slices and outputs; NULL for the heap */
    size_t batch_bytes;      /* best amount of input to take at a time */
    unsigned threads;        /* best number of runners */
    /* Any thread may call this. If it sets `runner`, close that even after a failure. */
    bool (*open_runner)(const Backend *self, Runner **runner, Error *err);
    void (*close)(Backend *self);
    const Program *program;
    const TextTables *text; /* what the runners parse and print, or NULL */
    PassBackend *passes;    /* one for each pass that comes before the program */
    size_t pass_count;
    Backend **earlier; /* one for each round (rounds.h) that comes before the program; each has its own passes */
    size_t earlier_count;
};
