/* cpu/machine.h: what this processor offers. */
#pragma once

#include "cpu/fold_loops.h"
#include "cpu/loops.h"

#include <stdbool.h>

typedef struct {
    const char *name;
    Loop *const *loops;
    const FoldLoops *fold_loops;
    Gather *gather;
    bool has_vectors;
} InstructionSet;

enum { MAX_INSTRUCTION_SETS = 3 };

/* Whether any set but scalar can run here, and with it the vector code for CSV. */
bool machine_has_vectors(void);

/* Whether it runs the set avx512, and VBMI2 besides. */
bool machine_has_vbmi2(void);

/* Fills `sets` with the instruction sets that this processor runs, slowest first, and returns how many. */
size_t machine_instruction_sets(InstructionSet sets[MAX_INSTRUCTION_SETS]);

/* How much input a core should take at a time. */
size_t machine_batch_bytes(void);
