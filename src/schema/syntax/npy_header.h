/* schema/syntax/npy_header.h: the header of NumPy's .npy files, in versions 1, 2 and 3.
 *
 *     \x93NUMPY, the version, the length of the rest, and then a Python literal:
 *     {'descr': [('id', '<u2'), ('', '|V2'), ('v', '<f4', (3,))], 'fortran_order': False, 'shape': (1000,), }
 *
 * The first axis counts records. Further axes, of the shape or of a field, become one array in C order. Records nest at
 * most 32 deep, and have the limits of any layout.
 */
#pragma once

#include "base/arena.h"
#include "schema/layout.h"

#include <string.h>

#define NPY_MAGIC "\x93NUMPY"
#define NPY_PLAIN_NAME "value" /* names the one field of an array that is not structured */

/* NumPy's type codes, in the order of ScalarType. bf16 has none. */
#define NPY_SCALARS "b1|u1|u2|u4|u8|i1|i2|i4|i8|f2||f4|f8"

/* NumPy's codes for timestamps, in the order of TimeUnit from UNIT_D. */
#define NPY_TIMES "M8[D]|M8[s]|M8[ms]|M8[us]|M8[ns]"

enum {
    NPY_PREFIX_BYTES = 12, /* enough of a file to tell its header's size; no header is shorter */
    MAX_NPY_HEADER_BYTES = 64 << 20,
};

/* The type of each record, as the text of a header has it. */
typedef struct {
    const char *descr;
    const char *axes; /* the axes after the first: "" or " 3, 4" */
    bool is_utf8;     /* else Latin-1 */
} NpyType;

typedef struct {
    Layout layout; /* its `header_bytes` is the size of the header */
    uint64_t rows;
    NpyType type;
    bool is_plain; /* the type is not structured */
} NpyHeader;

static inline bool npy_has_magic(const void *bytes, size_t size)
{
    return size >= strlen(NPY_MAGIC) && memcmp(bytes, NPY_MAGIC, strlen(NPY_MAGIC)) == 0;
}

/* The bytes before the literal. Version 1 stores the literal's length in two bytes, and later versions in four. */
static inline size_t npy_prefix_size(uint8_t version)
{
    return version == 1 ? NPY_PREFIX_BYTES - 2 : NPY_PREFIX_BYTES;
}

/* Finds the size of the header from a file's first NPY_PREFIX_BYTES, or from all of a shorter file. Errors are
 * ERROR_DATA, and do not name the file. */
MUST_CHECK bool npy_header_size(const uint8_t *bytes, size_t size, size_t *header_size, Error *err);

/* Parses the header at the start of `bytes`. Errors are as for `npy_header_size`. */
MUST_CHECK bool npy_header_parse(Arena *arena, const uint8_t *bytes, size_t size, NpyHeader *header, Error *err);

/* The NumPy type of a layout: plain if it is just the field `value`, and else structured. In schema_numpy.c. */
MUST_CHECK bool npy_type_of(Arena *arena, const Layout *layout, NpyType *type, Error *err);

/* Makes a whole header. Its size does not depend on `rows`, so it can be rewritten in place. In schema_numpy.c. */
STRING npy_header_make(Arena *arena, NpyType type, uint64_t rows);
