/* io/compression/zstd_marks.h: the marks around zstd output of more than one frame, which show a file that is cut
 * between frames.
 *
 * A mark is a frame with no content (RFC 8878): the magic number, no flags, a window size, and one empty last block.
 * The windows, of 1,408 and 1,664 bytes, are what no compressor picks. Skippable frames would serve too, but many
 * programs know a zstd file by its first four bytes. Marks nest, so files can be joined, and seam-slurm puts a pair
 * around the parts that it joins.
 */
#pragma once

#include <stdint.h>

enum { ZSTD_MARK_BYTES = 9 };

static const uint8_t zstd_start_mark[ZSTD_MARK_BYTES] = {0x28, 0xB5, 0x2F, 0xFD, 0, 0x03, 1, 0, 0};
static const uint8_t zstd_end_mark[ZSTD_MARK_BYTES] = {0x28, 0xB5, 0x2F, 0xFD, 0, 0x05, 1, 0, 0};
