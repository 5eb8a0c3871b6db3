/* base/embed.h: files of the source tree, built into the binary. */
#pragma once

/* Defines `const char name[]`: the file at `path` (from the top of the tree) and a NUL, aligned to 16 bytes.
 * The compiler does not report the dependency, so the Makefile must. */
#define EMBED_FILE(name, path)                                                                                         \
    __asm__(".pushsection .rodata\n.balign 16\n" #name ": .incbin \"" path "\"\n.byte 0\n.popsection");                \
    extern const char name[] __attribute__((visibility("hidden")))
