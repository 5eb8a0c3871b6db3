/* cuda/code/prebuilt.h: the kernels of kernels/fixed, which nvcc compiled when seam was built. */
#pragma once

/* The fat binary that was made from exactly this source. NULL if there is none, as in a build without nvcc. */
const void *prebuilt_code(const char *source);
