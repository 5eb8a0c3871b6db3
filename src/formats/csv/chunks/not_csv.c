#include "formats/csv/chunks/not_csv.h"

#include "base/arena.h"

#include <stdint.h>
#include <string.h>
#include <sys/param.h>

enum { LOOK_BYTES = 4096 };

const char NOT_CSV_BINARY[] = "this looks like binary data, not CSV; records need --from bin, and a layout by -s or -t";

#define SIGNATURE(bytes) bytes, sizeof(bytes) - 1

/* Each signature includes a byte that no header would have there: PAR1 alone is a fair name for a column. */
static const struct {
    const char *bytes;
    size_t size;
    const char *advice;
} signatures[] = {
    {SIGNATURE("\x1F\x8B"), "this is compressed with gzip; name the file .gz, or pipe it through gzip -dc"},
    {SIGNATURE("\x28\xB5\x2F\xFD"), "this is compressed with zstd; name the file .zst, or pipe it through zstd -dc"},
    {SIGNATURE("\xFD"
               "7zXZ"),
     "this is compressed with xz; pipe it through xz -dc"},
    {SIGNATURE("\x93NUMPY"), "this is an NPY file, not CSV; add --from npy"},
    {SIGNATURE("PAR1\x15"), "this is a Parquet file, not CSV; add --from parquet"},
    {SIGNATURE("ARROW1\0"), "this is an Arrow file, not CSV; add --from arrow"},
    {SIGNATURE("\xFF\xFF\xFF\xFF"),
     "this looks like an Arrow stream, not CSV; add --from arrow, or for records, --from bin and a layout"},
    {SIGNATURE("PK\3\4"), "this is an xlsx workbook or another zip archive; save the sheet as CSV, or unzip it"},
    {SIGNATURE("\xD0\xCF\x11\xE0"), "this is an xls workbook or another Office file; save the sheet as CSV"},
    {SIGNATURE("\xFF\xFE\0\0"), "this is UTF-32 text; add --encoding UTF-32"},
    {SIGNATURE("\0\0\xFE\xFF"), "this is UTF-32 text; add --encoding UTF-32"},
    {SIGNATURE("\xFF\xFE"), "this is UTF-16 text; add --encoding UTF-16"},
    {SIGNATURE("\xFE\xFF"), "this is UTF-16 text; add --encoding UTF-16"},
};

const char *not_csv_by_signature(const char *start, size_t size)
{
    for (size_t i = 0; i < COUNT_OF(signatures); i++)
        if (size >= signatures[i].size && memcmp(start, signatures[i].bytes, signatures[i].size) == 0)
            return signatures[i].advice;
    return NULL;
}

bool not_csv_needs_more(const char *start, size_t size)
{
    for (size_t i = 0; i < COUNT_OF(signatures); i++)
        if (size < signatures[i].size && memcmp(start, signatures[i].bytes, size) == 0)
            return true;
    return false;
}

/* Much of any table is ASCII, which UTF-16 pads with a NUL. `low` is the index of the ASCII byte in each pair. */
static bool looks_like_utf16(const uint8_t *bytes, size_t size, size_t low)
{
    size_t ascii = 0;
    for (size_t at = 0; at + 1 < size; at += 2) {
        bool is_padded = !bytes[at + 1 - low];
        if (is_padded && is_binary_byte(bytes[at + low]))
            return false;
        ascii += is_padded && bytes[at + low] < 0x80;
    }
    return ascii > size / 8;
}

/* Looks at LOOK_BYTES. With a fixed count and no early end, the loop vectorises. */
static bool has_binary_byte(const uint8_t *bytes)
{
    uint8_t found = 0;
    for (size_t at = 0; at < LOOK_BYTES; at++)
        found |= is_binary_byte(bytes[at]);
    return found;
}

const char *not_csv_by_look(const char *start, size_t size)
{
    const uint8_t *bytes = (const uint8_t *)start;
    size = MIN(size, LOOK_BYTES);
    if (size == LOOK_BYTES && !has_binary_byte(bytes))
        return NULL;
    size_t count = 0;
    uint32_t seen = 0;
    bool ends_line = false;
    for (size_t at = size; at--;) {
        ends_line = bytes[at] == '\n' || bytes[at] == '\r' || (ends_line && !bytes[at]); /* NULs there pad a text */
        count += !ends_line && is_binary_byte(bytes[at]);
        seen |= !ends_line && is_binary_byte(bytes[at]) ? 1u << bytes[at] : 0;
    }
    /* One byte in ten of random data is a control character. Text may use a few as separators, but not NUL. */
    if (count < 2 || count < size / 32 || (!(seen & 1) && __builtin_popcount(seen) < 4))
        return NULL;
    return looks_like_utf16(bytes, size, 0)   ? "this looks like UTF-16 text; add --encoding UTF-16LE"
           : looks_like_utf16(bytes, size, 1) ? "this looks like UTF-16 text; add --encoding UTF-16BE"
                                              : NOT_CSV_BINARY;
}
