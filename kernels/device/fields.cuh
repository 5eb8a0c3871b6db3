// kernels/device/fields.cuh: what a generated `compute` calls to get its inputs and store its results.
#pragma once

#include "kernels/device/tile.cuh"
#include "kernels/value/operations.h"

// The `value` of lane `source`. All 32 lanes must call this.
template <class T> INLINE T from_lane(T value, int source)
{
    U32 words[(sizeof(T) + 3) / 4] = {};
    memcpy(words, &value, sizeof value);
    EACH (i, (int)(sizeof(T) + 3) / 4)
        words[i] = __shfl_sync(WHOLE_WARP, words[i], source);
    memcpy(&value, words, sizeof value);
    return value;
}

// The sum of `count` over this lane and the lanes before it.
INLINE U32 warp_sum(U32 count)
{
    EACH (step, 5) {
        U32 earlier = __shfl_up_sync(WHOLE_WARP, count, 1 << step);
        count += lane() >= 1 << step ? earlier : 0;
    }
    return count;
}

// A constant that was passed in the launch's `words`.
template <class T> INLINE T constant(const Launch &launch, int word)
{
    T value;
    memcpy(&value, &launch.words[word], sizeof value);
    return value;
}

// A constant from REGION_POOL: one that did not fit the launch's `words`, or an `element` of a table.
template <class T> INLINE T pooled(const Launch &launch, I64 start, U32 element = 0)
{
    return memory_of(launch, REGION_POOL).read<T, 4>(start + element * (I64)sizeof(T));
}

// `i64_modulo` for a known DIVISOR above 1, in half the instructions. A negative value is complemented, which leaves 63
// bits. Multiplying those by a reciprocal of 64 bits, rounded up, gives the exact quotient (Granlund and Montgomery).
template <U32 DIVISOR, int BITS = 1> INLINE I64 modulo_by(I64 value)
{
    if constexpr (DIVISOR > (U64)1 << BITS) {
        return modulo_by<DIVISOR, BITS + 1>(value);
    } else {
        constexpr U64 RECIPROCAL = (U64)((((U128)1 << (63 + BITS)) - 1) / DIVISOR + 1);
        const U64 sign = (U64)(value >> 63), magnitude = (U64)value ^ sign;
        const U32 rest = (U32)magnitude - (U32)(__umul64hi(magnitude, RECIPROCAL) >> (BITS - 1)) * DIVISOR;
        return (rest ^ (U32)sign) + (DIVISOR & (U32)sign);
    }
}

// A field of each record that the thread holds, from its registers.
template <class T, int OFFSET, bool SWAPPED, class Rows> INLINE Values<T, Rows::COUNT> own_field(const Rows &rows)
{
    constexpr int LAST = sizeof rows.words / 4 - 1;
    Values<T, Rows::COUNT> values;
    EACH (row, Rows::COUNT) {
        int at = row * Rows::STRIDE + OFFSET;
        U32 words[(sizeof(T) + 3) / 4];
        EACH (i, (int)(sizeof(T) + 3) / 4) {
            int low = at / 4 + i;
            bool straddles = at % 4 + (sizeof(T) < 4 ? sizeof(T) : 4) > 4;
            words[i] = straddles
                           ? __funnelshift_r(rows.words[low], rows.words[low < LAST ? low + 1 : low], 8 * (at % 4))
                           : rows.words[low] >> 8 * (at % 4);
        }
        memcpy(&values[row], words, sizeof(T));
        values[row] = in_host_order<SWAPPED>(values[row]);
    }
    return values;
}

// A field of each record's neighbour on SIDE, which is -1 or 1. With SIDE -1, and 7 before the warp's records:
//
//     own    [4 4 2] [2 5 5] [9 1 1] ...
//     result [7 4 4] [2 2 5] [5 9 1] ...
//
// A lane's first value comes by shuffle from the lane before, and lane 0's from shared memory.
template <class T, int OFFSET, bool SWAPPED, int SIDE, class Rows>
INLINE Values<T, Rows::COUNT> neighbour_field(const Rows &rows)
{
    constexpr int COUNT = Rows::COUNT;
    const Values<T, COUNT> own = own_field<T, OFFSET, SWAPPED>(rows);
    T outer = own[SIDE < 0 ? COUNT - 1 : 0];
    if constexpr (!Rows::IS_SINGLE)
        outer = from_lane(outer, lane() + SIDE);
    if (Rows::IS_SINGLE || lane() == (SIDE < 0 ? 0 : WARP - 1)) {
        int at = rows.offset + (SIDE < 0 ? -1 : COUNT) * Rows::STRIDE + OFFSET;
        outer = in_host_order<SWAPPED>(rows.tile.template read<T, alignment_of(Rows::STRIDE | OFFSET)>(at));
    }
    Values<T, COUNT> values;
    EACH (row, COUNT)
        values[row] = row + SIDE < 0 || row + SIDE >= COUNT ? outer : own[row + SIDE];
    return values;
}

// A field of any record within reach, from global memory. `offset` is a multiple of ALIGN.
template <class T, int ALIGN, bool SWAPPED, class Rows> INLINE T fetch(const Rows &rows, I64 row, U32 offset)
{
    if (!rows.has(row))
        return T{};
    const Memory records = memory_of(rows.launch, REGION_RECORDS);
    return in_host_order<SWAPPED>(records.read<T, alignment_of(Rows::STRIDE | ALIGN)>(row * Rows::STRIDE + offset));
}

template <class Rows> INLINE STRING fetch_char(const Rows &rows, I64 row, U32 offset, U32 size, bool keeps_nuls)
{
    if (!rows.has(row))
        return STRING{};
    return text_unpadded(memory_of(rows.launch, REGION_RECORDS).text(row * Rows::STRIDE + offset, size), keeps_nuls);
}

INLINE STRING text_at(const Launch &launch, int region, Span span)
{
    return memory_of(launch, region).text(span.offset, span.length);
}

// The number of the run that `row` is in, as runs.cuh has counted it.
template <class Rows> INLINE U32 run_of(const Rows &rows, I64 row)
{
    if (!rows.has(row))
        return 0;
    return memory_of(rows.launch, REGION_RUNS).template at<U32>(4 * row) +
           memory_of(rows.launch, REGION_RUN_BASES).template at<U32>(4 * (row / RUN_BLOCK));
}

// Stores a thread's values of one output. `before` is the bytes that the earlier outputs take for each row. A thread
// that straddles the slice's end stores all its rows, which the pitch allows for. Where a thread's values take more
// than one store, the stores would not coalesce. So the warp first lays the values out in its part of the tile, whose
// records are no longer needed.
template <class Rows, class T> INLINE void store(const Rows &rows, I64 before, const Values<T, Rows::COUNT> &values)
{
    typedef typename Rows::Policy Policy;
    const Memory results = memory_of(rows.launch, REGION_RESULTS);
    const I64 column = before * rows.launch.pitch;
    if constexpr (!Policy::RESULT_BYTES) {
        if (rows.has(rows.first))
            results.write(column + rows.first * (I64)sizeof(T), values);
    } else {
        constexpr int VECTORS = WARP * sizeof values / 16;
        const int part = warp() * WARP * Rows::COUNT * Policy::RESULT_BYTES;
        const I64 start = (rows.first - lane() * Rows::COUNT) * (I64)sizeof(T);
        rows.tile.write(part + lane() * (int)sizeof values, values);
        __syncwarp();
        EACH (turn, (VECTORS + WARP - 1) / WARP)
            if (int at = 16 * (turn * WARP + lane());
                at < 16 * VECTORS && (!Rows::AT_EDGE || start + at < rows.launch.total * (I64)sizeof(T)))
                results.at<Vector>(column + start + at) = rows.tile.template at<Vector>(part + at);
        __syncwarp();
    }
}

INLINE void report_at(const Launch &launch, I64 moment, U64 check, U32 element)
{
    atomicMin(&memory_of(launch, REGION_STATUS).at<Status>(0).fault,
              (U64)moment << FAULT_MOMENT_SHIFT | check << FAULT_CHECK_SHIFT | element);
}

// Reports that `check` failed at `row`, unless the row is in the halo. A SINGLE record is skipped: the thread that
// holds it has checked it already.
template <class Rows> INLINE void report(const Rows &rows, I64 row, U64 check, U32 element)
{
    const Launch &launch = rows.launch;
    if (!Rows::IS_SINGLE && row >= launch.first && row < launch.first + launch.count)
        report_at(launch, 2 * (row - launch.first) + 1, check, element);
}

template <class Rows> INLINE void check(const Rows &rows, U64 number, const Values<BOOL, Rows::COUNT> &failed)
{
    U32 failed_rows = 0;
    EACH (row, Rows::COUNT)
        failed_rows |= (U32)failed[row] << row;
    for (; failed_rows; failed_rows &= failed_rows - 1)
        report(rows, rows.first + __ffs(failed_rows) - 1, number, 0);
}

// How many of the warp's lanes hold a record of the slice. For long arrays, each lane holds one record and is its
// "owner". To keep accesses coalesced, the warp takes the records in turn, with its lanes side by side on the elements:
//
//     for (int owner = 0; owner < owners(rows); owner++)
//         for (U32 element = lane(); element < WIDTH; element += WARP)
template <class Rows> INLINE int owners(const Rows &rows)
{
    I64 left = rows.launch.total - (rows.first - lane());
    return left < WARP ? (int)left : WARP;
}

// The row in the slice of lane `owner`'s record.
template <class Rows> INLINE I64 row_of(const Rows &rows, int owner)
{
    return rows.first - lane() + owner;
}

// The row in the outputs of lane `owner`'s results.
template <class Rows> INLINE I64 output_row_of(const Rows &rows, int owner)
{
    return row_of(rows, owner);
}

template <class T> INLINE void store_element(const Launch &launch, I64 before, I64 index, T value)
{
    memory_of(launch, REGION_RESULTS).write(before * launch.pitch + index * (I64)sizeof(T), value);
}
