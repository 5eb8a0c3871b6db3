/* cuda/code/nvrtc_search.h: finds, among the installed versions of NVRTC, one that can compile for a GPU. */
#pragma once

#include "base/error.h"

/* The NVRTC that was chosen, and what to ask of it. Compute capabilities are written as NVRTC does: 90 for 9.0. */
typedef struct {
    int major, minor; /* NVRTC's version */
    int capability;   /* to compile for */
    bool makes_ptx;   /* NVRTC is older than the GPU, so the driver must finish the compiling */
} NvrtcChoice;

/* Fills in `nvrtc` with a library that has machine code for a GPU of `capability`, or else with one whose PTX the
 * driver can compile for that GPU. No other thread may be using `nvrtc`. */
MUST_CHECK bool nvrtc_load(int capability, NvrtcChoice *choice, Error *err);
