/* Turns the usual untyped numbers into arrays: integers for an i64, and short decimals or floats for an f64. Wide
 * records do not stay in the cache, so it takes a few rows at a time through all such columns. */
#include "base/cache_line.h"
#include "formats/columnar/writer/sources.h"

#include "base/inline.h"
#include "kernels/value/number_math.h"

#include <sys/param.h>

enum { TILE_BYTES = 12 << 10, LEAST_TILE_ROWS = 32 };

static const U64 EXACT_IN_F64 = UINT64_C(1) << 53; /* every integer up to this is */

typedef struct {
    size_t column;
    bool is_float;
    Column numbers, presence, times;
    ArrayMemory *memory;
    bool is_unusual; /* some value needs the general code, which then makes the whole array */
} NumberColumn;

/* A column of flags; if it has none, one that is always `usual`. */
static Column flags_of(const Rows *rows, bool has_flags, Origin origin, const BOOL *usual)
{
    return has_flags ? rows_column(rows, origin, sizeof(BOOL), false) : (Column){.base = usual};
}

/* Converts the kept rows from `first` to `end`. Returns whether all have values. */
ALWAYS_INLINE bool convert_rows(NumberColumn *column, bool is_float, const uint32_t *kept, size_t first, size_t end)
{
    static const F64 powers[32] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8, 1e9,
                                   1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18};
    Column numbers = column->numbers, presence = column->presence, times = column->times;
    U64 *out = (U64 *)column->memory->values.data, is_unusual = false, has_all = UINT64_MAX;
#pragma GCC unroll 2
    for (size_t i = first; i < end; i++) {
        size_t row = kept ? kept[i] : i;
        NUMBER number;
        memcpy(&number, column_at(&numbers, row), sizeof number);
        U64 is_other = is_float ? false : number.tag, mask = -(U64)*column_at(&presence, row);
        if (is_float && number.tag != NUMBER_FLOAT) { /* both operands are exact, so there is one rounding */
            is_other = (number.tag > NUMBER_MAX_DECIMALS) | (number.bits + EXACT_IN_F64 > 2 * EXACT_IN_F64);
            number.bits = f64_bits((F64)(I64)number.bits / powers[number.tag % COUNT_OF(powers)]);
        }
        is_unusual |= (is_other | *column_at(&times, row)) & mask;
        has_all &= mask;
        out[i] = number.bits & mask;
    }
    column->is_unusual = is_unusual;
    return has_all;
}

static bool convert_tile(NumberColumn *column, const Rows *rows, size_t first, size_t end, Error *err)
{
    const uint32_t *kept = rows->kept;
    bool has_all = kept               ? convert_rows(column, column->is_float, kept, first, end)
                   : column->is_float ? convert_rows(column, true, NULL, first, end)
                                      : convert_rows(column, false, NULL, first, end);
    if (has_all)
        return true;
    Buffer *nulls = &column->memory->nulls;
    if (!nulls->size) {
        if (!buffer_reset(nulls, rows->kept_count, err))
            return false;
        memset(nulls->data, 0, nulls->size);
    }
    Column presence = column->presence;
    for (uint8_t *flags = nulls->data; first < end; first++)
        flags[first] = !*column_at(&presence, kept ? kept[first] : first);
    return true;
}

static bool convert_tiles(NumberColumn *columns, size_t count, const Rows *rows, Error *err)
{
    const Column *records = &rows->tables[TABLE_RECORDS];
    size_t step = MAX(TILE_BYTES / MAX(records->stride, sizeof(NUMBER)), LEAST_TILE_ROWS);
    for (size_t first = 0, end; count && first < rows->kept_count; first = end) {
        end = MIN(first + step, rows->kept_count);
        /* Each column fetches its share of the next tile's records, and the memory for its next values. */
        size_t next_rows = MIN(step, rows->kept_count - end),
               share = rows->kept ? 0 : next_rows * records->stride / count;
        for (size_t i = 0; i < count; i++) {
            for (size_t at = 0; at < share; at += CACHE_LINE)
                __builtin_prefetch(column_at(records, end) + i * share + at);
            for (size_t at = 0; at < next_rows * sizeof(U64); at += CACHE_LINE)
                __builtin_prefetch(columns[i].memory->values.data + end * sizeof(U64) + at, 1);
            if (!columns[i].is_unusual && !convert_tile(&columns[i], rows, first, end, err))
                return false;
        }
    }
    return true;
}

bool sources_gather_numbers(const ColumnSources *sources, const Rows *rows, Buffer *arrays, Buffer *scratch, Error *err)
{
    static const BOOL YES = true, NO = false;
    bool ok = buffer_reset(scratch, sources->schema->column_count * sizeof(NumberColumn), err);
    NumberColumn *columns = (NumberColumn *)scratch->data;
    size_t count = 0;
    for (size_t i = 0; ok && i < sources->schema->column_count; i++) {
        const OutputColumn *from = sources->items[i].values;
        const ColumnType *type = sources->schema->columns[i].type;
        if (!from || from->type != TYPE_NUMBER || type->kind != COLUMN_SCALAR || type->scalar == TYPE_U64 ||
            sources->items[i].forms)
            continue;
        NumberColumn *added = &columns[count++];
        *added = (NumberColumn){i,
                                type->scalar == TYPE_F64,
                                rows_column(rows, from->value, sizeof(NUMBER), false),
                                flags_of(rows, from->presence.table != TABLE_NONE, from->presence, &YES),
                                flags_of(rows, from->has_times, from->is_time, &NO),
                                .memory = array_memory_new(err)};
        ok = added->memory && buffer_reset(&added->memory->values, rows->kept_count * sizeof(U64), err);
    }
    ok = ok && convert_tiles(columns, count, rows, err);
    for (const NumberColumn *column = columns; count--; column++) {
        if (ok && !column->is_unusual)
            ok = arrays_add(&arrays[column->column], array_of(column->memory, rows->kept_count), err);
        else
            array_memory_release(column->memory);
    }
    return ok;
}
