#include "io/block_codec.h"

#include "base/arena.h"
#include "io/compression/inflater.h"
#include "io/library.h"

#include <endian.h>
#include <inttypes.h>
#include <limits.h>
#include <lz4.h>
#include <lz4frame.h>
#include <snappy-c.h>
#include <string.h>
#include <zstd.h>
#include <zstd_errors.h>

#define SNAPPY_FUNCTIONS(X) X(snappy_uncompress) X(snappy_uncompressed_length)
#define LZ4_FUNCTIONS(X)                                                                                               \
    X(LZ4_decompress_safe)                                                                                             \
    X(LZ4F_createDecompressionContext) X(LZ4F_freeDecompressionContext) X(LZ4F_decompress) X(LZ4F_isError)

static struct {
    SNAPPY_FUNCTIONS(LIBRARY_POINTER)
    LZ4_FUNCTIONS(LIBRARY_POINTER)
} loaded;

static const Symbol snappy_symbols[] = {SNAPPY_FUNCTIONS(LIBRARY_SYMBOL)},
                    lz4_symbols[] = {LZ4_FUNCTIONS(LIBRARY_SYMBOL)};
static Library libsnappy = {"libsnappy.so.1", "libsnappy1v5", snappy_symbols, COUNT_OF(snappy_symbols), false};
static Library liblz4 = {"liblz4.so.1", "liblz4-1", lz4_symbols, COUNT_OF(lz4_symbols), false};

typedef struct {
    const uint8_t *in;
    size_t in_size;
    uint8_t *out;
    size_t size;
} Block;

/* Data that is sound, but does not fill `size` exactly, is corrupt too. */
typedef enum { BLOCK_DONE, BLOCK_CORRUPT, BLOCK_NO_MEMORY } BlockStatus;

static BlockStatus done_if(bool is_sound)
{
    return is_sound ? BLOCK_DONE : BLOCK_CORRUPT;
}

static BlockStatus unpack_none(Block block)
{
    memcpy(block.out, block.in, block.size);
    return done_if(block.size == block.in_size);
}

static BlockStatus unpack_snappy(Block block)
{
    size_t size = block.size;
    return done_if(loaded.snappy_uncompress((const char *)block.in, block.in_size, (char *)block.out, &size) ==
                       SNAPPY_OK &&
                   size == block.size);
}

static BlockStatus unpack_gzip(Block block)
{
    Inflater *inflater;
    if (!inflater_open(&inflater, &(Error){0}))
        return BLOCK_NO_MEMORY;
    FilterBuffers buffers = {block.in, block.in + block.in_size, block.out, block.out + block.size, true};
    InflateStatus status;
    while ((status = inflater_run(inflater, &buffers)) == INFLATE_ENDED && buffers.in < buffers.in_end)
        inflater_restart(inflater);
    inflater_close(inflater);
    return done_if(status == INFLATE_ENDED && buffers.out == buffers.end);
}

static BlockStatus unpack_zstd(Block block)
{
    size_t size = ZSTD_decompress(block.out, block.size, block.in, block.in_size);
    return ZSTD_getErrorCode(size) == ZSTD_error_memory_allocation ? BLOCK_NO_MEMORY : done_if(size == block.size);
}

static BlockStatus unpack_lz4_raw(Block block)
{
    return done_if(block.in_size <= INT_MAX && block.size <= INT_MAX &&
                   loaded.LZ4_decompress_safe((const char *)block.in, (char *)block.out, (int)block.in_size,
                                              (int)block.size) == (int)block.size);
}

static BlockStatus unpack_lz4_frame(Block block)
{
    LZ4F_dctx *context;
    if (loaded.LZ4F_isError(loaded.LZ4F_createDecompressionContext(&context, LZ4F_VERSION)))
        return BLOCK_NO_MEMORY;
    size_t awaited, taken, made;
    do {
        taken = block.in_size, made = block.size;
        awaited = loaded.LZ4F_decompress(context, block.out, &made, block.in, &taken, NULL);
        block = (Block){block.in + taken, block.in_size - taken, block.out + made, block.size - made};
    } while (!loaded.LZ4F_isError(awaited) && block.in_size && (taken || made));
    loaded.LZ4F_freeDecompressionContext(context);
    return done_if(!awaited && !block.in_size && !block.size);
}

static BlockStatus unpack_lz4_hadoop(Block block)
{
    Block rest = block;
    uint32_t sizes[2];
    while (rest.in_size >= sizeof sizes) {
        memcpy(sizes, rest.in, sizeof sizes);
        Block piece = {rest.in + sizeof sizes, be32toh(sizes[1]), rest.out, be32toh(sizes[0])};
        if (piece.in_size > rest.in_size - sizeof sizes || piece.size > rest.size ||
            unpack_lz4_raw(piece) != BLOCK_DONE)
            break;
        rest = (Block){piece.in + piece.in_size, rest.in_size - sizeof sizes - piece.in_size, piece.out + piece.size,
                       rest.size - piece.size};
    }
    return !rest.in_size && !rest.size ? BLOCK_DONE : unpack_lz4_raw(block);
}

typedef struct {
    const char *name;
    BlockStatus (*unpack)(Block block);
    unsigned most_growth; /* the most bytes that one compressed byte can stand for */
    Library *library;
} Codec;

static const Codec codecs[] = {
    [CODEC_NONE] = {"uncompressed", unpack_none, 1, NULL},
    [CODEC_SNAPPY] = {"snappy", unpack_snappy, 22, &libsnappy}, /* a copy of 64 bytes takes 3 */
    [CODEC_GZIP] = {"gzip", unpack_gzip, 1032, &libisal},       /* a copy of 258 bytes takes 2 bits */
    [CODEC_ZSTD] = {"zstd", unpack_zstd, 32768, NULL},          /* a run of 128 KiB takes 4 bytes */
    [CODEC_LZ4_RAW] = {"lz4", unpack_lz4_raw, 255, &liblz4},    /* each byte of a length adds 255 */
    [CODEC_LZ4_FRAME] = {"lz4", unpack_lz4_frame, 255, &liblz4},
    [CODEC_LZ4_HADOOP] = {"lz4", unpack_lz4_hadoop, 255, &liblz4},
};

/* Whether the data itself states a size other than `size`. Snappy always states it, and a lone zstd frame may. */
static bool contradicts(BlockCodec codec, const uint8_t *packed, size_t packed_size, uint64_t size)
{
    size_t stated;
    if (codec == CODEC_SNAPPY)
        return loaded.snappy_uncompressed_length((const char *)packed, packed_size, &stated) != SNAPPY_OK ||
               stated != size;
    if (codec != CODEC_ZSTD)
        return false;
    stated = ZSTD_getFrameContentSize(packed, packed_size);
    return stated != size && stated != ZSTD_CONTENTSIZE_UNKNOWN &&
           ZSTD_findFrameCompressedSize(packed, packed_size) >= packed_size;
}

bool block_decompress(BlockCodec codec, const uint8_t *packed, size_t packed_size, uint64_t size, Buffer *out,
                      Error *err)
{
    const Codec *row = &codecs[codec];
    if (!size && !packed_size)
        return buffer_reserve(out, 0, err);
    if (row->library && !library_load(row->library, err))
        return false;
    if (size > (uint64_t)packed_size * row->most_growth || contradicts(codec, packed, packed_size, size))
        return fail(err, ERROR_DATA, "%zu bytes of %s data do not hold the %" PRIu64 " that they are said to",
                    packed_size, row->name, size);
    if (!buffer_reserve(out, size, err))
        return false;
    BlockStatus status = row->unpack((Block){packed, packed_size, out->data + out->size, size});
    if (status == BLOCK_NO_MEMORY)
        return fail_no_memory(err);
    if (status == BLOCK_CORRUPT)
        return fail(err, ERROR_DATA, "the %s data is corrupt", row->name);
    out->size += size;
    return true;
}
