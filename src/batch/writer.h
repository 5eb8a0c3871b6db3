/* batch/writer.h: rows of results, turned into the bytes of a format. */
#pragma once

#include "base/arena.h"
#include "batch/batch.h"
#include "batch/column.h"
#include "batch/device_tables.h"
#include "io/sink.h"
#include "kernels/value/values.h"
#include "schema/layout.h"

/* Rows that are ready to be written. */
typedef struct {
    const Column *tables; /* [0] is the records, [1 + i] the program's output i; only `base` and `stride` are set */
    const uint8_t *text;  /* what Spans point into */
    size_t count;
    const uint32_t *kept; /* the rows to write, in order; NULL for all */
    size_t kept_count;
    uint64_t first_row;  /* the number in the input of row 0 */
    uint64_t first_own;  /* under --part, rows with lower numbers belong to earlier parts */
    size_t files_opened; /* how many input files had been opened when these rows were read */
    bool last;           /* no rows follow */
    bool is_mapped;      /* the records may turn into zeros at any time, so `Encoded.bytes` must not borrow them */
} Rows;

enum { TABLE_RECORDS = 0, TABLE_NONE = -1 };

/* Where a value lies: one of the `tables` of Rows, and an offset within each of its rows. */
typedef struct {
    int table;
    uint32_t offset;
} Origin;

typedef struct OutputColumn {
    const char *name;
    ScalarType type; /* TYPE_STRING is a Span in the records, and a STRING in a result */
    TimeUnit unit;   /* of a timestamp */
    uint32_t size;
    bool big_endian;
    bool keeps_nuls; /* of a char: see `text_unpadded` */
    Origin value;
    Origin presence; /* a bool; TABLE_NONE if no value is missing */
    Origin is_time;  /* a bool, if `has_times`: the NUMBER is a time */
    bool has_times;
    bool is_result;       /* the program computes it */
    bool is_flag;         /* a bool that counts as false where it is missing */
    bool is_verbatim;     /* the text is one or more cells, quoted already */
    bool may_be_number;   /* the text is an untyped cell, so it may be a number */
    bool is_long_decimal; /* the text is the digits of a decimal, which may be too many for a NUMBER */
} OutputColumn;

/* The row that is written at `index` among the kept ones. */
static inline size_t rows_kept_at(const Rows *rows, size_t index)
{
    return rows->kept ? rows->kept[index] : index;
}

/* How many of the first `count` kept rows come before `row`. */
static inline size_t rows_kept_before(const Rows *rows, size_t count, size_t row)
{
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (rows_kept_at(rows, middle) < row)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static inline Column rows_column(const Rows *rows, Origin origin, size_t size, bool swapped)
{
    const Column *table = &rows->tables[origin.table];
    return (Column){table->base + origin.offset, table->stride, size, swapped};
}

static inline const uint8_t *rows_at(const Rows *rows, Origin origin, size_t row)
{
    return column_at(&rows->tables[origin.table], row) + origin.offset;
}

static inline bool rows_has_value(const Rows *rows, const OutputColumn *column, size_t row)
{
    return column->presence.table == TABLE_NONE || *rows_at(rows, column->presence, row);
}

static inline bool rows_has_time(const Rows *rows, const OutputColumn *column, size_t row)
{
    return column->unit || (column->has_times && *rows_at(rows, column->is_time, row));
}

/* The text of a column of TYPE_CHAR or TYPE_STRING. */
static inline STRING rows_text(const Rows *rows, const OutputColumn *column, size_t row)
{
    const uint8_t *value = rows_at(rows, column->value, row);
    if (column->type == TYPE_CHAR)
        return column->keeps_nuls ? text_unpadded((STRING){value, column->size}, true)
                                  : (STRING){value, strnlen((const char *)value, column->size)};
    return column->is_result ? *(const STRING *)value : span_text(value, rows->text);
}

typedef struct {
    Buffer buffer;  /* the worker's, kept from batch to batch */
    STRING bytes;   /* in `buffer`, or borrowed from the rows */
    size_t rows;    /* the kept rows that have been encoded so far, counting those in `bytes` */
    Buffer scratch; /* working memory of the writer */
    Buffer room;    /* text that the writer makes on the way to `bytes` */
} Encoded;

typedef struct Writer Writer;
struct Writer {
    STRING header;        /* written before the first row */
    Layout layout;        /* of the output, for --schema-out; a text format sets it only if asked */
    bool can_refuse_rows; /* `encode` may fail with ERROR_DATA, so the engine must be able to locate a row */

    /* Turns rows into bytes, on any thread. It goes on from `out->rows`, and stops early once it has made very many
     * bytes. On ERROR_DATA, `out` has the rows before the bad one, and the caller adds that row's position. */
    bool (*encode)(const Writer *self, const Rows *rows, Encoded *out, Error *err);
    /* May be NULL. Gets what was encoded, in input order, instead of the sink, and may hold some back. */
    bool (*write)(const Writer *self, Sink *sink, STRING encoded, Error *err);
    /* Required if `write` holds anything back. Writes what is held and frees it. It is called once, however the run has
     * ended. */
    bool (*flush)(const Writer *self, Sink *sink, Error *err);
    /* May be NULL. Ends the file after the last row of a run that has succeeded. */
    bool (*finish)(const Writer *self, Sink *sink, Error *err);
    /* May be NULL. After the run: a warning about what was written, or NULL. */
    const char *(*note)(const Writer *self);
    /* May be NULL. Describes `encode` to a device. */
    DevicePrinter (*device_tables)(const Writer *self, Arena *arena, const DeviceRows *rows);
};
