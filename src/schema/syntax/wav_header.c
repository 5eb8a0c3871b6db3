/* A WAV file is "RIFF", a u32 and "WAVE", then chunks: a name of 4 bytes, a u32 size, and that many bytes, padded to an
 * even number. The chunk "fmt " describes the samples, and "data" holds them. RF64, the form for files past 4 GiB, has
 * the size of the data in the chunk "ds64". */
#include "schema/syntax/wav_header.h"

#include "schema/header_keys.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

enum { FIRST_CHUNK = 12, CHUNK_HEADER = 8, MAX_CHUNKS = 256, MAX_DATA_OFFSET = 16 << 20 };
enum { ENCODING_PCM = 1, ENCODING_FLOAT = 3, ENCODING_EXTENSIBLE = 0xFFFE };

#define UNKNOWN_SIZE UINT32_MAX /* what a program writes that cannot seek back */

typedef struct {
    size_t wanted; /* as `wav_bytes_wanted` returns it */
    unsigned encoding, channels, frame_bytes;
    size_t data_offset; /* 0 if the samples were not found */
    uint64_t data_bytes;
} WavHeader;

static uint64_t read_number(const uint8_t *bytes, uint32_t offset, ScalarType type)
{
    return header_number_get(&(HeaderNumber){.offset = offset, .type = type}, bytes);
}

/* The NUL, which is the top byte of the first chunk's size, rules out a line of text. */
static const char SIGNATURE[] = "RIFF????WAVE???????\0";
enum { SIGNATURE_BYTES = sizeof SIGNATURE - 1 };

static bool may_be_wav(const uint8_t *bytes, size_t size)
{
    size_t start = size && memcmp(bytes, "RF64", MIN(size, 4)) == 0 ? 4 : 0;
    for (size_t i = start; i < MIN(size, SIGNATURE_BYTES); i++)
        if (SIGNATURE[i] != '?' && SIGNATURE[i] != (char)bytes[i])
            return false;
    return true;
}

static void read_chunk(const uint8_t *chunk, size_t size, WavHeader *header)
{
    const uint8_t *body = chunk + CHUNK_HEADER;
    if (memcmp(chunk, "ds64", 4) == 0 && size >= 16)
        header->data_bytes = read_number(body, 8, TYPE_U64);
    if (memcmp(chunk, "fmt ", 4) != 0 || size < 16)
        return;
    header->encoding = (unsigned)read_number(body, 0, TYPE_U16);
    header->channels = (unsigned)read_number(body, 2, TYPE_U16);
    header->frame_bytes = (unsigned)read_number(body, 12, TYPE_U16);
    if (header->encoding == ENCODING_EXTENSIBLE && size >= 26)
        header->encoding = (unsigned)read_number(body, 24, TYPE_U16);
}

static WavHeader read_header(const uint8_t *bytes, size_t size)
{
    WavHeader header = {.data_bytes = UNKNOWN_SIZE};
    for (size_t at = FIRST_CHUNK, chunks = 0; chunks < MAX_CHUNKS; chunks++) {
        size_t body = header.wanted = at + CHUNK_HEADER;
        if (header.wanted > size)
            break;
        size_t length = read_number(bytes + at, 4, TYPE_U32);
        if (memcmp(bytes + at, "data", 4) == 0) {
            bool is_unset = !length && read_number(bytes, 4, TYPE_U32) <= body; /* neither size was filled in */
            header.data_offset = body;
            header.data_bytes = length == UNKNOWN_SIZE || is_unset ? header.data_bytes : length;
            break;
        }
        if (body + length > MAX_DATA_OFFSET)
            break;
        if (body + length <= size)
            read_chunk(bytes + at, length, &header);
        at = body + roundup(length, 2);
    }
    return header;
}

size_t wav_bytes_wanted(const uint8_t *bytes, size_t size)
{
    return !may_be_wav(bytes, size) ? 0 : size < SIGNATURE_BYTES ? size + 1 : read_header(bytes, size).wanted;
}

/* NULL if seam has no type for the samples. */
static const char *sample_type(unsigned encoding, unsigned bytes)
{
    static const char *const integers[] = {[1] = "u8", [2] = "i16", [4] = "i32", [8] = "i64"};
    static const char *const floats[] = {[4] = "f32", [8] = "f64"};
    return bytes > 8 ? NULL : (encoding == ENCODING_PCM ? integers : floats)[bytes];
}

static void append_options(const WavHeader *header, Error *err)
{
    const char *type = sample_type(header->encoding, header->frame_bytes / header->channels);
    if (!type)
        error_append(err, "; seam has no type for samples of %u bytes; to read their bytes",
                     header->frame_bytes / header->channels);
    else
        error_append(err, "; to read its samples");
    error_append(err, ", give it alone, and with no other layout: --from bin -t ");
    if (!type)
        error_append(err, "'bytes:u8[%u]'", header->frame_bytes);
    else if (header->channels == 1)
        error_append(err, "sample:%s", type);
    else if (header->channels == 2)
        error_append(err, "left:%s,right:%s", type, type);
    else
        error_append(err, "'sample:%s[%u]'", type, header->channels);
    error_append(err, " --header-bytes %zu", header->data_offset);
    if (header->data_bytes != UNKNOWN_SIZE && header->data_bytes < INT64_MAX)
        error_append(err, " --limit %" PRIu64, header->data_bytes / header->frame_bytes);
}

bool wav_refuse(const char *name, const uint8_t *bytes, size_t size, Error *err)
{
    if (size < SIGNATURE_BYTES || !may_be_wav(bytes, size))
        return true;
    WavHeader header = read_header(bytes, size);
    error_set(err, ERROR_DATA, "%s: this is a WAV file", name);
    if (!header.data_offset || !header.channels || !header.frame_bytes)
        error_append(err, ", but its header does not show its samples; --from bin reads its bytes by a layout");
    else if ((header.encoding != ENCODING_PCM && header.encoding != ENCODING_FLOAT) ||
             header.frame_bytes % header.channels)
        error_append(err, " of compressed samples (encoding %u); convert it to PCM first", header.encoding);
    else
        append_options(&header, err);
    return false;
}
