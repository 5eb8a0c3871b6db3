/* base/inline.h: forced inlining, so that a loop is written once and specialised for each constant argument. */
#pragma once

#define ALWAYS_INLINE static inline __attribute__((always_inline))
