/* kernels/device/csv_launch.h: what the host hands the kernels that parse and print CSV. Their code is fixed: tables
 * say what to do.
 */
#pragma once

#include "kernels/device/launch.h"
#include "kernels/value/scalar_types.h"

enum { NO_REGION = -1, NO_OFFSET = -1 };

/* Bytes, as unsigned values. They differ from one another and from blanks, but the separator may be a tab. */
typedef struct {
    I32 separator;
    I32 quote;   /* negative for none */
    I32 newline; /* '\n', which a '\r' may precede; or '\r' alone */
} CsvMarks;

typedef enum {
    STEP_TEXT,
    STEP_NUMBER, /* or a time, if the step takes them */
    STEP_TIMESTAMP,
    STEP_PRESENCE,
    STEP_PASS_THROUGH_START, /* of cells that pass through */
    STEP_PASS_THROUGH_END,
} StepKind;

/* One thing that is done with a cell. A row's steps are in the order of their columns. */
typedef struct {
    U32 column;
    StepKind kind;
    ScalarType type;
    TimeUnit unit;
    U32 most_bytes;                /* of text */
    U32 cells;                     /* of a stretch */
    I32 offset, presence, is_time; /* in the record; the last may be NO_OFFSET */
    bool takes_numbers, takes_times;
    bool takes_anything; /* what is no number is missing */
} CellStep;

/* How rows become records. */
typedef struct {
    CsvMarks marks, output; /* of the file, and of the stretches */
    U32 columns, stride;    /* a multiple of 8, like each value's offset */
    bool keeps_blank, decimal_comma;
} RowFormat;

/* A place in every row of the records, or of one of the program's outputs. */
typedef struct {
    I32 region; /* REGION_RECORDS, REGION_RESULTS, or NO_REGION */
    U32 before; /* bytes that the earlier outputs take for each row */
    U32 stride, offset;
} DeviceColumn;

typedef struct {
    DeviceColumn value, presence, is_time;
    ScalarType type;
    TimeUnit unit;
    U32 size;
    I32 decimals; /* negative for as many as it needs */
    bool big_endian;
    bool is_span;     /* else a TYPE_STRING is a STRING */
    bool is_verbatim; /* the text is one or more cells, quoted already */
} PrintedColumn;

/* How results become rows. */
typedef struct {
    CsvMarks marks;
    DeviceColumn keep; /* a bool that selects the rows */
    bool crlf, decimal_comma;
} PrintFormat;

/* What a pass over a batch came to. Whatever did not fit its region was not stored: the host makes room and repeats it.
 */
typedef struct {
    U64 rows;
    U64 bytes;    /* that were printed, or added to the text */
    U64 declined; /* not 0 if the host must do the batch: it has an error, or is not well-formed */
} TextSummary;

enum { TEXT_THREADS = 256, TEXT_PIECE_BYTES = 32, TEXT_TILE_BYTES = TEXT_THREADS * TEXT_PIECE_BYTES };

/* What a piece of text has. Where it starts in quotes or not is unknown at first, so rows are counted for both. */
typedef struct {
    U32 odd_quotes;
    U32 lines;
    U32 rows_if_outside, rows_if_inside;
} RowTally;

enum { MAX_PRINTED_BYTES = 80 << 20 }; /* of a batch; the host prints more than this piece by piece */

/* What the first pass of printing finds of a row, and the second goes by. */
typedef struct {
    U32 length;    /* 0 if the row is not kept */
    bool is_blank; /* it would be skipped when read, so it starts with "" */
    bool is_declined;
} PrintedRow;

typedef struct {
    U64 rows, bytes;
} PrintTally;

typedef struct {
    Region regions[REGION_COUNT];

    RowFormat row_format;
    U32 text_bytes; /* of the rows; REGION_TEXT has room after them for text that unquoting makes */

    PrintFormat print_format;
    U64 pitch;        /* of the results */
    U64 first, count; /* the rows to print */
} TextLaunch;

/* Portable code reaches memory through these two, which hold it to its region as memory.cuh does. */
#ifdef __CUDACC__
#include "kernels/device/memory.cuh"

INLINE Memory memory_of(const TextLaunch &launch, int id)
{
    return Memory{launch.regions[id], id, (Status *)launch.regions[REGION_STATUS].base};
}

PORTABLE STRING bytes_in(const TextLaunch *launch, int region, U64 offset, U64 length)
{
    return memory_of(*launch, region).text((I64)offset, length);
}

#define ITEM_IN(launch, region, Type, offset) (memory_of(*(launch), region).at<Type>((I64)(offset)))
#else
#include <assert.h>

PORTABLE STRING bytes_in(const TextLaunch *launch, int region, U64 offset, U64 length)
{
    assert(offset + length <= launch->regions[region].size);
    STRING bytes = {(const U8 *)(uintptr_t)(launch->regions[region].base + offset), length}; // NOLINT(performance-*)
    return bytes;
}

#define ITEM_IN(launch, region, Type, offset) (*(Type *)bytes_in(launch, region, offset, sizeof(Type)).bytes)
#endif

#define ELEMENT_OF(launch, region, Type, index) ITEM_IN(launch, region, Type, (U64)(index) * sizeof(Type))
#define COUNT_IN(launch, region, Type) ((launch)->regions[region].size / sizeof(Type))
#define SUMMARY_OF(launch) ITEM_IN(launch, REGION_SUMMARY, TextSummary, 0)
