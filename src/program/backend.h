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
    uint64_t first_row;  /* the place in the input of record `first` */
    const uint8_t *text; /* what the records' Spans point into */
    size_t text_size;
} Window;

/* The first check that failed: by row, then by check, then by element. Outputs are good up to that row. */
typedef struct {
    size_t row; /* from the window's `first`; its `count` if none failed */
    size_t check;
    size_t element;
} Fault;

/* One thread's means of running the program. */
typedef struct Runner Runner;
struct Runner {
    /* Fills each of the program's outputs with `window->count` rows, which is at least 1. */
    bool (*run)(Runner *self, const Window *window, void *const *outputs, Fault *fault, Error *err);
    /* For benchmarks, after `run` with the same arguments: the seconds that its kernels take again, with the data
     * already where they need it, and the seconds that a plain copy of the records takes there. */
    bool (*time)(Runner *self, const Window *window, void *const *outputs, double *kernels, double *copy, Error *err);
    void (*close)(Runner *self);
};

/* A back end, made ready for one program. */
typedef struct Backend Backend;
struct Backend {
    const char *name;
    const char *target;      /* the instruction set: "avx2", "sm_90" */
    const Allocator *memory; /* best for windows and outputs; NULL for the heap */
    size_t batch_bytes;      /* best amount of input to take at a time */
    unsigned threads;        /* best number of runners */
    /* Any thread may call it. Close the runner even if this fails, unless it is NULL. */
    bool (*open_runner)(const Backend *self, Runner **runner, Error *err);
    void (*close)(Backend *self);
};
