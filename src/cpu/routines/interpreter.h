/* cpu/routines/interpreter.h: runs a routine on one set of arguments at a time. */
#pragma once

#include "program/routine.h"

/* Holds one value of any type but text, in its leading bytes. */
typedef NUMBER Cell;

typedef struct Step Step;

typedef struct {
    Cell *cells; /* one for each of the routine's values */
    Step *steps;
    const Value *results; /* the routine's outputs */
} Interpreter;

/* One operation. It ends by running the next step; the last step does nothing. */
struct Step {
    void (*run)(const Step *self);
    void *out;
    const void *args[3];
};

/* Close the interpreter even if this fails. */
MUST_CHECK bool interpreter_open(Interpreter *interpreter, const Routine *routine, Error *err);

static inline Cell *interpreter_parameter(const Interpreter *interpreter, size_t index)
{
    return &interpreter->cells[FIRST_PARAMETER + index];
}

/* Computes the results from the parameters. A result may be one of the parameters. */
static inline void interpreter_run(const Interpreter *interpreter)
{
    interpreter->steps->run(interpreter->steps);
}

static inline const Cell *interpreter_result(const Interpreter *interpreter, size_t index)
{
    return &interpreter->cells[interpreter->results[index]];
}

/* Copies a value of `size` bytes. A wider load of a value that was just stored would stall the processor. */
static inline void value_copy(void *to, const void *from, size_t size)
{
    if (size == sizeof(U64))
        memcpy(to, from, sizeof(U64));
    else if (size == 1)
        memcpy(to, from, 1);
    else if (size == sizeof(NUMBER))
        memcpy(to, from, sizeof(NUMBER));
    else
        memcpy(to, from, size);
}

/* For the combine of a fold: sets `combined` to the state of `earlier` and then `later`. It may be either of those. */
void interpreter_combine(const Interpreter *interpreter, const Fold *fold, const U64 *earlier, const U64 *later,
                         U64 *combined);

void interpreter_close(Interpreter *interpreter);
