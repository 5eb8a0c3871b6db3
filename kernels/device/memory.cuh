// kernels/device/memory.cuh: the one way that kernels touch memory. With CHECKED, an access outside its region is
// reported and redirected to a dummy buffer.
#pragma once

#include "kernels/device/launch.h"

#define INLINE __device__ __forceinline__

struct alignas(16) Vector {
    U32 words[4];
};

template <int BYTES> struct UnitOf;
template <> struct UnitOf<1> {
    typedef U8 Type;
};
template <> struct UnitOf<2> {
    typedef U16 Type;
};
template <> struct UnitOf<4> {
    typedef U32 Type;
};
template <> struct UnitOf<8> {
    typedef U64 Type;
};
template <> struct UnitOf<16> {
    typedef Vector Type;
};

// The largest power of two, up to 16, that divides `bytes`: the widest load that is aligned at every multiple of
// `bytes`.
__device__ constexpr int alignment_of(U64 bytes)
{
    return (int)((bytes | 16) & (0 - (bytes | 16)));
}

template <class To, class From> INLINE To bits_as(const From &from)
{
    static_assert(sizeof(To) == sizeof(From));
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

__device__ Vector dummy_buffer[CHECKED ? 1024 : 1];

// A region, and where to report an access outside it.
struct Memory {
    Region region;
    int id;
    Status *status;

    INLINE bool allows(I64 offset, U64 bytes) const
    {
        if (!CHECKED || (offset >= 0 && (U64)offset + bytes <= region.size))
            return true;
        atomicMin(&status->violation, (U64)id << VIOLATION_REGION_SHIFT | (U64)offset << 8 >> 8);
        return false;
    }

    template <class Unit> INLINE Unit &at(I64 offset) const
    {
        static_assert(!CHECKED || sizeof(Unit) <= sizeof dummy_buffer);
        return *(Unit *)(allows(offset, sizeof(Unit)) ? region.base + offset : (U8 *)dummy_buffer);
    }

    // Loads a T from `offset`, which is a multiple of ALIGN. A packed field takes several narrow loads.
    template <class T, int ALIGN> INLINE T read(I64 offset) const
    {
        constexpr int UNIT = alignment_of(ALIGN | sizeof(T));
        typename UnitOf<UNIT>::Type units[sizeof(T) / UNIT];
#pragma unroll
        for (int i = 0; i < (int)sizeof(T) / UNIT; i++)
            units[i] = at<typename UnitOf<UNIT>::Type>(offset + i * UNIT);
        T value;
        memcpy(&value, units, sizeof value);
        return value;
    }

    // Stores a T at `offset`, in the widest units that both ALIGN and the size of T allow.
    template <int ALIGN = 16, class T> INLINE void write(I64 offset, const T &value) const
    {
        constexpr int UNIT = alignment_of(ALIGN | sizeof(T));
        typename UnitOf<UNIT>::Type units[sizeof(T) / UNIT];
        memcpy(units, &value, sizeof value);
#pragma unroll
        for (int i = 0; i < (int)sizeof(T) / UNIT; i++)
            at<typename UnitOf<UNIT>::Type>(offset + i * UNIT) = units[i];
    }

    INLINE STRING text(I64 offset, U64 length) const
    {
        return STRING{region.base + offset, allows(offset, length) ? length : 0};
    }
};

INLINE Memory memory_of(const Launch &launch, int id)
{
    return Memory{launch.regions[id], id, (Status *)launch.regions[REGION_STATUS].base};
}

INLINE Memory shared_memory(const Launch &launch, void *base, U64 size)
{
    return Memory{{(U8 *)base, size}, REGION_TILE, (Status *)launch.regions[REGION_STATUS].base};
}

template <bool SWAPPED, class T> INLINE T in_host_order(T value)
{
    if constexpr (SWAPPED) {
        U64 bits = 0;
        memcpy(&bits, &value, sizeof value);
        bits = ((U64)__byte_perm((U32)bits, 0, 0x0123) << 32 | __byte_perm((U32)(bits >> 32), 0, 0x0123)) >>
               (64 - 8 * sizeof value);
        memcpy(&value, &bits, sizeof value);
    }
    return value;
}
