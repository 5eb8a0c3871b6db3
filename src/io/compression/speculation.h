/* io/compression/speculation.h: decompresses a piece from the middle of a file, without knowing what comes before it.
 *
 * It starts where the bytes look like the start of a gzip member or a zstd frame. seam's own gzip has one member, but
 * its segments refer to nothing before them, and each follows an empty stored block; so it starts after such a block
 * too.
 *
 *     members        |     |    |       |    |      |
 *     spans        [from      to)[from     to)
 *     speculations   |-----|----|-------|----|------|
 *                    start              end, start  end
 *
 * Such bytes also occur by chance, or in an archive within the archive. So a speculation counts only once the real
 * decompressor arrives at its start. It reports no errors: it ends before anything that is damaged or unusual.
 */
#pragma once

#include "io/path.h"
#include "io/source.h"

enum { MOST_SPECULATED_BYTES = 8 << 20 }; /* a frame of pzstd at its usual level */

/* A regular file that any thread may read with `source_read_range`. */
typedef struct {
    const Source *source;
    size_t index; /* among the source's files */
    int fd;
    uint64_t size;
    Compression compression;
} ArchiveFile;

typedef struct {
    uint64_t from, to; /* the caller sets this span of the file, in which to look for a start */

    uint64_t start, end;   /* of the input that was used */
    Buffer bytes;          /* what came of it: nothing, or more than GZIP_HISTORY_BYTES */
    bool is_within_member; /* the input is blocks of a gzip member, and not whole members */
    bool is_bgzip;         /* the input is bgzip members that have data; otherwise none is of bgzip */
    uint32_t checksum;     /* of `bytes`, if `is_within_member` */
    uint64_t wasted;       /* bytes that were read or made in vain */
} Speculation;

/* One thread's means of speculating. */
typedef struct Speculator Speculator;

/* NULL for lack of memory. */
Speculator *speculator_open(const ArchiveFile *file);

/* Fills a speculation that is zeroed, but for its span and the memory of `bytes`. */
void speculate(Speculator *speculator, Speculation *speculation);

/* `speculator` may be NULL. */
void speculator_close(Speculator *speculator);
