/* kernels/device/csv_launch.h: what the host hands the kernels that parse and print CSV. Their code is fixed: tables
 * say what to do.
 */
#pragma once

#include "kernels/device/launch.h"
#include "kernels/value/scalar_types.h"

enum { NO_REGION = -1, NO_OFFSET = -1 };

/* A dialect's special bytes, as unsigned values. They differ from one another and from blanks, except that the
 * separator may be a tab. */
typedef struct {
    I32 separator;
    I32 quote;   /* negative for none */
    I32 newline; /* '\n', which a '\r' may precede; or '\r' alone */
} CsvMarks;

typedef enum {
    STEP_TEXT,
    STEP_NUMBER, /* a number, or a time if the step has `takes_times` */
    STEP_TIMESTAMP,
    STEP_PRESENCE,
    STEP_PASS_THROUGH_START, /* the first cell of a span of cells that are copied to the output */
    STEP_PASS_THROUGH_END,   /* the last cell of that span */
} StepKind;

/* One thing that is done with a cell. A row's steps are in the order of their columns. */
typedef struct {
    U32 column;
    StepKind kind;
    ScalarType type;
    TimeUnit unit;
    U32 most_bytes;                /* the longest text that is allowed */
    U32 cells;                     /* in a pass-through span */
    I32 offset, presence, is_time; /* offsets in the record; `is_time` may be NO_OFFSET */
    bool takes_numbers, takes_times;
    bool takes_anything; /* a cell that is no number is missing, not an error */
    bool refuses_codes;  /* as in Reader */
} CellStep;

/* How rows become records. */
typedef struct {
    CsvMarks marks, output; /* of the input file, and of the output that pass-through spans are written for */
    U32 columns, stride;    /* `stride` is a multiple of 8, like each value's offset */
    bool keeps_blank, decimal_comma;
    bool reports_holes; /* in the summary */
    U32 heading_length; /* of the header row, which the host must see if it is repeated; 0 for none */
    U64 heading_tail;   /* `tail_of_text` of that row */
} RowFormat;

/* The last eight bytes of a text, or all of a shorter one. */
PORTABLE U64 tail_of_text(STRING text)
{
    U64 tail = 0;
    for (U64 at = text.length > sizeof tail ? text.length - sizeof tail : 0; at < text.length; at++)
        tail = tail << 8 | text.bytes[at];
    return tail;
}

/* A strided column on the device: one value in every record, or in every row of one of the program's outputs. */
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
    bool keeps_nuls;  /* of a char: see `text_unpadded` */
    bool is_span;     /* else a TYPE_STRING is a STRING */
    bool is_verbatim; /* the text is one or more cells, quoted already */
} PrintedColumn;

/* How results become rows. */
typedef struct {
    CsvMarks marks;
    DeviceColumn keep; /* a bool that selects the rows */
    I32 comment;       /* a row that starts with this byte is left to the host; negative for none */
    I32 lone_mark;     /* a row that holds this byte is left to the host; negative for none */
    bool lacks_quotes; /* a blank row is left to the host */
    bool crlf, decimal_comma;
} PrintFormat;

/* The outcome of parsing or printing a batch. What did not fit its region was not stored: the host then enlarges the
 * region and launches again. */
typedef struct {
    U64 rows;
    U64 bytes;     /* that were printed, or added to the text */
    U64 declined;  /* not 0 if the host must take the batch, as when it has an error or is not well-formed */
    U64 has_holes; /* not 0 if parsing has skipped a blank row that may have the shape of a record */
    U64 lines;     /* line ends in the text that was parsed */
} TextSummary;

enum { TEXT_THREADS = 256, TEXT_PIECE_BYTES = 32, TEXT_TILE_BYTES = TEXT_THREADS * TEXT_PIECE_BYTES };

/* Counts over a piece of text. Whether the piece starts inside quotes is unknown at first, so rows are counted for both
 * cases. */
typedef struct {
    U32 odd_quotes;
    U32 lines;
    U32 rows_if_outside, rows_if_inside;
} RowCounts;

enum { MAX_PRINTED_BYTES = 80 << 20 }; /* for one batch; the host prints a larger one, piece by piece */

/* What the first pass of printing finds out about a row, for the second pass to use. */
typedef struct {
    U32 length;    /* 0 if the row is not kept */
    bool is_blank; /* a reader would skip the row, so it is printed with "" first */
    bool is_declined;
} PrintedRow;

typedef struct {
    U64 rows, bytes;
} PrintCounts;

typedef struct {
    Region regions[REGION_COUNT];

    RowFormat row_format;
    U32 text_bytes; /* of the rows; text that parsing makes goes after them in REGION_TEXT */

    PrintFormat print_format;
    U64 pitch;        /* of the results */
    U64 first, count; /* the rows to print */
} TextLaunch;

/* Portable code reaches memory only through `bytes_in`, ITEM_IN and FIELD_IN, which check a region's bounds as
 * memory.cuh does. */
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
#define FIELD_IN(launch, record, Type, offset)                                                                         \
    (Memory{record, REGION_PARSED, memory_of(*(launch), REGION_STATUS).status}.at<Type>((I64)(offset)))
#else
#include <assert.h>

PORTABLE U8 *address_in(Region region, U64 offset, U64 length)
{
    assert(offset + length <= region.size);
    return (U8 *)(uintptr_t)(region.base + offset); // NOLINT(performance-*)
}

PORTABLE STRING bytes_in(const TextLaunch *launch, int region, U64 offset, U64 length)
{
    STRING bytes = {address_in(launch->regions[region], offset, length), length};
    return bytes;
}

#define ITEM_IN(launch, region, Type, offset) (*(Type *)bytes_in(launch, region, offset, sizeof(Type)).bytes)
#define FIELD_IN(launch, record, Type, offset) (*(Type *)address_in(record, offset, sizeof(Type)))
#endif

/* The memory of a row's record in REGION_PARSED. */
PORTABLE Region parsed_record(const TextLaunch *launch, U64 row)
{
    U64 stride = launch->row_format.stride;
    Region record = {launch->regions[REGION_PARSED].base + row * stride,
                     bytes_in(launch, REGION_PARSED, row * stride, stride).length};
    return record;
}

#define ELEMENT_OF(launch, region, Type, index) ITEM_IN(launch, region, Type, (U64)(index) * sizeof(Type))
#define COUNT_IN(launch, region, Type) ((launch)->regions[region].size / sizeof(Type))
#define SUMMARY_OF(launch) ITEM_IN(launch, REGION_SUMMARY, TextSummary, 0)
