/* formats/text/bytes/two_builds.h: on x86-64, some files are built a second time, for AVX-512 with VBMI2; see
 * cpu/sets.mk. The names that they export then end in _vbmi2. */
#pragma once

#ifdef VBMI2_BUILD
#define IN_THIS_BUILD(name) name##_vbmi2
#else
#define IN_THIS_BUILD(name) name
#endif

#ifdef __x86_64__
#define IN_BEST_BUILD(name, uses_vbmi2) ((uses_vbmi2) ? name##_vbmi2 : (name))
#else
#define IN_BEST_BUILD(name, uses_vbmi2) ((void)(uses_vbmi2), (name))
#endif
