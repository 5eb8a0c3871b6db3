/* program/backend.h: what runs a program. A back end knows no commands and no formats. */
#pragma once

#include "base/buffer.h"
#include "program/program.h"

/* The rows to compute, amid the neighbours they need. No record exists outside [0, total).
 *
 *     records   [ halo | first ... first + count - 1 | halo ]
 */
typedef struct {
    const uint8_t *records; /* `program->stride` bytes each; borrowed, like `text` */
    size_t total;           /* below 2^31 */
    size_t first;
    size_t count;
    uint64_t first_row;  /* the place in the input of record `first`; -1 if that is the one of --before */
    const uint8_t *text; /* what the records' Spans point into */
    size_t text_size;
    bool ends_input;          /* so the run of its last row ends there too */
    const uint32_t *previous; /* if the program follows links: for each row, a record; record `count` stands for none */
    size_t resumed;           /* rows that resume a carry; the relay has one more than that */

    /* What the runner has from parsing this batch (device.h), and the host may lack. */
    size_t parsed_first, parsed_rows;
    size_t parsed_text; /* bytes at the start of `text` */
} Slice;

/* How far a slice got. If a check failed, it is the first: by place in the input, then by check, then by element. */
typedef struct {
    size_t rows; /* that the outputs have: one for each row before the failure, or for each run that ended before it */
    bool failed;
    int64_t row; /* from the slice's `first`; for a run, its last row, which may be -1 */
    size_t check;
    size_t element;
} Outcome;

/* The folds' states, on their way from each slice to the next. A runner whose program folds calls `take` and then
 * `give`, and is brief between them: the next slice waits. */
typedef struct CarryExchange CarryExchange;
struct CarryExchange {
    /* Waits for the states after the row before the slice. They last until the runner's next slice, and so does
     * `text`, which their STRINGs point into. */
    const uint8_t *(*take)(CarryExchange *self, STRING *text);
    /* Copies the states after the slice's last row, and their text. */
    bool (*give)(CarryExchange *self, const uint8_t *states, Error *err);
};

typedef struct Device Device;
typedef struct TextTables TextTables;

/* One thread's means of running the program. */
typedef struct Runner Runner;
struct Runner {
    /* Fills the program's outputs, which have room for `slice->count` + 1 rows. Their STRINGs point into the slice,
     * the relay's text or the program. The slice has a row, or else is the end of an open run.
     * A runner that has a `device` takes NULL for `outputs`, and then keeps them there. */
    bool (*run)(Runner *self, const Slice *slice, CarryExchange *exchange, void *const *outputs, Outcome *outcome,
                Error *err);
    void (*close)(Runner *self);
    const Device *device; /* NULL if it works in the host's memory */
};

/* A back end, made ready for one program. */
typedef struct Backend Backend;
struct Backend {
    const char *name;
    const char *target;      /* the instruction set: "avx2", "sm_90" */
    const Allocator *memory; /* best for slices and outputs; NULL for the heap */
    size_t batch_bytes;      /* best amount of input to take at a time */
    unsigned threads;        /* best number of runners */
    /* Any thread may call it. Close the runner even if this fails, unless it is NULL. */
    bool (*open_runner)(const Backend *self, Runner **runner, Error *err);
    void (*close)(Backend *self);
    const Program *program;
    const TextTables *text; /* what its runners parse and print, or NULL */
};
