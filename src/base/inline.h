/* base/inline.h: for a loop that is written once, and compiled anew for each constant that it is called with. */
#pragma once

#define ALWAYS_INLINE static inline __attribute__((always_inline))
