/* formats/join/row_values.h: what --asof and --every look at in a row: the time or number that the rows are sorted by,
 * called its time here, and its keys. Both are gathered for a whole piece, by the thread that has decoded it. */
#pragma once

#include "base/order.h"
#include "batch/input_request.h"
#include "batch/key_table.h"
#include "formats/join/joiner.h"
#include "kernels/value/number_math.h"
#include "number/number_text.h"
#include "schema/field_index.h"

/* A field, as it lies in an input's records. */
typedef struct {
    const Leaf *leaf;
    Slot slot;
    bool is_rounded; /* of a key: it is compared with floats, so it counts as the nearest f64 */
} RowField;

typedef struct {
    RowField *fields;
    size_t count;
} RowKey;

enum { KEY_OF_GROUP, KEY_OF_RUN };

typedef struct {
    const JoinInput *input;
    const Reader *reader; /* the input's */
    RowField time;
    bool needs_blank_row;
    const struct Zone *zone_of_dates; /* a count of days stands for the start of that day in this zone; or NULL */
    bool rounds_to_shortest;          /* a float counts as the decimal that it prints as */
    RowKey keys[PIECE_KEYS];
} RowValues;

/* Whether the rows are sorted by times or by numbers. Starts zeroed. */
typedef struct {
    const char *first_column; /* where the first value was seen; NULL until then */
    bool has_times;
} TimeKind;

/* Finds the fields of `names` in the reader, which the names of `lets` hide. An error starts with `what`. */
MUST_CHECK bool find_fields(Arena *arena, const Reader *reader, NameList names, NameList lets, const char *what,
                            FieldList *fields, Error *err);

/* Finds the one field that the rows are sorted by, and has the input's feed gather `values` for each piece. */
MUST_CHECK bool row_values_open(Arena *arena, RowValues *values, JoinInput *input, const char *name, NameList lets,
                                const char *what, Error *err);

/* Adds a field of `reader` to a key. An untyped one is read as `use` says. */
RowField *row_key_add(Arena *arena, RowKey *key, Reader *reader, size_t field, FieldUse use);

/* The time of a row where it is missing or NaN. */
#define NO_TIME ((NUMBER){0, NUMBER_LOST})

static inline bool time_is_missing(NUMBER time)
{
    return time.tag == NUMBER_LOST;
}

int mixed_time_order(NUMBER a, NUMBER b);

/* As `number_order`, for times that are not missing. */
static inline int time_order(NUMBER a, NUMBER b)
{
    if (__builtin_expect(a.tag == b.tag && a.tag <= NUMBER_MAX_DECIMALS, 1))
        return ORDER_OF((I64)a.bits, (I64)b.bits);
    return mixed_time_order(a, b);
}

static inline const NUMBER *piece_times(const Piece *piece)
{
    return (const NUMBER *)piece->times.data;
}

/* The bytes of each row's key, which are equal where the keys are. They last until the piece's text grows. */
static inline const STRING *piece_keys(const Piece *piece, size_t key)
{
    return (const STRING *)piece->keys[key].data;
}

/* Sets `ids` to a uint32_t for each row: the number of its group in `table`. */
MUST_CHECK bool number_groups(KeyTable *table, const Piece *piece, Buffer *ids, Error *err);

/* Ends the piece with an error, where it has a time among numbers or a number among times. */
void check_time_kind(const RowValues *values, Piece *piece, TimeKind *kind);

/* Ends the piece before `row`, and starts the piece's error with the place of that row. */
void end_piece_at(const RowValues *values, Piece *piece, size_t row);

/* As `end_piece_at`, with the error that the row's time is below `earlier`. */
void end_piece_at_fall(const RowValues *values, Piece *piece, size_t row, NUMBER earlier, TimeKind kind,
                       const char *advice);

/* A time for a message. */
ValueText time_or_number_text(NUMBER time, TimeKind kind);
