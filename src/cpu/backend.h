/* cpu/backend.h: the CPU back end. */
#pragma once

#include "program/backend.h"

/* `isa` names an instruction set; NULL takes the best that this processor has. */
MUST_CHECK bool cpu_backend_open(Arena *arena, const Program *program, const char *isa, Backend **backend, Error *err);
