/* io/mapping.h: a range of a file, mapped into memory and shared by threads.
 *
 * If the file shrinks or its disk fails, touching the range would end the process with SIGBUS. Here the whole range
 * turns into zeros instead, and stores to it are lost. So ask `mapping_has_failed` after each use.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { HUGE_PAGE_BYTES = 2 << 20 };

typedef struct Mapping Mapping;

/* Whether the file is on ext4 or XFS, or a container's overlay. Elsewhere, as on a network, mappings can be slow. */
bool mapping_suits(int fd);

/* How many bytes to map at once for `threads` threads. They count as resident memory. */
size_t mapping_best_size(unsigned threads);

/* Maps at least the `size` bytes at `offset`, or returns NULL. The caller may close `fd` afterwards. */
Mapping *mapping_open(int fd, uint64_t offset, size_t size, bool is_writable);

/* The address of the `size` bytes at `offset` in the file; NULL unless all are mapped. `mapping` may be NULL. */
uint8_t *mapping_find(const Mapping *mapping, uint64_t offset, size_t size);

bool mapping_has_failed(const Mapping *mapping);

/* Whether the file is now shorter than it was when it was mapped. The rest of its last page then reads as zeros. */
bool mapping_has_shrunk(const Mapping *mapping);

/* Adds a user, and returns `mapping`. */
Mapping *mapping_share(Mapping *mapping);

/* Sets `*mapping` to NULL, which it may be already. The last user unmaps the range. */
void mapping_release(Mapping **mapping);
